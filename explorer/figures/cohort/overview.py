"""What a cohort holds: its counts, the models that it can feed, and who was left out."""

import pandas as pd
from markupsafe import Markup

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.scored import Coverage, coverage
from explorer.cohorts.values import cells
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, bullets, details, notice, table, template
from explorer.formats import counted, listed
from explorer.scoring.conditions import lower_first

_LISTED_ROWS, _LISTED_COLUMNS = 200, 30


def in_use(cohort: Cohort, restricting: list[Block], can_reread: bool, has_page_models: bool) -> list[Block]:
    """The picker's view of its cohort, around the controls that restrict it."""
    readings = [*cohort.notes, *cohort.mappings]
    about: list[Block] = [counts(cohort), *warnings(cohort)]
    if cohort.description:
        about.append(aside(cohort.description))
    if cohort.source and readings:
        about.append(details("How the file was read", bullets(readings)))
    if can_reread:
        about.append(template("cohort/reread"))
    can_score = bool(cohort.disease) or has_page_models
    downloads = template(
        "cohort/downloads", cohort=cohort, can_score=can_score, has_page_models=has_page_models
    )
    return [
        template("cohort/in_use", cohort=cohort),
        Row([[*about, *restricting, left_out(cohort)], [models(cohort), downloads]]),
    ]


def counts(cohort: Cohort) -> Markup:
    """The patients, events, longest follow-up and endpoint."""
    return template("cohort/counts", cohort=cohort)


def warnings(cohort: Cohort) -> list[Block]:
    """A notice for each note on the reading that may bias results."""
    return [notice(warning.text, "warning") for warning in cohort.warnings]


def models(cohort: Cohort) -> Markup:
    """How many patients each of the disease's models can score, and what it lacks for the rest."""
    total = len(cohort.data)
    rows = [[each.model.name, _scored(each, total), _lacking(each, total)] for each in coverage(cohort)]
    if not rows:
        return aside("No built-in model is for these patients. A column can be compared, or a model built.")
    return table(["Model", "Can score", "Lacks"], rows, "Which models can be computed")


def _scored(covered: Coverage, total: int) -> str:
    if covered.scored == total:
        return f"all {total:,}"
    return f"{covered.scored:,} of {total:,}" if covered.scored else "nobody"


def _lacking(covered: Coverage, total: int) -> str:
    def labels(names: list[str], conjunction: str = "and") -> str:
        return listed([lower_first(covered.model.spec.inputs[name].label) for name in names], conjunction)

    lacks = []
    if covered.unclear:
        lacks.append(f"an answer about {labels(covered.unclear)}")
    if covered.absent:
        lacks.append(f"a column for {labels(covered.absent)}")
    if not lacks and covered.scored < total:
        lacks.append(f"{labels(covered.gaps, 'or')} in {counted(total - covered.scored, 'patient')}")
    return "; ".join(lacks) or "nothing"


def given_rows(rows: pd.DataFrame) -> list[list[str]]:
    """A file's cells as short text."""
    return [[cells.text(cell)[:40] for cell in row] for row in rows.itertuples(index=False)]


def left_out(cohort: Cohort) -> Markup:
    """The count for each reason, and on request the rows themselves."""
    excluded = cohort.excluded
    if excluded.empty:
        return Markup()
    totals = excluded["reason"].value_counts(sort=False)
    by_reason = table(
        ["Reason", "Rows"], [(reason, f"{rows:,}") for reason, rows in totals.items()], "Left out"
    )
    first = excluded[["row", "reason"]].head(_LISTED_ROWS)
    header, rows = ["Row", "Reason"], [list(row) for row in first.itertuples(index=False)]
    if source := cohort.source:
        shown = source.cells.iloc[:, :_LISTED_COLUMNS].set_axis(pd.Index(source.rows))
        header += list(shown.columns)
        rows = [row + given for row, given in zip(rows, given_rows(shown.reindex(first["row"])), strict=True)]
    return by_reason + template(
        "cohort/left_out_rows", table=table(header, rows), shown=len(first), total=len(excluded)
    )
