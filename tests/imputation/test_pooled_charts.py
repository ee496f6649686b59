"""With imputation, each chart and count agrees with the pooled figure beside it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

import explorer
from explorer import Column, Covariate
from explorer.analysis.validation.cell import Cell
from explorer.figures import report as written
from explorer.stats.pooling import mean_counts
from tests.compare.helpers import words
from tests.imputation.cohorts import COVARIATES, patients, thyroid, with_gaps
from tests.imputation.test_pooled import rubin

M = 6
GROUPED = ["rss1", "ata2015"]


def pooled_and_each(cohort, models, horizon=5, **options):
    filled = cohort.impute(M)
    pooled, *each = (
        explorer.validate(one, models, horizon, resamples=0, **options)
        for one in (filled, *filled.completed())
    )
    return pooled, each


@pytest.fixture(scope="module")
def grouped():
    return pooled_and_each(thyroid("size_cm", "nodes"), GROUPED)


@pytest.fixture(scope="module")
def scored():
    training = explorer.Cohort(patients(99, 1000))
    models = [
        explorer.fit_cox(training, own).to_model(name) for name, own in (("a", ["x"]), ("b", COVARIATES))
    ]
    return pooled_and_each(with_gaps(1), [*models, Column("x")], cuts=[0.2, 0.4])


@pytest.mark.parametrize(("censored", "measure"), [(True, "auc"), (False, "auc_binary")])
def test_the_area_under_a_roc_curve_is_the_pooled_auc(grouped, scored, censored, measure):
    for report, _ in (grouped, scored):
        for name in report.predictions:
            curve = report.roc(name, censored)
            area = np.trapezoid(curve.sensitivity, curve.specificity)
            assert area == pytest.approx(report.estimate((name, None, measure)).value, abs=0.002)


def test_curves_by_group_follow_rubins_rules(grouped):
    report, each = grouped
    found, own = report.survival("rss1"), [one.survival("rss1") for one in each]
    for at, group in enumerate(found.groups):
        curves = [one.groups[at].curve for one in own]
        by_five = [(curve.value[-1], curve.se[-1]) for curve in curves]
        assert_allclose([group.curve.at(5).value, group.curve.se[-1]], rubin(*np.transpose(by_five)))
        assert group.patients == round(np.mean([one.groups[at].patients for one in own]))
        assert group.curve.at_risk_at(0) == group.patients
    ratios = [one.groups[1].hazard_ratio for one in own]
    assert found.groups[1].hazard_ratio.value == pytest.approx(
        np.exp(np.mean([np.log(r.value) for r in ratios]))
    )
    assert_allclose(report.risk_groups("rss1")["observed"], 1 - found.table()["survival"])


def test_predicted_curves_end_at_the_groups_pooled_risks(scored):
    report, _ = scored
    found, table = report.predicted_observed("b"), report.risk_groups("b")
    assert_allclose([1 - group.predicted[-1] for group in found.groups], table["predicted"], atol=0.001)
    assert_allclose([1 - group.observed.at(5).value for group in found.groups], table["observed"])


def test_a_columns_thirds_mean_the_same_in_every_imputation(scored):
    report, each = scored
    lowest = report.survival("x").groups[0]
    cut = float(lowest.name.removeprefix("under ").replace("−", "-"))
    assert lowest.patients == round(np.mean([(one.cohort.data["x"] < cut).sum() for one in each]))


def test_reclassification_counts_are_means_and_each_cell_lists_its_share(scored):
    report, each = scored
    moves, own = report.moves("b"), [one.moves("b").counts for one in each]
    for fate in ("events", "event_free", "censored"):
        mean = np.mean([getattr(one, fate) for one in own], axis=0)
        assert np.abs(getattr(moves.counts, fate) - mean).max() < 1
    assert (moves.counts.total.sum(), moves.counts.events.sum()) == (report.patients, report.events)
    listed = Cell(moves, 1, 2).table()
    assert len(listed) == len(moves.patients(1, 2))
    mean = np.mean([one.total[1, 2] for one in own])
    assert listed["Imputations in this cell, %"].sum() / 100 == pytest.approx(mean)


def test_no_result_depends_on_which_imputation_is_first():
    filled = with_gaps(1).impute(M)
    donors = {
        name: own._replace(positions=own.positions[::-1]) for name, own in filled.imputation._donors.items()
    }
    turned = replace(filled, imputation=replace(filled.imputation, _donors=donors))
    model = explorer.fit_cox(explorer.Cohort(patients(99)), COVARIATES).to_model("a")

    def results(cohort):
        report = explorer.validate(cohort, [model, Column("x")], 5, resamples=0)
        forms = [Covariate("x", knots=4), Covariate("x", "capped"), Covariate("x", "threshold")]
        fits = [explorer.fit_cox(cohort, [form, "z"]) for form in forms]
        return [
            *(fit.table() for fit in fits),
            fits[0].linearity("x").deciles,
            fits[0].index().to_frame(),
            report.survival("x").table(),
            report.predicted_observed("a").checks,
            report.reclassification("x"),
            pd.DataFrame([*report.roc("a").best, *report.cuts.risks]),
        ]

    for one, other in zip(results(filled), results(turned), strict=True):
        pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("outcome", ["competing", "binary", "few"])
def test_every_view_draws_when_a_group_is_missing_from_some_imputations(outcome):
    data = with_gaps(2).data
    data["grade"] = np.digitize(data["x"], [0, 1, 2.2]) + 0 * data["x"]
    if outcome == "competing":
        data["event"] *= 1 + (data.index % 3 == 0)
    elif outcome == "binary":
        data = data.drop(columns="time")
    else:
        data = data.head(25)
    filled, horizon = explorer.Cohort(data).impute(M), None if outcome == "binary" else 5
    report = explorer.validate(
        filled, [Column("grade"), Column("x")], horizon, resamples=0, competing="count", anchor=True
    )
    sections = written.sections(report)
    assert "counts are means" in words(sections["Risk groups"])
    assert "first of" not in words([sections[name] for name in ("Risk groups", "Discrimination")])
    assert abs(report.risk_groups("grade")["patients"].sum() - report.patients) <= 2


@given(arrays(int, (4, 3, 2), elements=st.integers(0, 9)))
def test_mean_counts_keep_their_total(counts):
    found = mean_counts(counts)
    assert abs(found.sum() - counts.sum() / 4) <= 0.5
    assert np.abs(found - counts.mean(axis=0)).max() < 1
