import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import explorer
from explorer import Covariate, InputError
from explorer.stats.cox import cox
from tests.building.cohorts import ROTTERDAM, cohort, drawn, example


def test_rotterdam_has_the_published_coefficients_and_validates_on_gbsg():
    fit = explorer.fit_cox(example("rotterdam"), ROTTERDAM, horizon=5)
    assert_allclose(fit.table()["coefficient"], [0.34184, 0.57355, 0.30397, -0.81117, 0.36171], atol=6e-6)
    model = fit.to_model(name="Mine")
    reference = {"size_cm": 1, "positive_nodes": 0, "grade": 2}
    baseline = [model.predict(reference, year)["survival"][0] for year in range(1, 6)]
    assert_allclose(baseline, [0.9687, 0.9167, 0.8719, 0.8354, 0.8038], atol=6e-5)
    found = explorer.validate(example("gbsg"), [model], horizon=5, resamples=0).table().set_index("measure")
    measures = ["harrell_c", "uno_c", "auc", "auc_binary", "brier", "scaled_brier", "oe", "slope"]
    expected = [0.6524, 0.6354, 0.6807, 0.6488, 0.2239, 0.1043, 1.0174, 1.0562]
    assert_allclose(found.loc[measures, "estimate"], expected, atol=6e-5)


def test_fine_gray_on_mgus2_gives_real_world_risks():
    fit = explorer.fit_fine_gray(example("mgus2"), ["age", "sex"])
    assert_allclose(fit.table()["coefficient"], [-0.017302, -0.259757], atol=6e-7)
    model = fit.to_model()
    assert model.spec.outcome == "real_world"
    # The Aalen-Johansen incidence is 0.0637, where 1 - Kaplan-Meier is 0.0952.
    assert 1 - model.predict(example("mgus2").data, 10)["survival"].mean() == pytest.approx(0.0637, abs=0.002)


def test_fine_gray_needs_memory_in_proportion_to_the_patients():
    patients = drawn(20_000).data
    patients.loc[::3, "event"] = 2
    tracemalloc.start()
    fit = explorer.fit_fine_gray(explorer.Cohort(patients), ["x", "z"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.table()["coefficient"][0] > 0.2
    assert peak < 20e6


def test_tied_events_worked_by_hand():
    fit = cox([1, 1, 1, 2, 2, 3], [1, 1, 1, 1, 0, 1], [1, 1, 0, 1, 0, 0])
    assert (fit.coefficients[0], fit.aic, fit.bic) == pytest.approx((1.4062, 12.0458, 11.6553), abs=5e-5)


def test_times_equal_but_for_rounding_are_tied():
    event, x = [1, 1, 1, 1, 0, 1], [1, 1, 0, 1, 0, 0]
    assert cox([0.1 + 0.2, 0.3, 0.3, 2, 2, 3], event, x).coefficients[0] == pytest.approx(1.4062, abs=5e-5)


def efron(beta, rows):
    total = 0
    for time in {t for t, event, _ in rows if event}:
        tied = [beta * x for t, event, x in rows if event and t == time]
        at_risk = sum(math.exp(beta * x) for t, _, x in rows if t >= time)
        leaving = sum(map(math.exp, tied))
        total += sum(tied) - sum(math.log(at_risk - k / len(tied) * leaving) for k in range(len(tied)))
    return total


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 3)), min_size=1, max_size=14))
def test_an_estimate_is_the_peak_of_the_likelihood_and_none_is_given_without_a_peak(rows):
    fit = cox(*zip(*rows, strict=True))
    at_risk = [(x, [other for later, _, other in rows if later >= t]) for t, event, x in rows if event]
    has_peak = any(x < max(rest) for x, rest in at_risk) and any(x > min(rest) for x, rest in at_risk)
    assert bool(fit.problem) != has_peak
    if has_peak:
        beta = fit.coefficients[0]
        assert fit.log_likelihood == pytest.approx(efron(beta, rows))
        assert efron(beta - 1e-4, rows) < fit.log_likelihood > efron(beta + 1e-4, rows)


@given(st.sampled_from([1e-6, 1e-2, 1e3, 1e9]), st.sampled_from([0, 1e4]))
def test_units_and_origin_change_nothing_but_the_scale(unit, origin):
    data = drawn(80).data
    plain, moved = (cox(data.time, data.event, x) for x in (data.x, (data.x + origin) * unit))
    assert moved.coefficients * unit == pytest.approx(plain.coefficients, rel=1e-6)


def only_note(patients, covariates, term):
    row = explorer.fit_cox(patients, covariates).table().set_index("term").loc[term]
    assert row[["coefficient", "se", "ratio", "low", "high", "p"]].isna().all()
    return row["note"]


def test_separation_is_said_in_words():
    patients = cohort(time=range(1, 7), event=[1, 1, 1, 0, 0, 0], x=[1, 1, 1, 0, 0, 0])
    assert only_note(patients, ["x"], "x").startswith("No finite estimate")
    with pytest.raises(InputError, match="No finite estimate"):
        explorer.fit_cox(patients, ["x"]).to_model()
    ordered = cohort(time=range(1, 301), event=1, x=np.arange(300.0))
    assert "separates" in only_note(ordered, ["x"], "x")


@pytest.mark.parametrize(("barren", "term"), [("a", "site: b"), ("c", "site: c")])
@pytest.mark.parametrize("fitter", [explorer.fit_cox, explorer.fit_fine_gray])
def test_a_level_without_events_is_named_and_the_other_terms_stand(fitter, barren, term):
    patients = drawn(300, site=["a", "b", "c"] * 100)
    patients.data.loc[patients.data.site == barren, "event"] = 0
    table = fitter(patients, ["x", "site"]).table().set_index("term")
    assert f"“site: {barren}” had the event" in table.note[term]
    assert math.isnan(table.ratio[term])
    rest = fitter(explorer.Cohort(patients.data[patients.data.site != barren]), ["x", "site"]).table()
    assert table.loc["x", ["coefficient", "se"]].tolist() == pytest.approx(
        rest.loc[0, ["coefficient", "se"]].tolist(), rel=1e-5
    )


def test_collinear_constant_and_nearly_collinear_terms_are_explained():
    patients = drawn(200, same=7.0)
    data = patients.data
    data["total"], data["copy"] = data.x + data.z, data.x + 0.05 * np.sin(np.arange(200))
    assert "fixed by “X, per unit” and “Z, per unit”" in only_note(patients, ["x", "z", "total"], "total")
    assert "does not vary" in only_note(patients, ["x", "same"], "same")
    notes = explorer.fit_cox(patients, ["x", "z", "copy"]).table()["note"]
    assert [note.startswith("Nearly collinear") for note in notes] == [True, False, True]


def test_too_few_events_or_none_are_explained():
    fit = explorer.fit_cox(drawn(20), ["x", "z"])
    assert fit.events_per_parameter == drawn(20).data.event.sum() / 2
    assert "Too few patients by Riley's criteria: 20," in fit.warnings[0]
    assert fit.warnings[0] in fit.to_model().spec.notes
    assert not explorer.fit_cox(drawn(2000), ["x", "z"]).warnings
    assert "no patient had the event" in only_note(cohort(time=[1, 2, 3], event=0, x=[1, 5, 2]), ["x"], "x")


def test_patients_with_unknown_values_are_left_out_and_counted():
    patients = drawn(100)
    patients.data.loc[:9, "z"] = np.nan
    fit = explorer.fit_cox(patients, ["x", "z"])
    assert fit.left_out == ("Left out: 10 patients whose z is unknown or impossible.",)
    pd.testing.assert_frame_equal(
        fit.table(), explorer.fit_cox(explorer.Cohort(patients.data[10:]), ["x", "z"]).table()
    )


def test_spellings_of_a_level_and_numbers_as_text_give_the_clean_result():
    clean = drawn(120, sex=["female", "male"] * 60, smoker=[True, False, False] * 40)
    untidy = clean.data.assign(
        sex=["female", "Male ", "FEMALE", "male"] * 30,
        smoker=["Yes", "no", "N"] * 40,
        x=clean.data.x.map(repr),
    )
    first, second = (
        explorer.fit_cox(each, ["x", "sex", "smoker"]) for each in (clean, explorer.Cohort(untidy))
    )
    assert_allclose(first.table()["coefficient"], second.table()["coefficient"])


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        (lambda: [], "Choose from 1 to 50"),
        (lambda: ["y"], "no column 'y'. Choose from: x"),
        (lambda: ["time"], "is the outcome"),
        (lambda: ["x", "x"], "given twice"),
        (lambda: ["name"], "60 different values"),
        (lambda: ["mixed"], "mixes numbers with text such as '<5'"),
        (lambda: [Covariate("x", "log")], "negative values"),
        (lambda: [Covariate("x", "square")], "the form is one of"),
        (lambda: [Covariate("x", "spline", knots=[1, 1, 2])], "3 to 7 different numbers"),
        (lambda: [Covariate("x", cuts=[1])], "goes with the form threshold"),
        (lambda: [Covariate("x", "category")], "too many for levels"),
    ],
)
def test_a_bad_covariate_gets_its_cause_and_remedy(covariates, message):
    patients = drawn(60, name=[f"p{at}" for at in range(60)], mixed=["<5", *map(str, range(59))])
    with pytest.raises(InputError, match=message):
        explorer.fit_cox(patients, covariates())


def test_deciles_show_a_wrong_form_and_accept_the_right_one():
    patients = drawn(3000)
    patients.data["size"] = np.exp(patients.data.x)
    wrong = explorer.fit_cox(patients, ["size", "z"]).linearity("size")
    right = explorer.fit_cox(patients, [Covariate("size", "log"), "z"]).linearity("size")
    assert wrong.p < 1e-6
    assert right.p > 0.01
    tenths = pd.qcut(patients.data["size"], 10, labels=False)
    twin = explorer.fit_cox(
        explorer.Cohort(patients.data.assign(tenth=tenths)), [Covariate("tenth", "category"), "z"]
    )
    assert_allclose(
        right.deciles["coefficient"][1:] - right.deciles["coefficient"][0],
        twin.table()["coefficient"][:9],
        atol=1e-7,
    )
    assert_allclose(right.deciles["fitted"], right.deciles["coefficient"], atol=0.3)


def test_log_minus_log_curves_divide_the_patients():
    fit = explorer.fit_cox(drawn(300, site=["a", "b"] * 150), ["x", "site"])
    assert [curve.at_risk[0] for curve in fit.log_minus_log("x").values()] == [100, 100, 100]
    assert list(fit.log_minus_log("site")) == ["site: a", "site: b"]
    assert fit.index().mean() == pytest.approx(0, abs=1e-9)
