"""The claims that the lessons' answers make, and that the screen bears them out."""

import re

import ipywidgets as w
import pytest

import explorer
from explorer.figures.notebook_folder import SHIPPED
from explorer.widgets import CohortPicker, Question, Reclassification
from explorer.widgets.standalone.teaching import Live
from tests.notebooks.running import answers, control, inside, run, said

ANSWERS = {
    1: ["truth 50% Kaplan-Meier 50%", "survivors 57%", "No. With 100,000 simulated patients it gives 75%"],
    2: [
        "exp(1.01) = 2.75, and 0.79 to that power is 52%",
        "63%, in a simulated cohort whose survival is 71%",
    ],
    3: ["SIN goes from 76% to 48%. SAM goes from 59% to 58%", "Grade 1 becomes grade 4"],
    4: ["No. c was 0.652 and is 0.652", "from 1.06 to 0.53", "Yes. With every hazard halved"],
    5: ["(18 − 12) / 98 + (15 − 15) / 82", "and 0 to a higher one", "worse in 4 of the 4 stages"],
    6: ["9.5% against 6.4% at 10 years, and 21.0% against 10.0% at 20", "it does: 108.7%"],
    7: ["30 of the 384", "here 4.341", "No. It leaves 243", "these patients are simulated"],
    8: ["Ann, 0.8 more are alive, and of 100 like Bea, 15.3", "No: 5.3 per 100", "Bea. Bea gains"],
}


def lesson(number):
    return run(SHIPPED / f"lesson-{number}.ipynb")


@pytest.mark.parametrize("number", ANSWERS)
def test_a_lesson_has_computed_answers_and_survives_the_ends_of_its_sliders(number):
    shown = lesson(number)
    opened = answers(shown)
    assert [answer for answer in ANSWERS[number] if answer not in opened] == []
    for live in inside(shown, Live):
        for slider in inside(live, w.IntSlider | w.FloatSlider):
            seen = []
            for end in (slider.min, slider.max):
                slider.value = end
                seen.append(said(shown))
            assert seen[0] != seen[1]


@pytest.mark.parametrize(
    ("number", "settings", "on_screen"),
    [
        (2, {"How much patients differ": 0}, "is 79%. The average of all is 79%"),
        (3, {"Size (cm)": 8}, "SAM gives 59% and SIN 76%"),
        (3, {"Size (cm)": 8.1}, "SAM gives 58% and SIN 48%"),
        (4, {"Multiply every hazard by": 0.5}, "0.652 1.67 1.06 0.123 0.181"),
        (4, {"Stretch the differences by": 2}, "0.652 1.00 0.53"),
        (6, {"Horizon (years)": 20}, "Progression 10.0% 21.0%"),
        (6, {"Age": "75 or more"}, "Progression 6.1% 13.7%"),
        (6, {"Age": "75 or more", "Horizon (years)": 25}, "Nobody of this age was followed for 25 years"),
        (6, {"Age": "75 or more", "Horizon (years)": 19}, "that alone takes 1 − Kaplan-Meier to 100%"),
    ],
)
def test_the_controls_lead_to_the_answers_figures(number, settings, on_screen):
    shown = lesson(number)
    for label, value in settings.items():
        control(shown, label).value = value
    assert on_screen in said(shown)


def test_each_nri_can_be_worked_on_the_board_at_any_cut_offs():
    shown = lesson(5)
    [table] = inside(shown, Reclassification)
    everyone = explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 10, resamples=0)
    for cuts in ([0.2, 0.6], [0.1, 0.8], [0.5], [0.3, 0.4, 0.7], [0.99]):
        table.cuts = cuts
        text = said(shown).replace("−", "-")
        sums = re.findall(r"(\([\d.]+ - [^=]+)= (\S+ [+-] \S+) (\S+)", text)
        assert len(sums) == 3
        moves = everyone.moves("sam", cuts=cuts)
        exact = [table.report.moves("sam").nri, moves.papers_nri, moves.nri]
        for (shares, parts, nri), found in zip(sums, exact, strict=True):
            assert eval(parts) == pytest.approx(float(nri))
            assert [eval(shares), found.nri.value] == pytest.approx([float(nri)] * 2, abs=0.002)
        assert float(re.search(r"NRI (-?\d\S+)", text)[1]) == pytest.approx(float(sums[0][2]), abs=0.006)


def expect_the_room_can_find_the_best_cut_off(shown):
    cut, index = re.search(r"([\d.]+), where Youden's index is (\d\.\d+)", answers(shown)).groups()
    slider = control(shown, "High risk from")
    slider.value = round(float(cut) / slider.step) * slider.step
    assert said(inside(shown, Live)[0]).endswith(index)


def test_the_cut_off_is_not_given_away_before_the_hunt():
    shown = lesson(7)
    hunt = shown.index(inside(shown, Live)[0])
    assert not re.search(r"13\.[89]", said(shown[: hunt + 3]))
    assert control(shown, "High risk from").value < 10
    expect_the_room_can_find_the_best_cut_off(shown)


def test_lesson_7_refuses_patients_too_few_to_show_anything():
    shown = lesson(7)
    answers(shown)
    [picker] = inside(shown, CohortPicker)
    picker.cohort = picker.cohort.where(tert=True)
    for widget in [*inside(shown, Live)[:2], *inside(shown, Question)[:3]]:
        assert "needs 5 patients with an event" in str(widget.panel.blocks)


def test_the_tours_calculator_gives_a_range_for_an_unknown_input():
    [calculator] = inside(run(SHIPPED / "tour.ipynb"), Live)
    [form] = calculator.controls.values()
    form.value = form.value | {"grade": None}
    assert len(re.findall(r"\d+% to \d+%", said(calculator))) == 2


def test_lesson_7_follows_the_real_patients_and_starts_on_them_once_they_are_there(shared_data, monkeypatch):
    shown = lesson(7)
    answers(shown)
    monkeypatch.setenv("EXPLORER_DATA", str(shared_data / "tcga_thyroid"))
    [picker] = inside(shown, CohortPicker)
    picker.example = "tcga_thyroid"
    assert "Yes. Ours is 0.761 (0.680 to 0.842)" in said(shown)
    assert "simulated" not in said(shown)
    expect_the_room_can_find_the_best_cut_off(shown)
    assert inside(lesson(7), CohortPicker)[0].example == "tcga_thyroid"
