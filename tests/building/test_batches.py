"""The quick path of the bootstrap against the one-at-a-time estimators."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer
from explorer.analysis.building import optimism
from explorer.stats.batches import harrell_rows
from explorer.stats.concordance import concordance
from explorer.stats.cox import fit_batch, fit_sets
from explorer.stats.estimates import attempt
from explorer.stats.fine_gray import CompetingSets
from explorer.stats.followup import follow_up
from explorer.stats.ranking import ranking
from explorer.stats.risk_sets import RiskSets
from tests.building.cohorts import drawn


@given(st.integers(0, 10_000), st.integers(1, 40), st.sampled_from([RiskSets, CompetingSets]), st.booleans())
def test_each_row_of_a_batch_is_the_fit_to_that_resample(seed, count, kind, own_covariates):
    random = np.random.default_rng(seed)
    time, event = random.integers(8, size=count), random.choice(3, count, p=[0.25, 0.55, 0.2])
    x = random.integers(3, size=(2, 5 if own_covariates else 1, count)).astype(float)
    batch = random.integers(count, size=(5, count))
    counts = [np.bincount(rows, minlength=count) for rows in batch]
    found = fit_batch(kind(time, event), x, counts, start=np.array([0.3, -0.2]))
    for at, rows in enumerate(batch):
        single = fit_sets(kind(time[rows], event[rows]), x[:, at * own_covariates, rows].T)
        assert np.isnan(found.coefficients[at]).any() == bool(single.problem)
        if not single.problem:
            assert_allclose(found.coefficients[at], single.coefficients, atol=1e-4)
            risk = -np.expm1(-single.baseline().hazard[-1] * single.risk)
            assert_allclose(found.risk()[at, rows][single.sets.order], risk, atol=1e-4)


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_each_row_of_a_batch_is_the_c_of_that_resample(seed, count):
    random = np.random.default_rng(seed)
    outcomes = follow_up(random.integers(8, size=count), random.random(count) < 0.6)
    outcomes = outcomes.take(np.argsort(outcomes.exit_order))
    batch = np.sort(random.integers(count, size=(4, count)))
    scores = random.integers(5, size=batch.shape).astype(float)
    counts = np.array([[np.bincount(rows, minlength=count) for rows in batch]], dtype=float)
    (cs,) = harrell_rows(outcomes.exit_order, scores, counts)
    for rows, score, c in zip(batch, scores, cs, strict=True):
        single = attempt(lambda: concordance(outcomes.take(rows), ranking(score[rows])).harrell.value)  # noqa: B023
        assert c == pytest.approx(single.value, nan_ok=True)


def test_a_rare_level_gives_the_same_optimism_with_and_without_the_quick_path(monkeypatch):
    patients = drawn(120, rare=np.arange(120) < 4)
    fit = explorer.fit_cox(patients, ["x", "z", "rare"])
    quick = fit.optimism(60)
    monkeypatch.setattr(optimism._Together, "refit", lambda _, batch: [None] * len(batch))
    slow = fit.optimism(60)
    assert "had a term without an estimate" in quick.note == slow.note
    assert (quick.corrected_c, quick.corrected_slope) == pytest.approx(
        (slow.corrected_c, slow.corrected_slope), abs=1e-5
    )
