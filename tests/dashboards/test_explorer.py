"""The disease dashboards without a browser: set a trait or a control, and read what the panel shows."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer import InputError, load_model
from explorer.figures.patient.words import score_text
from explorer.formats import percent, whole
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.diseases import disease_ids
from explorer.widgets.explore.disease import DiseasePage
from explorer.widgets.explore.explorer import Explorer
from tests.dashboards.cases import settings_of
from tests.dashboards.reading import charts, html, text


@pytest.fixture
def sarcoma():
    return DiseasePage("sarcoma").explorer


@pytest.mark.parametrize("disease", disease_ids())
@settings(max_examples=12)
@given(data=st.data())
def test_every_view_draws_for_any_patient(disease, data):
    page = DiseasePage(disease).explorer
    case = page.case
    case.update(**data.draw(settings_of(case)))
    for view in case.views:
        case.view = view
        assert "pe-error" not in html(page.panel)
        assert not re.search(r"\b(nan|None)\b", text(page.panel))


@settings(max_examples=25)
@given(st.floats(0.5, 14), st.sampled_from([1.0, 5.0, 7.0, 10.0]))
def test_sentence_icons_bar_table_and_curve_all_give_what_predict_gives(size, horizon):
    page = Explorer(["sam"])
    page.form.fields["size_cm"].slider.value = size
    page.horizon.value = horizon
    row = load_model("sam").predict(page.case.patient, horizon).iloc[0]
    count, shown = whole(row["survival"]), html(page.panel)
    assert f"Of 100 people like this, <b>{count}</b>" in shown
    assert shown.count('<i class="pe-free"></i>') == count + 1  # one is the legend's
    assert f'<b style="width:{count}%">' in shown
    assert f"<td>{count}% ({percent(row['low'])} to {percent(row['high'])})</td>" in shown
    curve = next(
        trace for trace in charts(page.panel)[0]["data"] if trace.get("name") == "SAM (reconstructed)"
    )
    assert curve["y"][curve["x"].index(horizon)] == row["survival"]


@pytest.mark.parametrize(
    ("typed", "value"), [("8.04", 8.04), ("8,5", 8.5), ("0,750", 0.75), ("40", 40), ("", None)]
)
def test_a_typed_number_is_kept_exactly_even_past_the_slider(sarcoma, typed, value):
    field = sarcoma.form.fields["size_cm"]
    field.typed.value = typed
    assert sarcoma.case.patient["size_cm"] == value
    assert field.unknown.value == (value is None)


@pytest.mark.parametrize("typed", ["-3", "big", "1,200", "inf", "<b>"])
def test_an_impossible_entry_replaces_the_numbers_with_its_cause(sarcoma, typed):
    sarcoma.form.fields["size_cm"].typed.value = typed
    assert text(sarcoma.panel).startswith(f"Tumour size cannot be {typed}")
    assert not charts(sarcoma.panel)
    sarcoma.form.fields["size_cm"].typed.value = "10"
    assert "52 have not died" in text(sarcoma.panel)


def test_an_unknown_input_gives_a_range_and_is_named(sarcoma):
    sarcoma.form.fields["vascular_invasion"].control.label = "unknown"
    assert re.search(
        r"like this, between \d+ and 72 have not died.*vascular invasion is unknown", text(sarcoma.panel)
    )


def test_disagreement_is_said_in_words():
    page = DiseasePage("thyroid").explorer
    page.presets.label = "RSS1 and RSS2 disagree"
    assert re.search(r"models disagree.*high-risk end for RSS1.*low-risk end for RSS2", text(page.panel))
    page.presets.label = "Young, small tumour"
    assert "The models agree" in text(page.panel)
    assert "MACIS" not in text(page.panel)
    page.case.shown = [*page.case.shown, "macis"]
    assert "20-year cause-specific survival: 99%" in text(page.panel)


def test_reset_restores_the_papers_example():
    page = DiseasePage("thyroid").explorer
    page.case.update(patient=page.case.patient | {"braf": False}, pinned=page.case.patient, horizon=2.0)
    page.case.reset()
    assert "score 16.63" in text(page.panel)
    assert (page.case.pinned, page.horizon.value, page.form.fields["braf"].value) == (None, 5, True)


def test_pittsburgh_is_dashed_and_unquoted_before_year_3_and_grade_6_has_no_curve():
    page = DiseasePage("liver").explorer
    page.case.horizon = 2.0
    assert "%" not in text(page.panel).partition("Chance of")[0]
    dashed = [t for t in charts(page.panel)[0]["data"] if t.get("line", {}).get("dash") == "dash"]
    assert [(t["x"][0], t["x"][-1]) for t in dashed] == [(0, 3)]
    page.presets.label = "Positive margin"
    assert "grade 6" in text(page.panel)
    assert not charts(page.panel)


def test_what_if_shows_both_patients_and_sins_step(sarcoma):
    sarcoma.case.view = "what_if"
    sarcoma.pin.click()
    sarcoma.form.fields["size_cm"].typed.value = "6"
    a, b = (
        whole(load_model("sam").predict(p)["survival"][0])
        for p in (sarcoma.case.pinned, sarcoma.case.patient)
    )
    assert f"+{b - a} points" in text(sarcoma.panel)
    pair, sweep = charts(sarcoma.panel)
    assert {"Patient A", "Patient B"} <= {trace.get("name") for trace in pair["data"]}
    sin = next(trace for trace in sweep["data"] if trace.get("name") == "SIN")
    steps = [x for x, y, after in zip(sin["x"], sin["y"], sin["y"][1:], strict=False) if y != after]
    assert steps == [8]


@pytest.mark.parametrize(("disease", "by"), [("thyroid", "group"), ("sarcoma", "group"), ("sarcoma", "risk")])
def test_the_reclassification_table_is_the_librarys(disease, by):
    page = DiseasePage(disease).explorer
    case = page.case
    case.update(view="reclassification", by=by)
    report = explorer.validate(
        explorer.load_example(case.disease.example), [case.rows, case.columns], case.horizon, resamples=0
    )
    expected = report.moves(case.columns, by=by).counts.total.ravel().tolist()
    shown = [int(count) for count in re.findall(r'pe-count">(\d+)', html(page.panel))]
    assert shown[: len(expected)] == expected
    assert html(page.panel).count("pe-marked") == 1
    assert "simulated" in text(page.panel)
    assert shown[len(expected) :] == ([203, 68, 3, 23, 55, 12] if disease == "thyroid" else [])


def test_a_models_page_has_its_statuses_and_known_errors():
    page = DiseasePage("liver").explorer
    page.case.view = "model"
    for wanted in ["0.4512 derived", "Iwatsuki", "the text says 263", "baseline ± 0.06"]:
        assert wanted in text(page.panel)


def test_an_edited_model_file_opens_beside_the_original_and_its_text_stays_text():
    page = DiseasePage("sarcoma")
    page.upload.load("mine.toml", b"format = 1")
    assert "mine.toml needs correcting" in text(page.upload.messages)
    edited = load_model("sam").to_toml().replace("3.43", "2.0").replace('"Deep"', '"<img src=x>"')
    page.upload.load("mine.toml", edited.replace('name = "poor"', 'name = "<img src=x>"').encode())
    assert re.search(r"59 have not died.*52% \(28% to 72%\)", text(page.explorer.panel))
    for view in page.explorer.case.views:
        page.explorer.case.view = view
        assert "<img" not in html(page.explorer.panel)


def test_curves_of_different_endpoints_get_a_chart_each():
    other = model_from_fields(load_model("sin").fields() | {"endpoint": "overall survival"})
    titles = [chart["layout"]["yaxis"]["title"]["text"] for chart in charts(Explorer(["sam", other]).panel)]
    assert titles == ["Sarcoma-specific survival", "Overall survival"]


def test_a_score_shows_enough_digits_to_explain_its_group():
    assert [score_text(load_model("macis"), score) for score in (5.996, 6, 6.5)] == ["5.996", "6.00", "6.50"]
    assert [percent(p) for p in (0, 0.004, 0.996, 1)] == ["0%", "<1%", ">99%", "100%"]


def test_dashboard_takes_models_and_names_what_it_does_not_know():
    assert explorer.dashboard(["rss1", load_model("macis")]).children
    with pytest.raises(InputError, match=r"no dashboard or model called lung.*sarcoma"):
        explorer.dashboard("lung")
    with pytest.raises(InputError, match="different diseases"):
        explorer.dashboard("sam", "rss1")


def test_a_disease_page_loads_no_heavy_library():
    code = """
import sys, explorer
case = explorer.dashboard("thyroid").children[-1].children[0].explorer.case
for case.view in case.views: pass
print(*{"pandas", "scipy", "plotly"} & set(sys.modules))
"""
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
