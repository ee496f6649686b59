"""Results within each level, or third, of one column."""

import numpy as np
import pandas as pd

from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.charts import GREY, Chart, axis, layout, points
from explorer.figures.html import aside
from explorer.figures.validation import components, labels
from explorer.stats.estimates import Estimate

_CAUTION = (
    "Subgroups have fewer events, so they differ by chance, and no difference between them is tested. Within "
    "levels of a model's own input, c tends to be lower, since that input no longer tells patients apart."
)


def subgroups(report: Report, column: str) -> list[Block]:
    numbers, label = report.subgroups(column), report.subgroup_columns[column]
    sizes = numbers.drop_duplicates("subgroup")
    own = numbers["against"].isna()
    rows = []
    for subgroup, patients, events in sizes[["subgroup", "patients", "events"]].itertuples(index=False):
        for name in report.predictions:
            here = (numbers["subgroup"] == subgroup) & (numbers["model"] == name)
            first = [subgroup, f"{patients:,}", f"{events:,}"] if name == report.reference else ["", "", ""]
            cells = [_cell(numbers[here & among], key) for key, among in _columns(report, own).values()]
            rows.append([*first, components.swatch(report, name), *cells])
    header = [label, "Patients", "Events", "Model", *_columns(report, own)]
    caption = f"Performance {components.by_horizon(report)}, by subgroup"
    return [
        components.topic(f"By subgroup: {label}", "harrell_c", *["oe"] * bool(report.horizon)),
        _forest(report, numbers[own & (numbers["measure"] == "harrell_c")], label),
        components.table(report, f"subgroups {column}", caption, header, rows, numbers),
        aside(f"{_CAUTION} The download has every measure."),
    ]


def _columns(report: Report, own: pd.Series) -> dict[str, tuple[str, pd.Series]]:
    columns = {"Harrell's c": ("harrell_c", own)}
    if len(report.predictions) > 1:
        columns[f"Minus c of {components.title(report, report.reference)}"] = ("harrell_c", ~own)
    return columns | ({"Observed / expected": ("oe", own)} if report.horizon else {})


def _cell(rows: pd.DataFrame, measure: str) -> str:
    found = rows.loc[rows["measure"] == measure, ["estimate", "low", "high"]].to_numpy()
    return components.estimate(Estimate(*found[0])) if len(found) else ""


def _forest(report: Report, numbers: pd.DataFrame, label: str) -> Chart:
    names, count = numbers["subgroup"].unique().tolist(), len(report.predictions)
    traces = []
    for at, (name, colour) in enumerate(
        (name, components.colours(report)[name]) for name in report.predictions
    ):
        value, low, high = numbers.loc[numbers["model"] == name, ["estimate", "low", "high"]].to_numpy().T
        bars = {"array": high - value, "arrayminus": value - low, "width": 0, "color": colour}
        places = np.arange(len(names)) + (at - (count - 1) / 2) * 0.6 / count
        traces.append(
            points(
                value,
                places,
                components.title(report, name),
                colour,
                10,
                error_x=bars,
                hovertemplate="%{x:.3f}",
            )
        )
    left = np.nanmin([0.45, *numbers["low"], *numbers["estimate"]]) - 0.02
    ticks = {"tickvals": range(len(names)), "ticktext": names, "range": [len(names) - 0.4, -0.6]}
    chance = {"type": "line", "x0": 0.5, "x1": 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    frame = layout(
        axis("Harrell's c, with its 95% interval", range=[left, 1.01]),
        axis(label, showgrid=False, automargin=True, **ticks),
        110 + len(names) * (22 + 14 * count),
        shapes=[chance | {"line": {"color": GREY, "dash": "dot"}}],
    )
    text = f"Harrell's c by {label}. The table below gives the values."
    return labels.stamped(report, Chart(traces, frame, text, f"c by {label}"), "top right")
