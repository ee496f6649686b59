"""Recalibrating, anchoring and editing a published model."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import explorer
from explorer import InputError
from explorer.cohorts.examples.simulate import simulate
from explorer.scoring.catalog import model_ids
from tests.building.cohorts import example, large_liver
from tests.scoring.made_up import KINDS, of_kind
from tests.scoring.patients import SARCOMA


def test_a_new_baseline_mends_a_cohort_whose_events_come_twice_as_fast():
    data = pd.DataFrame(simulate("helsinki_simulated", 4000))
    faster = explorer.Cohort(data.assign(time=data.time / 2), disease="sarcoma")
    found = explorer.recalibrate("sam", faster, horizon=5)
    table = found.table().set_index("measure")
    assert table.loc["oe", "before"] > 1.1
    assert table.loc["oe", "after"] == pytest.approx(1, abs=0.03)
    assert table.loc["slope", "after"] == pytest.approx(table.loc["slope", "before"])
    assert "groups are dropped" in found.to_model().spec.notes[0]


def test_a_new_slope_is_the_calibration_slope_and_leaves_the_score_alone():
    gbsg, found = example("gbsg"), explorer.recalibrate("rotterdam", example("gbsg"), slope=True)
    assert found.slope.value == pytest.approx(1.0562, abs=6e-5)
    assert found.table().set_index("measure").loc["slope"].tolist() == pytest.approx([1.0562, 1], abs=6e-5)
    before, after = found.before.predict(gbsg.data), found.to_model().predict(gbsg.data)
    assert after["score"].tolist() == before["score"].tolist()
    twin = explorer.anchor("rotterdam", gbsg, horizon=5).predict(gbsg.data)
    assert_allclose(after[["survival", "low", "high"]], twin[["survival", "low", "high"]], atol=1e-8)


@pytest.mark.parametrize("id", ["sin", "ajcc8", "rss1"])
def test_a_recalibrated_curve_on_its_own_sum_matches_a_cox_fit_on_the_old_index(id):
    model = explorer.load_model(id)
    patients = example("lund_simulated" if id == "sin" else "thyroid_simulated")
    index = np.log(-np.log(model.predict(patients.data, 5)["survival"]))
    indexed = explorer.Cohort(patients.data.assign(old=index))
    twin = explorer.fit_cox(indexed, ["old"], horizon=5).to_model().predict(indexed.data, 5)
    ours = explorer.recalibrate(model, patients, 5, slope=True).to_model().predict(patients.data, 5)
    assert_allclose(ours[["survival", "low", "high"]], twin[["survival", "low", "high"]], atol=1e-7)


def test_a_model_without_a_curve_is_anchored_and_not_recalibrated():
    liver = replace(large_liver(3000, 0), name="liver_simulated")
    with pytest.raises(InputError, match="Anchor it"):
        explorer.recalibrate("fong", liver)
    model = explorer.anchor("fong", liver)
    found = model.predict(liver.data)
    assert found["group"].tolist() == explorer.load_model("fong").predict(liver.data)["group"].tolist()
    assert found.groupby("score")["survival"].mean().is_monotonic_decreasing
    assert model.spec.development.cohort == "liver_simulated"
    assert "simulated" in model.spec.notes[0]
    with pytest.raises(InputError, match="cannot score any patient"):
        explorer.anchor("fong", example("gbsg"))


def test_a_curve_that_runs_against_its_score_says_so():
    liver = large_liver(3000, 0)
    backwards = replace(liver, data=liver.data.assign(time=1 / (liver.data.time + 0.1), event=1))
    assert "runs against the score" in explorer.anchor("pittsburgh", backwards).spec.curve.note
    assert "runs against" not in explorer.anchor("pittsburgh", liver).spec.curve.note
    with pytest.raises(InputError, match="turn the model round"):
        explorer.recalibrate("pittsburgh", backwards, slope=True)


def test_typing_in_a_ratio_a_mean_and_a_baseline_changes_those_and_marks_them():
    changes = {"sums.score[1].ratio": 1.2, "sums.score[2].mean": 0.4, "curve.baseline[2]": 0.7}
    sam = explorer.load_model("sam")
    edited = explorer.edit_model(sam, changes | {"sums.score[3].ratio": 1.70})
    index = math.log(2.746) + math.log(1.2 / 1.1) * (10 - 7.2) + math.log(1.47) * 0.1
    assert edited.predict(SARCOMA)["survival"][0] == pytest.approx(0.7 ** math.exp(index), abs=2e-4)
    marked = {figure.key for figure in explorer.model_figures(edited) if figure.status == "user"}
    assert marked == {*changes, "curve.baseline[1]"}
    assert edited.id != sam.id
    assert sam.predict(SARCOMA)["survival"][0] == pytest.approx(0.5235, abs=1e-4)


@pytest.mark.parametrize("name", [*model_ids(), *KINDS])
def test_every_figure_of_every_model_can_be_edited(name):
    id = of_kind(name) if name in KINDS else name
    for figure in explorer.model_figures(id):
        value = figure.value * (1 - 1e-9) + 1e-12
        edited = {
            each.key: each for each in explorer.model_figures(explorer.edit_model(id, {figure.key: value}))
        }
        assert (edited[figure.key].value, edited[figure.key].status) == (value, "user")


@pytest.mark.parametrize(("id", "old", "new"), [("rss1", 2, 3), ("pittsburgh", 8, 6), ("ajcc8", 4, 3)])
def test_a_cut_point_moves_everywhere_that_it_is_used_and_labels_follow(id, old, new):
    model = explorer.load_model(id)
    row = model.spec.inputs["size_cm"].label
    (figure,) = [each for each in explorer.model_figures(model) if (each.row, each.value) == (row, old)]
    edited = explorer.edit_model(model, {figure.key: new})
    data = example(f"{model.spec.disease}_simulated").data
    moved = data.assign(size_cm=np.where(data.size_cm > new, old + 1, old - 1))
    pd.testing.assert_frame_equal(
        edited.predict(data)[["score", "group"]], model.predict(moved)[["score", "group"]]
    )
    assert not any(f"{old} cm" in term.label for terms in edited.spec.sums.values() for term in terms)


def test_an_edit_drops_a_confidence_interval_that_no_longer_applies():
    patient = {"size_cm": 3, "positive_nodes": 2, "grade": 3}
    assert explorer.edit_model("rotterdam", {}).predict(patient)["low"].notna().all()
    edited = explorer.edit_model("rotterdam", {"sums.score[1].coefficient": 1})
    assert edited.predict(patient)["low"].isna().all()
    assert "interval belonged to the original fit" in edited.spec.notes[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sums.score[1].ratio": -1}, "“Size, per cm”: ratio must be above 0"),
        ({"curve.baseline[2]": 0.9}, "cannot rise"),
        ({"sums.score[1].ratio": "1,2"}, "must be a number"),
        ({"size": 1}, "no figure size"),
    ],
)
def test_a_bad_edit_names_the_figure(changes, message):
    with pytest.raises(InputError, match=message):
        explorer.edit_model("sam", changes)


def test_every_change_is_recorded_and_survives_saving():
    patients = example("lund_simulated")
    edited = explorer.edit_model("sam", {"sums.score[1].ratio": 1.12}, name="Mine")
    model = explorer.recalibrate(edited, patients).to_model("Ours")
    model = explorer.load_model(model.fields())
    assert [change.kind for change in model.changes] == ["edited", "recalibrated"]
    assert model.title == "Ours, edited and recalibrated"
    assert "not the model as its authors gave it" in model.credit
    assert explorer.anchor("sin", patients, name="Ours").title == "Ours, anchored"
    assert not explorer.edit_model("sam", {}).changes


@pytest.mark.parametrize("id", model_ids())
def test_no_refused_edit_names_a_place_in_the_file(id):
    for figure in explorer.model_figures(id):
        try:
            explorer.edit_model(id, {figure.key: -1})
        except InputError as refusal:
            assert not re.search(r"\w\[\d+\]|[a-z]\.[a-z]|[a-z]_[a-z]", str(refusal))  # noqa: PT017


def test_both_causes_of_a_model_can_be_edited():
    model = explorer.fit_cause_specific(example("mgus2"), ["age"]).to_model()
    edited = explorer.edit_model(model, {"sums.competing_score[1].coefficient": 0})
    before, after = (each.predict({"age": 90}, 10).iloc[0] for each in (model, edited))
    assert after["risk"] > before["risk"]
    assert pd.isna(after["low"])
    assert "competing.baseline[1]" in [figure.key for figure in explorer.model_figures(model)]


@pytest.mark.parametrize("on", ["score", "group"])
def test_who_is_kept_does_not_depend_on_their_risk(on):
    liver = large_liver(3000, 0)
    gaps = np.random.default_rng(0).random(3000) < 0.5
    gapped = replace(liver, data=liver.data.assign(bilobar=liver.data.bilobar.astype(float).mask(gaps)))
    ours, complete = (explorer.anchor("fong", each, on=on) for each in (gapped, liver))
    assert ours.spec.curve.baseline == complete.spec.curve.baseline  # Fong does not read bilobar

    gapped = replace(liver, data=liver.data.assign(cea=liver.data.cea.mask(gaps)))
    ours, complete = (explorer.anchor("fong", each, on=on) for each in (gapped, liver.take(~gaps)))
    assert ours.spec.curve.baseline == complete.spec.curve.baseline
    assert f"Left out: {gaps.sum():,} patients with an input that is unknown" in " ".join(ours.spec.notes)
    settled = explorer.anchor("fong", gapped, on=on, missing="settled")
    assert (len(settled.origin.cohort.data) > len(ours.origin.cohort.data)) == (on == "group")
