"""How often each of a model's risk groups had a binary outcome."""

from explorer.analysis.validation.caveats import MEAN_COUNTS, texts
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.forest import ForestSeries, forest
from explorer.figures.validation import components, labels
from explorer.formats import percent
from explorer.stats.estimates import Estimate


def risk_groups(report: Report, name: str) -> list[Block]:
    """A chart and a table. The dotted line is the share of all patients who had the event."""
    numbers, title = report.risk_groups(name), components.title(report, name)
    series = ForestSeries(
        title,
        components.colours(report)[name],
        numbers["observed"],
        numbers["observed_low"],
        numbers["observed_high"],
    )
    chart = forest(
        numbers["group"].tolist(),
        [series],
        "Had the event (95% interval)",
        null=report.events / report.patients,
        span=(0, 1.02),
        name=f"outcome by group {name}",
    )
    chart.layout["xaxis"]["tickformat"] = ".0%"
    rows, notes = [], texts(report.predictions[name].group_caveats)
    if report.is_pooled:
        notes.append(MEAN_COUNTS)
    for group in numbers.to_dict("records"):
        observed = Estimate(group["observed"], group["observed_low"], group["observed_high"])
        ratio = components.estimate(Estimate(group["ratio"], group["low"], group["high"]))
        rows.append(
            [
                group["group"],
                f"{group['events']:,} of {group['patients']:,}",
                components.share(observed),
                percent(group["predicted"]) if group["predicted"] >= 0 else "not given",
                "reference" if group["is_reference"] else ratio,
            ]
        )
        if group["note"]:
            notes.append(f"{group['group']}: {group['note']}")
    header = ["Group", "Events", "Observed", "Predicted", report.observation.ratio]
    return [
        labels.stamped(report, chart, "top right"),
        components.table(report, f"groups {name}", f"Groups of {title}", header, rows, numbers),
        components.asides(notes),
    ]
