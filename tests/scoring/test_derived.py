"""The derived figures against their sources: real patients, and the simulated populations."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import Cohort, load_model
from explorer.cohorts.examples.catalog import examples
from explorer.cohorts.examples.simulate import simulate
from explorer.cohorts.examples.tcga import from_folder
from explorer.scoring.catalog import model_from_bytes
from scripts import fit_curves

THYROID_CURVES = {
    "rss1": ([0.22328], [0.0371], [12.007], [0.97559, 0.93340, 0.92148, 0.91030, 0.90276]),
    "rss2": ([0.62316], [0.1268], [2.0666], [0.97897, 0.94279, 0.93248, 0.92229, 0.91483]),
    "ajcc8": ([1.3579, 2.2408], [0.405, 0.551], [0, 0], [0.97844, 0.94078, 0.92998, 0.91887, 0.91070]),
    "ata2015": ([0.8566, 2.3253], [0.397, 0.510], [0, 0], [0.98174, 0.95057, 0.94171, 0.93298, 0.92647]),
}


@pytest.fixture(scope="module")
def tcga(shared_data):
    return from_folder(shared_data / "tcga_thyroid")


def test_tcga_scores_to_the_reference_group_counts(tcga):
    groups = {id: load_model(id).predict(tcga.data)["group"] for id in THYROID_CURVES}
    assert {id: found.value_counts().to_dict() for id, found in groups.items()} == {
        "rss1": {"low": 274, "high": 91},
        "rss2": {"low": 167, "high": 198},
        "ajcc8": {"I": 315, "II": 41, "III": 5, "IVB": 4},
        "ata2015": {"low": 225, "intermediate": 126, "high": 14},
    }


@pytest.mark.parametrize("id", THYROID_CURVES)
def test_stored_thyroid_curves_have_the_reference_figures(id):
    spec, (coefficients, errors, means, baseline) = load_model(id).spec, THYROID_CURVES[id]
    terms = spec.sums[spec.curve.sum]
    assert [term.weight for term in terms] == pytest.approx(coefficients, abs=5e-5)
    assert [term.se.value for term in terms] == pytest.approx(errors, abs=5e-4)
    assert [term.mean.value for term in terms] == pytest.approx(means, abs=5e-4)
    assert spec.curve.baseline == pytest.approx(baseline, abs=5e-6)


def assert_stored(id, fit, patients, rtol=1e-6):
    fresh = model_from_bytes(fit_curves.file_text(id, *fit).encode())
    pd.testing.assert_frame_equal(fresh.predict(patients), load_model(id).predict(patients), rtol=rtol)


@pytest.mark.parametrize("id", THYROID_CURVES)
def test_the_script_repeats_the_stored_thyroid_curves(id, tcga):
    assert_stored(id, fit_curves.thyroid(id, tcga), tcga.data)


def test_the_script_repeats_the_stored_sin_and_rotterdam_curves():
    # SIN's curve rests on a simulation, whose own sampling error is ten times this.
    assert_stored("sin", fit_curves.sin(), explorer.load_example("lund_simulated").data, rtol=2e-4)
    assert_stored("rotterdam", fit_curves.rotterdam(), explorer.load_example("gbsg").data)


def test_the_sarcoma_population_has_the_published_survival_and_follow_up():
    data = pd.DataFrame(simulate("helsinki_simulated", 60_000))
    for id in ("sam", "sin"):
        means = [load_model(id).predict(data, horizon)["survival"].mean() for horizon in (5, 10)]
        assert means == pytest.approx([0.75, 0.71], abs=0.01)
    assert (data["size_cm"] > 15).mean() == pytest.approx(0.07, abs=0.005)
    alive = data.loc[data["event"] == 0, "time"]
    assert [alive.min(), alive.median(), alive.max()] == pytest.approx([0.3, 7.2, 17.5], abs=0.15)
    assert (data["event"] == 2).sum() / data["time"].sum() == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize("id", [id for id, example in examples().items() if example.simulated])
def test_simulated_outcomes_follow_the_model_that_they_are_drawn_from(id):
    recipe = examples()[id].simulation
    report = explorer.validate(
        Cohort(pd.DataFrame(simulate(id, 40_000))), [recipe.model], horizon=5, resamples=0
    )
    measures = report.table().set_index("measure")["estimate"]
    assert measures[["oe", "slope"]].tolist() == pytest.approx([1, 1], abs=0.06)


def test_the_liver_and_thyroid_cohorts_have_the_published_counts():
    liver, thyroid = (pd.DataFrame(simulate(id)) for id in ("liver_simulated", "thyroid_simulated"))
    assert np.minimum(liver["tumour_count"], 3).value_counts().to_dict() == {1: 137, 2: 75, 3: 93}
    counted = [
        "interval_months <= 12",
        "interval_months <= 30",
        "node_positive_primary",
        "positive_margin or extrahepatic",
    ]
    assert [len(liver.query(each)) for each in counted] == [132, 235, 154, 62]
    counted = [
        "sex == 'male'",
        "size_cm > 2",
        "extension != 'none'",
        "braf",
        "tert",
        "nodes != 'n0'",
        "distant_metastasis",
    ]
    assert [len(thyroid.query(each)) for each in counted] == [93, 219, 96, 216, 1, 149, 6]


def test_a_seed_gives_one_cohort():
    first, again, other = (simulate("lund_simulated", seed=seed)["time"] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
