"""Results within each level, or third, of one column."""

import math

import numpy as np

from explorer.analysis.validation.caveats import texts
from explorer.analysis.validation.glossary import glossary
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.charts import Chart
from explorer.figures.forest import ForestSeries, forest
from explorer.figures.validation import components, labels

_CAUTION = (
    "Subgroups have fewer events, so they differ by chance, and no difference between them is tested. Within "
    "levels of a model's own input, c tends to be lower, since that input no longer tells patients apart."
)


def subgroups(report: Report, column: str) -> list[Block]:
    """A forest plot of Harrell's c, and a table. `column` is one of `report.subgroup_columns`."""
    numbers = report.subgroups(column)
    label = report.subgroup_columns[report.cohort.column_name(column)]
    parts, headings = report.parts(column), _headings(report)
    rows, reasons = [], []
    for subgroup, part in parts.items():
        for name in report.predictions:
            sizes = (
                [subgroup, f"{part.patients:,}", f"{part.events:,}"]
                if name == report.reference
                else ["", "", ""]
            )
            found = [part.estimates().get(MeasureKey(name, *key)) for key in headings.values()]
            cells = [components.estimate(each) if each else "" for each in found]
            rows.append([*sizes, components.swatch(report, name), *cells])
            reasons += [f"{subgroup}: {each.note}" for each in found if each and math.isnan(each.value)]
    header = [label, "Patients", "Events", "Model", *headings]
    caption = components.timed(report, "Performance") + ", by subgroup"
    return [
        components.topic(
            f"By subgroup: {label}",
            *dict.fromkeys(measure for _, measure in headings.values()),
            has_time=report.has_time,
        ),
        _forest(report, parts, label),
        components.table(report, f"subgroups {column}", caption, header, rows, numbers),
        components.asides([*reasons, *_caveats(report), _CAUTION, "The download has every measure."]),
    ]


def _ranking_measure(report: Report) -> tuple[str, str]:
    measure = report.observation.ranking_measure
    return measure, glossary(report.has_time)[measure].title


def _headings(report: Report) -> dict[str, tuple[str | None, str]]:
    """For each column of figures, the reference (if it is a difference) and the measure."""
    measure, label = _ranking_measure(report)
    headings: dict[str, tuple[str | None, str]] = {label: (None, measure)}
    if len(report.predictions) > 1:
        headings[f"Minus that of {components.title(report, report.reference)}"] = (report.reference, measure)
    if any(each.risk is not None for each in report.predictions.values()):
        headings[MEASURES["oe"].label] = (None, "oe")
    return headings


def _caveats(report: Report) -> list[str]:
    predictions = report.predictions.values()
    return texts(caveat for each in predictions for caveat in [*each.ranking_caveats, *each.risk_caveats])


def _forest(report: Report, parts: dict[str, Report], label: str) -> Chart:
    series, lowest = [], 0.45
    measure, measure_label = _ranking_measure(report)
    colours = components.colours(report)
    for name in report.predictions:
        found = [part.estimate(MeasureKey(name, None, measure)) for part in parts.values()]
        values = np.array([(each.value, each.low, each.high) for each in found])
        series.append(ForestSeries(components.title(report, name), colours[name], *values.T))
        lowest = np.nanmin(values, initial=lowest)
    title, span = f"{measure_label}, with its 95% interval", (lowest - 0.02, 1.01)
    chart = forest([*parts], series, title, null=0.5, span=span, rows_title=label, name=f"c by {label}")
    return labels.stamped(report, chart, "top right")
