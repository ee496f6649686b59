"""Which column is which input, and which disease a table is about."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition import input_columns
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.values import cells, headers
from explorer.errors import InputError
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input, plain

_IN_ANY_FILE = {"age", "sex"}


class Recognised(NamedTuple):
    disease: str | None
    inputs: dict[str, Input]
    candidates: dict[str, list[str]]
    """For each input that was found, the columns that could be it."""


def column_named(table: Table, name: object, keyword: str) -> str:
    """The column that the user means, whatever the case and spacing."""
    if name in list(table.cells.columns):
        return str(name)
    matches = [column for column in table.cells.columns if plain(column) == plain(name)]
    if len(matches) != 1:
        raise InputError(
            f"{keyword}: there is no column {name!r}. Choose from {cells.quoted(table.cells.columns, 60)}."
        )
    return matches[0]


def recognise(table: Table, choices: Choices, taken: Collection[str]) -> Recognised:
    """Find the inputs among the columns that are not `taken`."""
    told = {
        name: None if column is None else column_named(table, column, "columns")
        for name, column in choices.columns.items()
    }
    free = {
        name: headers.parse(name).forms
        for name in table.cells.columns
        if name not in {*taken, *told.values()}
    }
    ids = [choices.disease] if choices.disease else disease_ids()
    found = {id: _candidates(load_disease(id).inputs, free, told) for id in ids}
    if choices.disease:
        return Recognised(choices.disease, load_disease(choices.disease).inputs, found[choices.disease])
    fitting = {id: _fitting(table, load_disease(id).inputs, found[id], told) for id in ids}
    scores = {id: _score(id, fitting[id]) for id in ids}
    best = [id for id in ids if scores[id] == max(scores.values())]
    if len(best) == 1 and scores[best[0]][0] >= 2:
        return Recognised(best[0], load_disease(best[0]).inputs, found[best[0]])
    return _of_any_disease(found, fitting)


def _candidates(
    inputs: Mapping[str, Input], free: Mapping[str, set[str]], told: Mapping[str, str | None]
) -> dict[str, list[str]]:
    found = {}
    for name, spec in inputs.items():
        forms = headers.forms_of(name, spec)
        columns = [column for column in free if forms & free[column]]
        if name in told:
            columns = [column] if (column := told[name]) else []
        elif name in columns and f"{name}.1" not in columns:
            columns = [name]
        if columns:
            found[name] = columns
    return found


def _fitting(
    table: Table, inputs: Mapping[str, Input], candidates: Mapping[str, list[str]], told: Collection[str]
) -> set[str]:
    """The inputs whose columns also hold the right kind of values: nodes as counts, or as N stages."""
    return {
        name
        for name, columns in candidates.items()
        if name in told or input_columns.suits(table.cells[columns[0]], name, inputs[name])
    }


def _score(id: str, found: set[str]) -> tuple[int, bool]:
    """Among diseases with as many inputs found, one that lacks none wins."""
    return len(found - _IN_ANY_FILE), found == set(load_disease(id).inputs)


def _of_any_disease(found: Mapping[str, dict[str, list[str]]], fitting: Mapping[str, set[str]]) -> Recognised:
    """With no disease, each input is read by the definition that allows most."""
    inputs: dict[str, Input] = {}
    candidates: dict[str, list[str]] = {}
    for id, columns in found.items():
        for name, spec in load_disease(id).inputs.items():
            if name not in inputs or spec.limits[1] > inputs[name].limits[1]:
                inputs[name] = spec
            fits = name in fitting[id] or (spec.kind == "number" and columns.get(name) == [name])
            if fits and not any(columns[name][0] in each for each in candidates.values()):
                candidates.setdefault(name, columns[name])
    return Recognised(None, inputs, candidates)
