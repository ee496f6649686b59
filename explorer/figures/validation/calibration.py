"""Whether the predicted risks are right: at the horizon, and over time in each risk group."""

import math

import numpy as np

from explorer import formats
from explorer.analysis.validation.curves import Calibration
from explorer.analysis.validation.measures import MEASURES, MeasureKey, by_section
from explorer.analysis.validation.predicted_observed import PredictedObserved
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.charts import GREY, Chart, band, layout, line, percent_axis, points
from explorer.figures.kaplan_meier import kaplan_meier
from explorer.figures.validation import components, labels, survival
from explorer.formats import counted
from explorer.stats.estimates import Estimate
from explorer.stats.logrank import ChiSquare


def calibration(report: Report, coarse: bool = False) -> list[Block]:
    risks: list[Block] = [
        components.topic("Predicted against observed risk", "calibration"),
        components.each_model(report, at_horizon),
    ]
    if not report.has_time:
        return risks
    return [
        *risks,
        components.topic("Predicted against observed curves, by group", "predicted_observed"),
        components.each_model(report, over_time, coarse),
    ]


def calibration_plot(report: Report, name: str, found: Calibration | None = None) -> Chart:
    found = found or report.calibration(name)
    groups, colour, title = found.groups, components.colours(report)[name], components.title(report, name)
    predicted, observed, low, high = (
        groups[key].to_numpy(float) for key in ("predicted", "observed", "low", "high")
    )
    traces = [line([0, 1], [0, 1], "Perfect", GREY, "dot", hoverinfo="skip")]
    if found.smooth is not None:
        x, y, below, above = (
            found.smooth[key].to_numpy() for key in ("predicted", "observed", "low", "high")
        )
        traces += [band(x, below, above, colour), line(x, y, "Smooth curve", colour, hoverinfo="skip")]
    bars = {
        "array": high - observed,
        "arrayminus": observed - low,
        "width": 0,
        "thickness": 1.2,
        "color": colour,
    }
    hover = "predicted %{x:.0%}, observed %{y:.0%}<extra></extra>"
    traces.append(
        points(
            predicted,
            observed,
            counted(len(groups), "group"),
            colour,
            error_y=bars,
            hovertemplate=hover,
            cliponaxis=False,
        )
    )
    reach = [0, min(1.02, 1.1 * np.nanmax(np.r_[predicted, observed, high, 0.05]))]
    axes = (
        percent_axis(f"Risk predicted by {title}", range=reach),
        percent_axis(components.timed(report, "Observed risk"), range=reach),
    )
    pairs = "; ".join(
        f"{formats.percent(a)} and {formats.percent(b)}" for a, b in zip(predicted, observed, strict=True)
    )
    chart = Chart(
        traces,
        layout(*axes, 340),
        f"{title}: predicted and observed risks are {pairs}.",
        f"calibration {name}",
    )
    return labels.stamped(report, chart, "bottom right")


def at_horizon(report: Report, name: str) -> list[Block]:
    found, estimates = report.calibration(name), report.estimates()
    rows: list[list[str]] = [
        [
            components.term(key),
            components.estimate(estimates[MeasureKey(name, None, key)], MEASURES[key].digits),
        ]
        for key in by_section()["Calibration"]
        if MeasureKey(name, None, key) in estimates
    ]
    reasons = [
        f"{MEASURES[row.measure].label}: {each.note}"
        for row, each in estimates.items()
        if row[:2] == (name, None) and row.measure in by_section()["Calibration"] and math.isnan(each.value)
    ]
    tests = {
        "greenwood_nam_dagostino": found.greenwood_nam_dagostino,
        "hosmer_lemeshow": found.hosmer_lemeshow,
    }
    if not report.has_time:
        del tests["greenwood_nam_dagostino"]
    rows += [[components.term(key, has_time=report.has_time), _test(test)] for key, test in tests.items()]
    groups = [
        [
            at,
            f"{each['patients']:,}",
            f"{each['events']:,}",
            formats.percent(each["predicted"]),
            _observed(each),
        ]
        for at, each in enumerate(found.groups.to_dict("records"), 1)
    ]
    header = ["Group", "Patients", "Events", "Predicted", "Observed"]
    numbers = found.groups.assign(**{f"{key}_p": test.p if test else np.nan for key, test in tests.items()})
    table = components.table(
        report, f"calibration {name}", components.title(report, name), header, groups, numbers
    )
    return [
        calibration_plot(report, name, found),
        components.facts(rows),
        components.asides([*reasons, *found.notes]),
        components.folded("The groups as a table", table),
    ]


def _observed(group: dict) -> str:
    if group["note"]:
        return components.small(group["note"])
    return components.share(Estimate(group["observed"], group["low"], group["high"]))


def _test(test: ChiSquare | None) -> str:
    if test is None:
        return formats.MISSING
    return components.tested(test.p) + components.small(
        f"(χ² {formats.number(test.statistic, 1)}, {test.df} df)"
    )


def over_time(report: Report, name: str, coarse: bool = False) -> list[Block]:
    found, title = report.predicted_observed(name), components.title(report, name)
    if not found.groups:
        return [html.notice(f"{title} gives none of these patients a curve.")]
    curves = {group.name: group.observed for group in found.groups}
    colours = survival.colours(report, name, [*curves])
    predicted = [
        line(
            found.times,
            group.predicted.round(5),
            f"{group.name}, predicted",
            colour,
            "dash",
            showlegend=False,
        )
        for group, colour in zip(found.groups, colours, strict=True)
    ]
    key = line([np.nan], [np.nan], "predicted", GREY, "dash")
    chart = kaplan_meier(
        curves, survival.endpoint(report), colours, [*predicted, key], title, f"predicted {name}", coarse
    )
    gaps = {
        (each["year"], each["group"]): formats.number(100 * each["difference"], 1, signed=True)
        + ("" if each["within"] else " ✗")
        for each in found.checks.to_dict("records")
    }
    rows = [
        [year, *(gaps.get((year, group), components.small("follow-up ended")) for group in curves)]
        for year in sorted({year for year, _ in gaps})
    ]
    caption = "Predicted less observed survival, in points"
    table = components.table(
        report, f"predicted and observed {name}", caption, ["Year", *curves], rows, found.checks
    )
    return [
        labels.stamped(report, chart),
        _verdict(found),
        components.asides(found.notes),
        components.folded("Year by year", table) if rows else "",
    ]


def _verdict(found: PredictedObserved) -> str:
    if found.within is None:
        return "Follow-up is too short for the 10-point check."
    checks = found.checks
    worst = max(checks.to_dict("records"), key=lambda check: abs(check["difference"]))
    return (
        f"{'✓' if found.within else '✗'} Within 10 percentage points in {checks['within'].sum()} of "
        f"{counted(len(checks), 'yearly check')}. The widest gap is {100 * abs(worst['difference']):.1f} "
        f"points, in group {worst['group']} at year {worst['year']}, with {worst['at_risk']:,} at risk."
    )
