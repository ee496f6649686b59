"""The lessons' figures, and the claims that their answers make."""

import re

import ipywidgets as w
import pytest

import explorer
from explorer.widgets.core.jobs import Jobs
from explorer.widgets.core.panel import Panel
from explorer.widgets.lessons.syllabus import LESSONS
from tests.dashboards.reading import charts, html, text

ANSWERS = {
    "lesson-1": ["Kaplan-Meier gives 50%, and the truth is 50%", "they give 57% and 35%"],
    "lesson-2": ["exp(1.01) = 2.75, and 0.79 to that power is 52%", "63%, in a cohort whose survival is 71%"],
    "lesson-3": ["SIN goes from 76% to 48%. SAM goes from 59% to 58%", "Grade 1 becomes grade 4"],
    "lesson-4": [
        "c was 0.652 and is 0.652",
        "from 1.06 to 0.53",
        "12.3 with the halved hazards. Treating everyone gives 18.1",
    ],
    "lesson-5": ["and 0 to a higher one", "worse in 4 of the 4 stages"],
    "lesson-6": ["6% against 10% at 10 years, and 10% against 21% at 20", "figures add to 109%"],
    "lesson-7": ["30 of the 384", "here 4.341", "It leaves 243", "simulated ones stand in"],
}


@pytest.fixture(autouse=True)
def nothing_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path))


def inside(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [each for child in getattr(widget, "children", []) for each in inside(child, kind)]


def said(page):
    return " ".join(map(text, inside(page, Panel)))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_an_aim_and_computed_answers_and_survives_its_sliders(name):
    page = explorer.dashboard(name)
    assert "Aim." in said(page)
    assert [answer for answer in ANSWERS[name] if answer not in said(page)] == []
    for live in (box for box in inside(page, w.Box) if "pe-live" in box._dom_classes):
        [panel] = inside(live, Panel)
        for slider in inside(live, w.FloatSlider):
            seen = []
            for end in (slider.min, slider.max):
                slider.value = end
                assert "pe-error" not in html(panel)
                assert not re.search(r"\bnan\b", text(panel))
                seen.append((html(panel), charts(panel)))
            assert seen[0] != seen[1]


def test_spoiling_calibration_leaves_c_alone():
    page = explorer.dashboard("lesson-4")
    times, spread = inside(page, w.FloatSlider)
    for times.value, spread.value in [(0.25, 2), (3, 2), (3, 0.25)]:
        c, ratio = re.search(r"(\S+) Harrell's c (\S+) observed", said(page)).groups()
        assert (c, ratio != "1.02") == ("0.652", True)


def test_the_last_lesson_uses_the_real_patients_once_they_are_there(shared_data, monkeypatch):
    page = explorer.dashboard("lesson-7")
    monkeypatch.setenv("EXPLORER_DATA", str(shared_data / "tcga_thyroid"))
    [download] = inside(page, Jobs)
    inside(page, w.Button)[0].click()
    download.wait()
    assert "Here it is 0.761, with an interval of 0.68 to 0.84" in said(page)
    assert "simulated" not in said(page)


def test_the_lessons_fill_a_90_minute_class():
    assert "7 lessons, 90 minutes" in said(explorer.dashboard("lessons"))
