"""An outcome with no follow-up."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.special import expit

import explorer
from explorer.analysis.validation.cell import Cell
from explorer.figures import report as written
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.compare.study import VIEWS
from tests.compare.helpers import charts, soup, words
from tests.validation.helpers import numbers, row

STORED = json.loads((Path(__file__).parent / "data" / "binary" / "answers.json").read_text())
COHORT = explorer.Cohort(pd.DataFrame(STORED["data"]))
RISKS = [explorer.Column("old", "risk"), explorer.Column("new", "risk")]


@pytest.fixture(scope="module")
def report():
    return explorer.validate(COHORT, RISKS, cuts=[0.1, 0.3, 0.5], resamples=200)


def test_every_measure_is_rs(report):
    table = report.table()
    wanted = [(model, None, measures) for model, measures in STORED["own"].items()]
    for model, against, measures in [*wanted, ("new", "old", STORED["paired"])]:
        for measure, theirs in measures.items():
            assert numbers(row(table, model, measure, against))[: len(theirs)] == approx(theirs, abs=1e-6), (
                measure
            )
    assert set(table["measure"]) == {*STORED["own"]["new"], *STORED["paired"]}
    assert set(table["measure"][table["low"].isna()]) == {"aic", "bic"}


def test_it_agrees_with_val_prob(report):
    ours = {"C (ROC)": "auc", "Brier": "brier", "Intercept": "intercept_with_slope", "Slope": "slope"}
    for model, theirs in STORED["val_prob"].items():
        for name, value in theirs.items():
            # val.prob rounds the risks for its C. The exact AUC is held to pROC above.
            tolerance = 1e-3 if name == "C (ROC)" else 1e-6
            assert row(report, model, ours[name]).estimate == approx(value, abs=tolerance)


def test_the_curve_and_the_groups_are_rs(report):
    for model, theirs in STORED["curve_start"].items():
        assert report.calibration(model).smooth.loc[0, ["observed", "low", "high"]].tolist() == approx(theirs)
    groups = explorer.validate(COHORT, explorer.Column("group")).risk_groups("group")
    assert groups[["observed", "observed_low", "observed_high"]].to_numpy() == approx(
        np.array(STORED["shares"])
    )
    assert groups[["ratio", "low", "high"]][1:].to_numpy() == approx(np.array(STORED["odds_ratios"]))


def test_net_benefit_and_reclassification_are_plain_counts(report):
    event, treated = COHORT.data["event"] == 1, COHORT.data["new"] >= 0.2
    expected = (event & treated).mean() - (~event & treated).mean() / 4
    assert report.decision_curves([0.2]).models["new"] == approx([expected])
    moves = report.moves("new")
    assert moves.table()[["events", "event_free", "censored"]].sum().tolist() == [
        event.sum(),
        (~event).sum(),
        0,
    ]
    assert set(Cell(moves, 1, 1).table()["Outcome"]) == {"event", "event-free"}


def test_the_bootstrap_of_the_intercept_has_its_analytic_spread():
    cohort = explorer.Cohort(COHORT.data.assign(old=0.3))
    table = explorer.validate(cohort, RISKS, resamples=400).table()
    paired, alone = row(table, "new", "intercept", "old"), row(table, "new", "intercept")
    assert paired.low < paired.estimate < paired.high
    assert 0.2 < (paired.high - paired.low) / (alone.high - alone.low) < 1


def test_the_verdicts(report):
    assert report.verdicts().risks[0].faults[0] == "too high"
    assert report.summary().ranking[0].startswith("new ranks patients better than old (AUC")


def test_the_report_says_nothing_of_time(report):
    blocks = list(written.sections(report, ["group"]).values())
    shown = words(blocks) + json.dumps([chart.figure() for chart in charts(blocks)])
    assert not re.findall(
        r"Kaplan|Harrell|Cox|years|[Hh]azard|papers' form|all follow-up|by the horizon", shown
    )
    for result in (report.survival, report.incidence, lambda: report.predicted_observed("new")):
        with pytest.raises(explorer.InputError, match="needs follow-up times"):
            result()


def test_every_tab_of_the_compare_page(report):
    page = Compare(resamples=0)
    page.update(cohort=COHORT, models=RISKS)
    for page.view in VIEWS:
        page.jobs.wait()
        assert (page.problem, page.horizon) == (None, None)
        assert not soup(page.panel.blocks).select(".pe-error"), page.view
    page.view = "calibration"
    assert f"{row(report, 'new', 'slope').estimate:.2f}" in words(page.panel.blocks)
    page.cohort = explorer.load_example("gbsg")
    assert page.horizon == 5


def test_a_logistic_fit_is_cross_validated_on_its_own_patients():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(200, 9))).add_prefix("x")
    cohort = explorer.Cohort(data.assign(event=(random.random(200) < expit(data["x0"] - 1)) * 1))
    model = explorer.fit_logistic(cohort, list(data)).to_model(name="fitted")
    fair, flattered = (
        explorer.validate(cohort, model, resamples=0, cross_validate=each) for each in (True, False)
    )
    assert row(flattered, "fitted", "slope").estimate == approx(1, abs=1e-4)
    assert row(fair, "fitted", "slope").estimate < 0.9
    assert flattered.verdicts().risks[0].finding == "apparent"
    timed = explorer.Cohort(cohort.data.assign(time=random.exponential(3, 200)))
    assert "yes or no outcome" in row(explorer.validate(timed, model, 2, resamples=0), "fitted", "oe").note


def test_a_model_with_a_curve_needs_the_time_of_the_outcome():
    data = explorer.load_example("lund_simulated").data
    cohort = explorer.Cohort(data.drop(columns="time").assign(event=(data["event"] == 1) * 1))
    without, by_ten = (explorer.validate(cohort, "sam", horizon, resamples=0) for horizon in (None, 10))
    assert row(without, "sam", "auc").estimate == row(by_ten, "sam", "auc").estimate
    assert "Choose the horizon" in row(without, "sam", "oe").note
    expected = explorer.load_model("sam").predict(data, 10)["risk"].mean()
    assert row(by_ten, "sam", "oe").estimate == approx(cohort.data["event"].mean() / expected)
    assert "fixed_time" in {caveat.kind for caveat in by_ten.caveats}
    assert row(explorer.validate(cohort, "sam", resamples=0, anchor=True), "sam", "oe").estimate == approx(1)


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 1), *[st.sampled_from([0, 0.2, 0.5, 0.7, 1])] * 2), min_size=1, max_size=10
    )
)
def test_any_tiny_cohort_gets_a_result_or_a_reason(rows):
    cohort = explorer.Cohort(pd.DataFrame(rows, columns=["event", "old", "new"]))
    report = explorer.validate(cohort, [RISKS[0], explorer.Column("new")], resamples=5, anchor=True)
    table = report.table()
    assert (table["note"][table["estimate"].isna()] != "").all()
    assert not re.search(r"\b(nan|inf)\b", words(list(written.sections(report).values())))
