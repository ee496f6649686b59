"""The form of "Enter a published model", and how what was typed in it is read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

from explorer.analysis.published.meanings import Kind, Meaning, name_and_unit, suggested_meaning
from explorer.analysis.published.model import CoxBaseline, Logistic, RiskGroup
from explorer.analysis.published.table import (
    PastedRow,
    PastedTable,
    Scale,
    SeveralEstimates,
    is_reference,
    read_published_table,
)
from explorer.analysis.published.terms import INPUT_KINDS, Entry, Variable, by_variable, levels_of
from explorer.errors import InputError
from explorer.formats import counted, listed
from explorer.scoring.outcomes import OutcomeId, kind_of_endpoint
from explorer.widgets.build.forms import UnfinishedForm, read_number, read_numbers

UNITS_A_YEAR = {"years": 1, "months": 12, "days": 365.25}


@dataclass(frozen=True)
class GroupRow:
    name: str = ""
    lowest_score: str = ""
    survival: str = ""


@dataclass(frozen=True)
class PublishedForm:
    """An empty text stands for what the table itself suggests."""

    kind: str = "cox"
    endpoint: str = ""
    outcome: str = ""
    time_zero: str = ""
    eligible: str = ""
    citation: str = ""

    table: str = ""
    # An answer about one table does not hold for another that asks a different question.
    estimates: dict[str, str] = field(default_factory=dict)
    """By the number of sets that the table has."""
    scale: dict[str, str] = field(default_factory=dict)
    """By what the table's own header says, which may be nothing."""
    # By a row's title:
    kinds: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)
    # By a variable's name:
    units: dict[str, str] = field(default_factory=dict)
    lowest: dict[str, str] = field(default_factory=dict)
    highest: dict[str, str] = field(default_factory=dict)
    measured_from: dict[str, str] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)
    patient: dict[str, str] = field(default_factory=dict)

    times: str = ""
    time_unit: str = "years"
    survival: str = ""
    centre: str = ""
    intercept: str = ""
    groups: dict[str, GroupRow] = field(default_factory=lambda: {"0": GroupRow(), "1": GroupRow()})

    example_time: str = ""
    example_figure: str = "survival"
    example_answer: str = ""
    example_tolerance: str = ""

    @property
    def outcome_id(self) -> OutcomeId:
        return cast(OutcomeId, self.outcome) or kind_of_endpoint(self.endpoint).id

    @property
    def figures(self) -> list[str]:
        """What a worked example can give."""
        return ["risk", "score"] if self.kind == "logistic" else ["survival", "risk", "score"]

    @property
    def figure(self) -> str:
        return self.example_figure if self.example_figure in self.figures else self.figures[0]

    @cached_property
    def pasted(self) -> PastedTable:
        if not self.table.strip():
            raise UnfinishedForm("Paste the model's table to begin.")
        try:
            return read_published_table(self.table)
        except SeveralEstimates as several:
            if chosen := self.estimates.get(str(several.count)):
                return read_published_table(self.table, int(chosen))
            raise

    def scale_of(self, table: PastedTable) -> Scale | None:
        return cast(Scale, self.scale.get(table.scale or "")) or table.scale

    def meaning(self, row: PastedRow) -> Meaning | None:
        """What the user said of the row, over what its words suggest."""
        suggested = suggested_meaning(row, self.scale_of(self.pasted))
        kind = cast(Kind, self.kinds.get(row.title, ""))
        if suggested and kind in ("", suggested.kind):
            start = suggested
        elif kind == "level":
            start = Meaning(kind, name_and_unit(row.heading)[0], row.label if row.heading else "")
        elif kind:
            variable, unit = name_and_unit(row.label)
            start = Meaning(kind, variable, unit=unit if kind != "yes" else "")
        else:
            return None
        variable = self.variables.get(row.title, "").strip() or start.variable
        detail = self.details.get(detail_key(row, start.kind), "").strip() or start.detail
        return replace(start, variable=variable, detail=detail)

    def entries(self, table: PastedTable) -> list[Entry]:
        """The rows that have a meaning."""
        return [Entry(row, meaning) for row in table.rows if (meaning := self.meaning(row))]

    def levels(self, name: str, entries: list[Entry]) -> list[str]:
        """What the worked example can have for a variable that is not a number."""
        if input_kind(entries) == "boolean":
            return ["no", "yes"]
        return levels_of(entries, self.scale_of(self.pasted), self.references.get(name, ""))

    def example_value(self, name: str, entries: list[Entry]) -> str:
        """What the worked example has for a variable. A level that is no longer on offer is no answer."""
        value = self.patient.get(name, "").strip()
        return value if input_kind(entries) == "number" or value in self.levels(name, entries) else ""


def detail_key(row: PastedRow, kind: str) -> str:
    """Each kind keeps its own detail, so that "per 10" never becomes a power of 10."""
    return f"{kind} {row.title}"


def input_kind(entries: list[Entry]) -> str:
    """ "number", "boolean" or "category", from a variable's rows."""
    return INPUT_KINDS[entries[0].meaning.kind]


def has_intercept(entries: list[Entry]) -> bool:
    return any(meaning.kind == "intercept" for _, meaning in entries)


def needs_reference(entries: list[Entry], scale: Scale | None) -> bool:
    """Whether a variable is a category whose reference level has no row."""
    return input_kind(entries) == "category" and not any(is_reference(row, scale) for row, _ in entries)


def is_centred(entries: list[Entry]) -> bool:
    """Whether a variable enters in a way that a paper may have centred."""
    return any(meaning.kind in ("per", "power") for _, meaning in entries)


def read_form(form: PublishedForm) -> dict[str, Any]:
    """The arguments of `published_model` but its name. What is lacking is asked for in the form's order."""
    table = form.pasted
    scale, entries = form.scale_of(table), form.entries(table)
    if scale is None:
        raise UnfinishedForm("Say whether the table's figures are ratios or coefficients.")
    if lacking := [row.title for row in table.rows if form.meaning(row) is None]:
        raise UnfinishedForm(f"Say what the row “{lacking[0]}” means.")
    for row, meaning in entries:
        if meaning.kind in INPUT_KINDS and not (
            meaning.variable and (meaning.detail or meaning.kind != "level")
        ):
            raise UnfinishedForm(f"Name the variable of “{row.title}”, and any level.")
    variables = {name: _variable(form, name, own, scale) for name, own in by_variable(entries).items()}
    risk = _risk(form, entries)
    return {
        "table": table,
        "risk": risk,
        "scale": scale,
        "meanings": {row.title: meaning for row, meaning in entries},
        "variables": variables,
        "endpoint": _required(form.endpoint, "what the model predicts, under “Outcome”"),
        "example": _example(form, by_variable(entries)),
        "outcome": form.outcome_id,
        "citation": form.citation,
        "eligible": form.eligible,
        "time_zero": "" if form.kind == "logistic" else form.time_zero,
    }


def _required(typed: str, what: str) -> str:
    if not typed.strip():
        raise UnfinishedForm(f"Type {what}.")
    return typed


def _variable(form: PublishedForm, name: str, entries: list[Entry], scale: Scale) -> Variable:
    if needs_reference(entries, scale):
        typed = form.references.get(name, "")
        return Variable(reference=_required(typed, f"the level of {name} that the others are compared with"))
    if input_kind(entries) != "number":
        return Variable()
    unit = form.units.get(name, "").strip()
    low, high = (
        read_number(
            _required(end.get(name, ""), f"the lowest and highest {name} that the model is for"), name, unit
        )
        for end in (form.lowest, form.highest)
    )
    origin = form.measured_from.get(name, "").strip() if is_centred(entries) else ""
    return Variable((low, high), unit, read_number(origin, name, unit) if origin else 0)


def _risk(form: PublishedForm, entries: list[Entry]) -> CoxBaseline | Logistic | list[RiskGroup]:
    if form.kind == "logistic":
        if has_intercept(entries):
            return Logistic()
        return Logistic(read_number(_required(form.intercept, "the intercept"), "Intercept"))
    times = read_numbers(
        _required(form.times, "the times at which the survival is given"), "Times", form.time_unit
    )
    years = [time / UNITS_A_YEAR[form.time_unit] for time in times]
    if form.kind == "cox":
        survival = _survival(form.survival, years, "the baseline survival")
        centre = _required(form.centre, "the centre, or 0 if the paper's formula takes nothing from the sum")
        return CoxBaseline(survival, read_number(centre, "Centre"))
    groups = []
    for position, row in enumerate(form.groups.values()):
        name = _required(row.name, "each group's name").strip()
        lowest = None
        if position:
            lowest = read_number(_required(row.lowest_score, f"the lowest score of {name}"), name)
        groups.append(RiskGroup(name, lowest, _survival(row.survival, years, f"the survival of {name}")))
    return groups


def _survival(typed: str, years: list[float], what: str) -> dict[float, float]:
    label = what.removeprefix("the ").capitalize()
    shares = _shares(_required(typed, what), label)
    if len(shares) != len(set(years)) or len(shares) != len(years):
        given = f"{counted(len(shares), 'figure')} for {counted(len(set(years)), 'time')}"
        raise InputError(f"{label} has {given}. Give one for each time, with semicolons between.")
    return dict(zip(years, shares, strict=True))


def _shares(typed: str, label: str) -> list[float]:
    """Probabilities, typed as 0.96 or 96%. A bare 96 could be meant as either of 96% and a slip."""
    is_percent = "%" in typed
    text = re.sub(r"\s*%", "", typed)
    numbers = read_numbers(text, label) if re.search(r"[;\s]", text.strip()) else [read_number(text, label)]
    shares = [round(number / 100, 12) if is_percent else number for number in numbers]
    if not all(0 <= share <= 1 for share in shares):
        raise InputError(f"{label}: write a probability as 0.96 or as 96%.")
    return shares


def _example(form: PublishedForm, variables: Mapping[str, list[Entry]]) -> dict[str, Any] | None:
    patient = {name: form.example_value(name, entries) for name, entries in variables.items()}
    if not any(patient.values()) and not form.example_answer.strip():
        return None
    if lacking := [name for name, value in patient.items() if not value]:
        raise UnfinishedForm(f"Give the worked example's {listed(lacking)}.")

    def read(typed: str, label: str) -> float:
        return read_number(typed, label) if form.figure == "score" else _shares(typed, label)[0]

    answer = _required(form.example_answer, "the paper's answer for its worked example")
    example: dict[str, Any] = {"patient": patient, form.figure: read(answer, "The paper's answer")}
    if form.example_tolerance.strip():
        example["tolerance"] = read(form.example_tolerance, "Give or take") or None
    if form.kind != "logistic" and form.example_time.strip():
        time = read_number(form.example_time, "The example's time", form.time_unit)
        example["horizon"] = time / UNITS_A_YEAR[form.time_unit]
    return example
