from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import Covariate, InputError
from explorer.figures.building.grades import headline
from explorer.stats.cut_points import corrected_p, log_rank_scores, search_cuts
from explorer.stats.followup import follow_up
from explorer.stats.logrank import log_rank
from tests.building.cohorts import drawn, example, large_liver, with_noise
from tests.compare.helpers import words

FOUR = ["tumour_count", "size_cm", "interval_months", "bilobar"]
ASIDE = ["positive_margin", "extrahepatic"]


def grades(seed):
    candidates = [*FOUR, "cea", "node_positive_primary", *(f"noise{at}" for at in range(6))]
    return explorer.fit_grades(large_liver(10_000, seed), candidates, set_aside=ASIDE, permutations=199)


@pytest.mark.parametrize("seed", range(3))
def test_the_four_factors_are_found_among_noise(seed):
    """Leaving out size costs about 11 points, so chance decides whether the 10-point rule keeps it."""
    found = grades(seed)
    assert list(found.selection.kept)[:4] == FOUR
    three = found.subsets().iloc[2]
    assert three["gap"] == pytest.approx(0.11, abs=0.025)
    assert found.factors == (three["factors"].split(", ") if three["gap"] <= 0.1 else FOUR)
    count, size, interval, bilobar = (term.when for term in found.selection.fitted.terms[:4])
    assert count["tumour_count"].above == 2
    assert size["size_cm"].above == pytest.approx(8, abs=1)
    assert interval["interval_months"].at_most == pytest.approx(30, abs=5)
    assert bilobar == {"bilobar": True}
    assert (found.by_grade().query("patients > 500").eval("abs(predicted - observed)").dropna() < 0.1).all()
    assert (found.goodness_of_fit()["df"] > 0).all()


def test_with_the_papers_cuts_the_grades_are_pittsburghs():
    patients = large_liver(5000, 0)
    cuts = [Covariate(name, "threshold", cuts=[cut]) for name, cut in zip(FOUR, [2, 8, 30], strict=False)]
    model = explorer.fit_grades(patients, [*cuts, "bilobar"], set_aside=ASIDE, tolerance=0).to_model()
    ours, theirs = model.predict(patients.data), explorer.load_model("pittsburgh").predict(patients.data)
    assert ours["group"].tolist() == theirs["group"].tolist()
    assert ours["survival"].isna().tolist() == (theirs["group"] == "6").tolist()
    assert (ours["survival"] - theirs["survival"]).abs().max() < 0.05


def test_a_significant_factor_that_matters_little_is_left_out_of_the_smallest_set():
    random = np.random.default_rng(0)
    strong, weak = random.random((2, 8000)) < 0.5
    time = random.exponential(8 * np.exp(-1.0 * strong - 0.15 * weak))
    patients = explorer.Cohort(drawn(8000).data.assign(time=time, event=1, strong=strong, weak=weak))
    found = explorer.fit_grades(patients, ["weak", "strong"], horizon=8)
    assert (list(found.selection.kept), found.factors) == (["weak", "strong"], ["strong"])
    assert "Left out, though selection kept it: weak. The rest come within 10" in words(headline(found))


def test_a_rare_factor_that_matters_much_is_kept():
    random = np.random.default_rng(0)
    common, rare = random.random((2, 8000)) < [[0.5], [0.03]]
    time = random.exponential(8 * np.exp(-0.7 * common - 1.0 * rare))
    patients = explorer.Cohort(drawn(8000).data.assign(time=time, event=1, common=common, rare=rare))
    assert explorer.fit_grades(patients, ["common", "rare"], horizon=8).factors == ["common", "rare"]


def test_a_factor_that_only_looks_harmful_is_not_counted():
    random = np.random.default_rng(0)
    severe = random.random(4000) < 0.5
    treated = random.random(4000) < np.where(severe, 0.9, 0.1)
    time = random.exponential(8 * np.exp(-1.5 * severe + 0.5 * treated))
    patients = explorer.Cohort(drawn(4000).data.assign(time=time, event=1, severe=severe, treated=treated))
    found = explorer.fit_grades(patients, ["severe", "treated"], tolerance=0)
    assert found.screening()["factor"].tolist() == ["severe", "treated"]
    assert found.factors == ["severe"]
    assert "fell below 1" in found.selection.table()["outcome"][0]


def test_levels_of_a_category_are_split_into_worse_and_better():
    patients = drawn(600)
    patients.data["site"] = np.where(patients.data.x > 0, ["a", "c"] * 300, ["b", "d"] * 300)
    (term,) = explorer.fit_grades(patients, ["site"]).fitted.terms
    assert term.when == {"site": ["a", "c"]}


def best_by_hand(scores, x):
    sides = [x > cut for cut in np.unique(x)[:-1]]
    return max(abs(scores[side].sum()) / np.sqrt(side.sum() * (~side).sum() / len(x)) for side in sides)


@given(st.lists(st.integers(0, 4), min_size=6, max_size=6).filter(lambda x: len(set(x)) > 1))
def test_the_corrected_p_is_the_share_of_all_orderings_with_as_good_a_cut(x):
    x, scores = np.array(x, dtype=float), log_rank_scores(follow_up([1, 2, 2, 4, 5, 7], [1, 1, 0, 1, 1, 0]))
    search = search_cuts(scores, x)
    seen = best_by_hand(scores, x)
    assert abs(search.z[search.best]) == pytest.approx(seen)
    every = np.array(list(permutations(scores)))
    sides = np.array([x > cut for cut in np.unique(x)[:-1]])
    best = (np.abs(every @ sides.T) / np.sqrt(sides.sum(axis=1) * (~sides).sum(axis=1) / 6)).max(axis=1)
    assert corrected_p(scores, [search], 5000, 0)[0] == pytest.approx(np.mean(best >= seen - 1e-9), abs=0.03)


def test_on_noise_the_corrected_p_keeps_its_level_and_the_plain_one_does_not():
    plain, corrected = [], []
    for seed in range(200):
        data = drawn(120, seed).data
        outcomes = follow_up(data.time, data.event)
        scores = log_rank_scores(outcomes)
        search = search_cuts(scores, data.z.to_numpy())
        plain.append(log_rank(outcomes, data.z > search.cut).p < 0.05)
        corrected.append(corrected_p(scores, [search], 199, seed)[0] < 0.05)
    assert np.mean(plain) > 0.25
    assert 0.01 < np.mean(corrected) < 0.09


def test_nothing_found_is_said_plainly():
    with pytest.raises(InputError, match=r"No covariate is a risk factor here.*closest is z"):
        explorer.fit_grades(drawn(200), ["z"])
    with pytest.raises(InputError, match="yes/no column, which cea is not"):
        explorer.fit_grades(example("liver_simulated"), FOUR, set_aside=["cea"])


def noise(seed, count):
    data = with_noise(drawn(200, seed, effect=0).data, count, seed + 1)
    return explorer.Cohort(data), [f"noise{at}" for at in range(count)]


def test_on_pure_noise_the_corrected_c_is_near_a_half():
    found = [explorer.fit_cox(*noise(seed, 12)).optimism(40) for seed in range(8)]
    assert np.mean([each.apparent_c for each in found]) > 0.58
    assert np.mean([each.corrected_c for each in found]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([each.out_of_bag_c for each in found]) == pytest.approx(0.5, abs=0.02)
    assert np.mean([each.corrected_slope for each in found]) < 0.6


def test_optimism_repeats_the_selection_and_the_search_for_cut_points():
    patients, names = noise(1, 12)
    searched = [Covariate(name, "threshold") if at % 2 else name for at, name in enumerate(names)]
    fit = explorer.fit_cox(patients, searched, select=True)
    cuts = {term.subjects[0]: term.when[term.subjects[0]] for term in fit.fitted.terms}
    fixed = [
        name if test is True else Covariate(name, "threshold", cuts=[test.above])
        for name, test in cuts.items()
    ]
    whole, last_step = fit.optimism(40), explorer.fit_cox(patients, fixed).optimism(40)
    assert whole.apparent_c == last_step.apparent_c
    assert whole.corrected_c < last_step.corrected_c - 0.03
    assert whole.events_per_parameter == patients.data.event.sum() / 18


def test_optimism_of_grades_is_seeded_reports_progress_and_can_be_stopped():
    fit = explorer.fit_grades(example("liver_simulated"), [*FOUR, "cea"], set_aside=ASIDE, permutations=99)
    steps = []
    found = fit.optimism(20, progress=lambda *step: steps.append(step))
    assert steps == [(done, 20) for done in range(1, 21)]
    assert found == fit.optimism(20) != fit.optimism(20, seed=1)
    assert found.corrected_c < found.apparent_c
    assert any(0 < share < 1 for share in found.chosen.values())

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit.optimism(10_000, progress=stop)
