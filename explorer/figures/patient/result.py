"""One result five ways (words, curve, icons, bars, table), with the rival models beside it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from markupsafe import Markup

from explorer.analysis.patient.benefit import Benefit, treatment_benefit
from explorer.analysis.patient.result import PatientResult, curve_sets, quotable, quotes_risk
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import aside, badge, notice, swatch, table, template
from explorer.figures.patient import words
from explorer.figures.patient.agreement import agreement
from explorer.figures.patient.curves import Line, curve_chart
from explorer.figures.patient.states import icons, is_stacked, quoted_colour, stacked_chart, states
from explorer.figures.patient.treatment import benefit_sentence, benefit_table, why_no_benefit
from explorer.formats import is_missing, percent, years
from explorer.scoring.model import Model

_ROUND_YEARS = (1, 3, 5, 10, 20)
_HEIGHT = 270


def card(result: PatientResult, colour: str, lead: Model) -> Markup:
    """A model's group, score and bar. What it predicts is named, unless that is `lead`'s survival."""
    model, chance = result.model, result.headline
    lines: list[str] = []
    if not chance.is_given:
        lines.append("No score or curve." if result.withheld else words.why_no_figure(result)[1])
    elif quotes_risk(model) or not (lead.spec.curve and model.spec.comparable_with(lead.spec)):
        lines.append(words.upper_first(words.with_proviso(words.quantity(model), model)))
    reason_names_unknowns = not chance.is_given and not result.withheld and result.reaches_horizon
    if result.open_inputs and not reason_names_unknowns:
        lines.append(f"Open, because {words.unknowns(result)}.")
    for outcome in model.spec.outcomes:
        if result.group in outcome.by_group:
            reported = outcome.by_group[result.group]
            lines.append(f"{outcome.label}: {reported} " + badge(outcome.status))
    return template(
        "patient/card",
        model=model,
        colour=colour,
        bar_colour=quoted_colour(model, colour),
        chance=chance,
        has_value=not is_missing(chance.value),
        has_range=not is_missing(chance.low),
        figure=words.with_range(chance) if chance.is_given else "",
        lines=lines,
        group=words.group_title(model, result.groups) if result.groups else "",
        score="" if is_missing(result.score) else words.score_text(model, result.score),
    )


def table_by_year(results: Sequence[PatientResult], colours: Mapping[str, str]) -> Markup:
    """Comparable results, at round years and at the horizon."""
    first = results[0]
    times = [
        time
        for time in sorted({first.horizon, *_ROUND_YEARS})
        if any(quotable(result.model, time) for result in results)
    ]
    rows: list[list[str]] = []
    for result in results:
        model = result.model
        rows.append([swatch(colours[model.id], model.title), *(_cell(result, time) for time in times)])
        if model.spec.competing:
            for state, outcome in [
                ("competing", words.competing_event(model)),
                ("event_free", words.event_free(model)),
            ]:
                rows.append([f"and who {outcome}", *(_share_cell(result, time, state) for time in times)])
    caption = words.quantity(first.model)
    if any(not is_missing(result.low[-1]) for result in results):
        caption += ", with its range"
    caption = words.with_proviso(caption, first.model)
    return table(["Model", *map(years, times)], rows, words.upper_first(caption))


def _cell(result: PatientResult, time: float) -> str:
    chance = result.at(time)
    return words.with_range(chance) if chance.is_given else words.why_no_figure(result, time)[0]


def _share_cell(result: PatientResult, time: float, state: str) -> str:
    if is_missing(result.at(time).value):
        return words.why_no_figure(result, time)[0]
    share = getattr(result.shares(time), state)
    if time == result.horizon and share.people not in (0, 100):
        # As the sentence and the icons have it.
        return f"{share.people}%"
    return percent(share.probability)


@lru_cache(maxsize=8)
def source(model: Model, with_summary: bool = False) -> Markup:
    """Who the model is for, where it comes from, what was changed, and the status of its numbers."""
    spec = model.spec
    terms = spec.sums.get("score", [])
    parts = {
        "Weights": [weight.status for term in terms if (weight := term.ratio or term.coefficient)],
        "Centring": [term.mean.status for term in terms if term.mean],
        "Groups": [group.status for group in spec.groups],
        "Curve": [spec.curve.status] if spec.curve else [],
    }
    statuses = {part: [*map(badge, dict.fromkeys(found))] for part, found in parts.items() if found}
    return template(
        "patient/source", model=model, statuses=statuses, summary=spec.summary if with_summary else ""
    )


def cautions(results: Sequence[PatientResult], focus: PatientResult) -> Markup:
    """Cautions, and why a result is withheld unless the sentence says so already."""
    return Markup().join(
        notice(f"{result.model.title}. {remark}", "warning")
        for result in results
        for remark in result.remarks
        if not (result is focus and result.withheld)
    )


def _comparison(
    results: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str], height: int
) -> Chart:
    return curve_chart(
        [Line(one, one.model.title, colours[one.model.id]) for one in results], [focus], height
    )


def pictures(
    results: Sequence[PatientResult],
    focus: PatientResult,
    benefit: Benefit | None,
    colours: Mapping[str, str],
    height: int = _HEIGHT,
) -> tuple[list[Block], list[Block]]:
    """The chart and icons that go with the sentence; and a chart for any other curves."""
    sets = sorted(curve_sets(results), key=lambda members: focus not in members)
    drawn: list[Block] = [_comparison(members, focus, colours, height) for members in sets]
    if not focus.headline.is_given:
        return drawn[:1], drawn[1:]
    fates = states(focus, benefit, colours[focus.model.id])
    if not focus.has_curve:
        return [icons(focus, fates)], drawn
    if not is_stacked(focus, benefit):
        return [drawn[0], icons(focus, fates)], drawn[1:]
    has_rivals = len(sets[0]) > 1
    return [stacked_chart(focus, fates, height - 12), icons(focus, fates)], drawn if has_rivals else drawn[1:]


def overview(
    results: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str], height: int = _HEIGHT
) -> tuple[list[Block], list[Block]]:
    """The answer of the model in focus, then every model's card; and, apart, the charts of other curves."""
    benefit = treatment_benefit(focus)
    drawn, other_charts = pictures(results, focus, benefit, colours, height)
    answer, treatment = words.sentence(focus), Markup()
    if benefit:
        answer += benefit_sentence(benefit)
        treatment = benefit_table(benefit, colours[focus.model.id])
    elif focus.model.spec.treatments:
        answer += why_no_benefit(focus)
    cards = [card(result, colours[result.model.id], focus.model) for result in results]
    blocks: list[Block] = [
        answer,
        Row(drawn, "pe-row pe-wide-first"),
        treatment,
        Row(cards, "pe-cards"),
        agreement(results) + cautions(results, focus),
    ]
    return blocks, other_charts


def _key(results: Sequence[PatientResult], focus: PatientResult) -> Markup:
    notes = []
    if focus.model.spec.probability:
        notes.append(f"{focus.model.title} has no time axis, so it has no curve and no table by year.")
    if focus.has_curve and focus.model.spec.has_range:
        notes.append(f"The range is the {words.range_name(focus.model)}, widened by any unknown input.")
    elif focus.has_curve:
        notes.append(f"{focus.model.title} comes with no measure of its own uncertainty.")
    if curve_sets(results):
        notes.append("A curve is interpolated between the times that anchor it, which any dots mark.")
    return aside(" ".join(notes)) if notes else Markup()


def result_view(
    results: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str]
) -> list[Block]:
    answer, other_charts = overview(results, focus, colours)
    tables = [table_by_year(members, colours) for members in curve_sets(results)]
    summary = aside(focus.model.spec.summary) if focus.model.spec.summary else Markup()
    return [summary, *answer, source(focus.model), *tables, Row(other_charts), _key(results, focus)]
