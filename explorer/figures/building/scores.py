"""A score from the literature, a recalibrated model, and an edited one."""

from explorer import formats
from explorer.analysis.building.literature import LiteratureScore
from explorer.analysis.recalibration import Recalibration
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.report import Report
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import common
from explorer.figures.charts import Chart
from explorer.figures.kaplan_meier import kaplan_meier
from explorer.figures.validation import components
from explorer.figures.validation.calibration import calibration_plot
from explorer.figures.validation.labels import badges
from explorer.formats import counted
from explorer.scoring.model import Model

_APPARENT = "The new risks are judged here on the patients they were fitted to, which flatters them."


def score_headline(score: LiteratureScore) -> list[Block]:
    sensitivity, specificity = map(formats.percent, score.accuracy())
    answer = (
        f"High risk from a score of {score.cut:.5g}: sensitivity {sensitivity}, specificity {specificity}"
    )
    return common.headline(score.sample, answer, *score.warnings, common.net_risks(score.sample))


def cut_off(score: LiteratureScore) -> list[Block]:
    sample, roc, area = score.sample, score.roc().thinned(200), score.auc()
    sensitivity, specificity = score.accuracy()
    traces = [
        charts.line([0, 1], [0, 1], "Chance", charts.GREY, "dot", showlegend=False),
        charts.line(1 - roc.specificity, roc.sensitivity, "Each cut-off", common.COLOUR),
        charts.points([1 - specificity], [sensitivity], f"Cut at {score.cut:.5g}", common.SECOND, 12),
    ]
    frame = charts.layout(charts.percent_axis("1 − specificity"), charts.percent_axis("Sensitivity"), 375)
    text = f"The area under the ROC curve is {formats.interval(area.value, area.low, area.high, 3)}."
    how = (
        "The cut-off has the best sensitivity + specificity among these same patients, which flatters both."
        if score.searched
        else "The cut-off is yours."
    )
    return [
        Row([common.stamped(sample, Chart(traces, frame, text, "roc")), groups_chart(score)]),
        f"{text} {how}",
        html.aside(
            "As in the thyroid paper, the ROC curve sets those seen to have the event against everyone else, "
            "however briefly followed. The model's survival curve is a Cox fit on the score."
        ),
    ]


def groups_chart(score: LiteratureScore) -> Chart:
    survival = kaplan_meier(score.curves(), title="Risk", name="risk groups")
    return common.stamped(score.sample, survival, "bottom left")


def points(score: LiteratureScore) -> list[Block]:
    numbers = score.table()
    rows = [[term, f"{ratio:g}", formats.number(added, 3)] for term, ratio, added in numbers.to_numpy()]
    return [
        common.table(score.sample, "Points", ["Finding", "Odds ratio", "Points"], rows, numbers),
        html.aside(
            "Odds ratios multiply, so adding their logarithms is sounder. The thyroid paper tried both."
        ),
    ]


def recalibration_headline(found: Recalibration) -> list[Block]:
    slope = formats.interval(found.slope.value, found.slope.low, found.slope.high)
    what = "a new intercept" if found.sample.is_binary else "a new baseline"
    if found.refits_slope:
        what += f" and a slope of {slope}"
    return common.headline(
        found.sample,
        f"{found.before.name}, with {what}",
        *found.warnings,
        "" if found.real_world else common.net_risks(found.sample),
    )


def before_and_after(found: Recalibration) -> list[Block]:
    report, numbers = found.report, found.table()
    rows = [
        [
            components.term(measure),
            *(
                components.estimate(report.estimates()[MeasureKey(name, None, measure)], 3)
                for name in report.predictions
            ),
        ]
        for measure in numbers["measure"]
    ]
    caption = f"Before and after, {components.by_horizon(report)}"
    return [
        Row(
            [
                _calibration(report, name, when)
                for name, when in zip(report.predictions, ("Before", "After"), strict=True)
            ]
        ),
        common.table(found.sample, caption, ["", "Before", "After"], rows, numbers),
        html.aside(f"{_APPARENT} The score, and so the order in which it puts patients, stays."),
        *(
            html.notice(caveat.text, "warning")
            for caveat in report.caveats
            if caveat.kind != "simulated" and caveat.text not in found.warnings
        ),
    ]


def _calibration(report: Report, name: str, title: str) -> list[Block]:
    return [html.heading(title, 3), *components.attempt(lambda: [calibration_plot(report, name)])]


def anchored_headline(report: Report, model: Model) -> list[Block]:
    source = model.spec.curve or model.spec.probability
    assert source
    answer = f"{model.name} now has {'a survival curve' if model.spec.curve else 'risks'} from these patients"
    return [
        common.answer(answer + badges(report)),
        html.aside(source.note),
    ]


def anchored(report: Report) -> list[Block]:
    return [
        *_calibration(report, report.reference, "Predicted against observed risk"),
        html.aside(_APPARENT),
    ]


def edited(before: Model, after: Model, changes: int) -> list[Block]:
    yours = (
        f"with {counted(changes, 'number')} of yours"
        if changes
        else "unchanged. Type over any of its numbers"
    )
    return [
        common.answer(f"A copy of {before.name}, {yours}"),
        *(html.aside(note) for note in after.spec.notes if note not in before.spec.notes),
    ]
