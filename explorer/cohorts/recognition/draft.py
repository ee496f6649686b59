"""An uploaded file while the user answers questions about it. Answers become `read_cohort` keywords."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io.files import read_table
from explorer.cohorts.io.workbooks import SheetQuestion
from explorer.cohorts.recognition.assembly import assemble, open_questions
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.input_columns import is_graded
from explorer.cohorts.recognition.input_levels import FNCLCC
from explorer.cohorts.recognition.profiles import profile_table
from explorer.cohorts.recognition.reading import interpret
from explorer.cohorts.recognition.spellings import Spelling
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError

UNKNOWN = "unknown"
"""The answer that a value stands for nothing known."""
_CODING = ("censored_values", "event_values", "competing_values")


class Draft:
    """`cohort` is the result so far; if it is None, `problem` or the reading's questions say why.

    An answer replaces attributes and changes none, so a shallow copy is independent.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self.sheet_question = ""
        try:
            self.table = read_table(data, name=name)
        except SheetQuestion as question:
            self.table, self.sheet_question = read_table(data, question.sheets[0], name), question.ask
        self._workbook = data if len(self.table.sheets) > 1 else b""
        self._coding: dict[str, float | None] = {}
        self._profiles = profile_table(self.table)
        self._read(Choices())

    @property
    def coding(self) -> list[Spelling]:
        """The status column's values, with the meanings proposed or given so far."""
        status = self.reading.outcome.status
        found = status.spellings if status else []
        return [each._replace(code=self._coding.get(each.text, each.code)) for each in found]

    @property
    def column_questions(self) -> dict[str, Question]:
        """The questions that stop only what uses a column, under its name in the cohort."""
        return open_questions(self.reading)

    def answer(self, field: str, value: str = "", name: str = "", spelling: str = "") -> None:
        """Take one control's new value.

        Parameters
        ----------
        field
            Which kind of control it is.
        name
            The input, position or keyword that it is about; for a ready answer, the question.
        spelling
            The file's value or column that it is about.
        """
        if field == "sheet":
            self.table, self.sheet_question = read_table(self._workbook, value, self.table.name), ""
            self._coding, self._profiles = {}, profile_table(self.table)
            self._read(Choices(disease=self.choices.disease))
        elif field in ("column", "unit", "level", "scale"):
            self._change(self._about_input(field, value, name, spelling))
        else:
            self._change(self._about_table(field, value, name, spelling))

    def _about_table(self, field: str, value: str, name: str, spelling: str) -> dict[str, Any]:
        match field:
            case "ready":
                return self._ready(name, value)
            case "pair":
                offered = (each.answer for each in self.reading.outcome.proposal.offered)
                return next(
                    ({"endpoint": None, **each.keywords} for each in offered if each.label == value), {}
                )
            case "forget":
                return self._forget(name, spelling)
            case "disease":
                return {"disease": value or None, "columns": {}, "units": {}, "levels": {}}
            case "outcomes":
                time = None if self.choices.time is False else self.choices.time
                return {"outcomes": value != "no", "time": False if value == "binary" else time}
            case "time":
                return self._time(int(name), value)
            case "coding":
                return self._recode(spelling, math.nan if value == UNKNOWN else int(value))
            case "day_first":
                return {"day_first": value == "yes"}
        return {field: value or None}

    def _ready(self, ask: str, label: str) -> dict[str, Any]:
        """A second click finds its question answered, and changes nothing."""
        questions = [*self.reading.questions, *self.column_questions.values()]
        answers = (answer for each in questions if each.ask == ask for answer in each.answers)
        keywords = next((answer.keywords for answer in answers if answer.label == label), {})
        return {
            keyword: {**getattr(self.choices, keyword), **value} if isinstance(value, Mapping) else value
            for keyword, value in keywords.items()
        }

    def _forget(self, keyword: str, column: str) -> dict[str, Any]:
        if keyword == "ignore":
            return {"ignore": tuple(name for name in self.choices.ignore if name != column)}
        return {"unknown": {name: codes for name, codes in self.choices.unknown.items() if name != column}}

    def _time(self, position: int, column: str) -> dict[str, Any]:
        columns = list(self.reading.outcome.proposal.time)
        columns[position : position + 1] = [column] if column else []
        if not columns:
            return {"time": None}
        if not self._profiles[columns[0]].is_dated:
            return {"time": columns[0], "day_first": None}
        return {"time": tuple(columns)}

    def _recode(self, spelling: str, code: float) -> dict[str, Any]:
        self._coding = {each.text: each.code for each in self.coding} | {spelling: code}
        if None in self._coding.values():
            return {}
        return {
            keyword: [text for text, meaning in self._coding.items() if meaning == code]
            for code, keyword in enumerate(_CODING)
        }

    def _about_input(self, field: str, value: str, name: str, spelling: str) -> dict[str, Any]:
        if field == "column":
            return self._move(name, value or None)
        if field == "unit":
            return {"units": {**self.choices.units, name: value}}
        spec, levels = self.reading.recognised.inputs[name], dict(self.choices.levels)
        told = dict(levels.pop(name, {}))
        if field == "level" and value == "":
            told.pop(spelling, None)
            return {"levels": levels | {name: told} if told else levels}
        if field == "level":
            told[spelling] = None if value == UNKNOWN else spec.decode(float(value))
        elif is_graded(spec):
            scale = FNCLCC if value == "fnclcc" else {grade: grade for grade in FNCLCC}
            told |= {str(grade): mapped for grade, mapped in scale.items()}
        return {"levels": levels | {name: told}}

    def _move(self, name: str, column: str | None) -> dict[str, Any]:
        """Give an input a column, and forget what was said of its old one and of the input that loses it."""
        choices, matches = self.choices, self.reading.recognised.matches
        stale = {name, *(other for other, match in matches.items() if column in match.columns)}
        columns = {other: each for other, each in choices.columns.items() if other not in stale}
        return {
            "columns": columns | {name: column},
            "units": {other: unit for other, unit in choices.units.items() if other not in stale},
            "levels": {other: told for other, told in choices.levels.items() if other not in stale},
            "disease": self.reading.recognised.disease,
        }

    def _change(self, keywords: dict[str, Any]) -> None:
        """What was said about a time or a status does not pass to the column that takes its place."""
        proposal, stale = self.reading.outcome.proposal, dict[str, Any]()
        if keywords.get("event", proposal.event) != proposal.event:
            self._coding = {}
            stale |= dict.fromkeys([*_CODING, "event_time", "endpoint"])
        if "time" in keywords and keywords["time"] not in (proposal.time, *proposal.time[:1]):
            stale["time_unit"] = None
        if keywords.get("time") is False:
            stale["event_time"] = None
        if "decimal" in keywords:
            self._profiles = profile_table(self.table, keywords["decimal"])
        self._read(replace(self.choices, **stale | keywords))

    def _read(self, choices: Choices) -> None:
        self.reading, self.choices = interpret(self._profiles, choices), choices
        self.cohort: Cohort | None = None
        self.problem = self.sheet_question
        if self.problem or self.reading.questions:
            return
        try:
            cohort = assemble(self.reading)
        except InputError as problem:
            self.problem = str(problem)
            return
        hint = "Answer under “Change how the file is read”, with the cohort."
        unclear = {name: f"{question.ask} {hint}" for name, question in self.column_questions.items()}
        self.cohort = replace(cohort, unclear=unclear)
