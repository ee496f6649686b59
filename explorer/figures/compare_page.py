"""The Compare page's own blocks: what there is to choose, and what there is to take away."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.validation.eligibility import Offer, Source
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.ready import ReadyComparison
from explorer.analysis.validation.recipe import model_files, to_python
from explorer.analysis.validation.report import Report
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.catalog import examples
from explorer.cohorts.examples.downloads import download_size
from explorer.figures.blocks import Block
from explorer.figures.charts import colours
from explorer.figures.html import aside, heading, template
from explorer.figures.validation.methods import code
from explorer.formats import listed
from explorer.scoring.model import Model


def ready_list(comparisons: Sequence[ReadyComparison], shown: ReadyComparison | None) -> Markup:
    """Buttons with the action "ready"(id). One that must first download its patients says so."""
    buttons = [
        (ready, ready is shown, 0 if ready.stand_in else _megabytes(ready.example)) for ready in comparisons
    ]
    return template("compare/ready", comparisons=buttons)


def real_patients_offer(ready: ReadyComparison) -> Markup:
    """Shown beside a stand-in. Its action is "fetch"(id)."""
    title = examples()[ready.example].title
    return template("compare/real_patients", ready=ready, title=title, megabytes=_megabytes(ready.example))


def _megabytes(example: str) -> float:
    return download_size(example) / 1e6


def model_list(offers: Sequence[Offer], ticked: Sequence[Source], can_ask: bool) -> Markup:
    """Tick boxes in the models' colours, with the actions "model"(position) and "ask"(column)."""

    def name(source: Source) -> str:
        return source.name if isinstance(source, Column) else source.id

    colour_of = colours(map(name, ticked))
    boxes = [(each, each.source in ticked, colour_of.get(name(each.source), "")) for each in offers]
    return template("compare/models", offers=boxes, can_ask=can_ask)


def downloads(
    cohort: Cohort,
    report: Report | None,
    subgroups: Sequence[str],
    scored: Sequence[Model],
    horizon: float | None,
) -> list[Block]:
    """The Download tab. Without a report, it offers only the scored rows.

    Its actions are "report", "tables", "scored"(kind), "python" and "model_file"(file).
    """
    choices = template(
        "compare/downloads",
        report=report,
        subgroups=listed([report.subgroup_columns[name] for name in subgroups])
        if report and subgroups
        else "",
        scored=listed([model.title for model in scored]) if scored else "",
        horizon=horizon,
        has_left_out_rows=cohort.source is not None and len(cohort.excluded) > 0,
        model_files=model_files(report) if report else {},
    )
    if report is None:
        return [choices]
    blocks: list[Block] = [
        choices,
        aside("Each table has its own CSV and Excel buttons, and each chart its own PNG and SVG."),
    ]
    if not report.cohort.script_reveals:
        blocks += [heading("Repeat this in Python", 3), code(to_python(report))]
    return blocks
