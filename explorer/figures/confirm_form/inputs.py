"""The confirm form's second step: the column for each input, and how it is read."""

from collections.abc import Iterable, Iterator

import numpy as np
from markupsafe import Markup, escape

from explorer.cohorts.recognition.draft import UNKNOWN, Draft
from explorer.cohorts.recognition.input_columns import InputColumn, has_levels
from explorer.cohorts.recognition.input_levels import is_four_tier
from explorer.cohorts.recognition.spellings import Spelling
from explorer.cohorts.values import cells
from explorer.cohorts.values.numbers import scale_of
from explorer.figures.blocks import Block
from explorer.figures.confirm_form.fields import asking, labelled, line, option_of, select
from explorer.figures.html import aside, details, table, template
from explorer.formats import counted
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Input

_SCALES = {
    "own": "four tiers: take the grades as they stand",
    "fnclcc": "FNCLCC: count 1, 2, 3 as 2, 3, 4 (an assumption)",
}


def controls(draft: Draft) -> Iterator[Block]:
    reading = draft.reading
    if reading.recognised.disease is None:
        yield aside("The columns do not show which disease this is. Choose it above to use its models.")
    if names := list(reading.recognised.inputs if reading.recognised.disease else reading.inputs):
        yield input_table(draft, names)
    shown = {each.question.ask for each in reading.inputs.values() if each.question}
    if waiting := [each for each in draft.column_questions.values() if each.ask not in shown]:
        summary = f"{counted(len(waiting), 'question')} about other columns, needed only if you use them"
        yield details(summary, Markup().join(map(asking, waiting)))
    for column, codes in draft.choices.unknown.items():
        text = (
            f"In “{column}”, unknown is {cells.quoted(codes, 12)}."
            if codes
            else f"“{column}” is read as it stands."
        )
        yield template("confirm/answered", text=text, keyword="unknown", column=column)


def input_table(draft: Draft, names: Iterable[str]) -> Markup:
    reading, rows = draft.reading, []
    free = [name for name in reading.profiles.names if name not in reading.outcome.columns]
    options = {"": "not in the file"} | {name: name for name in free}
    for name in names:
        spec, read = reading.recognised.inputs[name], reading.inputs.get(name)
        column = (read.column or None) if read else ""
        control = select(f"Column for {spec.label}", options, column, field="column", name=name)
        rows.append([template("confirm/input_name", spec=spec), control, _reading(read) if read else ""])
    return table(["Input", "Column in the file", "Read as"], rows)


def _reading(read: InputColumn) -> Markup:
    spec, parts = read.spec, []
    if read.column and not read.is_threshold and len(units := scale_of(spec.unit)) > 1:
        parts.append(select(f"Unit of {spec.label}", list(units), read.unit, field="unit", name=read.name))
    levels = line(
        *(labelled(f"“{each.text}” ({each.rows:,}) means", _level(read, each)) for each in read.spellings)
    )
    is_explained = all(option_of(each) in _options(spec) for each in read.spellings)
    if read.column and is_four_tier(read.name, spec) and (read.is_confirmed or is_explained):
        scale = "fnclcc" if (read.told or {}).get("3") == 4 else "own"
        parts.append(
            select("Grade scale", _SCALES, None if read.question else scale, field="scale", name=read.name)
        )
        if read.question and is_explained:
            levels = Markup()
    if not read.question:
        parts.append(escape(_distribution(read)))
        levels = details("Change what the values mean", levels) if read.spellings else Markup()
    return asking(read.question) + line(*parts) + levels


def _options(spec: Input) -> dict[str, str]:
    options = {}
    if has_levels(spec):
        low, high = map(int, spec.limits)
        options = {str(code): spec.show(spec.decode(code)) for code in range(low, high + 1)}
    return options | {UNKNOWN: UNKNOWN}


def _level(read: InputColumn, spelling: Spelling) -> Markup:
    spec, options, value = read.spec, _options(read.spec), option_of(spelling)
    if not read.question and value not in options:
        value = UNKNOWN
    label = f"{spec.label} {spelling.text} means"
    return select(label, options, value, field="level", name=read.name, spelling=spelling.text)


def _distribution(read: InputColumn) -> str:
    """One input in a few words, so that a wrong column or unit shows."""
    assert read.codes is not None
    spec, known, parts = read.spec, read.codes[~np.isnan(read.codes)], []
    if has_levels(spec):
        prefix = f"{lower_first(spec.label)} " if spec.kind == "number" else ""
        counts = enumerate(np.bincount(known.astype(int)))
        parts = [f"{prefix}{spec.show(spec.decode(code))}: {count:,}" for code, count in counts if count]
    elif len(known):
        low, middle, high = (f"{round(value, 2):g}" for value in np.percentile(known, [0, 50, 100]))
        parts = [f"{low} to {high} {spec.unit}".strip() + f", median {middle}"]
    bounded = 0 if read.bounds is None else int(read.bounded.sum())
    if bounded:
        parts.append(f"only a bound: {bounded:,}")
    if unknown := len(read.codes) - len(known) - bounded:
        parts.append(f"unknown: {unknown:,}")
    return " · ".join(parts)
