"""The controls of a disease page, without a browser."""

import re
import subprocess
import sys

import pytest

import explorer
from explorer import InputError, load_model
from explorer.widgets.explore.disease import DiseasePage
from explorer.widgets.explore.explorer import Explorer
from tests.dashboards.reading import charts, html, part, text


@pytest.fixture
def sarcoma():
    return DiseasePage("sarcoma").explorer


@pytest.mark.parametrize(
    ("typed", "value"), [("8.04", 8.04), ("8,5", 8.5), ("0,750", 0.75), ("40", 40), ("9 cm", 9), ("9CM", 9)]
)
def test_a_typed_number_is_kept_exactly_even_after_being_unknown(sarcoma, typed, value):
    field = sarcoma.form.fields["size_cm"]
    field.typed.choose(typed)
    assert sarcoma.case.patient["size_cm"] == value
    field.unknown.choose(True)
    assert (sarcoma.case.patient["size_cm"], field.typed.value) == (None, "")
    field.unknown.choose(False)
    assert sarcoma.case.patient["size_cm"] == value


@pytest.mark.parametrize("typed", ["-3", "big", "1,200", "inf", "<b>", "9 mm"])
def test_an_impossible_entry_gives_its_cause_and_is_not_pinned_copied_or_printed(sarcoma, typed):
    sarcoma.form.fields["size_cm"].typed.choose(typed)
    assert typed in part(sarcoma.panel, "pe-notice pe-error")
    assert not charts(sarcoma.panel)
    sarcoma.pin.click()
    assert sarcoma.case.pinned is None
    assert "not pinned" in text(sarcoma.panel)
    for action in ("copy_link", "print"):
        with pytest.raises(InputError):
            sarcoma.panel.act(action)
    sarcoma.form.fields["size_cm"].typed.choose("10")
    assert "52 have not died" in text(sarcoma.panel)


def test_a_typed_horizon_is_used_or_refused_with_its_limit(sarcoma):
    typed = sarcoma.controls["typed horizon"]
    typed.choose("2,5 years")
    assert "2.5 years after diagnosis" in text(sarcoma.panel)
    typed.choose("12")
    assert "up to 10 years" in text(sarcoma.panel)
    assert (typed.value, sarcoma.case.horizon) == ("2.5", 2.5)


def test_a_preset_shows_the_models_that_it_is_about():
    page = DiseasePage("thyroid").explorer
    assert "AJCC 7" not in text(page.panel)
    page.starting_points.act("preset", name="Aged 50: AJCC 7 and 8 differ")
    assert re.search(r"AJCC 8 stage I .*AJCC 7 stage IVA", text(page.panel))


def test_reset_restores_the_papers_example():
    page = DiseasePage("thyroid").explorer
    page.case.update(patient=page.case.patient | {"braf": False}, pinned=page.case.patient, horizon=2.0)
    page.starting_points.act("reset")
    assert "score 16.63" in text(page.panel)
    assert page.case.pinned is None
    assert (page.controls["horizon"].value, page.form.fields["braf"].chosen.value) == (5, True)


def test_a_model_file_opens_beside_the_original_is_guarded_and_goes_on_reset():
    page = DiseasePage("sarcoma")
    shown = page.explorer.panel
    page.upload.load("mine.toml", b"format = 1")
    assert "mine.toml needs correcting" in text(page.upload.messages)
    edited = load_model("sam").to_toml().replace("3.43", "2.0").replace('"Deep"', '"<img src=x>"')
    page.upload.load("mine.toml", edited.replace('name = "poor"', 'name = "<img src=x>"').encode())
    assert re.search(r"59 have not died.*52% \(28% to 72%\)", text(shown))
    assert shown.unsaved
    for view in page.explorer.case.views:
        page.explorer.case.view = view
        assert "<img" not in html(shown)
    assert "There is no link" in text(shown)
    page.explorer.starting_points.act("reset")
    assert list(page.explorer.case.models) == ["sam", "sin"]
    assert not shown.unsaved


def test_dashboard_takes_models_and_names_what_it_does_not_know():
    assert explorer.dashboard(["rss1", load_model("macis")]).children
    with pytest.raises(InputError, match=r"no dashboard or model called lung.*sarcoma"):
        explorer.dashboard("lung")
    with pytest.raises(InputError, match="different diseases"):
        Explorer(["sam", "rss1"])


def imported_by(code):
    code += "\nimport sys; print(*{'ipywidgets', 'IPython', 'pandas', 'scipy', 'plotly'} & set(sys.modules))"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_state_form_links_and_views_need_no_widgets_and_no_heavy_library():
    assert not imported_by("""
from explorer import load_model
from explorer.figures.blocks import serialise
from explorer.scoring.diseases import diseases
from explorer.widgets import links
from explorer.widgets.explore import case, case_views, fields, toolbar

for disease in diseases():
    state = case.Case([load_model(id) for id in disease.models])
    fields.describe_form(state.inputs), toolbar.describe_selectors(state)
    state.toggle_pin()
    state.set_unknown("size_cm", True)
    query = links.case_link(disease.id, **state.settings()).partition("?")[2]
    state.update(**links.read_query(query, disease.id, state.inputs))
    for state.view in state.views:
        serialise(case_views.blocks(state))
""")


def test_a_disease_page_adds_only_the_widgets():
    assert imported_by("import explorer; explorer.dashboard('thyroid')") == {"ipywidgets", "IPython"}
