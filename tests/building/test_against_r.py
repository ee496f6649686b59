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
