"""What every table, chart and file says of its patients, so that it is still true out of its page."""

import re
import textwrap
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from markupsafe import Markup

from explorer.analysis.validation.report import Report
from explorer.cohorts.cohort import Cohort
from explorer.figures import html
from explorer.figures.charts import Chart
from explorer.formats import listed

_CORNERS: dict[str, dict[str, Any]] = {
    "bottom left": {"x": 0.01, "y": 0.02, "align": "left"},
    "bottom right": {"x": 0.99, "y": 0.02, "align": "right"},
    "top left": {"x": 0.01, "y": 0.99, "align": "left"},
    "top right": {"x": 0.99, "y": 0.99, "align": "right"},
}
_STAMP_WIDTH = 36
"""In characters: what the narrowest chart has room for."""


class Setting(Protocol):
    """What labels a table or chart: a Report, or the Sample of a fit."""

    @property
    def cohort(self) -> Cohort: ...
    @property
    def horizon(self) -> float | None: ...
    @property
    def filled(self) -> object: ...
    @property
    def imputed_columns(self) -> list[str]: ...


class Label(NamedTuple):
    text: str
    in_file_name: str
    is_warning: bool = True


def labels(setting: Setting, with_restriction: bool = True) -> list[Label]:
    """Whether the data are simulated, filled in or restricted, and how competing events are treated."""
    found = []
    if setting.cohort.simulated_from:
        found.append(Label("simulated data", "simulated data"))
    if setting.filled is not None:
        found.append(Label("sensitivity analysis", "sensitivity analysis"))
    if (imputation := setting.cohort.imputation) and setting.imputed_columns:
        first = "first of " if isinstance(setting, Report) and not setting.is_pooled else ""
        found.append(Label(f"{first}{imputation.m} imputations", "imputed", is_warning=False))
    if with_restriction and setting.cohort.restrictions:
        tests = listed([each.text for each in setting.cohort.restrictions])
        found.append(Label(f"restricted to {tests}", "restricted", is_warning=False))
    if isinstance(setting, Report) and setting.observation.label:
        found.append(Label(setting.observation.label, "", is_warning=False))
    return found


def file_name(setting: Setting, *words: str) -> str:
    """Without an extension."""
    name = " ".join([*words, *(label.in_file_name for label in labels(setting))])
    return re.sub(r"\W+", "-", name).strip("-").lower()


def source(setting: Setting) -> str:
    """The cohort's name and its labels, for each row of a download."""
    said = "; ".join(label.text for label in labels(setting))
    return f"{setting.cohort.name} ({said})" if said else setting.cohort.name


def badges(setting: Setting) -> Markup:
    return html.template("validation/badges", labels=labels(setting))


def with_badges(setting: Setting, table: Markup) -> Markup:
    """A table with the labels at the end of its caption."""
    return table.replace("</caption>", badges(setting) + Markup("</caption>"))


def stamp(setting: Setting) -> str:
    said = "; ".join(label.text for label in labels(setting))
    return said[:1].upper() + said[1:]


def stamped(setting: Setting, chart: Chart, corner: str = "bottom left") -> Chart:
    """With the labels inside the picture, in a corner of the plot, and in its file name."""
    chart = replace(chart, name=file_name(setting, chart.name))
    said = stamp(setting)
    if not said:
        return chart
    note = {
        "text": Markup("<br>").join(textwrap.wrap(said, _STAMP_WIDTH, max_lines=4, placeholder="…")),
        "showarrow": False,
        "font": {"size": 11, "color": "#5f3f00"},
        "bgcolor": "rgba(251,235,198,0.8)",
        "xref": "x domain",
        "yref": "y domain",
    }
    notes = [*chart.layout.get("annotations", []), note | _CORNERS[corner]]
    return replace(chart, layout=chart.layout | {"annotations": notes}, text=f"{said}. {chart.text}")
