"""A verdict is given only where the data allow one."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import explorer
from explorer.figures import report as written
from explorer.figures.validation.measures import measures
from explorer.figures.validation.summary import summary
from explorer.stats.cox import cox
from tests.compare.helpers import soup, words
from tests.validation import simulations
from tests.validation.helpers import cohort_of, draw, report_on, row

KNOWN = explorer.Column("known")


def quick(cohort, models, horizon=None, **options):
    return explorer.validate(cohort, models, horizon, resamples=0, **options)


def kinds(report):
    return {caveat.kind for caveat in report.caveats}


@pytest.fixture(scope="module")
def noisy():
    return simulations.with_noise(0)


@pytest.fixture(scope="module")
def saved(noisy):
    """The noisy model, without its fit."""
    return explorer.load_model(noisy[1].fields())


def test_noise_wins_in_at_most_5_percent_of_cohorts():
    assert simulations.noise_wins(20) <= 0.05


def test_cross_validation_takes_the_flattery_away(noisy):
    cohort, model = noisy
    fair, flattered = (quick(cohort, [KNOWN, model], 5, cross_validate=each) for each in (True, False))
    assert (
        row(fair, "noisy", "harrell_c", "known").estimate
        < 0
        < row(flattered, "noisy", "harrell_c", "known").estimate
    )
    assert row(fair, "noisy", "slope").estimate < 0.95 < row(flattered, "noisy", "slope").estimate
    assert "cross-validated" in row(fair, "noisy", "brier").note


def test_without_the_fit_there_is_no_verdict(noisy, saved):
    report = explorer.validate(noisy[0], [explorer.Column("noise0"), saved], 5, resamples=20, anchor=True)
    assert row(report, "noisy", "harrell_c", "noise0").low > 0
    verdicts = report.verdicts()
    assert {each.finding for each in [*verdicts.ranking, *verdicts.risks, *verdicts.calibration]} == {
        "apparent"
    }
    assert report.table()["p"].isna().all()
    assert "can tell" not in str(report.summary()) + words(summary(report))
    assert not soup(measures(report)).select("td b")


def test_aic_and_bic_count_every_fitted_parameter(noisy, saved):
    cohort, model = noisy
    fit = cox(cohort.data["time"], cohort.data["event"], cohort.data[list(model.spec.inputs)])
    for each in (model, saved):
        report = quick(cohort, each)
        assert row(report, "noisy", "aic").estimate == approx(fit.aic, abs=1e-3)
        assert row(report, "noisy", "bic").estimate == approx(fit.bic, abs=1e-3)


def test_patients_are_known_by_their_rows_and_not_by_a_name(noisy, saved):
    cohort, model = noisy
    for each in (model, saved):
        assert not kinds(quick(simulations.with_noise(1)[0], each, 5)) & {
            "apparent_ranking",
            "cross_validated",
        }
    copy = explorer.Cohort(cohort.data.copy(), name="another name")
    assert "cross_validated" in kinds(quick(copy, model))
    assert "apparent_ranking" in kinds(quick(copy, saved))
    assert "apparent_ranking" in kinds(quick(copy.where(noise0={"above": 0}), saved))


def test_only_the_patients_who_were_fitted_on_are_cross_validated(noisy):
    cohort = noisy[0]
    model = explorer.fit_cox(cohort.where(noise0={"above": 0}), ["known", "noise1"]).to_model(name="half")
    unseen = (cohort.data["noise0"] <= 0).to_numpy()
    risk, own = (
        quick(cohort, model, 5).predictions["half"].risk,
        model.predict(cohort.data, 5)["risk"].to_numpy(),
    )
    assert np.array_equal(risk == own, unseen)
    assert quick(cohort.take(unseen), model, 5).verdicts().risks[0].finding != "apparent"


def test_recalibrating_elsewhere_does_not_hide_the_first_fit(noisy):
    cohort, model = noisy
    elsewhere = simulations.with_noise(1)[0]
    moved = explorer.recalibrate(model, elsewhere, 5).to_model()
    assert quick(cohort, [KNOWN, moved]).verdicts().ranking[0].finding == "apparent"
    assert kinds(quick(elsewhere, moved, 5)) & {"cross_validated", "apparent_ranking"} == {"cross_validated"}


def test_random_gaps_do_not_bias_c():
    bias, error = simulations.bias_from_gaps(12, "exclude")
    assert abs(bias) < 3 * error


def test_who_is_kept_does_not_depend_on_the_result():
    liver = explorer.load_example("liver_simulated")
    lost = np.arange(len(liver.data)) % 2 == 0
    gappy = replace(liver, data=liver.data.assign(bilobar=liver.data["bilobar"].astype(float).mask(lost)))
    assert quick(gappy, "pittsburgh").table().equals(quick(liver.take(~lost), "pittsburgh").table())
    settled = quick(gappy, "pittsburgh", missing="settled")
    assert settled.patients > (~lost).sum()
    assert "settled" in kinds(settled)


def test_pittsburgh_is_not_estimable_on_the_tcia_workbook(shared_data):
    [path] = (shared_data / "tcia_liver").glob("*.xlsx")
    cohort = explorer.read_cohort(
        path, time="months_to_DFS_progression", event="progression_or_recurrence", disease="liver"
    )
    with pytest.raises(explorer.InputError, match="not estimable"):
        quick(cohort, "pittsburgh")


def test_hazards_40_percent_too_high_are_called_too_high():
    found = simulations.calibration_verdicts(25, resamples=60)
    assert found["high is too high"] >= 0.8
    assert found["true is faulted"] <= 0.12
    assert found["high is better"] == 0
    assert found["P is 1"] <= 0.1


def test_a_right_model_is_faulted_in_about_5_percent_of_cohorts():
    found = simulations.faults_found(300)
    assert found["true is faulted"] <= 0.07
    assert found["high is too high"] >= 0.83


@pytest.mark.parametrize("resamples", [0, 100])
def test_the_sentence_agrees_with_the_intervals_in_it(resamples):
    """As the risks rise, the interval first holds 1, then gives a hint, and then a fault."""
    data, seen = draw(np.random.default_rng(3), 400), set()
    for factor in np.arange(1, 1.4, 0.005):
        risk = 1 - (1 - data["true"]) ** factor
        report = report_on(
            data["time"], data["event"], 5, resamples=resamples, risk=risk.clip(None, 1 - 1e-9)
        )
        [verdict], [sentence] = report.verdicts().risks, report.summary().calibration[:1]
        high = float(re.search(r"occurred \(95% interval [\d.]+ to ([\d.]+)", sentence)[1])
        assert (high < 100) == ("too high" in sentence) == ("too high" in verdict.faults + verdict.hints)
        assert ("hints" in sentence) == bool(verdict.hints)
        seen.add((verdict.faults, verdict.hints))
    assert seen == {((), ()), ((), ("too high",)), (("too high",), ())}


def test_events_all_but_confined_to_the_highest_risks_give_no_smooth_curve():
    random = np.random.default_rng([799, 400])
    hazard = 0.005 * np.exp(0.9 * random.normal(size=400))
    end, lost = random.exponential(1 / hazard), random.exponential(8, 400)
    report = report_on(np.minimum(end, lost), 1 * (end <= lost), 5, true=-np.expm1(-5 * hazard))
    assert "too neatly split" in row(report, "true", "ici").note


def test_the_analytic_interval_of_oe_is_near_the_bootstraps():
    data = draw(np.random.default_rng(0), 1000)
    event = data["event"] * (1 + (np.arange(1000) % 4 == 0))
    analytic, resampled = (
        report_on(data["time"], event, 5, resamples=each, true=data["true"]).verdicts().risks[0].oe
        for each in (0, 1000)
    )
    assert (analytic.low, analytic.high) == approx((resampled.low, resampled.high), abs=0.01)


@pytest.mark.parametrize(
    ("shift", "stretch", "fault"),
    [
        (0.5, 1, "too high"),
        (-0.5, 1, "too low"),
        (0, 1.6, "too extreme"),
        (0, 0.5, "too alike"),
        (0, -1, "in the wrong order"),
    ],
)
def test_each_model_is_first_judged_by_itself(shift, stretch, fault):
    data = draw(np.random.default_rng(2), 2000)
    index = np.log(-np.log1p(-data["true"]))
    risk = -np.expm1(-np.exp(index.mean() + shift + stretch * (index - index.mean())))
    report = report_on(data["time"], data["event"], 5, spoiled=risk.clip(None, 1 - 1e-9), true=data["true"])
    assert fault in report.verdicts().risks[0].faults
    assert report.summary().calibration[0].startswith("The risks of spoiled are")
    assert fault in soup(summary(report)).select(".pe-verdict-answer")[1].text


def test_a_changed_model_says_so_everywhere():
    lund, sam = explorer.load_example("lund_simulated"), explorer.load_model("sam")
    changed = explorer.load_model(explorer.recalibrate(sam, lund, 10).to_model().fields() | {"name": "Mine"})
    report = quick(lund, ["sin", changed], 10)
    shown = words(list(written.sections(report).values())) + str(report.summary())
    assert shown.count("Mine") == shown.count("Mine, recalibrated") > 10
    assert changed.credit in shown
    assert set(report.published()["model"]) == {"sin"}


def test_a_cohorts_warnings_reach_the_summary_and_the_report():
    data = pd.DataFrame(draw(np.random.default_rng(0), 120))
    data["patient_id"] = [f"P{at // 2}" for at in range(120)]
    cohort = explorer.read_cohort(data, time="time", time_unit="years", event="event", repeats="keep")
    report = quick(cohort, explorer.Column("true"))
    assert cohort.warnings
    for warning in cohort.warnings:
        assert warning.text in str(report.summary())
        assert warning.text in words(written.sections(report)["Summary"])


def test_a_new_horizon_scores_and_refits_nothing(noisy, monkeypatch):
    cohort, model = noisy
    report, fresh = quick(cohort, [KNOWN, model], 5), quick(cohort, [KNOWN, model], 3).table()
    monkeypatch.delattr(explorer.Model, "scored")
    assert report.at(3).table().equals(fresh)


def test_a_constant_score_has_no_interval():
    found = row(
        quick(cohort_of(range(20), [1, 0] * 10, flat=1), explorer.Column("flat")), "flat", "harrell_c"
    )
    assert np.isnan(found.low)
    assert "same rank" in found.note
