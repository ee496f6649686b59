"""One result five ways (words, curve, icons, bars, table), with the rival models beside it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, curve_sets, quotable, quotes_risk
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, notice, swatch, table, template
from explorer.figures.patient import words
from explorer.figures.patient.agreement import agreement
from explorer.figures.patient.curves import Line, curve_chart
from explorer.formats import is_missing, percent, whole, years
from explorer.scoring.model import Model

_ROUND_YEARS = (1, 3, 5, 10, 20)


class _Fate(NamedTuple):
    """One kind of icon."""

    style: str
    icons: int
    people: str
    outcome: str


def _fate(style: str, icons: int, outcome: str, probability: float | None = None) -> _Fate:
    """With a probability, no icon at all reads "fewer than 1", as in the sentence."""
    count = str(icons)
    if probability is not None and whole(probability) == icons:
        count = words.people(probability)
    return _Fate(style, icons, count, words.agreeing(outcome, count))


def icons(result: PatientResult, colour: str) -> Markup:
    """100 people. Those whom the sentence counts are filled."""
    model, chance = result.model, result.headline
    spec = model.spec
    if not chance.is_given:
        return Markup()
    least, most = (chance.low, chance.high) if is_missing(chance.value) else (chance.value, chance.value)
    fates = [_fate("pe-counted", whole(least), words.quoted_outcome(model), least)]
    if whole(most) > whole(least):
        fates.append(_fate("pe-open", whole(most) - whole(least), "could be either"))
    rest = 100 - whole(most)
    if spec.competing and not is_missing(chance.value + chance.competing):
        others = min(whole(chance.competing), rest)
        fates.append(_fate("pe-competing", others, f"{spec.competing.event} first", chance.competing))
        fates.append(_fate("pe-rest", rest - others, "have had neither", 1 - most - chance.competing))
    elif spec.outcome_kind.counts_competing:
        fates.append(_fate("pe-rest", rest, "have not, counting those who died first", 1 - most))
    else:
        fates.append(_fate("pe-rest", rest, spec.event_free if quotes_risk(model) else spec.event, 1 - most))
    return template("patient/icons", fates=fates, colour=colour, proviso=words.proviso(model))


def card(result: PatientResult, colour: str, lead: Model) -> Markup:
    """A model's group, score and bar. What it predicts is named unless `lead` predicts the same."""
    model, chance = result.model, result.headline
    lines: list[str] = []
    if not chance.is_given:
        lines.append("No score or curve." if result.withheld else words.why_no_figure(result)[1])
    elif not (lead.spec.curve and model.spec.comparable_with(lead.spec)):
        lines.append(words.upper_first(words.with_proviso(words.quantity(model), model)))
    reason_names_unknowns = not chance.is_given and not result.withheld and quotable(model, result.horizon)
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
            cells = [_competing_cell(result, time) for time in times]
            rows.append([f"and who {model.spec.competing.event} first", *cells])
    caption = words.with_proviso(f"{words.quantity(first.model)}, with its range", first.model)
    return table(["Model", *map(years, times)], rows, words.upper_first(caption))


def _cell(result: PatientResult, time: float) -> str:
    chance = result.at(time)
    return words.with_range(chance) if chance.is_given else words.why_no_figure(result, time)[0]


def _competing_cell(result: PatientResult, time: float) -> str:
    risk = result.at(time).competing
    return words.why_no_figure(result, time)[0] if is_missing(risk) else percent(risk)


@lru_cache(maxsize=8)
def source(model: Model) -> Markup:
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
    return template("patient/source", model=model, statuses=statuses)


def cautions(results: Sequence[PatientResult], focus: PatientResult) -> Markup:
    """Cautions, and why a result is withheld unless the sentence says so already."""
    return Markup().join(
        notice(f"{result.model.title}. {remark}", "warning")
        for result in results
        for remark in result.remarks
        if not (result is focus and result.withheld)
    )


def overview(
    results: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str], height: int = 270
) -> list[Block]:
    """The sentence, curve and icons of the model in focus, then every model's card."""
    sets = sorted(curve_sets(results), key=lambda members: focus not in members)
    pictures: list[Block] = [
        curve_chart([Line(one, one.model.title, colours[one.model.id]) for one in members], [focus], height)
        for members in sets
    ]
    if focus.headline.is_given:
        pictures.insert(1, icons(focus, colours[focus.model.id]))
    cards = [card(result, colours[result.model.id], focus.model) for result in results]
    return [
        words.sentence(focus),
        Row(pictures, "pe-row pe-wide-first"),
        Row(cards, "pe-cards"),
        agreement(results) + cautions(results, focus),
    ]


def result_view(
    results: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str]
) -> list[Block]:
    blocks = [*overview(results, focus, colours), source(focus.model)]
    if sets := curve_sets(results):
        blocks += [table_by_year(members, colours) for members in sets]
        key = (
            f"The shading is the {words.range_name(focus.model)}, widened by any unknown input. Dots mark "
            "the times that anchor a curve; between them it is interpolated."
        )
        blocks.append(aside(key))
    return blocks
