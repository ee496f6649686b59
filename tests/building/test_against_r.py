"""R's stored answers (see answers.R), on five data sets with ties, zero times and heavy censoring."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import explorer
from explorer import Covariate
from explorer.analysis.building import optimism
from explorer.scoring.catalog import model_from_fields
from tests.building.cohorts import ANSWERS, cohort

ALL = ["age", "size", "marker", "site", "noise"]


@pytest.fixture(params=ANSWERS["sets"])
def r(request):
    answers = ANSWERS["sets"][request.param]
    return answers | {"cohort": cohort(**answers["data"])}


def close(ours, theirs):
    assert_allclose(np.asarray(ours, dtype=float), theirs, rtol=1e-6, atol=1e-8)


def same_estimates(fit, theirs):
    close(fit.table()["coefficient"], theirs["coefficient"])
    close(fit.table()["se"], theirs["se"])


def test_coefficients_and_errors(r):
    fit = explorer.fit_cox(r["cohort"], ALL)
    same_estimates(fit, r["cox"])
    close(fit.fitted.fit.aic, r["aic"])
    close(fit.univariate()["coefficient"], r["univariate"])
    assert list(fit.table()) == ["term", "coefficient", "se", "ratio", "low", "high", "p", "note"]
    assert list(fit.table()["term"]) == ["age", "size", "marker", "site: b", "site: c", "noise"]


def test_each_form(r):
    curved = [
        Covariate("age", "spline", knots=[48, 56, 63, 72]),
        Covariate("size", "log"),
        Covariate("noise", "capped", cap=0.5),
    ]
    same_estimates(explorer.fit_cox(r["cohort"], curved), r["forms"])
    stepped = [Covariate("size", "threshold", cuts=[2, 4]), Covariate("site", "category", reference="b")]
    same_estimates(explorer.fit_cox(r["cohort"], stepped), r["bands"])


def test_baseline_at_every_event(r):
    baseline = explorer.fit_cox(r["cohort"], ALL).baseline()
    close(baseline["time"], r["baseline"]["time"])
    close(baseline["survival"], r["baseline"]["survival"])


def test_the_model_predicts_survfit_with_its_interval(r):
    model = explorer.fit_cox(r["cohort"], ALL).to_model()
    for year in (1, 2):
        found = model.predict(r["cohort"].data[:3], year)
        for column in ("survival", "low", "high"):
            close(found[column], r[column][year - 1])


def test_proportional_hazards(r):
    found = explorer.fit_cox(r["cohort"], ALL).proportional_hazards()
    assert_allclose(found["statistic"], r["zph"]["chisq"], rtol=1e-5, atol=1e-7)
    close(found["df"], r["zph"]["df"])
    assert_allclose(found["p"], r["zph"]["p"], atol=1e-6)


def test_backward_selection(r):
    selection = explorer.fit_cox(r["cohort"], ALL, select=True).selection
    assert list(selection.removed) == r["backward"]["removed"]
    close(list(selection.removed.values()), r["backward"]["removed_p"])
    assert selection.kept == pytest.approx(r["backward"]["kept"], rel=1e-6)


def test_fine_gray_with_robust_errors(r):
    fit = explorer.fit_fine_gray(r["cohort"], ALL)
    same_estimates(fit, r["fine_gray"])
    close(fit.to_model().predict(r["cohort"].data[:3], 2)["survival"], np.ravel(r["fine_gray_survival"]))


def test_recalibrating_the_baseline_is_a_fit_with_an_offset(r):
    fields = explorer.fit_cox(r["cohort"], ["size"]).to_model().fields()
    fields["sums"]["score"][0]["coefficient"] = 0.4
    after = explorer.recalibrate(model_from_fields(fields), r["cohort"], 2).to_model()
    close(after.predict(r["cohort"].data[:1], 2)["survival"], r["offset_survival"])


def test_optimism_on_the_resamples_that_rms_drew(monkeypatch):
    theirs = ANSWERS["optimism"]
    monkeypatch.setattr(optimism, "draw", lambda *_: [np.sort(theirs["drawn"])])
    fit = explorer.fit_cox(cohort(**ANSWERS["sets"]["monthly"]["data"]), ["age", "size", "marker", "noise"])
    ours = fit.optimism(resamples=10)
    for name in ("apparent_c", "corrected_c", "corrected_slope"):
        assert getattr(ours, name) == pytest.approx(theirs[name], abs=5e-4)
    close([ours.apparent_c - ours.corrected_c, ours.out_of_bag_c, ours.corrected_slope], theirs["exact"])


THREE = ["age", "size", "marker"]


def weighing_size(fit, **weights):
    """The fit's model, with other weights in its sums."""
    fields = fit.to_model().fields()
    for name, weight in weights.items():
        fields["sums"][name][0]["coefficient"] = weight
    return model_from_fields(fields)


def at_each_event(r):
    data = r["cohort"].data
    return sorted({*data.time[(data.event > 0) & (data.time > 0) & (data.time < 2)], 2})


def test_each_cause_and_the_risks_that_they_give(r):
    fit = explorer.fit_cause_specific(r["cohort"], THREE)
    for cause, theirs in zip(fit.causes.values(), r["competing"]["estimates"], strict=True):
        same_estimates(cause, theirs)
    close(fit.risks(2)[:3].T, r["competing"]["risks"])


def test_two_causes_without_ties_give_the_multi_state_survfit():
    r = ANSWERS["sets"]["smooth"]
    fit = explorer.fit_cause_specific(cohort(**r["data"]), THREE)
    close(fit.risks(2)[:3].T, r["competing"]["multi_state"])
    stored = fit.to_model().predict(cohort(**r["data"]).data[:3], 2)
    assert_allclose(stored[["risk", "competing_risk"]].T, r["competing"]["multi_state"], atol=0.005)


def test_recalibrating_two_causes_refits_each_baseline():
    r = ANSWERS["sets"]["smooth"]
    r = r | {"cohort": cohort(**r["data"])}
    before = weighing_size(
        explorer.fit_cause_specific(r["cohort"], ["size"]), score=0.4, competing_score=-0.2
    )
    after = explorer.recalibrate(before, r["cohort"], 2).to_model(times=at_each_event(r))
    close(
        after.predict(r["cohort"].data[:3], 2)[["risk", "competing_risk"]].T, r["competing"]["offset_risks"]
    )


def test_recalibrating_and_anchoring_a_fine_gray_model_follow_the_incidence(r):
    patients, theirs = r["cohort"], r["competing"]
    before = weighing_size(explorer.fit_fine_gray(patients, ["size"]), score=0.4)
    after = explorer.recalibrate(before, patients, 2).to_model()
    close(after.predict(patients.data[:3], 2)["risk"], theirs["gray_offset"])
    close(explorer.anchor(before, patients).predict(patients.data[:3], 2)["risk"], theirs["gray_anchored"])
    sloped = explorer.recalibrate(before, patients, 2, slope=True)
    close([sloped.slope.value], theirs["gray_slope"]["coefficient"])
    close(sloped.event.fitted.fit.se, theirs["gray_slope"]["se"])
