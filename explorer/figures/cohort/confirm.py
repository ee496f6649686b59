"""The form on which a user checks how their file is read."""

from collections.abc import Iterator

from markupsafe import Markup

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.draft import Draft
from explorer.figures.blocks import Block, Row
from explorer.figures.cohort import overview
from explorer.figures.confirm_form import inputs, outcome
from explorer.figures.confirm_form.fields import asking, field, line
from explorer.figures.html import heading, notice, table, template
from explorer.formats import counted
from explorer.scoring.diseases import disease_ids, load_disease

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 60


def form(draft: Draft) -> list[Block]:
    """The whole form. Its controls carry the actions "answer", "use" and "cancel"."""
    rows, columns = draft.table.cells.shape
    return [
        heading(f"Check how “{draft.table.name}” is read"),
        f"We found {counted(rows, 'row')} and {counted(columns, 'column')}. Answer "
        "anything marked in orange, "
        "correct whatever is wrong, then press “Use these patients”.",
        _about_file(draft),
        _preview(draft.table),
        Row(
            [
                [heading("1. What happened to each patient", 3), *outcome.controls(draft)],
                [heading("2. What the models need", 3), *inputs.controls(draft)],
            ],
            "pe-row pe-steps",
        ),
        heading("3. What you get", 3),
        *_result(draft),
    ]


def column_question(draft: Draft, column: str) -> list[Block]:
    """Only the controls that settle one name in `Cohort.unclear`."""
    if column in draft.reading.inputs:
        return [inputs.input_table(draft, [column])]
    return [asking(draft.column_questions.get(column))]


def _about_file(draft: Draft) -> Markup:
    diseases = {id: load_disease(id).name for id in disease_ids()}
    disease = draft.reading.recognised.disease
    if disease is None:
        diseases = {"": "another, or not stated"} | diseases
    controls = [field("Disease", diseases, disease or "", field="disease")]
    if len(draft.table.sheets) > 1:
        sheet = None if draft.sheet_question else draft.table.sheet
        controls.append(field("Sheet", draft.table.sheets, sheet, field="sheet"))
    if draft.choices.decimal:
        marks = {".": "a point: 8.5", ",": "a comma: 8,5"}
        controls.append(field("Decimal mark", marks, draft.choices.decimal, field="decimal"))
    return line(*controls)


def _preview(source: Table) -> Markup:
    head = source.cells.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    shown = overview.given_rows(head)
    rows = [[number, *row] for number, row in zip(source.rows.iloc[:_PREVIEW_ROWS], shown, strict=True)]
    grid = table(["Row", *head.columns], rows, "The first rows, as they are in the file")
    return template("confirm/preview", table=grid)


def _result(draft: Draft) -> Iterator[Block]:
    cohort = draft.cohort
    if cohort is None:
        yield notice(draft.problem or "Answer the questions in step 1 to see the counts.", "warning")
    else:
        yield from (overview.counts(cohort), *overview.warnings(cohort))
        yield from (notice(note.text) for note in draft.table.notes if not note.serious)
        yield Row([overview.models(cohort), overview.left_out(cohort)])
    yield template("confirm/finish", is_ready=cohort is not None)
