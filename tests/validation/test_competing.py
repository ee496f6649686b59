"""Real-world risks are judged against the cumulative incidence."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import explorer
from explorer.figures import report as written
from explorer.figures.validation.components import sheets
from tests.compare.helpers import charts
from tests.validation.helpers import numbers, row

FILES = sorted((Path(__file__).parent / "data" / "counted").glob("*.json"))


@pytest.fixture(scope="module", params=FILES, ids=lambda path: path.stem)
def stored(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def mgus2():
    return explorer.load_example("mgus2")


@pytest.fixture(scope="module")
def models(mgus2):
    fits = {
        "fine_gray": explorer.fit_fine_gray,
        "cox": explorer.fit_cox,
        "causes": explorer.fit_cause_specific,
    }
    return {name: fit(mgus2, ["age", "sex"]).to_model(name=name) for name, fit in fits.items()}


def apparent(cohort, models, horizon=20, **options):
    return explorer.validate(cohort, models, horizon, resamples=0, cross_validate=False, **options)


def test_every_measure_is_rs(stored):
    cohort = explorer.Cohort(pd.DataFrame(stored["data"]))
    table = apparent(
        cohort, [explorer.Column(name, "risk") for name in ("old", "new")], stored["horizon"]
    ).table()
    wanted = [(model, None, measures) for model, measures in stored["own"].items()]
    for model, against, measures in [*wanted, ("new", "old", stored["paired"])]:
        for measure, theirs in measures.items():
            ours = numbers(row(table, model, measure, against))[: len(theirs)]
            assert ours[0] == approx(theirs[0], abs=1e-6), (model, against, measure)
            assert ours == approx(theirs, abs=1e-4), (model, against, measure)


def test_the_groups_are_rs(stored):
    cohort = explorer.Cohort(pd.DataFrame(stored["data"]))
    found = apparent(cohort, explorer.Column("group"), stored["horizon"], competing="count").survival("group")
    assert (1 - found.table()["survival"]).tolist() == approx(stored["incidence"])
    assert found.table()[["hazard_ratio", "low", "high"]][1:].to_numpy() == approx(
        np.array(stored["ratios"]), 1e-5
    )
    assert found.log_rank.statistic == approx(stored["wald"], 1e-5)


def test_mgus2_at_20_years(mgus2, models):
    """The AUC and Brier score are those of `riskRegression::Score` with `cause = 1`."""
    report = apparent(mgus2, [models["fine_gray"], models["cox"]])
    for name, (oe, auc, brier) in zip(
        report.predictions, [(1.007, 0.5729, 0.0898), (0.439, 0.420, 0.1080)], strict=True
    ):
        assert row(report, name, "oe").estimate == approx(oe, abs=0.002)
        assert row(report, name, "auc").estimate == approx(auc, abs=0.001)
        assert row(report, name, "brier").estimate == approx(brier, abs=0.0001)
    assert row(
        apparent(mgus2, models["fine_gray"], competing="censor"), models["fine_gray"].id, "oe"
    ).estimate == approx(2.11, abs=0.01)


def test_the_verdict_prefers_the_real_world_model(mgus2, models):
    found = explorer.validate(mgus2, [models["cox"], models["fine_gray"]], 20, resamples=50).verdicts()
    assert [each.faults[:1] for each in found.risks] == [("too high",), ()]
    assert (found.calibration[0].finding, found.calibration[0].ahead.title) == ("can tell", "fine_gray")


def test_the_default_counts_if_any_model_gives_a_real_world_risk(mgus2, models):
    cohort = replace(mgus2, data=mgus2.data.assign(guess=0.1))
    others = [models["cox"], explorer.Column("guess"), models["causes"], explorer.Column("guess", "risk")]
    chosen = [apparent(cohort, [models["cox"], other]).competing for other in others]
    assert chosen == ["censor", "censor", "count", "count"]
    with pytest.raises(explorer.InputError, match="competing must be"):
        apparent(mgus2, models["cox"], competing="ignore")


def test_a_model_with_two_causes_ranks_by_its_risk(mgus2, models):
    """Its score rises with age, yet the old mostly die of something else first."""
    cohort = replace(mgus2, data=mgus2.data.assign(risk=models["causes"].predict(mgus2.data, 20)["risk"]))
    report = apparent(cohort, [models["causes"], explorer.Column("risk", "risk")])
    assert row(report, "causes", "auc").estimate == row(report, "risk", "auc").estimate > 0.55


def test_death_from_any_cause_is_judged_by_the_sum_of_both_risks(mgus2, models):
    predicted = models["causes"].predict(mgus2.data, 10)
    data = mgus2.data.assign(
        event=mgus2.data["event"].clip(0, 1), both=predicted["risk"] + predicted["competing_risk"]
    )
    cohort = explorer.Cohort(data, endpoint="overall survival")
    report = apparent(cohort, [models["causes"], explorer.Column("both", "risk")], 10)
    for measure in ("harrell_c", "oe", "brier"):
        assert row(report, "causes", measure).estimate == approx(row(report, "both", measure).estimate)
    assert "other_endpoint" not in {caveat.kind for caveat in report.caveats}
    groups = report.predicted_observed("causes").groups
    at_ten = np.average([each.predicted[-1] for each in groups], weights=[each.patients for each in groups])
    assert 1 - at_ten == approx(data["both"].mean())


@pytest.mark.parametrize(("competing", "observed"), [("count", 0.0998), ("censor", 0.2096)])
def test_every_curve_and_table_observes_the_same_risk_and_says_which(mgus2, models, competing, observed):
    report = apparent(mgus2, [models["fine_gray"], models["cox"]], competing=competing)
    assert 1 - report.survival().table()["survival"][0] == approx(observed, abs=1e-4)
    assert report.decision_curves([0]).treat_all == approx([observed], abs=1e-4)
    cells = report.reclassification("cox")
    assert ("competing" in cells) == (competing == "count")
    assert cells.filter(["events", "event_free", "competing", "censored"]).sum(axis=None) == report.patients
    said = f"competing events {competing}ed"
    assert report.table()["note"].str.lower().str.contains(said).all()
    blocks = list(written.sections(report).values())
    assert all(said in sheet.frame()["source"].iloc[0] for sheet in sheets(blocks))
    assert all(said in chart.text.lower() for chart in charts(blocks))


def test_anchoring_gives_the_kind_of_risk_that_is_observed(mgus2):
    for competing in ("count", "censor"):
        report = apparent(mgus2, explorer.Column("mspike"), anchor=True, competing=competing)
        assert row(report, "mspike", "oe").estimate == approx(1, abs=0.1)
        lund = explorer.load_example("lund_simulated")
        fields = {key: value for key, value in explorer.load_model("sin").fields().items() if key != "curve"}
        report = apparent(lund, explorer.load_model(fields), 10, anchor=True, competing=competing)
        assert row(report, "sin", "oe").estimate == approx(1, abs=0.02)
