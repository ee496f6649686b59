"""What a cohort holds: its counts, the models that it can feed, and who was left out."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import EXAMPLES
from explorer.cohorts.recognition import notes
from explorer.cohorts.recognition.input_columns import InputColumn, has_levels
from explorer.cohorts.scored import Coverage, coverage
from explorer.cohorts.values import cells
from explorer.figures.blocks import Block, Row
from explorer.figures.cohort.fields import address, button, line
from explorer.figures.html import aside, badge, bullets, details, heading, notice, table
from explorer.formats import counted, listed
from explorer.scoring.conditions import lower_first

_LISTED_ROWS = 200


def in_use(cohort: Cohort, restricting: list[Block]) -> list[Block]:
    title = (
        cohort.name
        if cohort.source
        else EXAMPLES[cohort.name].title
        if cohort.name in EXAMPLES
        else cohort.name
    )
    mark = Markup(" ") + badge("simulated") if cohort.simulated_from else ""
    how = (
        details("How the file was read", bullets([*cohort.notes, *cohort.mappings])) if cohort.source else ""
    )
    change = line(button("Change how the file is read", address("edit"))) if cohort.source else ""
    about: list[Block] = [counts(cohort), *warnings(cohort), aside(cohort.description), how, change]
    return [
        heading(Markup("In use: {}{}").format(title.removesuffix(" (simulated)") if mark else title, mark)),
        Row([[*about, *restricting, left_out(cohort)], [models(cohort), *_downloads(cohort)]]),
    ]


def counts(cohort: Cohort) -> Markup:
    endpoint = f" Endpoint: {cohort.endpoint}." if cohort.endpoint and cohort.has_outcomes else ""
    longest = f" Follow-up runs to {cohort.data['time'].max():.1f} years." if cohort.has_outcomes else ""
    return Markup('<p class="pe-counts" role="status"><b>{}.</b>{}{}</p>').format(
        cohort.summary, longest, endpoint
    )


def warnings(cohort: Cohort) -> list[Block]:
    return [notice(note, "warning") for note in cohort.notes if note.startswith(notes.REPEATED)]


def distribution(read: InputColumn) -> str:
    """One input in a few words, so that a wrong column or unit shows."""
    assert read.codes is not None
    spec, known = read.spec, read.codes[~np.isnan(read.codes)]
    if has_levels(spec):
        found = np.bincount(known.astype(int))
        prefix = f"{lower_first(spec.label)} " if spec.kind == "number" else ""
        parts = [
            f"{prefix}{spec.show(spec.decode(code))}: {count:,}" for code, count in enumerate(found) if count
        ]
    elif len(known):
        low, middle, high = (f"{round(value, 2):g}" for value in np.percentile(known, [0, 50, 100]))
        parts = [f"{low} to {high} {spec.unit}".strip() + f", median {middle}"]
    else:
        parts = []
    if unknown := len(read.codes) - len(known):
        parts.append(f"unknown: {unknown:,}")
    return " · ".join(parts)


def models(cohort: Cohort) -> Markup:
    rows = [[each.model.name, *_verdict(each, len(cohort.data))] for each in coverage(cohort)]
    if not rows:
        return aside("No built-in model is for these patients. A column can be compared, or a model built.")
    return table(["Model", "Can score", "Lacks"], rows, "Which models can be computed")


def _verdict(each: Coverage, total: int) -> tuple[str, str]:
    def labels(names: list[str], conjunction: str = "and") -> str:
        return listed([lower_first(each.model.spec.inputs[name].label) for name in names], conjunction)

    lacks = [f"an answer about {labels(each.unclear)}"] * bool(each.unclear)
    lacks += [f"a column for {labels(each.absent)}"] * bool(each.absent)
    if not lacks and each.scored < total:
        lacks = [f"{labels(each.gaps, 'or')} in {counted(total - each.scored, 'patient')}"]
    scored = (
        f"all {total:,}"
        if each.scored == total
        else f"{each.scored:,} of {total:,}"
        if each.scored
        else "nobody"
    )
    return scored, "; ".join(lacks) or "nothing"


def given_rows(rows: pd.DataFrame) -> list[list[str]]:
    return [[cells.text(cell)[:40] for cell in row] for row in rows.itertuples(index=False)]


def left_out(cohort: Cohort) -> Markup:
    excluded = cohort.excluded
    if excluded.empty:
        return Markup()
    totals = excluded["reason"].value_counts(sort=False)
    by_reason = table(
        ["Reason", "Rows"], [(reason, f"{count:,}") for reason, count in totals.items()], "Left out"
    )
    first = excluded.head(_LISTED_ROWS)
    header, rows = ["Row", "Reason"], [list(row) for row in first.itertuples(index=False)]
    if source := cohort.source:
        shown = source.cells.iloc[:, :30].set_axis(pd.Index(source.rows))
        header += list(shown.columns)
        given = given_rows(shown.reindex(first["row"]))
        rows = [row + more for row, more in zip(rows, given, strict=True)]
    more = (
        aside(f"These are the first {_LISTED_ROWS}. The download has them all.")
        if len(first) < len(excluded)
        else ""
    )
    each = Markup('<div class="pe-preview">{}</div>{}').format(table(header, rows), more)
    return by_reason + details("Each row, and why", each)


def _downloads(cohort: Cohort) -> list[Block]:
    buttons = []
    if cohort.disease:
        buttons += [
            button(f"Scored rows ({label})", address("scored", kind))
            for kind, label in [("xlsx", "Excel"), ("csv", "CSV")]
        ]
    if len(cohort.excluded):
        buttons.append(button("Rows left out (CSV)", address("excluded")))
    about = "Scored rows are all the rows as given, with each model's score, group, survival and notes."
    return [line(*buttons), aside(about if cohort.disease else "")]
