"""What became of each model's risk groups: Kaplan-Meier, hazard ratios, and competing events."""

import pandas as pd

from explorer import formats
from explorer.analysis.validation.groups import GroupSurvival, Incidence
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import GREY, line
from explorer.figures.kaplan_meier import group_colours, kaplan_meier, steps
from explorer.figures.validation import components, labels
from explorer.figures.validation.risk_groups import risk_groups
from explorer.stats.estimates import Estimate


def survival(report: Report, coarse: bool = False) -> list[Block]:
    """With `coarse`, no step of a curve gives away one patient's time."""
    if not report.has_time:
        heading = components.topic("Outcome by risk group", "odds_ratio", has_time=False)
        return [heading, components.each_model(report, risk_groups)]
    terms = ["kaplan_meier", "log_rank", "hazard_ratio"]
    if report.observation.kind.counts_competing:
        terms = ["incidence", "subdistribution"]
    blocks: list[Block] = [
        components.topic("Survival by risk group", *terms),
        components.each_model(report, by_group, coarse),
    ]
    if report.has_competing:
        blocks.append(components.topic("With competing events", "incidence"))
        blocks.append(components.asides(each.text for each in report.caveats if each.kind == "competing"))
        blocks += incidence(report, coarse)
    return blocks


def endpoint(report: Report) -> str:
    """What the height of an observed curve is."""
    if report.observation.kind.counts_competing:
        return "1 − cumulative incidence"
    said = report.cohort.endpoint or "free of the event"
    return said[0].upper() + said[1:]


def colours(report: Report, name: str, present: list[str]) -> list[str]:
    """A group keeps its colour when others are empty."""
    labels = report.group_names(name)
    return [group_colours(len(labels))[labels.index(label)] for label in present]


def by_group(report: Report, name: str, coarse: bool = False) -> list[Block]:
    found, title = report.survival(name), components.title(report, name)
    curves = {group.name: group.curve for group in found.groups}
    chart = kaplan_meier(
        curves, endpoint(report), colours(report, name, [*curves]), (), title, f"survival {name}", coarse
    )
    numbers = found.table()
    rows = [
        [
            group.name,
            f"{group.patients:,}",
            f"{group.events:,}",
            components.share(Estimate(row["survival"], row["survival_low"], row["survival_high"])),
            "reference" if group.is_reference else components.estimate(group.hazard_ratio),
        ]
        for group, row in zip(found.groups, numbers.to_dict("records"), strict=True)
    ]
    when = f"At {formats.years(found.horizon)}" if found.horizon else "At last follow-up"
    header = ["Group", "Patients", "Events", when, report.observation.ratio]
    if found.log_rank:
        numbers = numbers.assign(log_rank=found.log_rank.statistic, log_rank_p=found.log_rank.p)
    return [
        labels.stamped(report, chart),
        components.table(report, f"groups {name}", f"Groups of {title}", header, rows, numbers),
        components.asides([_test(report, found), *_reasons(found), *found.notes]),
    ]


def _test(report: Report, found: GroupSurvival) -> str:
    test, observation = found.log_rank, report.observation
    if test is None:
        return found.note
    return (
        f"{observation.test} χ² {formats.number(test.statistic)} on {test.df} df, "
        f"{components.tested(test.p)}. {observation.regression} fit on the groups: "
        f"AIC {formats.number(found.aic)}, BIC {formats.number(found.bic)}."
    )


def _reasons(found: GroupSurvival) -> list[str]:
    """Why a group lacks a figure."""
    notes = []
    for group in found.groups:
        ending = group.curve.at(found.horizon or group.curve.end)
        if said := f"{group.hazard_ratio.note} {ending.note}".strip():
            notes.append(f"{group.name}: {said}")
    return notes


def incidence(report: Report, coarse: bool = False) -> list[Block]:
    """Aalen-Johansen beside 1 - Kaplan-Meier: a chart for everyone, and a table with each model's groups."""
    [everyone] = report.incidence()
    time, overstated, *_ = steps(everyone.one_minus_km, coarse)
    beside = line(time, overstated, "1 − Kaplan-Meier", GREY, "dash", step=True)
    curves = {"All": everyone.incidence}
    chart = kaplan_meier(curves, "Have had the event", None, [beside], "Incidence", "incidence", coarse)
    groups = [("All patients", everyone)] + [
        (f"{each.title}: {group.name}", group)
        for name, each in report.predictions.items()
        for group in report.incidence(name)
    ]
    return [Row([labels.stamped(report, chart, "top left"), incidence_table(report, groups)], "pe-grid")]


def incidence_table(report: Report, groups: list[tuple[str, Incidence]]) -> list[Block]:
    """Each labelled group's incidence at the horizon, beside 1 - Kaplan-Meier."""
    ends = [(label, *_at_end(report, group)) for label, group in groups]
    numbers = pd.DataFrame(
        [(label, true.value, true.low, true.high, naive.value) for label, true, naive in ends],
        columns=["group", "incidence", "low", "high", "one_minus_km"],
    )
    rows = [[label, components.share(true), components.share(naive)] for label, true, naive in ends]
    header = ["", "Cumulative incidence", "1 − Kaplan-Meier"]
    table = components.table(
        report, "incidence", f"Events {components.by_horizon(report)}", header, rows, numbers
    )
    reasons = components.asides(f"{label}: {true.note}" for label, true, _ in ends if true.note)
    return [table, reasons]


def _at_end(report: Report, group: Incidence) -> tuple[Estimate, Estimate]:
    time = report.horizon or group.incidence.end
    return group.incidence.at(time), group.one_minus_km.at(time)
