"""Which view belongs to each kind of result, and the three things that are made of a view."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from markupsafe import Markup

from explorer.errors import InputError
from explorer.figures.blocks import Block, Row, serialise
from explorer.figures.charts import Chart
from explorer.figures.drawing import Picture
from explorer.figures.html import stylesheet, template
from explorer.presentation import Shown, View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

VIEWS = {
    "Model": "models:model",
    "Cohort": "cohorts:cohort",
    "Report": "validation:report",
    "GroupSurvival": "validation:survival",
    "PredictedObserved": "validation:predicted_observed",
    "Incidences": "validation:incidence",
    "Roc": "validation:roc",
    "Calibration": "validation:calibration",
    "DecisionCurves": "validation:decision_curves",
    "Reclassification": "validation:moves",
    "Subgroups": "validation:subgroups",
    "Regression": "building:regression",
    "FineGrayModel": "building:fine_gray_model",
    "CoxModel": "building:cox_model",
    "LogisticModel": "building:logistic_model",
    "CorrectedCalibration": "building:corrected_calibration",
    "CauseSpecificModel": "building:cause_specific_model",
    "RiskGrades": "building:risk_grades",
    "LiteratureScore": "building:literature_score",
    "Recalibration": "building:recalibration",
    "Linearity": "building:linearity",
}
"""By a class's name, the function of this folder that makes blocks of a result and its context.

They are named and not imported, so that showing a model does not load the code that fits one.
"""
PARTS = {
    "patient": "models:curve",
    "nomogram": "models:nomogram",
    "against": "models:against",
    "across": "models:across",
    "hazard_ratio": "models:hazard_ratio",
    "risk_groups": "validation:risk_groups",
    "index": "building:index",
    "baseline": "building:baseline",
    "log_minus_log": "building:log_minus_log",
    "complete_cases": "building:complete_cases",
    "typical_risks": "building:typical_risks",
    "cut_points": "building:cut_points",
    "factors": "building:factors",
    "score_groups": "building:score_groups",
}
"""The same by a `View`'s name. These functions take its context alone."""
_MOST_PRINTED_ROWS = 12


def blocks(result: Shown) -> list[Block]:
    """The view of the result's class, or of its nearest base class that has one."""
    if isinstance(result, View):
        return list(resolve_name(f"{__package__}.{PARTS[result.name]}")(*result.context))
    view = next(VIEWS[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in VIEWS)
    return list(resolve_name(f"{__package__}.{view}")(result, *result.context))


def charts(view: Iterable[Block | list[Block]]) -> Iterator[Chart]:
    """A view's charts, in reading order."""
    for block in view:
        if isinstance(block, Chart):
            yield block
        elif isinstance(block, Picture):
            yield block.drawing.chart()
        elif isinstance(block, Row | list):
            yield from charts(block.blocks if isinstance(block, Row) else block)


def to_figure(chart: Chart) -> "Figure":
    """The chart as plotly's own object. `layout.meta` keeps its name and its text equivalent."""
    from plotly.graph_objects import Figure

    figure = chart.figure()
    figure["layout"] |= {"template": {}, "meta": {"name": chart.name, "text": chart.text}}
    return Figure(figure)


def plotly_figure(result: Shown) -> "Figure":
    """The first chart of the result's view."""
    chart = next(charts(blocks(result)), None)
    if chart is None:
        raise InputError("There is nothing here to draw. Show the result itself to see why.")
    return to_figure(chart)


def notebook_html(result: Shown) -> Markup:
    """The view without its charts, so that it needs no script and survives in a saved notebook."""
    view = blocks(result)
    has_chart = next(charts(view), None) is not None
    return template(
        "notebook/result", blocks=serialise(view), has_chart=has_chart, style=Markup(stylesheet())
    )


def brief_text(result: Shown) -> str:
    """The result's class, and the start and end of its view's first table."""
    from explorer.figures.validation.components import sheets

    name = f"View {result.name}" if isinstance(result, View) else type(result).__name__
    sheet = next(sheets(blocks(result)), None)
    if sheet is None:
        return f"<{name}>"
    table = sheet.frame()
    numbers = table.drop(columns=["source", "horizon_years", "note"], errors="ignore")
    rows = numbers.to_string(index=False, max_rows=_MOST_PRINTED_ROWS, float_format="{:.3g}".format)
    return f"<{name} on {table['source'].iloc[0]}>\n{rows}" if len(table) else f"<{name}>"
