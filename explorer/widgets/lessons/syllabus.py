"""The list of lessons."""

from importlib import import_module
from typing import NamedTuple

import ipywidgets as w
from markupsafe import Markup

from explorer.figures.front_page import doors
from explorer.figures.html import notice
from explorer.widgets.core.layout import box
from explorer.widgets.core.panel import Panel


class Lesson(NamedTuple):
    module: str
    title: str
    aim: str
    minutes: int


_LESSONS = [
    Lesson(
        "censoring",
        "Reading a survival curve",
        "Read a Kaplan-Meier curve, and say what censoring does to it.",
        10,
    ),
    Lesson(
        "one_patient",
        "From hazard ratios to one patient's risk",
        "Work out a risk from a Cox model, and see why the average patient is not the average outcome.",
        12,
    ),
    Lesson(
        "thresholds",
        "What a threshold throws away",
        "See what is lost when a measurement becomes a yes or no.",
        12,
    ),
    Lesson(
        "calibration",
        "Discrimination, calibration and usefulness",
        "Tell apart ranking patients, getting their risks right, and helping a decision.",
        15,
    ),
    Lesson(
        "reclassification",
        "Reclassification and stage migration",
        "Read a reclassification table, and see how cut-offs and new stages move its verdict.",
        14,
    ),
    Lesson(
        "competing_risks",
        "Competing risks",
        "See why 1 − Kaplan-Meier overstates a risk when people can die first.",
        10,
    ),
    Lesson(
        "reproducing",
        "Reproducing a paper",
        "Rebuild a published validation, and find where it flatters itself.",
        17,
    ),
]
LESSONS = {f"lesson-{number}": lesson for number, lesson in enumerate(_LESSONS, 1)}


def syllabus() -> w.Widget:
    minutes = sum(lesson.minutes for lesson in _LESSONS)
    lead = Markup('<p class="pe-lead">{} lessons, {} minutes in all. Each also stands alone.</p>')
    listed = [
        (page, f"{number}. {lesson.title}", lesson.aim, f"{lesson.minutes} minutes")
        for number, (page, lesson) in enumerate(LESSONS.items(), 1)
    ]
    return Panel([lead.format(len(listed), minutes), doors(listed)])


def lesson_page(page: str) -> w.Widget:
    lesson, pages = LESSONS[page], list(LESSONS)
    parts = import_module(f"{__package__}.{lesson.module}").parts()
    following = [
        (name, f"Next: {LESSONS[name].title}", "", "") for name in pages[pages.index(page) + 1 :][:1]
    ]
    aim = notice(Markup("<b>Aim.</b> {} About {} minutes.").format(lesson.aim, lesson.minutes))
    onward = doors([*following, ("lessons", "All lessons", "", "")])
    return box([Panel([aim]), *parts, Panel([onward])], "pe-stack pe-lesson")
