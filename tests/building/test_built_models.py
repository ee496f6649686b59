"""What a fitted model's file holds, and what it does not."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import explorer
from explorer import Covariate, InputError
from explorer.analysis.building.covariates import FORMS
from explorer.cohorts.records import Note
from explorer.figures.blocks import serialise
from explorer.figures.building import cox
from explorer.scoring.catalog import model_from_bytes, model_ids
from tests.building.cohorts import drawn, example, with_competing

EXAMPLES = {
    "sarcoma": "lund_simulated",
    "liver": "liver_simulated",
    "thyroid": "thyroid_simulated",
    "breast": "gbsg",
}


def assert_survives_saving(model, patients):
    loaded = model_from_bytes(model.to_toml().encode())
    for horizon in (None, 0.7):
        pd.testing.assert_frame_equal(
            loaded.predict(patients, horizon), model.predict(patients, horizon), check_exact=True
        )


def with_gaps(data, seed):
    return data.mask(np.random.default_rng(seed).random(data.shape) < 0.1)


@given(
    seed=st.integers(0, 1000),
    form=st.sampled_from(FORMS),
    fitter=st.sampled_from([explorer.fit_cox, explorer.fit_fine_gray]),
    column=st.text(min_size=1, max_size=8).filter(
        lambda name: name not in ("time", "event", "x", "z", "site")
    ),
    name=st.text(min_size=1, max_size=20).filter(str.strip),
)
def test_saving_and_loading_a_fitted_model_changes_no_prediction(seed, form, fitter, column, name):
    data = drawn(150, seed, site=["a", 'b "2"', "<c>"] * 50).data
    size = np.exp(data.x / 2)
    data[column] = size.round().clip(1, 2) if form == "category" else size
    data.loc[::7, "event"] = 2
    model = fitter(explorer.Cohort(data), [Covariate(column, form), "z", "site"]).to_model(name)
    assert model.predict(data)["survival"].notna().all()
    assert_survives_saving(model, with_gaps(data[:30], seed))


@given(
    id=st.sampled_from(model_ids()),
    how=st.sampled_from(["as is", "edited", "refitted"]),
    seed=st.integers(0, 99),
)
def test_saving_and_loading_a_published_or_changed_model_changes_no_prediction(id, how, seed):
    model = explorer.load_model(id)
    patients = example(EXAMPLES[model.spec.disease])
    if how == "edited":
        weights = [
            each for each in explorer.model_figures(model) if each.quantity in ("ratio", "coefficient")
        ]
        assume(weights)
        figure = weights[seed % len(weights)]
        model = explorer.edit_model(model, {figure.key: figure.value * 1.1})
    elif how == "refitted" and model.spec.curve:
        model = explorer.recalibrate(model, patients, slope=bool(seed % 2)).to_model()
    elif how == "refitted":
        model = explorer.anchor(model, patients)
    assert_survives_saving(model, with_gaps(patients.data[:30], seed))


def test_the_file_holds_no_patients_time_or_value():
    patients = drawn(200, name=[f"Patient {at}" for at in range(200)])
    patients = patients.where(name=patients.data["name"][1:].tolist())
    model = explorer.fit_cox(patients, ["x", Covariate("z", "spline")]).to_model()
    text = model.to_toml()
    numbers = {round(float(each), 7) for each in re.findall(r"-?\d+\.\d+(?:e-?\d+)?", text)}
    assert not numbers & set(patients.data[["time", "x", "z"]].to_numpy().round(7).ravel())
    assert "Patient " not in text
    assert (patients.data.time >= model.spec.curve.end).sum() >= 5


def test_a_plausible_value_beyond_the_cohort_is_scored_with_a_caution():
    model = explorer.fit_cox(example("mgus2"), ["age", Covariate("creat", "log")]).to_model()
    found = model.predict({"age": [70, 12, 104.5], "creat": 1.0})
    assert found["survival"].notna().all()
    assert found["note"].str.contains("Beyond the data").tolist() == [False, True, True]
    for impossible in ({"age": -1, "creat": 1}, {"age": 70, "creat": 0}):
        with pytest.raises(InputError, match="cannot be"):
            model.predict(impossible)


def test_a_level_that_the_cohort_lacked_is_not_taken_for_the_reference():
    patients = example("thyroid_simulated").where(histology=["classical", "follicular_variant"])
    model = explorer.fit_cox(patients, ["histology"]).to_model()
    assert "restricted to histology" in model.spec.eligible
    with pytest.raises(InputError, match="one of classical, follicular_variant"):
        model.predict({"histology": "tall_cell"})


def test_a_model_says_where_it_was_fitted_and_whether_that_was_simulated():
    spec = explorer.fit_cox(example("helsinki_simulated"), ["size_cm", "depth"]).to_model("SAM").spec
    assert (spec.name, spec.id, spec.horizon) == ("SAM", "my-sam", 10)
    assert (spec.development.example, spec.development.simulated) == ("helsinki_simulated", True)
    assert all("simulated" in text for text in (spec.summary, spec.eligible, spec.curve.note))
    assert {term.coefficient.status for term in spec.sums["score"]} == {"derived"}
    assert "simulated" not in explorer.fit_cox(example("gbsg"), ["age"]).to_model().to_toml()


def test_a_curve_ends_within_follow_up():
    short = explorer.Cohort(drawn(200).data.assign(time=lambda data: data.time / 10))
    fit = explorer.fit_cox(short, ["x"], horizon=5)
    assert fit.to_model().spec.horizon == fit.to_model().spec.curve.end <= short.data.time.max()
    with pytest.raises(InputError, match="within follow-up"):
        fit.to_model(times=[1, 5])


def every_route(patients):
    """A model by each way of making one, from the columns x and z."""
    selected = explorer.fit_cox(patients, ["x", "z"], select=True)
    score = explorer.literature_score({"x": {"> 0": 2}, "z": {"> 0": 1.2}}, patients)
    given = explorer.load_model(score.unanchored.fields())
    return {
        "cox": selected.to_model(),
        "selected fine-gray": selected.fine_gray().to_model(),
        "fine-gray": explorer.fit_fine_gray(patients, ["x", "z"]).to_model(),
        "two causes": explorer.fit_cause_specific(patients, ["x", "z"]).to_model(),
        "grades": explorer.fit_grades(patients, ["x", "z"], permutations=99).to_model(),
        "score": score.to_model(),
        "anchored": explorer.anchor(given, patients),
        "anchored, counting": explorer.anchor(given, patients, competing="count"),
        "recalibrated": explorer.recalibrate(selected.to_model(), patients, slope=True).to_model(),
    }


def test_every_model_knows_its_outcome_its_patients_and_its_procedure():
    data = with_competing(400).data
    patients = explorer.Cohort(data.assign(z=data.z.mask(data.index < 10)))
    models = every_route(patients)
    found = {
        route: (model.spec.outcome, model.spec.development.fitted, model.spec.development.parameters)
        for route, model in models.items()
    }
    assert found == {
        "cox": ("net", "ranking", 2),
        "selected fine-gray": ("real_world", "ranking", 2),
        "fine-gray": ("real_world", "ranking", 2),
        "two causes": ("real_world", "ranking", 4),
        "grades": ("net", "ranking", 4),
        "score": ("net", "curve", 2),
        "anchored": ("net", "curve", 1),
        "anchored, counting": ("real_world", "curve", 1),
        "recalibrated": ("net", "ranking", 2),
    }
    for route, model in models.items():
        seen = patients.seen_by(model.spec.development.identity)
        # Selection dropped z, so the recalibration could use those who lack it.
        assert seen.tolist() == [route == "recalibrated"] * 10 + [True] * 390
        assert model.origin.cohort.data.index.tolist() == np.flatnonzero(seen).tolist()
        again = model.origin.refit(model.origin.cohort)
        pd.testing.assert_frame_equal(again.predict(data), model.predict(data))
        assert explorer.load_model(model.fields()).origin is None


def test_a_refit_repeats_the_selection_and_any_fit_before_a_recalibration():
    data = drawn(600, seed=2, effect=0.5).data
    half = drawn(300, seed=1, effect=0.9).data.rename(columns={"x": "z", "z": "x"})
    patients = explorer.Cohort(pd.concat([data, half], ignore_index=True))
    model = explorer.fit_cox(patients, ["x", "z"], select=True).to_model()
    assert list(model.spec.inputs) == ["x", "z"]
    for made in (model, explorer.recalibrate(model, patients).to_model(), explorer.anchor(model, patients)):
        assert list(made.origin.refit(patients.take(range(600))).spec.inputs) == ["x"]
    from_file = explorer.recalibrate(explorer.load_model(model.fields()), patients).to_model()
    assert from_file.origin is None
    assert from_file.spec.development.fitted == "ranking"


def test_a_recalibration_elsewhere_remembers_the_first_fit():
    model = explorer.fit_cox(drawn(300), ["x"]).to_model()
    development = explorer.recalibrate(model, drawn(300, seed=1)).to_model().spec.development
    assert (development.fitted, development.earlier) == ("curve", model.spec.development)


@pytest.mark.parametrize(
    ("endpoint", "competing", "fit", "outcome", "event_free"),
    [
        ("overall survival", False, explorer.fit_cox, "all_cause", "are alive"),
        ("overall survival", True, explorer.fit_cox, "net", "are alive"),
        ("cancer-specific survival", False, explorer.fit_cox, "net", "are free of the event"),
        (None, False, explorer.fit_fine_gray, "all_cause", "are free of the event"),
        (None, True, explorer.fit_cause_specific, "real_world", "have not had the event"),
    ],
)
def test_the_words_fit_the_outcome(endpoint, competing, fit, outcome, event_free):
    patients = replace(with_competing(200) if competing else drawn(200), endpoint=endpoint)
    spec = fit(patients, ["x"]).to_model().spec
    assert (spec.outcome, spec.event_free) == (outcome, event_free)
    assert bool(spec.assumption) == (outcome != "all_cause")
    assert ("dies of anything else" in spec.assumption) == (endpoint == "cancer-specific survival")


@given(st.integers(0, 999), st.sampled_from([1e-4, 1, 1e5]))
def test_a_built_model_opens_on_a_typical_patient_and_its_slider_covers_the_data(seed, unit):
    data = drawn(120, seed, site=["a", "b", "b"] * 40).data
    data["x"] = np.exp(data.x) * unit
    inputs = explorer.fit_cox(explorer.Cohort(data), [Covariate("x", "log"), "site"]).to_model().spec.inputs
    lower, upper = data.x.quantile([0.4, 0.6])
    assert lower - inputs["x"].step <= inputs["x"].default <= upper + inputs["x"].step
    assert inputs["x"].slider[0] <= data.x.min()
    assert inputs["x"].slider[1] >= data.x.quantile(0.99)
    assert inputs["x"].step <= (data.x.quantile(0.75) - data.x.quantile(0.25)) / 5
    assert inputs["site"].default == "b"


@given(
    st.integers(0, 999),
    st.sampled_from([25, 200]),
    st.sampled_from(["linear", "capped", "spline", "threshold"]),
)
def test_no_patients_extreme_is_in_a_file_or_a_summary(seed, count, form):
    data = drawn(count, seed).data
    data["x"] = (50 + 10 * data.x).round(2)
    data.loc[[data.x.idxmin(), data.x.idxmax()], "x"] = [3.17, 97.31]
    fit = explorer.fit_cox(explorer.Cohort(data), [Covariate("x", form)])
    assume(not fit.fitted.problem)
    shown = [fit.to_model().to_toml(), repr(fit), repr(fit.to_model().origin), *fit.table()["term"]]
    shown += [*fit.log_minus_log("x"), *(str(serialise(view(fit))) for view in (cox.headline, cox.ratios))]
    assert not re.search(r"(?<![\d.])(3\.17|97\.31?)(?!\d)", " ".join(shown))


@pytest.mark.parametrize("column", ["Surname", "Hospital no"])
def test_a_column_of_identifiers_reaches_no_model(column):
    values = {
        "Surname": [f"Aho{at}x" for at in range(50)],
        "Hospital no": [731_007 + 37 * at for at in range(50)],
    }
    patients = with_competing(50, effect=2, **values)
    patients = patients.where({column: values[column][1:]})
    for model in every_route(patients).values():
        assert not re.search(r"Aho|\b73[12],?\d{3}\b", model.to_toml())
    with pytest.raises(InputError, match="different values"):
        explorer.fit_cox(patients, [Covariate(column, "category")])


def test_a_cohorts_warnings_reach_every_fit_and_model():
    warning = Note("repeats", "Some patients have several rows.", serious=True)
    patients = replace(with_competing(300), remarks=(warning, Note("layout", "Read by commas.")))
    for model in every_route(patients).values():
        assert warning.text in model.spec.notes
        assert "Read by commas." not in model.spec.notes
    fit = explorer.fit_cox(patients, ["x"])
    assert fit.warnings[0] == warning.text
    assert warning.text in fit.table()["note"][0]
    assert warning.text in str(serialise(cox.headline(fit)))


def test_a_column_answers_to_the_files_name_and_a_level_to_its_code():
    patients = replace(
        drawn(200, stage=["early", "late"] * 100),
        aliases={"STG": "stage"},
        codes={"stage": {1: "early", 2: "late"}},
    )
    for level in (2, "late"):
        fit = explorer.fit_cox(patients, [Covariate("STG", reference=level)])
        assert fit.table()["term"].tolist() == ["stage: early"]
        assert fit.references == {"stage": "stage: late"}
    assert "with a ratio of 1: stage: late" in str(serialise(cox.ratios(fit)))
    assert fit.to_model().predict({"stage": [1, "early"]})["risk"].nunique() == 1


def test_a_cut_off_that_nobody_reaches_is_named():
    patients, beyond = drawn(200), Covariate("x", "threshold", cuts=[9])
    assert "no patient has X > 9" in explorer.fit_cox(patients, [beyond]).table()["note"][0]
    with pytest.raises(InputError, match="No patient has X > 9"):
        explorer.fit_grades(patients, [beyond])
    score = explorer.literature_score({"x": {"> 0": 2}, "z": {"> 9": 3}}, patients, cut=20)
    assert score.warnings == (
        "No patient's score reaches the cut-off of 20, so nobody is high-risk.",
        "No patient has Z > 9.",
    )


@pytest.mark.parametrize(
    "name", ["score", "group", "survival", "risk_factors", "log_hazard", "competing_score"]
)
def test_a_covariate_may_have_the_name_of_a_result(name):
    usual = with_competing(300)
    renamed = explorer.Cohort(usual.data.rename(columns={"x": name}))
    routes = [
        lambda patients, x: explorer.fit_cause_specific(patients, [x, "z"]).to_model(),
        lambda patients, x: explorer.fit_grades(patients, [x], permutations=99).to_model(),
        lambda patients, x: explorer.literature_score({x: {"> 0": 2}}, patients).to_model(),
        lambda patients, x: explorer.recalibrate(
            explorer.fit_cox(patients, [x]).to_model(), patients
        ).to_model(),
    ]
    for route in routes:
        model, expected = explorer.load_model(route(renamed, name).fields()), route(usual, "x")
        results = ["score", "group", "risk", "low"]
        pd.testing.assert_frame_equal(
            model.predict(renamed.data)[results], expected.predict(usual.data)[results]
        )
        assert model.predict({name: 1, "z": 0})["risk"][0] == expected.predict({"x": 1, "z": 0})["risk"][0]
    assert explorer.validate(renamed, [model], 3, resamples=0).patients == 300
    assert explorer.score_cohort(renamed, [model], 3).filter(like="_risk_3").notna().to_numpy().sum() == 300


def test_a_search_for_cut_offs_refuses_imputed_data():
    data = drawn(100).data
    filled = explorer.Cohort(data.assign(x=data.x.mask(data.index < 10))).impute(m=2)
    with pytest.raises(InputError, match="cannot be pooled"):
        explorer.fit_grades(filled, ["x"])
    with pytest.raises(InputError, match="cannot be pooled"):
        explorer.literature_score({"x": {"> 0": 2}}, filled)
