"""The form on which a user checks how their file is read."""

import math
from collections.abc import Iterator

from markupsafe import Markup

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition import events, input_columns, quantities
from explorer.cohorts.recognition.draft import UNKNOWN, Draft, is_dated
from explorer.cohorts.recognition.events import Events
from explorer.cohorts.recognition.follow_up import FollowUp
from explorer.cohorts.recognition.input_columns import InputColumn, Spelling
from explorer.cohorts.values import words
from explorer.figures.blocks import Block, Row
from explorer.figures.cohort import overview
from explorer.figures.cohort.fields import address, button, field, labelled, line, select
from explorer.figures.html import aside, details, heading, notice, table
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 60
_MEANINGS = {
    "1": "the event",
    "0": "no event (censored)",
    "2": "a competing event",
    UNKNOWN: "unknown: leave the row out",
}
_SCALES = {
    "own": "four tiers: take the grades as they stand",
    "fnclcc": "FNCLCC: count 1, 2, 3 as 2, 3, 4 (an assumption)",
}


def form(draft: Draft) -> list[Block]:
    size = f"{len(draft.table.cells):,} rows and {draft.table.cells.shape[1]:,} columns"
    return [
        heading(f"Check how “{draft.table.name}” is read"),
        f"We found {size}. Below is our reading of them: answer anything marked in orange, correct "
        "whatever is wrong, then press “Use these patients”.",
        _about_file(draft),
        _preview(draft.table),
        Row(
            [
                [heading("1. What happened to each patient", 3), *_outcomes(draft)],
                [heading("2. What the models need", 3), *_inputs(draft)],
            ],
            "pe-row pe-steps",
        ),
        heading("3. What you get", 3),
        *_result(draft),
    ]


def _at(*parts: object) -> str:
    return address("answer", *parts)


def _about_file(draft: Draft) -> Markup:
    diseases = {id: load_disease(id).name for id in disease_ids()}
    controls = [field("Disease", _at("disease"), diseases, draft.reading.recognised.disease)]
    if len(draft.table.sheets) > 1:
        sheet = None if draft.sheet_question else draft.table.sheet
        controls.append(field("Sheet", _at("sheet"), draft.table.sheets, sheet))
    asked = [
        *draft.reading.outcomes.questions,
        *(each.question for each in draft.reading.covariates.values()),
    ]
    if draft.choices.decimal or any(question and question.keyword == "decimal" for question in asked):
        marks = {".": "a point: 8.5", ",": "a comma: 8,5"}
        controls.append(field("Decimal mark", _at("decimal"), marks, draft.choices.decimal))
    return line(*controls)


def _preview(source: Table) -> Markup:
    head = source.cells.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    shown = overview.given_rows(head)
    rows = [[number, *row] for number, row in zip(source.rows.iloc[:_PREVIEW_ROWS], shown, strict=True)]
    grid = table(["Row", *head.columns], rows, "The first rows, as they are in the file")
    return Markup('<div class="pe-preview">{}</div>').format(grid)


def _asking(part: FollowUp | Events | InputColumn | None) -> Markup:
    return notice(part.question.ask, "warning") if part and part.question else Markup()


def _outcomes(draft: Draft) -> Iterator[Block]:
    found, columns = draft.reading.outcomes, list(draft.table.cells.columns)
    wanted = {"yes": "validate the models against the outcomes", "no": "only score the patients"}
    yield line(field("I want to", _at("outcomes"), wanted, "yes" if draft.choices.outcomes else "no"))
    if not draft.choices.outcomes:
        return
    hint = (
        notice(f"{found.absent} Choose the columns here if the file has them.") if found.absent else Markup()
    )
    yield hint + Markup().join(notice(each.ask, "warning") for each in found.asked)
    yield line(*_follow_up(draft, columns)) + _asking(found.time)
    status = found.events
    yield line(field("Status", _at("event"), columns, status.column if status else None)) + _asking(status)
    yield _coding(draft.coding)
    known = {*words.ENDPOINTS.values(), *(load_model(id).spec.endpoint for id in model_ids())}
    endpoints = {"": "not stated"} | {name: name for name in sorted(known)}
    yield line(field("Endpoint", _at("endpoint"), endpoints, draft.choices.endpoint or found.endpoint or ""))


def _follow_up(draft: Draft, columns: list[str]) -> Iterator[Markup]:
    time = draft.reading.outcomes.time
    start, end, other_end, *_ = *(time.columns if time else ()), None, None, None
    if time is None or not (end or is_dated(draft.table.cells[time.columns[0]])):
        yield field("Follow-up, or start date", _at("time", 0), columns, start)
        if time:
            yield field("Time unit", _at("time_unit"), list(quantities.scale_of("years")), time.unit)
        return
    yield field("Start date", _at("time", 0), columns, start)
    yield field("End date", _at("time", 1), columns, end)
    if end:
        options = {"": "no other date"} | {name: name for name in columns}
        yield field("Or, where that is empty", _at("time", 2), options, other_end or "")
    if time.day_first is not None or (time.question and time.question.keyword == "day_first"):
        order = None if time.day_first is None else "yes" if time.day_first else "no"
        yield field("Date order", _at("day_first"), {"yes": "day, month", "no": "month, day"}, order)


def _code(spelling: Spelling) -> str | None:
    return None if spelling.code is None else UNKNOWN if math.isnan(spelling.code) else f"{spelling.code:g}"


def _coding(spellings: list[Spelling]) -> Markup:
    rows = []
    is_fixed = any(each.text == events.ANY_DATE for each in spellings)
    for each in spellings:
        shown = each.text or "(blank)"
        control = select(f"Status {shown} means", _at("coding", "", each.text), _MEANINGS, _code(each))
        rows.append([shown, f"{each.rows:,}", _MEANINGS[_code(each) or UNKNOWN] if is_fixed else control])
    return table(["Status in the file", "Rows", "Means"], rows) if rows else Markup()


def _inputs(draft: Draft) -> Iterator[Block]:
    recognised = draft.reading.recognised
    if recognised.disease is None:
        yield notice("Choose the disease above, to match the columns to its models.", "warning")
        return
    free = [name for name in draft.table.cells.columns if name not in draft.reading.outcomes.columns]
    options = {"": "not in the file"} | {name: name for name in free}
    rows = []
    for name, spec in recognised.inputs.items():
        read = draft.reading.covariates.get(name)
        control = select(
            f"Column for {spec.label}", _at("column", name), options, (read.column or None) if read else ""
        )
        rows.append(
            [
                Markup('<span title="{}">{}</span>').format(spec.definition, spec.label),
                control,
                _reading(read, draft) if read else "",
            ]
        )
    yield table(["Input", "Column in the file", "Read as"], rows)


def _reading(read: InputColumn, draft: Draft) -> Markup:
    spec, keyword = read.spec, read.question and read.question.keyword
    controls = []
    if read.column and len(units := quantities.scale_of(spec.unit)) > 1:
        controls.append(select(f"Unit of {spec.label}", _at("unit", read.name), list(units), read.unit))
    unexplained = any(each.code is None for each in read.spellings)
    if read.column and input_columns.is_four_tier(read.name, spec) and (read.confirmed or not unexplained):
        told = draft.choices.levels.get(read.name, {})
        scale = None if read.question else "fnclcc" if told.get("3") == 4 else "own"
        controls.append(select("Grade scale", _at("scale", read.name), _SCALES, scale))
    elif keyword == "levels" and not input_columns.has_levels(spec):
        controls.append(
            select(f"{spec.label} values", _at("scale", read.name), {"own": "they are real values"}, None)
        )
    levels = line(
        *(labelled(f"“{each.text}” ({each.rows:,}) means", _level(read, each)) for each in read.spellings)
    )
    if read.question and input_columns.has_levels(spec) and controls:
        levels = Markup()
    if not read.question:
        controls.append(Markup("<span>{}</span>").format(overview.distribution(read)))
        levels = details("Change what the values mean", levels)
    return _asking(read) + line(*controls) + (levels if read.spellings else Markup())


def _level(read: InputColumn, spelling: Spelling) -> Markup:
    options = _levels(read.spec) | {UNKNOWN: UNKNOWN}
    value = _code(spelling)
    if read.spec.kind == "number" and not read.question and value not in options:
        options, value = {"": "a mistake: leave the row out"} | options, ""
    return select(
        f"{read.spec.label} {spelling.text} means", _at("level", read.name, spelling.text), options, value
    )


def _levels(spec: Input) -> dict[str, str]:
    low, high = map(int, spec.limits)
    return (
        {str(code): spec.show(spec.decode(code)) for code in range(low, high + 1)}
        if input_columns.has_levels(spec)
        else {}
    )


def _result(draft: Draft) -> Iterator[Block]:
    cohort = draft.cohort
    if cohort is None:
        yield notice(draft.problem or "Answer the questions in step 1 to see the counts.", "warning")
    else:
        yield from (overview.counts(cohort), *overview.warnings(cohort))
        yield Row([overview.models(cohort), overview.left_out(cohort)])
    yield line(
        button("Use these patients", address("use"), primary=True, enabled=cohort is not None),
        button("Cancel", address("cancel")),
        aside("Until then, the results are for the cohort chosen before."),
    )
