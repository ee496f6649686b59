"""Pooled results are Rubin's rules on the plain results of `completed()`, and say that they are pooled."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import Column, InputError
from explorer.analysis.building.optimism import optimism
from explorer.figures.building.imputed import imputed_fit
from explorer.stats.estimates import Z
from explorer.widgets.compare.dashboard import Compare
from tests.compare.helpers import words
from tests.imputation.cohorts import COVARIATES, PATIENT, patients, thyroid, with_gaps

M = 6


@pytest.fixture(scope="module")
def filled():
    return with_gaps(1).impute(M)


@pytest.fixture(scope="module")
def model():
    return explorer.fit_cox(explorer.Cohort(patients(99, 1000)), COVARIATES).to_model("Other")


def rubin(estimates, se):
    return np.mean(estimates, axis=0), np.sqrt(
        np.mean(np.square(se), axis=0) + (1 + 1 / len(se)) * np.var(estimates, axis=0, ddof=1)
    )


def cohort_for(fit):
    data = with_gaps(1).data
    if fit is explorer.fit_logistic:
        return explorer.Cohort(data.drop(columns="time"))
    return explorer.Cohort(data.assign(event=data["event"] * (1 + (data.index % 3 == 0))))


@pytest.mark.parametrize(
    "fit", [explorer.fit_cox, explorer.fit_logistic, explorer.fit_fine_gray, explorer.fit_cause_specific]
)
def test_every_kind_of_fit_is_pooled(fit):
    cohort, covariates = cohort_for(fit), [*COVARIATES, ("x", "marker")]
    filled = cohort.impute(M)
    pooled, each = fit(filled, covariates), [fit(one, covariates).table() for one in filled.completed()]
    expected = rubin([one["coefficient"] for one in each], [one["se"] for one in each])
    np.testing.assert_allclose(pooled.table()[["coefficient", "se"]].T, expected, rtol=1e-6)
    pd.testing.assert_frame_equal(pooled.complete_cases.table(), fit(cohort, covariates).table())
    assert pooled.complete_cases.left_out == fit(cohort, covariates).left_out
    assert fit(cohort, covariates).complete_cases is None
    assert not pooled.left_out
    shrunk = pooled.shrink(factor=0.8)
    np.testing.assert_allclose(shrunk.table()["coefficient"][1:], 0.8 * expected[0][1:])
    assert "rests on multiple imputation" in " ".join(shrunk.to_model().spec.notes)
    assert "weakens: X × marker" in words(imputed_fit(shrunk))


@pytest.mark.parametrize("strata", [None, "site"])
def test_a_predictions_interval_allows_for_the_gaps(filled, strata):
    def log_hazard(cohort):
        fit = explorer.fit_cox(cohort, ["x", "z", "marker"], strata=strata)
        found = fit.to_model(times=[5]).predict(PATIENT, 5).iloc[0]
        value, low, high = np.log(-np.log(found[["survival", "high", "low"]].astype(float)))
        return value, (high - low) / 2 / Z

    each = np.array([log_hazard(one) for one in filled.completed()])
    value, se = log_hazard(filled)
    assert (value, se) == pytest.approx(rubin(*each.T), abs=0.01)
    assert se > 1.02 * each[:, 1].mean()


def test_tests_and_selection_are_pooled(filled):
    fit = explorer.fit_cox(filled, COVARIATES)
    tests = fit.anova().query("test == 'all'").set_index("covariate")
    row = fit.table().iloc[0]
    assert tests.loc["x", "statistic"] == pytest.approx((row["coefficient"] / row["se"]) ** 2)
    assert fit.proportional_hazards()["p"].between(0, 1).all()
    assert fit.linearity("x").deciles["coefficient"].notna().all()
    noisy = explorer.Cohort(filled.data.assign(noise=filled.data["x"].to_numpy()[::-1])).impute(M)
    selection = explorer.fit_cox(noisy, ["noise", "x", "z"], select=True).selection
    whole = explorer.fit_cox(noisy, ["noise", "x", "z"]).anova()
    assert selection.removed == {"noise": pytest.approx(whole["p"][0])}


def test_optimism_counts_what_is_fitted_to_imputed_values():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(300, 8))).add_prefix("noise")
    data = patients(2)[["time", "event", "x"]].join(noise.mask(random.random(noise.shape) < 0.5))
    filled, covariates = explorer.Cohort(data).impute(10), ["x", *noise]
    pooled = explorer.fit_cox(filled, covariates)
    within = [explorer.fit_cox(one, covariates).optimism(20).corrected_slope for one in filled.completed()]
    assert pooled.optimism().corrected_slope < np.mean(within) - 0.05
    assert pooled.shrink().shrinkage == pooled.optimism().corrected_slope


def test_resamples_fitted_together_equal_those_fitted_singly(filled):
    linear = explorer.fit_cox(filled, ["x", "z"])
    one_by_one = optimism(linear.fitted, linear.refitted, linear.sizes, 20, 0, None)
    pd.testing.assert_frame_equal(linear.optimism(20).table(), one_by_one.table(), atol=1e-4)


def test_a_fit_with_no_gap_is_the_plain_one(filled):
    fit = explorer.fit_cox(filled, ["z"])
    assert fit.complete_cases is None
    pd.testing.assert_frame_equal(fit.table(), explorer.fit_cox(filled.without_imputation(), ["z"]).table())


def test_recalibration_is_pooled(filled, model):
    each = [explorer.recalibrate(model, one, slope=True).slope for one in filled.completed()]
    pooled = explorer.recalibrate(model, filled, slope=True)
    assert pooled.slope.value == pytest.approx(np.mean([one.value for one in each]))
    assert "imputed 6 times" in pooled.to_model().spec.curve.note
    assert "imputed 6 times" in explorer.anchor(model, filled).spec.curve.note


def test_what_cannot_be_pooled_is_refused(filled):
    with pytest.raises(InputError, match="cannot be pooled"):
        explorer.fit_grades(filled, COVARIATES)
    with pytest.raises(InputError, match="cannot be pooled"):
        explorer.literature_score({"marker": {"No": 1, "Yes": 2}}, filled)
    with pytest.raises(InputError, match="not both"):
        explorer.validate(filled, Column("x"), missing="favourable")


def test_validation_is_pooled(filled, model):
    sources = [model, Column("x")]
    report = explorer.validate(filled, sources, 5, resamples=200)
    each = [explorer.validate(one, sources, 5, resamples=200) for one in filled.completed()]
    assert report.patients == 300
    for row in [("other", None, "slope"), ("x", "other", "harrell_c"), ("other", None, "scaled_brier")]:
        own, found = [one.estimate(row) for one in each], report.estimate(row)
        value, se = rubin([one.value for one in own], [(one.high - one.low) / 2 / Z for one in own])
        assert found.value == pytest.approx(value)
        assert 0.9 < (found.high - found.low) / 2 / Z / se < 1.2
    ratios = [one.estimate(("other", None, "oe")).value for one in each]
    assert report.estimate(("other", None, "oe")).value == pytest.approx(np.exp(np.log(ratios).mean()))
    benefits = [one.decision_curves([0.3]).models["other"] for one in each]
    assert report.decision_curves([0.3]).models["other"] == pytest.approx(np.mean(benefits))
    predicted = [one.calibration(model).groups["predicted"] for one in each]
    np.testing.assert_allclose(report.calibration(model).groups["predicted"], np.mean(predicted, axis=0))
    assert report.table()["note"][0] == "Pooled over multiple imputations."
    plain = explorer.validate(filled.without_imputation(), sources, 5, resamples=200)
    pd.testing.assert_frame_equal(report.complete_cases.table(), plain.table())
    assert plain.complete_cases is None
    pd.testing.assert_frame_equal(
        report.at(3).table(), explorer.validate(filled, sources, 3, resamples=200).table()
    )


def test_a_models_own_value_for_unknown_is_not_imputed(filled, model):
    fields = model.fields()
    fields["inputs"]["x"]["unknown"] = {"value": 0, "status": "assumed"}
    own = explorer.load_model(fields)
    report = explorer.validate(filled, own, resamples=0)
    assert report.imputed_columns == ["marker", "site"]
    assert report.predictions["other"].inputs["x"].isna().equals(filled.data["x"].isna())


def test_no_one_is_lost_to_a_draw_that_the_model_finds_impossible(model):
    fields = model.fields()
    fields["inputs"]["x"] |= {"possible": [-1.5, 1.5], "slider": [-1, 1]}
    filled = with_gaps(1).impute()
    report = explorer.validate(filled, explorer.load_model(fields | {"cautions": []}), resamples=0)
    assert report.patients == (~(filled.data["x"].abs() > 1.5)).sum()


def test_a_pooled_model_is_cross_validated_on_its_own_patients(filled):
    report = explorer.validate(filled, explorer.fit_cox(filled, COVARIATES).to_model(), 5, resamples=0)
    assert report.predictions["my-model"].cross_validated
    assert report.complete_cases.predictions["my-model"].cross_validated


def test_both_reports_say_what_they_rest_on(filled, model, tmp_path):
    explorer.fit_cox(filled, COVARIATES).to_html(tmp_path / "fit.html")
    explorer.validate(filled, model, 5, resamples=0).to_html(tmp_path / "report.html")
    for name in ("fit.html", "report.html"):
        page = (tmp_path / name).read_text(encoding="utf-8")
        for said in ("rests on multiple imputation", "The pattern of gaps", "complete cases", "impute(m=6"):
            assert said in page
    assert "first of 6 imputations" in page


def test_compare_offers_it_when_patients_are_lost_to_gaps():
    page = Compare(cohort=thyroid("size_cm", "nodes"), models=["rss1", "ata2015"], resamples=0)
    switch, everyone = page.sidebar.impute.control, len(page.cohort.data)
    assert "pe-hidden" not in switch._dom_classes
    complete = page.report.patients
    page.favourable = True
    switch.value = True
    page.jobs.wait()
    assert not page.favourable
    assert (page.report.patients, page.report.complete_cases.patients) == (everyone, complete)
    page.view = "measures"
    assert "Beside the complete cases" in words(page.panel.blocks)
    switch.value = False
    assert page.report.patients == complete < everyone
    page.cohort = thyroid()
    assert "pe-hidden" in switch._dom_classes
    page.close()
