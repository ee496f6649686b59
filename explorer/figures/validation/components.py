"""What the views share: tables that can be saved, terms that explain themselves, and the cohort's labels."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.glossary import GLOSSARY
from explorer.analysis.validation.predictions import flattered
from explorer.analysis.validation.report import Report
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import EXAMPLES
from explorer.errors import InputError
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.stats.estimates import Estimate

_SAVE = Markup(
    '<p class="pe-save-table">'
    '<button type="button" data-pick="save:csv:{key}" aria-label="Download {name} as CSV">CSV</button>'
    '<button type="button" data-pick="save:xlsx:{key}" aria-label="Download {name} for Excel">Excel</button>'
    "</p>"
)
_FACTS = """<dl class="pe-facts">{% for name, value in pairs %}
<div><dt>{{ name }}</dt><dd>{{ value }}</dd></div>{% endfor %}</dl>"""
_CORNERS: dict[str, dict[str, Any]] = {
    "bottom left": {"x": 0.01, "y": 0.02},
    "bottom right": {"x": 0.99, "y": 0.02},
    "top left": {"x": 0.01, "y": 0.99},
    "top right": {"x": 0.99, "y": 0.99},
}


class Sheet(Markup):
    """A table's HTML, which also gives its numbers unrounded for a download."""

    name: str
    key: str
    """Unlike the name of its file, this tells "Score" from "score"."""
    frame: Callable[[], pd.DataFrame]


class Setting(Protocol):
    """What labels a table or chart: a Report, or the Sample of a fit."""

    @property
    def cohort(self) -> Cohort: ...
    @property
    def horizon(self) -> float | None: ...
    @property
    def filled(self) -> object: ...


def labels(report: Setting) -> list[str]:
    """What every table and chart must say, even out of its page."""
    return ["simulated data"] * bool(report.cohort.simulated_from) + ["sensitivity analysis"] * (
        report.filled is not None
    )


def file_name(report: Setting, *words: str) -> str:
    return re.sub(r"\W+", "-", " ".join([*words, *labels(report)])).strip("-").lower()


def badges(report: Setting) -> Markup:
    badge = Markup(' <span class="pe-badge pe-simulated">{}</span>')
    return Markup("").join(map(badge.format, labels(report)))


def with_badges(report: Setting, shown: Markup) -> Markup:
    """A table with the cohort's labels at the end of its caption."""
    return shown.replace("</caption>", badges(report) + Markup("</caption>"))


def sheet(report: Setting, name: str, shown: Markup, numbers: Callable[[], pd.DataFrame]) -> Sheet:
    """`shown` with its download buttons. Each row of the download names the cohort and the horizon."""
    name, key, said = file_name(report, name), zlib.crc32(name.encode()), labels(report)
    cohort = report.cohort.name + (f" ({', '.join(said)})" if said else "")

    def frame() -> pd.DataFrame:
        own = numbers()
        about = pd.DataFrame({"source": cohort, "horizon_years": report.horizon}, index=own.index)
        return pd.concat([own, about], axis=1)

    made = Sheet(shown + _SAVE.format(name=name, key=f"{name}-{key}"))
    made.name, made.key, made.frame = name, f"{name}-{key}", frame
    return made


def table(
    report: Setting,
    name: str,
    caption: str,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    numbers: pd.DataFrame,
) -> Sheet:
    return sheet(report, name, with_badges(report, html.table(header, rows, caption)), lambda: numbers)


def sheets(blocks: Iterable[Block | list[Block]]) -> Iterator[Sheet]:
    for block in blocks:
        if isinstance(block, Sheet):
            yield block
        elif isinstance(block, Row | list):
            yield from sheets(block.blocks if isinstance(block, Row) else block)


def folded(summary: str, inside: Sheet) -> Sheet:
    """A table that is shown on request."""
    made = Sheet(html.details(summary, inside))
    made.name, made.key, made.frame = inside.name, inside.key, inside.frame
    return made


def stamp(report: Setting) -> str:
    return ", ".join(labels(report)).capitalize()


def stamped(report: Setting, chart: Chart, corner: str = "bottom left") -> Chart:
    """With the cohort's labels inside the picture, in a corner of the plot, and in its file name."""
    said = stamp(report)
    note = {"text": said, "showarrow": False, "font": {"size": 12, "color": "#5f3f00"}, "bgcolor": "#fbebc6"}
    place = {"xref": "x domain", "yref": "y domain"} | _CORNERS[corner]
    notes = [*chart.layout.get("annotations", []), *[note | place] * bool(said)]
    text = f"{said}. {chart.text}" if said else chart.text
    return replace(
        chart, layout=chart.layout | {"annotations": notes}, text=text, name=file_name(report, chart.name)
    )


def term(key: str, title: str = "") -> Markup:
    """A measure's name, which opens to explain it."""
    entry = GLOSSARY[key]
    best = f" {entry.best.capitalize()} is better." if entry.best else ""
    return Markup('<details class="pe-term"><summary>{}</summary><div>{}{}</div></details>').format(
        title or entry.title, entry.explanation, best
    )


def topic(title: str, *keys: str) -> Markup:
    """A heading, followed by the terms that it uses."""
    terms = Markup("").join(map(term, keys))
    return Markup('<div class="pe-topic"><h2>{}</h2>{}</div>').format(title, terms)


def title(report: Report, name: str) -> str:
    return report.predictions[name].title


def cohort_title(cohort: Cohort) -> str:
    return EXAMPLES[cohort.name].title if cohort.name in EXAMPLES and cohort.source is None else cohort.name


def colours(report: Report) -> dict[str, str]:
    return charts.colours(report.predictions)


def swatch(report: Report, name: str) -> Markup:
    return html.swatch(colours(report)[name], title(report, name))


def estimate(found: Estimate, digits: int = 2) -> Markup:
    """A value, with its interval in smaller type."""
    if formats.is_missing(found.value) or formats.is_missing(found.low):
        return Markup.escape(formats.number(found.value, digits))
    value, low, high = (formats.number(each, digits) for each in (found.value, found.low, found.high))
    return value + small(f"({low} to {high})")


def share(found: Estimate) -> Markup:
    """A probability as a percentage, with its interval."""
    limits = (
        ""
        if formats.is_missing(found.low)
        else f"({formats.percent(found.low)} to {formats.percent(found.high)})"
    )
    return formats.percent(found.value) + small(limits)


def facts(pairs: Iterable[Sequence[object]]) -> Markup:
    """Names, each with its value."""
    return html.render(_FACTS, pairs=pairs)


def small(text: str) -> Markup:
    return Markup(' <span class="pe-interval">{}</span>').format(text) if text else Markup()


def tested(p: float) -> str:
    text = formats.p_value(p)
    return "" if formats.is_missing(p) else f"P {text[0]} {text[1:]}" if text[0] == "<" else f"P = {text}"


def by_horizon(report: Report) -> str:
    return f"by {formats.years(report.horizon)}" if report.horizon else "over all follow-up"


def asides(report: Report, notes: Iterable[str]) -> Markup:
    """Notes as small print, each said once. Several flattered curves are named in one sentence."""
    text = " ".join(dict.fromkeys(filter(None, notes)))
    fitted = [each.title for each in report.predictions.values() if flattered(each.title) in text]
    if len(fitted) > 1:
        for name in fitted:
            text = text.replace(flattered(name), "")
        text += f" The curves of {formats.listed(fitted)} were fitted on this cohort, so their calibration"
        text += " is flattered."
    return html.aside(text.strip()) if text else Markup()


def attempt(view: Callable[..., list[Block]], *arguments: Any) -> list[Block]:
    """A view, or the reason why the data cannot give it."""
    try:
        return view(*arguments)
    except InputError as reason:
        return [html.notice(str(reason))]


def each_model(report: Report, view: Callable[..., list[Block]], *more: Any) -> Row:
    """`view(report, name, *more)` for every model, side by side."""
    columns: list[Block | list[Block]] = [
        [html.heading(swatch(report, name), 3), *attempt(view, report, name, *more)]
        for name in report.predictions
    ]
    return Row(columns, "pe-grid")
