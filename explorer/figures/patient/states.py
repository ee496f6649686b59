"""What becomes of 100 people, as states that add up: the icons, the stacked bars and the stacked curve."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.analysis.patient.benefit import Benefit
from explorer.analysis.patient.result import PatientResult, quotes_risk
from explorer.analysis.patient.what_if import Span
from explorer.figures import charts
from explorer.figures.charts import Chart
from explorer.figures.html import template
from explorer.figures.patient import words
from explorer.figures.patient.curves import horizon_line, time_layout
from explorer.formats import is_missing, whole, years
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model

# Paul Tol's colour-blind-safe colours that no model has.
TREATMENT_COLOURS = ("#44AA99", "#DDCC77", "#CC6677", "#88CCEE", "#117733")
_EVENT_COLOUR, _COMPETING_COLOUR = "#e3e8ee", "#7d8997"
_OPEN_COLOUR = "#aab4c0"
_LINE = 14
"""The pixels that an entry may add to the legend."""


class State(NamedTuple):
    """Some of the 100."""

    style: str
    colour: str
    icons: int
    people: str
    outcome: str
    """Follows `people`: "are alive"."""
    name: str = ""
    """In a stacked curve's legend."""
    top: Any = None
    """The upper edge of its layer there."""


def _state(
    style: str, colour: str, icons: int, probability: float, outcome: str, name: str = "", top: Any = None
) -> State:
    people = words.people(probability, icons)
    return State(style, colour, icons, people, words.agreeing(outcome, people), name, top)


def quoted_colour(model: Model, colour: str) -> str:
    """With two causes the model's colour stands for the event-free, so its risk must have another."""
    return charts.GREY if model.spec.competing else colour


def is_stacked(result: PatientResult, benefit: Benefit | None) -> bool:
    """Whether there are gains to stack, or two causes with a figure each."""
    if benefit is not None and benefit.stacks:
        return True
    return result.model.spec.competing is not None and not is_missing(result.headline.value)


def states(result: PatientResult, benefit: Benefit | None, colour: str) -> list[State]:
    """In the order in which they are drawn."""
    if benefit is not None and benefit.stacks and benefit.is_open:
        return _stacked_spans(benefit, colour)
    return _stacked(result, benefit, colour) if is_stacked(result, benefit) else _counted(result, colour)


def _counted(result: PatientResult, colour: str) -> list[State]:
    """Those whom the sentence counts, any whom unknown inputs leave open, and the rest."""
    model, chance = result.model, result.headline
    colour = quoted_colour(model, colour)
    least, most = (chance.low, chance.high) if is_missing(chance.value) else (chance.value, chance.value)
    found = [_state("pe-counted", colour, whole(least), least, words.quoted_outcome(model))]
    if undecided := whole(most) - whole(least):
        found.append(_state("pe-open", colour, undecided, most - least, "could be either"))
    rest = model.spec.event_free if quotes_risk(model) else model.spec.event
    if model.spec.outcome_kind.counts_competing:
        rest = "have not, counting those who died first"
    return [*found, _state("pe-rest", colour, 100 - whole(most), 1 - most, rest)]


def _stacked(result: PatientResult, benefit: Benefit | None, colour: str) -> list[State]:
    """The event-free, those whom each treatment adds to them, and those with each event.

    So that the counts add up to 100, the first state takes what rounding the gains leaves.
    """
    model, spec, shares = result.model, result.model.spec, result.shares()
    outcome, competing = words.event_free(model), np.nan_to_num(result.competing)
    free = (1 - result.chance if quotes_risk(model) else result.chance) - competing
    if benefit is None or benefit.layers is None or not benefit.stacks:
        found = [_state("pe-counted", colour, *shares.event_free, outcome, words.as_label(outcome), free)]
    else:
        gains, these = benefit.whole_gains(), words.these_treatments(len(benefit.steps))
        name = f"Without {these}"
        anyway, outcome = shares.event_free.people - sum(gains), f"{outcome} even without {these}"
        untreated, tops = benefit.untreated.least, benefit.layers[:-2].cumsum(axis=0)
        found = [_state("pe-counted", colour, anyway, untreated, outcome, name, tops[0])]
        for step, count, top, own_colour in zip(benefit.steps, gains, tops[1:], cycle(TREATMENT_COLOURS)):
            gain, outcome = step.gain.estimate.least, f"more with {lower_first(step.title)}"
            found.append(_state("pe-gained", own_colour, count, gain, outcome, f"+ {step.label}", top))
    name = words.as_label(spec.event)
    found.append(_state("pe-rest", _EVENT_COLOUR, *shares.event, spec.event, name, 1 - competing))
    if spec.competing:
        outcome, top = words.competing_event(model), np.ones(len(result.times))
        found.append(
            _state(
                "pe-competing", _COMPETING_COLOUR, *shares.competing, outcome, words.as_label(outcome), top
            )
        )
    return found


def _stacked_spans(benefit: Benefit, colour: str) -> list[State]:
    """Each state at the least that the unknown inputs allow. Those left over could be in any."""
    assert benefit.layers is not None
    model, these = benefit.treated.model, words.these_treatments(len(benefit.steps))
    *free_tops, _, _ = benefit.layers.cumsum(axis=0)
    event, competing = benefit.layers[-2:]

    outcome = f"{words.event_free(model)} even without {these}"
    free = [_at_least("pe-counted", colour, benefit.untreated, outcome, f"Without {these}", free_tops[0])]
    for step, top, own_colour in zip(benefit.steps, free_tops[1:], cycle(TREATMENT_COLOURS)):
        outcome = f"more with {lower_first(step.title)}"
        free.append(_at_least("pe-gained", own_colour, step.gain.estimate, outcome, f"+ {step.label}", top))
    outcome = model.spec.event
    ended = [
        _at_least("pe-rest", _EVENT_COLOUR, benefit.event, outcome, words.as_label(outcome), 1 - competing)
    ]
    if model.spec.competing:
        outcome, top = words.competing_event(model), np.ones(len(event))
        ended.append(
            _at_least(
                "pe-competing", _COMPETING_COLOUR, benefit.competing, outcome, words.as_label(outcome), top
            )
        )

    left_over = 100 - sum(state.icons for state in [*free, *ended])
    if left_over < 0:
        # Rounding has overshot, as it can when the spans are narrow.
        largest = max([*free, *ended], key=lambda state: state.icons)
        fewer = largest._replace(icons=largest.icons + left_over)
        free, ended = ([fewer if state is largest else state for state in side] for side in (free, ended))
    outcome, top = "could be in any of these states", 1 - competing - event
    people = str(left_over) if left_over > 0 else "fewer than 1"
    undecided = State(
        "pe-open", _OPEN_COLOUR, max(left_over, 0), people, outcome, "Left open by unknowns", top
    )
    return [*free, undecided, *ended]


def _at_least(style: str, colour: str, span: Span, outcome: str, name: str, top: Floats) -> State:
    """Drawn at the least of its span, and worded as all of it."""
    least, most = map(whole, span)
    if least == most:
        return _state(style, colour, least, span.most, outcome, name, top)
    return State(style, colour, least, f"{least} to {most}", words.agreeing(outcome, most), name, top)


def icons(result: PatientResult, fates: Sequence[State]) -> Markup:
    """100 people, with a key."""
    return template("patient/icons", fates=fates, proviso=words.proviso(result.model))


def stacked_chart(result: PatientResult, layers: Sequence[State], height: int) -> Chart:
    """Each state's share over time, from where anything anchors the curve."""
    model = result.model
    curve = model.formula.curve
    # Without a treatment that is also a stratum, the curve may end sooner.
    anchored = (result.times >= curve.anchored_from) & ~np.isnan(layers[0].top)
    is_open = any(layer.style == "pe-open" for layer in layers)
    traces: list[charts.Trace] = []
    for layer in layers:
        trace = charts.line(
            result.times[anchored],
            layer.top[anchored],
            layer.name,
            layer.colour,
            step=curve.between == "step",
        )
        trace["line"]["width"] = 0
        trace |= {"fill": "tonexty" if traces else "tozeroy", "fillcolor": layer.colour}
        if layer.style == "pe-open":
            trace["fillpattern"] = {"shape": "/", "bgcolor": "#ffffff", "fgcolor": layer.colour, "size": 6}
        if layer.style == "pe-counted" and is_open:
            trace["hovertemplate"] = "at least %{y:.0%} at %{x:.3~g} years"
        elif layer.style in ("pe-counted", "pe-gained") and not is_open:
            trace["hovertemplate"] = "%{y:.0%} in all at %{x:.3~g} years"
        else:
            trace["hoverinfo"] = "skip"
        traces.append(trace)
    layout = time_layout(model, result.times[-1], "Of people like this", height + _LINE * len(layers))
    layout["legend"] |= {
        "title": charts.legend_title(model.title),
        "font": {"size": 11.5},
        "traceorder": "normal",
        # A hidden layer would hand its area to the next.
        "itemclick": False,
        "itemdoubleclick": False,
    }
    counts = "; ".join(f"{layer.people} {layer.outcome}" for layer in layers)
    subject = words.with_proviso(f"Stacked curve by {model.title}", model)
    text = f"{subject}. Of 100 people, at {years(result.horizon)}: {counts}."
    return Chart([*traces, horizon_line(result.horizon, charts.INK)], layout, text, "survival")
