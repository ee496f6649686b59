"""The quick path of the bootstrap against the one-at-a-time estimators."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer
from explorer.analysis.building import optimism
from explorer.stats.batches import cox_rows, harrell_rows, turns
from explorer.stats.concordance import concordance
from explorer.stats.cox import cox
from explorer.stats.estimates import attempt
from explorer.stats.followup import follow_up
from explorer.stats.ranking import ranking
from tests.building.cohorts import drawn


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_each_row_is_the_single_fit_and_the_single_c_or_else_left_open(seed, count):
    random = np.random.default_rng(seed)
    outcomes = follow_up(random.integers(8, size=count), random.random(count) < 0.6)
    outcomes = outcomes.take(np.argsort(turns(outcomes)))
    x = random.integers(3, size=(2, count)).astype(float)
    batch = np.sort(random.integers(count, size=(4, count)))
    scores = random.integers(5, size=batch.shape).astype(float)
    counts = np.array([[np.bincount(rows, minlength=count) for rows in batch]], dtype=float)
    betas = cox_rows(turns(outcomes)[batch], x[:, batch], np.zeros(2))
    (cs,) = harrell_rows(turns(outcomes), scores, counts)
    for rows, score, beta, c in zip(batch, scores, betas, cs, strict=True):
        part = outcomes.take(rows)
        single = attempt(lambda: concordance(part, ranking(score[rows])).harrell.value)  # noqa: B023
        assert c == pytest.approx(single.value, nan_ok=True)
        if not math.isnan(beta[0]):
            assert_allclose(
                beta, cox(part.time, part.event, x[:, rows].T).coefficients, atol=1e-6, equal_nan=False
            )


def test_a_rare_level_gives_the_same_optimism_with_and_without_the_quick_path(monkeypatch):
    patients = drawn(120, rare=np.arange(120) < 4)
    fit = explorer.fit_cox(patients, ["x", "z", "rare"])
    quick = fit.optimism(60)
    monkeypatch.setattr(optimism, "_refit_together", lambda _, batch: [None] * len(batch))
    slow = fit.optimism(60)
    assert "had a term without an estimate" in quick.note == slow.note
    assert (quick.corrected_c, quick.corrected_slope) == pytest.approx(
        (slow.corrected_c, slow.corrected_slope)
    )
