"""What the views share: tables that can be saved, terms that explain themselves, and estimates as text."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.glossary import glossary
from explorer.analysis.validation.report import Report
from explorer.errors import InputError
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.validation.labels import Setting, file_name, source, with_badges
from explorer.stats.estimates import Estimate


class Sheet(Markup):
    """A table's HTML, which also gives its numbers unrounded for a download."""

    name: str
    key: str
    """Unlike the name of its file, this tells "Score" from "score"."""
    frame: Callable[[], pd.DataFrame]


def sheet(report: Setting, name: str, shown: Markup, numbers: Callable[[], pd.DataFrame]) -> Sheet:
    """`shown` with its download buttons. Each row of the download names the cohort and the horizon."""
    key = f"{file_name(report, name)}-{zlib.crc32(name.encode())}"
    name = file_name(report, name)

    def frame() -> pd.DataFrame:
        own = numbers()
        about = pd.DataFrame({"source": source(report), "horizon_years": report.horizon}, index=own.index)
        return pd.concat([own, about], axis=1)

    made = Sheet(shown + html.template("validation/save_table", name=name, key=key))
    made.name, made.key, made.frame = name, key, frame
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


def term(key: str, title: str = "", has_time: bool = True) -> Markup:
    """A measure's name, which opens to explain it."""
    entry = glossary(has_time)[key]
    return html.template("validation/term", title=title or entry.title, entry=entry)


def topic(title: str, *keys: str, has_time: bool = True) -> Markup:
    """A heading, followed by the terms that it uses."""
    return html.template(
        "validation/topic", title=title, terms=[term(key, has_time=has_time) for key in keys]
    )


def title(report: Report, name: str) -> str:
    return report.predictions[name].title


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
    return html.template("validation/facts", pairs=pairs)


def small(text: str) -> Markup:
    return Markup(' <span class="pe-interval">{}</span>').format(text) if text else Markup()


def tested(p: float) -> str:
    """As in "P = 0.012", or nothing where there is no test."""
    if formats.is_missing(p):
        return ""
    return "P < 0.001" if p < 0.001 else f"P = {formats.p_value(p)}"


def by_horizon(report: Report) -> str:
    if report.horizon:
        return f"by {formats.years(report.horizon)}"
    return "over all follow-up" if report.has_time else "as recorded"


def timed(report: Report, words: str) -> str:
    """As in "Performance by 5 years". A binary outcome needs no time."""
    return f"{words} {by_horizon(report)}" if report.has_time or report.horizon else words


def asides(notes: Iterable[str]) -> Markup:
    """Notes as small print, each said once."""
    text = " ".join(dict.fromkeys(filter(None, notes)))
    return html.aside(text) if text else Markup()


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
