"""The shortcuts that make risk grades quick on a large cohort change no result."""

import numpy as np
import pytest

import explorer
from explorer.analysis.building.fitted import fit_effects
from explorer.stats import cut_points
from explorer.stats.followup import follow_up
from tests.building.cohorts import drawn, large_liver


@pytest.mark.parametrize(("columns", "shuffles"), [(["x"], False), (["x", "z"], True)])
def test_shuffles_are_spared_only_where_none_could_match_the_data(columns, shuffles, monkeypatch):
    data = drawn(20_000, effect=1).data
    scores = cut_points.log_rank_scores(follow_up(data.time, data.event, 3))
    searches, steps = [cut_points.search_cuts(scores, data[name].to_numpy()) for name in columns], []
    found = cut_points.corrected_p(scores, searches, 99, 0, lambda *step: steps.append(step))
    assert bool(steps) == shuffles
    monkeypatch.setattr(cut_points, "_NEVER", 0)
    assert np.array_equal(found, cut_points.corrected_p(scores, searches, 99, 0))


def test_each_subset_has_the_coefficients_of_a_fit_from_scratch():
    columns = ["tumour_count", "size_cm", "interval_months", "bilobar"]
    trials = explorer.fit_grades(large_liver(3000, 0), columns, tolerance=0, permutations=99).trials
    assert len(trials) > 2
    for fitted, _ in trials:
        afresh = fit_effects(fitted.sample, fitted.effects)
        assert fitted.fit.coefficients == pytest.approx(afresh.fit.coefficients, abs=1e-7)
