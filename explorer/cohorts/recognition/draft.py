"""An uploaded file while the user answers questions about it. Answers become `read_cohort` keywords."""

import math
from dataclasses import replace
from typing import Any

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io.files import read_table
from explorer.cohorts.io.workbooks import SheetQuestion
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.input_columns import FNCLCC, Spelling, is_graded
from explorer.cohorts.recognition.read_cohort import interpret
from explorer.cohorts.values import cells, headers
from explorer.errors import InputError

UNKNOWN = "unknown"
"""The answer that a value stands for nothing known."""


class Draft:
    """`cohort` is the result so far; if it is None, `problem` or the outcomes' questions say why."""

    def __init__(self, data: bytes, name: str) -> None:
        self.sheet_question = ""
        try:
            self.table = read_table(data, name=name)
        except SheetQuestion as question:
            self.table, self.sheet_question = read_table(data, question.sheets[0], name), question.ask
        self._workbook = data if len(self.table.sheets) > 1 else b""
        self._coding: dict[str, float | None] = {}
        self._read(Choices())

    @property
    def coding(self) -> list[Spelling]:
        """The status column's values, with the meanings proposed or given so far."""
        events = self.reading.outcomes.events
        found = events.spellings if events else []
        return [each._replace(code=self._coding.get(each.text, each.code)) for each in found]

    def answer(self, field: str, value: str, name: str = "", spelling: str = "") -> None:
        """Take one control's new value. `name` is the input or position, `spelling` the file's value."""
        if field == "sheet":
            self.table, self.sheet_question = read_table(self._workbook, value, self.table.name), ""
            self._coding = {}
            self._read(Choices(disease=self.choices.disease))
        elif field in ("column", "unit", "level", "scale"):
            self._read(replace(self.choices, **self._about_input(field, value, name, spelling)))
        else:
            self._read(replace(self.choices, **self._about_table(field, value, name, spelling)))

    def _about_table(self, field: str, value: str, position: str, spelling: str) -> dict[str, Any]:
        match field:
            case "disease":
                return {"disease": value or None, "columns": {}, "units": {}, "levels": {}}
            case "outcomes":
                return {"outcomes": value == "yes"}
            case "time":
                return self._time(int(position), value)
            case "event":
                self._coding = {}
                return dict.fromkeys(["event_values", "competing_values", "censored_values"]) | {
                    "event": value
                }
            case "coding":
                return self._recode(spelling, math.nan if value == UNKNOWN else int(value))
            case "day_first":
                return {"day_first": value == "yes"}
        return {field: value or None}

    def _time(self, position: int, column: str) -> dict[str, Any]:
        time = self.reading.outcomes.time
        columns = list(time.columns) if time else []
        columns[position : position + 1] = [column] if column else []
        if not is_dated(self.table.cells[columns[0]]):
            return {"time": columns[0], "time_unit": None, "day_first": None}
        return {"time": tuple(columns), "time_unit": None}

    def _recode(self, spelling: str, code: float) -> dict[str, Any]:
        self._coding = {each.text: each.code for each in self.coding} | {spelling: code}
        if None in self._coding.values():
            return {}
        keywords = ["censored_values", "event_values", "competing_values"]
        return {
            keyword: [text for text, meaning in self._coding.items() if meaning == at]
            for at, keyword in enumerate(keywords)
        }

    def _about_input(self, field: str, value: str, name: str, spelling: str) -> dict[str, Any]:
        units, levels = dict(self.choices.units), dict(self.choices.levels)
        spec, told = self.reading.recognised.inputs[name], dict(levels.get(name, {}))
        if field == "column":
            return self._move(name, value or None)
        if field == "unit":
            return {"units": units | {name: value}}
        if field == "level" and value == "":
            told.pop(spelling, None)
            levels = {key: each for key, each in (levels | {name: told}).items() if each or key != name}
            return {"levels": levels}
        if field == "level":
            told[spelling] = None if value == UNKNOWN else spec.decode(float(value))
        elif is_graded(spec):
            scale = FNCLCC if value == "fnclcc" else {grade: grade for grade in FNCLCC}
            told |= {str(grade): mapped for grade, mapped in scale.items()}
        else:
            told = {}
        return {"levels": levels | {name: told}}

    def _move(self, name: str, column: str | None) -> dict[str, Any]:
        """Give an input a column, and forget what was said of its old one and of the input that loses it."""
        choices, candidates = self.choices, self.reading.recognised.candidates
        stale = {name, *(other for other, columns in candidates.items() if column in columns)}
        columns = {other: each for other, each in choices.columns.items() if other not in stale}
        return {
            "columns": columns | {name: column},
            "units": {other: unit for other, unit in choices.units.items() if other not in stale},
            "levels": {other: told for other, told in choices.levels.items() if other not in stale},
            "disease": self.reading.recognised.disease,
        }

    def _read(self, choices: Choices) -> None:
        self.reading, self.choices = interpret(self.table, choices), choices
        self.cohort: Cohort | None = None
        self.problem = self.sheet_question
        if self.problem or self.reading.outcomes.questions:
            return
        try:
            cohort = self.reading.cohort()
        except InputError as problem:
            self.problem = problem.ask if isinstance(problem, Question) else str(problem)
            return
        asked = {name: each.question.ask for name, each in self.reading.covariates.items() if each.question}
        hint = "Answer under “Change how the file is read”, with the cohort."
        self.cohort = replace(cohort, unclear={name: f"{ask} {hint}" for name, ask in asked.items()})


def is_dated(column: Any) -> bool:
    """Whether a column holds dates, or is named so, as one of Excel's day numbers would be."""
    return cells.holds_dates(column) or "date" in headers.parse(str(column.name)).words
