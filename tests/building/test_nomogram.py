import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer import Covariate
from explorer.figures.charts import Chart
from explorer.figures.nomogram import nomogram
from explorer.formats import percent
from explorer.scoring.catalog import model_ids
from tests.building.cohorts import drawn, example
from tests.scoring.made_up import of_kind
from tests.scoring.patients import values

ADDITIVE = [id for id in model_ids() if "score" in explorer.load_model(id).spec.sums]


def usual(model, **changes):
    return {name: known.default for name, known in model.spec.inputs.items()} | changes


def chart(model, patient, horizon=None):
    return next(block for block in nomogram(model, patient, horizon) if isinstance(block, Chart))


@pytest.mark.parametrize("id", ADDITIVE)
def test_the_marked_points_add_up_to_the_total_and_give_the_prediction(id):
    model = explorer.load_model(id)
    drawn = chart(model, usual(model))
    points = [int(each) for each in re.findall(r"→ (\d+) points", drawn.text)]

    assert drawn.data[-1]["x"][1 : 1 + len(points)].tolist() == pytest.approx(points, abs=0.5)
    total = int(re.search(r"Total points: (\d+)", drawn.text)[1])
    assert drawn.data[-1]["x"][1 : 1 + len(points)].sum() == pytest.approx(total, abs=0.5)
    if id in ("sam", "sin", "pittsburgh", "rss1", "rss2", "rotterdam"):
        assert f"years: {percent(model.predict(usual(model))['survival'][0])}" in drawn.text


def test_sams_rulers_read_by_hand():
    sam = explorer.load_model("sam")
    drawn = chart(sam, usual(sam, size_cm=10, depth="deep"), 10)
    low, high = sam.spec.inputs["size_cm"].span
    assert f"deep → {100 * np.log(3.43) / (np.log(1.1) * (high - low)):.0f} points" in drawn.text
    labels = drawn.data[2]
    ticks = sorted(
        (x, int(text[:-1]))
        for x, text in zip(labels["x"], labels["text"], strict=True)
        if re.fullmatch(r"\d+%", text)
    )
    read = np.interp(drawn.data[-1]["x"][-1], *zip(*ticks, strict=True))
    assert read == pytest.approx(
        100 * sam.predict(usual(sam, size_cm=10, depth="deep"))["survival"][0], abs=2
    )


def test_an_unknown_input_has_no_mark_and_no_total():
    sam = explorer.load_model("sam")
    drawn = chart(sam, usual(sam, necrosis=None))
    assert "Necrosis: unknown." in drawn.text
    assert "Total points." in drawn.text
    assert np.isnan(drawn.data[-1]["x"][-2:]).all()


def test_a_withheld_grade_and_an_unanchored_year_give_no_figure():
    model = explorer.load_model("pittsburgh")
    blocks = nomogram(model, usual(model, positive_margin=True), 5)
    assert "set aside" in blocks[1]
    assert np.isnan(blocks[2].data[-1]["x"]).all()
    assert "survival" not in chart(model, usual(model), 1).text


def test_a_curved_effect_and_a_value_past_the_slider_stay_on_the_ruler():
    model = explorer.fit_cox(drawn(300), ["x", Covariate("z", "spline")]).to_model()
    marks = chart(model, {"x": 9, "z": 0.3}).data[-1]["x"][1:]
    assert marks[0] == pytest.approx(100)
    assert ((marks >= 0) & (marks <= 100 + 1e-9)).all()


def test_a_ruler_ends_with_its_slider_and_not_at_a_distant_caution():
    model = explorer.fit_cox(example("helsinki_simulated"), ["size_cm"]).to_model()
    assert "→ 100 points" in chart(model, {"size_cm": model.spec.inputs["size_cm"].span[1]}).text


def test_a_staging_system_gets_a_sentence():
    model = explorer.load_model("ajcc8")
    (sentence,) = nomogram(model, usual(model), 5)
    assert "by rules" in sentence


def test_sam_is_marked_at_every_tenth():
    sam = explorer.load_model("sam")
    assert {f"{tenth}0%" for tenth in range(1, 10)} <= set(chart(sam, usual(sam)).data[2]["text"])


@pytest.mark.parametrize("id", ["sam", "sin", "pittsburgh", "fong", "rss1", "rss2", "macis"])
@settings(max_examples=10)
@given(data=st.data())
def test_the_group_read_from_its_ruler_is_the_models(id, data):
    model = explorer.load_model(id)
    patient = data.draw(
        st.fixed_dictionaries({name: values(each) for name, each in model.spec.inputs.items()})
    )
    patient |= {"positive_margin": False, "extrahepatic": False}
    drawn = chart(model, patient)
    labels, total = drawn.data[2], drawn.data[-1]["x"][-1]
    starts = [(x, text) for x, text in zip(labels["x"], labels["text"], strict=True) if text.endswith("→")]
    near = {
        max(start for start in starts if start[0] <= max(total + slip, 0.01))[1] for slip in (-0.01, 0.01)
    }
    assert f"{model.predict(patient)['group'][0]} →" in near


def test_of_two_multiplied_numbers_one_has_a_ruler_at_this_patients_value_of_the_other():
    model = of_kind("products")
    patient = {"dose": 3, "site": "b", "smoker": True, "male": True, "old": False}
    lengths = set()
    for count in (0, 5):
        drawn = chart(model, patient | {"count": count})
        assert "Dose: 3 →" in drawn.text
        assert f"only for count: {count}" in drawn.text
        assert f"years: {percent(model.predict(patient | {'count': count})['survival'][0])}" in drawn.text
        points = [int(each) for each in re.findall(r"→ (\d+) points", drawn.text)]
        assert sum(points) == pytest.approx(int(re.search(r"Total points: (\d+)", drawn.text)[1]), abs=2)
        lengths.add(tuple(points))
    assert len(lengths) == 2
