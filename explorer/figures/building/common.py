"""What the views of a fit share: its headline, its labelled tables and charts, and the forest plot."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.building.fitted import REMOVAL_P, Fitted, Selection
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import SIMULATED
from explorer.figures import charts, html
from explorer.figures.blocks import Block
from explorer.figures.charts import Chart
from explorer.figures.validation import components
from explorer.stats.estimates import Estimate

COLOUR, SECOND = charts.PALETTE[:2]


def table(
    sample: Sample,
    caption: str,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    numbers: pd.DataFrame,
) -> Markup:
    """A table that can be downloaded, and that says if its patients are simulated."""
    return components.table(sample, caption, caption, header, rows, numbers)


def stamped(sample: Sample, chart: Chart, corner: str = "bottom right") -> Chart:
    return components.stamped(sample, chart, corner)


def answer(sentence: str) -> Markup:
    return Markup('<p class="pe-built">{}</p>').format(sentence)


def headline(sample: Sample, sentence: str, *warnings: str) -> list[Block]:
    """The result in a sentence, then whom it rests on."""
    facts = [f"From {sample.summary}.", *sample.left_out, *[SIMULATED] * bool(sample.cohort.simulated_from)]
    return [
        answer(sentence + components.badges(sample)),
        html.aside(" ".join(facts)),
        *(html.notice(warning, "warning") for warning in warnings if warning),
    ]


def label(sample: Sample, name: str) -> str:
    return sample.inputs[name].label if name in sample.inputs else name.capitalize()


def ratio(row: Mapping[Any, Any]) -> str:
    """A row of a fit's table, as its ratio and interval. One near 1 gets the digits that it needs."""
    if formats.is_missing(row["ratio"]):
        return "no estimate"
    if abs(row["coefficient"]) > np.log(1e6):
        return "off the scale"
    if max(abs(row["coefficient"]), row["se"]) > 4:
        return f"{row['ratio']:.2g}" + components.small(f"({row['low']:.2g} to {row['high']:.2g})")
    digits = int(np.clip(np.ceil(-np.log10(row["se"] or 1)), 2, 6))
    return components.estimate(Estimate(row["ratio"], row["low"], row["high"]), digits)


def term_notes(fitted: Fitted) -> list[Block]:
    """Each different note once, with the terms that it is about. Those without an estimate come first."""
    about: dict[tuple[bool, str], list[str]] = {}
    for term, problem, note in zip(fitted.terms, fitted.fit.problems, fitted.notes, strict=True):
        if note:
            about.setdefault((not problem, note), []).append(term.label)
    return [
        (html.aside if stands else html.notice)(f"{'; '.join(labels)}. {note}")
        for (stands, note), labels in sorted(about.items())
    ]


def forest(sample: Sample, labels: Sequence[str], series: Mapping[str, pd.DataFrame], title: str) -> Chart:
    """`series` are tables of ratios with a row for each of `labels`. The first is drawn boldest."""
    traces = [
        charts.line([1, 1], [-0.6, len(labels) - 0.4], "No effect", charts.GREY, "dot", showlegend=False)
    ]
    for at, (name, rows) in enumerate(series.items()):
        middle, low, high = rows[["ratio", "low", "high"]].to_numpy(dtype=float).clip(1e-4, 1e4).T
        colour = SECOND if at else COLOUR
        bars = {
            "array": high - middle,
            "arrayminus": middle - low,
            "width": 0,
            "color": colour,
        }
        height = np.arange(len(labels)) + 0.3 * (at - (len(series) - 1) / 2)
        marker = {"color": colour, "size": 9, "symbol": "diamond-open" if at else "square"}
        traces.append(
            charts.points(middle, height, name, colour, marker=marker, error_x=bars, hoverinfo="x+name")
        )
    limits = np.concatenate([rows[["low", "high"]].to_numpy(dtype=float).ravel() for rows in series.values()])
    ends = np.log10(np.clip(np.r_[limits[np.isfinite(limits)], 0.8, 1.25], 0.01, 100))
    ticks = [0.01, 0.1, 1, 10, 100] if np.ptp(ends) > 2 else [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]
    across = charts.axis(title, type="log", range=[ends.min() - 0.05, ends.max() + 0.05], tickvals=ticks)
    wrapped = [Markup("<br>").join(textwrap.wrap(each, 22, max_lines=2, placeholder="…")) for each in labels]
    down = charts.axis(
        "",
        range=[len(labels) - 0.4, -0.6],
        tickvals=list(range(len(labels))),
        ticktext=wrapped,
        automargin=True,
    )
    frame = charts.layout(across, down | {"showgrid": False}, 90 + 42 * len(labels))
    text = f"Forest plot of the {title.lower()}. The table gives the same figures."
    return stamped(sample, Chart(traces, frame, text, "forest plot"))


def selection_table(selection: Selection) -> list[Block]:
    sample, numbers = selection.fitted.sample, selection.table()
    rows = [(label(sample, name), outcome, formats.p_value(p)) for name, outcome, p in numbers.to_numpy()]
    return [
        table(sample, "Backward selection", ["Covariate", "Outcome", "P"], rows, numbers),
        html.aside(
            f"At each step the weakest covariate goes, while its likelihood-ratio P is {REMOVAL_P} or more."
        ),
    ]
