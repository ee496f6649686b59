"""What a fitted model's file holds, and what it does not."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import explorer
from explorer import Covariate, InputError
from explorer.analysis.building.covariates import FORMS
from explorer.scoring.catalog import model_from_bytes, model_ids
from tests.building.cohorts import drawn, example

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
    within_years = [time for time in model.spec.curve.times if time % 1]
    events = np.sort(patients.data.time[patients.data.event == 1])
    counts = np.diff(np.searchsorted(events, [0, *model.spec.curve.times], side="right"))
    assert within_years
    assert all(counts[model.spec.curve.times.index(time)] >= 5 for time in within_years)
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
    assert spec.curve.fitted_on == "helsinki_simulated"
    assert all("simulated" in text for text in (spec.summary, spec.eligible, spec.curve.note))
    assert {term.coefficient.status for term in spec.sums["score"]} == {"derived"}
    assert "simulated" not in explorer.fit_cox(example("gbsg"), ["age"]).to_model().to_toml()


def test_a_curve_ends_within_follow_up():
    short = explorer.Cohort(drawn(200).data.assign(time=lambda data: data.time / 10))
    fit = explorer.fit_cox(short, ["x"], horizon=5)
    assert fit.to_model().spec.horizon == fit.to_model().spec.curve.end <= short.data.time.max()
    with pytest.raises(InputError, match="within follow-up"):
        fit.to_model(times=[1, 5])
