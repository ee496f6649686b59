"""A report and its results in a notebook: each as its part of the Compare page.

A result's view starts no bootstrap, and so shows only the intervals that need none.
"""

from explorer.analysis.validation.curves import Calibration, DecisionCurves
from explorer.analysis.validation.groups import GroupSurvival, Incidence
from explorer.analysis.validation.predicted_observed import PredictedObserved
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.subgroups import Subgroups
from explorer.figures import charts, html
from explorer.figures.blocks import Block
from explorer.figures.kaplan_meier import kaplan_meier
from explorer.figures.notebook import display
from explorer.figures.validation import calibration as calibration_views
from explorer.figures.validation import components, discrimination, labels, patients, reclassified, usefulness
from explorer.figures.validation import risk_groups as risk_group_views
from explorer.figures.validation import subgroups as subgroup_views
from explorer.figures.validation import survival as survival_views
from explorer.figures.validation.measures import measures
from explorer.figures.validation.summary import summary
from explorer.formats import listed
from explorer.presentation import Shown
from explorer.stats.roc import Roc

_MOST_RESAMPLED_UNASKED = 5000
"""Patients. Beyond this, the bootstrap takes too long to start merely because a report is shown."""


def report(shown: Report) -> list[Block]:
    names = listed([each.title for each in shown.predictions.values()])
    blocks: list[Block] = [html.heading(f"{names} on {shown.cohort.label}", 3), patients.overview(shown)]
    if shown.resamples and shown.patients > _MOST_RESAMPLED_UNASKED:
        shown = shown.using(resamples=0)
        blocks.append(
            html.aside("The bootstrap's intervals are left out here. table() and summary() have them.")
        )
    return [*blocks, *summary(shown), *measures(shown)]


def survival(found: GroupSurvival, report: Report, name: str | None) -> list[Block]:
    if name is not None:
        return survival_views.by_group(report, name)
    [everyone] = found.groups
    chart = kaplan_meier({everyone.name: everyone.curve}, survival_views.endpoint(report), name="survival")
    at_end = everyone.curve.at(found.horizon or everyone.curve.end)
    header = ["Patients", "Events", survival_views.endpoint(report)]
    row = [f"{everyone.patients:,}", f"{everyone.events:,}", components.share(at_end)]
    caption = f"All patients, {components.by_horizon(report)}"
    table = components.table(report, "survival", caption, header, [row], found.table())
    return [labels.stamped(report, chart), table]


def predicted_observed(_: PredictedObserved, report: Report, name: str) -> list[Block]:
    return calibration_views.over_time(report, name)


def incidence(groups: list[Incidence], report: Report, name: str | None) -> list[Block]:
    if name is None:
        return survival_views.incidence(report)
    curves = {group.name: group.incidence for group in groups}
    colours, title = survival_views.colours(report, name, [*curves]), components.title(report, name)
    chart = kaplan_meier(curves, "Have had the event", colours, (), title, f"incidence {name}")
    table = survival_views.incidence_table(report, [(group.name, group) for group in groups])
    return [labels.stamped(report, chart, "top left"), *table]


def roc(curve: Roc, source: Shown | None = None, name: str = "", censored: bool = False) -> list[Block]:
    """`source` is a report, or a score whose own view opens with this curve."""
    if source is None:
        drawn = curve.thinned(200)
        trace = charts.line(1 - drawn.specificity, drawn.sensitivity, "ROC curve", charts.PALETTE[0])
        layout = charts.layout(charts.percent_axis("1 − specificity"), charts.percent_axis("Sensitivity"))
        return [charts.Chart([trace], layout, "A ROC curve.", "roc")]
    if isinstance(source, Report):
        return discrimination.roc_curves(source.using(resamples=0), censored, name)
    return display.blocks(source)


def calibration(_: Calibration, report: Report, name: str) -> list[Block]:
    return calibration_views.at_horizon(report.using(resamples=0), name)


def decision_curves(found: DecisionCurves, report: Report) -> list[Block]:
    return usefulness.curves(report, found)


def risk_groups(report: Report, name: str) -> list[Block]:
    if report.has_time:
        return survival_views.by_group(report, name)
    return risk_group_views.risk_groups(report, name)


def subgroups(_: Subgroups[Report], report: Report, column: str) -> list[Block]:
    return subgroup_views.subgroups(report, column)


def moves(found: Reclassification, report: Report) -> list[Block]:
    return reclassified.crossing(report.using(resamples=0), found)
