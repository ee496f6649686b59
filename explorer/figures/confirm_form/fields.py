"""The confirm form's controls. They show a user's names and values, which widget state must not hold."""

import math
from collections.abc import Iterable, Mapping

from markupsafe import Markup

from explorer.cohorts.recognition.draft import UNKNOWN
from explorer.cohorts.recognition.spellings import Spelling
from explorer.cohorts.values.questions import Question
from explorer.figures.html import template

Options = Mapping[str, str] | Iterable[str]


def select(label: str, options: Options, value: str | None, **about: str) -> Markup:
    """A drop-down that sends `about` to `Draft.answer`. Without a value it stands out as a question."""
    options = options if isinstance(options, Mapping) else {option: option for option in options}
    return template("confirm/select", label=label, options=options, value=value, about=about)


def labelled(label: str, control: Markup) -> Markup:
    return template("confirm/labelled", label=label, control=control)


def field(label: str, options: Options, value: str | None, **about: str) -> Markup:
    """A drop-down with its label in sight."""
    return labelled(label, select(label, options, value, **about))


def line(*parts: str) -> Markup:
    """Controls side by side, wrapping on a narrow screen."""
    return template("confirm/line", parts=parts) if parts else Markup()


def asking(question: Question | None, with_answers: bool = True) -> Markup:
    """A question, with a button for each ready answer."""
    if question is None:
        return Markup()
    return template("confirm/question", question=question, answers=question.answers if with_answers else ())


def option_of(spelling: Spelling) -> str | None:
    """The option that stands for what a value is taken to mean."""
    if spelling.code is None:
        return None
    return UNKNOWN if math.isnan(spelling.code) else f"{spelling.code:g}"
