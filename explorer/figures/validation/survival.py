"""What became of each model's risk groups: Kaplan-Meier, hazard ratios, and competing events."""

import pandas as pd

from explorer import formats
from explorer.analysis.validation.groups import Incidence
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import line
from explorer.figures.kaplan_meier import group_colours, kaplan_meier, steps
from explorer.figures.validation import components, labels
from explorer.stats.estimates import Estimate


def survival(report: Report, coarse: bool = False) -> list[Block]:
    """With `coarse`, no step of a curve gives away one patient's time."""
    blocks: list[Block] = [
        components.topic("Survival by risk group", "kaplan_meier", "log_rank", "hazard_ratio"),
        components.each_model(report, by_group, coarse),
    ]
    if competing := [caveat.text for caveat in report.caveats if caveat.kind == "competing"]:
        blocks += [
            components.topic("With competing events", "incidence"),
            components.asides(competing),
        ]
        blocks += incidence(report, coarse)
    return blocks


def endpoint(report: Report) -> str:
    said = report.cohort.endpoint or "free of the event"
    return said[0].upper() + said[1:]


def colours(report: Report, name: str, present: list[str]) -> list[str]:
    """A group keeps its colour when others are empty."""
    labels = report.predictions[name].classes.labels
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
            components.estimate(group.hazard_ratio),
        ]
        for group, row in zip(found.groups, numbers.to_dict("records"), strict=True)
    ]
    when = f"At {formats.years(found.horizon)}" if found.horizon else "At last follow-up"
    header, test = ["Group", "Patients", "Events", when, "Hazard ratio"], found.log_rank
    notes = [f"{row.group}: {note}" for row in numbers.itertuples() if (note := _note(str(row.note)))]
    tested = found.note
    if test:
        tested = (
            f"Log-rank χ² {formats.number(test.statistic)} on {test.df} df, {components.tested(test.p)}. "
            f"Cox fit on the groups: AIC {formats.number(found.aic)}, BIC {formats.number(found.bic)}."
        )
        numbers = numbers.assign(log_rank=test.statistic, log_rank_p=test.p)
    return [
        labels.stamped(report, chart),
        components.table(report, f"groups {name}", f"Groups of {title}", header, rows, numbers),
        components.asides([tested, *notes]),
    ]


def _note(note: str) -> str:
    return note.removeprefix("Reference.").strip()


def incidence(report: Report, coarse: bool = False) -> list[Block]:
    """Aalen-Johansen beside 1 - Kaplan-Meier: a chart for everyone, and a table with each model's groups."""
    [everyone] = report.incidence()
    time, overstated, *_ = steps(everyone.one_minus_km, coarse)
    beside = line(time, overstated, "1 − Kaplan-Meier", "#5b6877", "dash", step=True)
    curves = {"All": everyone.incidence}
    chart = kaplan_meier(curves, "Have had the event", None, [beside], "Incidence", "incidence", coarse)
    groups = [("All patients", everyone)] + [
        (f"{each.title}: {group.name}", group)
        for name, each in report.predictions.items()
        for group in report.incidence(name)
    ]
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
    return [Row([labels.stamped(report, chart, "top left"), table], "pe-grid")]


def _at_end(report: Report, group: Incidence) -> tuple[Estimate, Estimate]:
    time = report.horizon or group.incidence.end
    return group.incidence.at(time), group.one_minus_km.at(time)
