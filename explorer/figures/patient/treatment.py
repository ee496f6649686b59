"""What treatment adds, in words, bars and a table."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, cycle

from markupsafe import Markup

from explorer.analysis.patient.benefit import Benefit, Gain, given_treatments, number_needed_to_treat
from explorer.analysis.patient.result import PatientResult
from explorer.analysis.patient.what_if import Span
from explorer.figures.html import aside, table, template
from explorer.figures.patient import words
from explorer.figures.patient.cells import annotated
from explorer.figures.patient.states import TREATMENT_COLOURS
from explorer.formats import number, whole


def _per_100(span: Span) -> str:
    return words.from_to(*(number(100 * end, 1, signed=bool(end)) for end in span))


def _percent(span: Span) -> str:
    """To one decimal, as the gains are, since a small one matters."""
    return words.from_to(*(f"{number(100 * end, 1)}%" for end in span))


def _needed(gain: float) -> str:
    if gain == 0:
        return "no gain"
    count = number_needed_to_treat(abs(gain))
    text = "over 1,000" if count > 1000 else f"{count:,}"
    return text if gain > 0 else f"{text} for one harmed"


def _needed_span(span: Span) -> str:
    """A span that passes through no gain says so, since the number needed then has no upper end."""
    ends = [_needed(span.most), _needed(span.least)]
    return f"{ends[0]}, through no gain, to {ends[1]}" if span.least < 0 < span.most else words.from_to(*ends)


def _cells(gain: Gain) -> list[str]:
    if gain.bounds == gain.estimate:
        return [annotated(_per_100(gain.estimate)), _needed_span(gain.estimate)]
    return [
        template("patient/bounded", figure=write(gain.estimate), bounds=write(gain.bounds))
        for write in (_per_100, _needed_span)
    ]


def _bar(benefit: Benefit, step_count: int, colour: str) -> Markup:
    """The event-free without treatment, and what the first steps add: at least, and hatched at most."""
    steps = benefit.steps[:step_count]
    ends = accumulate([benefit.untreated.least, *(step.gain.estimate.least for step in steps)])
    layers = list(zip(ends, chain([colour], cycle(TREATMENT_COLOURS)), strict=False))
    most = steps[-1].event_free.most if steps else benefit.untreated.most
    return template("patient/stacked_bar", layers=layers[::-1], most=most if benefit.is_open else None)


def benefit_table(benefit: Benefit, colour: str) -> Markup:
    """A row, with its bar, for no treatment and for each that is added; then a note on how to read it."""
    result, these = benefit.treated, words.these_treatments(len(benefit.steps))
    rows: list[list[str]] = [[f"Without {these}", _percent(benefit.untreated), "", ""]]
    rows += [[f"+ {step.title}", _percent(step.event_free), *_cells(step.gain)] for step in benefit.steps]
    if len(benefit.steps) > 1:
        rows.append(["Together", _percent(benefit.steps[-1].event_free), *_cells(benefit.total)])
    header = [
        "Treatment",
        words.as_label(words.event_free(result.model)),
        "Adds, per 100",
        "Number needed to treat",
    ]
    if benefit.stacks:
        header.insert(2, "")
        for step_count, row in enumerate(rows):
            row.insert(2, _bar(benefit, step_count, colour))
    caption = words.with_proviso(f"What treatment adds{words.at_horizon(result)}", result.model)
    return table(header, rows, caption) + aside(" ".join(_notes(benefit)))


def _notes(benefit: Benefit) -> Sequence[str]:
    notes = ["The number needed to treat is how many are treated for one of them to gain."]
    if len(benefit.steps) > 1:
        notes.append("Each treatment is added to those above it: the order changes the parts, not the total.")
    if benefit.total.bounds != benefit.total.estimate:
        notes.append("In brackets, the treatments' ratios are at their limits.")
    if benefit.is_open:
        notes.append("A span covers all that the unknown inputs could be.")
    if benefit.layers is None:
        notes.append("So much is unknown that the gains are not stacked. Give more of the inputs.")
    elif not benefit.stacks:
        notes.append(
            f"A treatment {'may do' if benefit.is_open else 'does'} harm here, so the gains are not stacked."
        )
    elif benefit.is_open:
        notes.append(
            "The curve, icons and bars stack the least of each span, and hatch what that leaves open."
        )
        if benefit.treated.model.spec.has_range:
            notes.append("They leave out the model's own uncertainty.")
    else:
        notes.append("The icons are rounded so that they add up to 100.")
    return notes


def benefit_sentence(benefit: Benefit) -> Markup:
    """How many more of the 100 are event-free because they were treated."""
    estimate, bounds = benefit.total
    least, most = (whole(end) for end in estimate)
    if estimate == (0, 0):
        change = "no more"
    elif least == most == 0:
        change = "fewer than 1 more" if estimate.most > 0 else "almost as many"
    elif least < 0 < most:
        change = f"from {-least} fewer to {most} more"
    else:
        sizes = sorted([abs(least), abs(most)])
        change = f"{words.from_to(*map(str, sizes))} {'more' if most > 0 else 'fewer'}"
    outcome = words.event_free(benefit.treated.model)
    is_singular = change in ("1 more", "1 fewer", "fewer than 1 more")
    limits = [whole(end) for end in bounds]
    needed = number_needed_to_treat(estimate.least)
    return template(
        "patient/gain",
        these=words.these_treatments(len(benefit.steps)),
        them="it" if len(benefit.steps) == 1 else "them",
        change=change,
        outcome=words.agreeing(outcome, 1) if is_singular else outcome,
        bounds="" if limits == [least, most] else words.from_to(*(number(end, 0) for end in limits)),
        needed=_needed_span(estimate) if math.isfinite(needed) else "",
    )


def why_no_benefit(result: PatientResult) -> Markup:
    """For a model with treatments, where there is no benefit to show."""
    if not result.headline.is_given:
        return Markup()
    if given := given_treatments(result.model, result.patient):
        end = result.model.scored({**result.patient, **dict.fromkeys(given)}).end()
        if end.years < result.horizon:
            return aside(f"What treatment adds cannot be shown: the {end.text}.")
        return aside("Too many inputs are unknown to say what treatment adds. Give more of them.")
    if set(result.open_inputs).isdisjoint(result.model.spec.treatments):
        return aside("This is with none of the listed treatments. Choose one to see what it adds.")
    return aside("Say which treatments are given to see what each adds.")
