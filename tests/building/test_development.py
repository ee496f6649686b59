"""Interactions, strata, logistic fits, shrinkage and the bootstrap, against R (see development.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer
from explorer import Covariate, InputError, fit_logistic
from explorer.analysis.building import optimism
from explorer.stats.selection_bounds import highest_p
from tests.building.cohorts import drawn, example, with_noise
from tests.building.test_against_r import close, same_estimates
from tests.scoring.made_up import KINDS, of_kind, table_with_gaps

R = json.loads(Path(__file__).with_name("development.json").read_text())
DATA = pd.DataFrame(R["data"])
TIMED = explorer.Cohort(DATA.drop(columns="y"))
BINARY = explorer.Cohort(DATA.drop(columns=["time", "event"]).rename(columns={"y": "event"}))
WITH_PRODUCT = ["age", "size", "marker", ("age", "marker")]
LOGISTIC = ["age", "size", "marker", "site", ("age", "marker")]
SMALL = ["age", "size", "marker", "noise"]


def saved(fit):
    return explorer.load_model(fit.to_model().fields())


def curves(fit):
    return saved(fit).predict(DATA[:6], 2)[["survival", "low", "high"]]


def risks(model):
    return 1 - model.predict(DATA[:6])[["survival", "high", "low"]]


def test_interactions_are_computed_from_the_inputs():
    fit = explorer.fit_cox(
        TIMED, ["age", "size", "marker", "site", ("age", "size"), ("age", "marker"), ("marker", "site")]
    )
    same_estimates(fit, R["products"])
    close(curves(fit), R["products"]["curves"])
    assert list(fit.to_model().spec.inputs) == ["age", "size", "marker", "site"]
    assert fit.table()["term"].tolist()[-3:] == ["age × marker", "marker × site: b", "marker × site: c"]


def test_an_interaction_brings_its_covariates_and_selection_keeps_them_while_it_stays():
    assert explorer.fit_cox(TIMED, [("age", "marker")]).table()["term"].tolist() == [
        "age",
        "marker",
        "age × marker",
    ]
    data = drawn(600, effect=1).data
    flag = data.z > 0
    crossing = explorer.Cohort(data.assign(x=np.where(flag, data.x, -data.x), z=np.where(flag, 1.0, -1.0)))
    fit = explorer.fit_cox(crossing, [("x", "z")], select=True)
    assert fit.selection.table()["outcome"].tolist() == ["kept for its interaction"] * 2 + ["kept"]
    assert list(explorer.fit_cox(TIMED, [("age", "noise")], select=True).selection.removed) == [
        "age × noise",
        "noise",
    ]


def test_strata_have_their_own_baselines():
    fit = explorer.fit_cox(TIMED, WITH_PRODUCT, strata="site")
    same_estimates(fit, R["stratified"])
    close(curves(fit), R["stratified"]["curves"])
    assert_allclose(fit.proportional_hazards()["statistic"], R["stratified"]["zph"], rtol=1e-5)
    assert fit.baseline()["stratum"].unique().tolist() == ["Site: a", "Site: b", "Site: c"]
    same_estimates(explorer.fit_fine_gray(TIMED, ["age", "size"], strata="site"), R["gray"])


@pytest.mark.parametrize(
    "fit",
    [
        lambda: explorer.fit_cox(TIMED, WITH_PRODUCT, strata="site").shrink(factor=0.8),
        lambda: explorer.fit_fine_gray(TIMED, WITH_PRODUCT, strata="site"),
        lambda: fit_logistic(BINARY, LOGISTIC).shrink(factor=0.8),
    ],
)
def test_resamples_fitted_together_equal_those_fitted_singly(fit):
    fit = fit()
    singly = optimism.optimism(fit.fitted, fit.refitted, fit.sizes, 6, 0, None)
    assert_allclose(fit.optimism(6).table()["corrected"], singly.table()["corrected"], atol=1e-4)


def test_no_stratum_shows_when_its_few_events_came():
    patients = drawn(600, rare=np.arange(600) < 40)
    curve = explorer.fit_cox(patients, ["x"], strata="rare").to_model().spec.curve
    anchors = np.r_[0, min(curve.unstratified, key=lambda each: each.end).times]
    events = np.histogram(patients.data.query("rare and event == 1").time, anchors)[0]
    assert not ((np.diff(anchors) < 0.5 - 1e-9) & (events > 0) & (events < 5)).any()
    assert (patients.data.query("rare").time >= anchors[-1]).sum() >= 4


@pytest.mark.parametrize("count", range(3, 8))
def test_knots_by_number_are_at_harrells_centiles(count):
    terms = explorer.fit_cox(TIMED, [Covariate("noise", knots=count)]).fitted.terms
    assert len(terms) == count - 1
    assert_allclose(terms[1].knots, R["knots"][count - 3], atol=6e-4)


@pytest.mark.parametrize(
    ("fit", "patients", "key"),
    [(explorer.fit_cox, TIMED, "cox_anova"), (fit_logistic, BINARY, "logistic_anova")],
)
def test_joint_tests(fit, patients, key):
    ours = fit(
        patients, [Covariate("age", knots=[45, 56, 63, 76]), "marker", "site", ("age", "marker")]
    ).anova()
    assert ours["test"].tolist() == [
        *("all", "interactions", "non-linear", "all", "interactions", "all"),
        *("all", "non-linear", "all", "interactions", "non-linear"),
    ]
    theirs = pd.DataFrame(R[key]).iloc[[0, 1, 2, 3, 4, 5, 6, 7, 11, 6, 9]]
    close(ours[["statistic", "df"]], theirs[["statistic", "df"]])


def test_logistic_is_glm_through_to_the_saved_model():
    fit = fit_logistic(BINARY, LOGISTIC)
    same_estimates(fit, R["logistic"])
    close(fit.fitted.fit.aic + 2, R["logistic"]["aic"])
    close(risks(saved(fit)), R["logistic"]["risks"])
    assert (saved(fit).spec.outcome, saved(fit).spec.development.fitted) == ("binary", "ranking")


def test_logistic_recalibration_and_anchoring():
    fields = fit_logistic(BINARY, LOGISTIC).to_model().fields()
    for term in fields["sums"]["score"]:
        term["coefficient"] = term["coefficient"]["value"] / 2 + (term.get("form") == "constant")
    before = explorer.load_model(fields)
    close(risks(explorer.recalibrate(before, BINARY).to_model()), R["logistic"]["intercept_only"])
    sloped = explorer.recalibrate(before, BINARY, slope=True)
    assert sloped.slope.value == pytest.approx(2)
    assert sloped.table().set_index("measure")["after"][["intercept", "slope"]].tolist() == pytest.approx(
        [0, 1], abs=1e-6
    )
    for model in (sloped.to_model(), explorer.anchor(before, BINARY)):
        close(risks(model), R["logistic"]["sloped"])
        assert model.changes


def test_shrinkage_fits_the_baseline_and_the_intercept_again():
    close(
        curves(explorer.fit_cox(TIMED, WITH_PRODUCT, strata="site").shrink(factor=0.8))["survival"],
        R["shrunk"],
    )
    shrunk = fit_logistic(BINARY, LOGISTIC).shrink(factor=0.8)
    close(saved(shrunk).predict(DATA[:6])["risk"], R["logistic"]["shrunk"])
    assert "shrunk by 0.8" in saved(shrunk).spec.summary


@pytest.mark.parametrize("fit", [explorer.fit_cox, explorer.fit_fine_gray, fit_logistic])
def test_shrinking_by_the_bootstrap_slope_mends_it_and_is_done_once(fit):
    patients = BINARY if fit is fit_logistic else TIMED
    whole = fit(explorer.Cohort(with_noise(patients.data, 8)), [*SMALL, *(f"noise{at}" for at in range(8))])
    shrunk = whole.shrink(30)
    assert shrunk.shrinkage == whole.optimism(30).corrected_slope < 0.9
    assert shrunk.optimism(30).corrected_slope == pytest.approx(1, abs=1e-4)
    pd.testing.assert_frame_equal(shrunk.shrink(30).table(), shrunk.table())
    pd.testing.assert_frame_equal(shrunk.anova(), whole.anova())
    model = shrunk.to_model()
    assert model.origin.refit(model.origin.cohort).fields()["sums"] == model.fields()["sums"]


def test_two_causes_take_strata_interactions_and_shrinkage():
    fit = explorer.fit_cause_specific(TIMED, WITH_PRODUCT, strata="site")
    same_estimates(fit.event, R["stratified"])
    shrunk = fit.shrink(20)
    assert shrunk.competing.shrinkage < shrunk.event.shrinkage < 1  # nothing predicts the competing event
    for each in (fit, shrunk):
        assert_allclose(saved(each).predict(DATA, 2)[["risk", "competing_risk"]], each.risks(2), atol=0.03)
    assert shrunk.calibration(2, 10).mean_error < 0.05


@pytest.mark.parametrize("kind", ["binary", "cox"])
def test_the_corrected_calibration_curve_on_the_resamples_that_r_drew(kind, monkeypatch):
    theirs = R[kind]
    monkeypatch.setattr(optimism, "draw", lambda *_: [np.array(theirs["drawn"])])
    if kind == "cox":
        found = explorer.fit_cox(TIMED, SMALL).calibration(2, resamples=8)
    else:
        fit = fit_logistic(BINARY, SMALL)
        found, ours = fit.calibration(resamples=8), fit.optimism(8)
        assert_allclose(
            [ours.apparent_c - ours.corrected_c, ours.corrected_slope], theirs["optimism"], atol=1e-5
        )
    for column in ("predicted", "apparent", "corrected"):
        close(found.table()[column], theirs[column])


def test_the_logistic_bootstrap_agrees_with_rms_within_simulation_error():
    fit = fit_logistic(BINARY, SMALL)
    found, curve = fit.optimism(600), fit.calibration(resamples=150).table()
    assert found.corrected_c == pytest.approx(R["rms"]["corrected_c"], abs=0.005)
    assert found.corrected_slope == pytest.approx(R["rms"]["corrected_slope"], abs=0.03)
    assert_allclose(curve["apparent"] - curve["corrected"], R["rms"]["optimism"], atol=0.015)


@given(st.integers(0, 999), st.sampled_from([30, 200]))
def test_the_ceiling_on_a_logistic_p_holds(seed, count):
    data = with_noise(drawn(count, seed).data.drop(columns="time"), 3, seed)
    patients = explorer.Cohort(data)
    fitted = fit_logistic(patients, patients.columns).fitted
    exact = [fitted.fit.against(fitted.dropping(at).fit) for at in range(len(fitted.effects))]
    assert all(
        ceiling >= test.p - 1e-9
        for ceiling, test in zip(highest_p(fitted.fit, fitted.blocks), exact, strict=True)
        if test.df
    )


def test_separation_in_a_logistic_fit_is_said_in_words():
    data = BINARY.data.assign(sure=(BINARY.data.event == 1) & (BINARY.data.index < 40))
    table = fit_logistic(explorer.Cohort(data), ["age", "sure"]).table().set_index("term")
    assert "every patient in the level “sure” had the event" in table["note"]["sure"]
    assert table["ratio"].isna().tolist() == [True, False, True]


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_is_recalibrated_to_outcomes_drawn_from_it(kind, slope):
    model = of_kind(kind)
    data, random = table_with_gaps(model, 3000, 0, share=0).infer_objects(), np.random.default_rng(0)
    if kind == "logistic":
        data["event"] = (random.random(3000) < model.predict(data)["risk"]) * 1
    else:
        happened = random.random(3000) < model.predict(data, 5)["risk"]
        data = data.assign(time=np.where(happened, random.uniform(0, 5, 3000), 5), event=happened * 1)
    patients = explorer.Cohort(data)
    if kind == "table":
        with pytest.raises(InputError, match="Anchor it on its groups"):
            explorer.recalibrate(model, patients)
        after = explorer.anchor(model, patients, on="group")
    else:
        after = explorer.recalibrate(model, patients, slope=slope).to_model()
    assert (after.predict(data)["risk"] - model.predict(data)["risk"]).abs().mean() < 0.03
    assert after.spec.treatments == model.spec.treatments


def test_predict_keeps_its_strata_and_treatments_when_recalibrated():
    model, count = explorer.load_model("predict21"), 4000
    data, random = table_with_gaps(model, count, 0, share=0).infer_objects(), np.random.default_rng(0)
    data = data.assign(size_cm=random.uniform(0.5, 5, count), positive_nodes=random.poisson(1, count))
    before, chance = model.predict(data, 10), random.random(count)
    event = np.select([chance < before["risk"], chance < before["risk"] + before["competing_risk"]], [1, 2])
    patients = explorer.Cohort(
        data.assign(event=event, time=np.where(event, random.uniform(0, 10, count), 10))
    )
    after = explorer.recalibrate(model, patients).to_model()
    assert [each.label for each in after.spec.curve.strata] == ["ER positive", "ER negative"]
    assert (after.spec.treatments, after.spec.competing.either_endpoint) == (
        model.spec.treatments,
        "overall survival",
    )
    columns = ["risk", "competing_risk"]
    assert (after.predict(data, 10)[columns] - before[columns]).abs().mean().max() < 0.02
    with pytest.raises(InputError, match="effects of its treatments"):
        explorer.anchor(model, patients)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explorer.fit_cox(BINARY, ["age"]), "Fit a logistic model"),
        (lambda: fit_logistic(TIMED, ["age"]), "time=False"),
        (lambda: explorer.fit_cox(TIMED, [("age", "age")]), "two different columns"),
        (lambda: explorer.fit_cox(TIMED, [("age", "size"), ("size", "age")]), "given twice"),
        (lambda: explorer.fit_cox(TIMED, ["age", (Covariate("age", "log"), "size")]), "two forms"),
        (lambda: explorer.fit_cox(TIMED, ["age", "site"], strata="site"), "no ratio of its own"),
        (lambda: explorer.fit_cox(TIMED, ["age"], strata="noise"), "too many for levels"),
        (
            lambda: explorer.fit_cox(
                TIMED, ["age"], strata=Covariate("size", "threshold", cuts=[99])
            ).to_model(),
            "stratum “Size > 99”",
        ),
        (lambda: Covariate("age", knots=2), "3 to 7"),
        (lambda: explorer.fit_cox(TIMED, ["age"]).shrink(factor=1.2), "at most 1"),
        (lambda: fit_logistic(BINARY, ["age"]).calibration(5), "no time axis"),
        (
            lambda: explorer.recalibrate(
                "rotterdam", explorer.Cohort(example("gbsg").data.drop(columns="time"))
            ),
            "time axis",
        ),
    ],
)
def test_a_mistake_gets_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_stratified_c_counts_what_the_strata_tell_as_validation_does():
    random = np.random.default_rng(0)
    ward, x = np.arange(400) % 2, random.normal(size=400)
    time = random.exponential(np.exp(1.5 - 1.5 * ward - 0.3 * x))
    frame = pd.DataFrame({"time": time.clip(max=2), "event": 1 * (time < 2), "ward": ward, "x": x})
    fit = explorer.fit_cox(explorer.Cohort(frame), ["x"], horizon=2, strata="ward")
    report = explorer.validate(fit.sample.cohort, [fit.to_model()], 2, resamples=0, cross_validate=False)
    found = fit.optimism(20)
    assert found.apparent_c == pytest.approx(report.table().set_index("measure")["estimate"]["harrell_c"])
    assert found.apparent_c - 0.02 < found.corrected_c
    assert found.corrected_slope == pytest.approx(1, abs=0.2)


def test_a_model_says_which_stratum_ends_its_curves():
    frame = pd.DataFrame({"time": np.arange(1, 201) / 20, "event": 1, "x": np.arange(200) % 7})
    frame["ward"] = np.where((frame["time"] < 3) & (frame.index % 2 == 0), "acute", "other")
    spec = explorer.fit_cox(explorer.Cohort(frame), ["x"], strata="ward").to_model().spec
    assert any("ends at 2 years" in note and "acute" in note for note in spec.notes)


def test_two_causes_get_one_verdict_on_size_and_no_guess_at_what_competes():
    few = explorer.Cohort(DATA.head(120))
    spec = explorer.fit_cause_specific(few, ["age", "size"]).to_model().spec
    assert sum(note.startswith("Too few patients") for note in spec.notes) == 1
    assert "competing event" in spec.assumption
