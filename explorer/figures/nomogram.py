"""A nomogram: a ruler of points for each input, and rulers that turn their total into a result.

The input with the widest effect spans 100 points.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.patient.points import additive_sum, group_starts, survival_along
from explorer.analysis.patient.result import PatientResult, quotes_risk, results_at_horizon
from explorer.figures import charts
from explorer.figures.blocks import Block
from explorer.figures.html import aside, heading, notice
from explorer.figures.patient import words
from explorer.figures.patient.rulers import Ruler, Tick, ruler_chart
from explorer.formats import is_missing, listed, percent
from explorer.scoring.conditions import Bounds, lower_first
from explorer.scoring.formula import DECIMALS
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model, Patient
from explorer.scoring.patients import read_patients
from explorer.scoring.terms import Term

_GUIDE = (
    "Read each input's points on the top ruler and add them up. Find that total on its own ruler, and read "
    "straight down. The dots are this patient, whose total is rounded after adding."
)
_TENTHS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
"""Survivals that are always marked."""
_TAILS = (0.95, 0.05, 0.98, 0.01, 0.99)
"""Survivals that are marked where there is room."""
_ROUNDING = 1e-8
"""Keeps the extreme patients on the ruler of totals, whatever the rounding of their sums."""


class _Scale(NamedTuple):
    """What one input adds to the sum."""

    ticks: list[Tick]
    least: float
    most: float
    own: float
    """For this patient. NaN if the input is unknown."""


def nomogram(model: Model, patient: Patient, horizon: float | None = None) -> list[Block]:
    """The model as rulers of points, with this patient marked; or a sentence on why it has none.

    Parameters
    ----------
    model : Model
    patient : mapping
    horizon : float, optional
        The time, in years, of the ruler of survival or risk. By default the model's own.
    """
    spec, additive = model.spec, additive_sum(model.spec)
    if additive is None and "score" not in spec.sums:
        return [f"{model.title} places patients by rules and adds up no score, so it has no nomogram."]
    if additive is None:
        return [f"In {model.title} a whole sum counts only for some patients, which a nomogram cannot show."]
    codes = read_patients(patient, spec.inputs).codes
    if unknown := [
        lower_first(spec.inputs[name].label) for name in additive.held if np.isnan(codes[name][0])
    ]:
        return [f"The rulers of {model.title} depend on what is unknown: {listed(unknown)}."]
    (result,) = results_at_horizon(model, [patient], spec.horizon if horizon is None else horizon)
    reference = {name: np.array([input_spec.typical]) for name, input_spec in spec.inputs.items()}
    reference |= {name: codes[name] for name in additive.held}
    reference_total = float(model.formula.values(reference)[additive.name][0])

    def added(name: str, values: Any) -> Floats:
        changed = reference | {name: np.asarray(values, dtype=float)}
        return (model.formula.values(changed)[additive.name] - reference_total).round(DECIMALS - 1)

    scales = {
        name: _scale(model, terms, name, codes[name][0], partial(added, name))
        for name, terms in additive.terms.items()
    }
    per_point = max((scale.most - scale.least for scale in scales.values()), default=0) / 100
    if not per_point:
        return [f"No input changes the score of {model.title}, so it has no nomogram."]

    rulers = [Ruler("Points", 100, [Tick(at, str(at)) for at in range(0, 101, 10)])]
    for name, scale in scales.items():
        points = math.nan if result.withheld else (scale.own - scale.least) / per_point
        title = f"{spec.inputs[name].label}: {spec.inputs[name].show(patient.get(name))}"
        if not is_missing(points):
            title += f" → {points:.0f} points"
        ticks = [tick._replace(at=(tick.at - scale.least) / per_point) for tick in scale.ticks]
        rulers.append(Ruler(title, (scale.most - scale.least) / per_point, ticks, points))
    least, most = sum(scale.least for scale in scales.values()), sum(scale.most for scale in scales.values())
    along = reference_total + np.linspace(least - _ROUNDING, most + _ROUNDING, 2001)
    totals = _Totals(result, additive.name, along, per_point)

    # Within the chart, so that a saved picture says whose it is and what it assumes.
    small_print = [f"By {model.title}."]
    if additive.held:
        held = [
            f"{spec.inputs[name].label}: {spec.inputs[name].show(patient.get(name))}"
            for name in additive.held
        ]
        small_print.append(f"These rulers are only for {'; '.join(map(lower_first, held))}.")
    if totals.has_chance:
        small_print.append(spec.assumption)
    titles = [ruler.title for ruler in [*rulers[1:], *totals.rulers]]
    text = f"Nomogram. {'. '.join(titles)}. {' '.join(small_print)}"
    colour = charts.colour(model.id)
    chart = ruler_chart(rulers, totals.rulers, small_print, colour, text, f"nomogram-{model.id}")
    blocks: list[Block] = [heading(model.title)]
    if result.withheld:
        blocks.append(notice(result.remarks[0], "warning"))
    return [*blocks, chart, aside(" ".join([_GUIDE, *totals.notes]))]


class _Totals:
    """The rulers that are read from the total, and notes on any that needs one or cannot be drawn."""

    def __init__(self, result: PatientResult, sum_name: str, totals: Floats, per_point: float) -> None:
        self._result, self._model, self._sum_name, self._totals = result, result.model, sum_name, totals
        self._scored = result.model.scored(result.patient)
        own_total = math.nan if result.withheld else float(self._scored.settled(sum_name)[0])
        self._mark = self._place(own_total)
        self.rulers: list[Ruler] = []
        self.notes: list[str] = []
        self.has_chance = False

        most_points = (totals[-1] - totals[0]) / per_point
        ticks = [Tick(100 * at / most_points, f"{at:g}") for at in _round_numbers(0, most_points)]
        self._add("Total points", f"{(own_total - totals[0]) / per_point:.0f}", ticks)
        sums = self._model.spec.sums
        if sum_name != "score" and "score" in sums and all(term.input != "score" for term in sums[sum_name]):
            self.notes.append("The points follow the weights of the curve, which are not those of the score.")
        self._add_chance()
        if self._model.spec.groups:
            self._add_groups()

    def _place(self, total: float) -> float:
        return float(100 * (total - self._totals[0]) / (self._totals[-1] - self._totals[0]))

    def _add(self, title: str, reading: str, ticks: list[Tick]) -> None:
        self.rulers.append(
            Ruler(title if is_missing(self._mark) else f"{title}: {reading}", 100, ticks, self._mark)
        )

    def _add_chance(self) -> None:
        model, horizon = self._model, self._result.horizon
        spec = model.spec
        if not self._result.reaches_horizon:
            if not self._result.withheld:
                self.notes.append(words.why_no_figure(self._result)[1])
            return
        survival = survival_along(model, self._sum_name, self._totals, horizon, self._scored.risk_drivers)
        if survival is None:
            self.notes.append("The total alone does not settle the risk, so that has no ruler.")
            return
        title = words.upper_first(words.quantity(model)) + words.at_horizon(self._result)
        self._add(title, percent(self._result.headline.value), self._chance_ticks(survival))
        if spec.competing:
            self.notes.append("The ruler of risk holds this patient's own hazard of the competing event.")
        self.has_chance = True

    def _chance_ticks(self, survival: Floats) -> list[Tick]:
        totals = self._totals

        def label(level: float) -> str:
            return percent(1 - level if quotes_risk(self._model) else level)

        if self._model.spec.curve_follows_group:
            steps = [0, *np.flatnonzero(np.diff(survival)) + 1]
            return [Tick(self._place(totals[at]), f"{label(survival[at])} from here", None) for at in steps]

        order = np.argsort(survival)

        def marks(levels: tuple[float, ...], lane: int | None) -> list[Tick]:
            return [
                Tick(self._place(np.interp(level, survival[order], totals[order])), label(level), lane)
                for level in levels
                if survival.min() < level < survival.max()
            ]

        ends = [Tick(0, label(survival[0])), Tick(100, label(survival[-1]))]
        return [*marks(_TENTHS, None), *marks(_TAILS, 0), *ends]

    def _add_groups(self) -> None:
        spec = self._model.spec
        starts = group_starts(self._model, self._sum_name, self._totals, self._scored.risk_drivers)
        if not starts:
            self.notes.append(f"The total alone does not settle the {spec.group_word}, so that has no ruler.")
            return
        ticks = [Tick(self._place(total), f"{spec.group_names[rank]} →", None) for total, rank in starts]
        self._add(words.upper_first(spec.group_word), self._result.group or "open", ticks)


def _scale(model: Model, terms: list[Term], name: str, code: float, added: Callable[[Any], Floats]) -> _Scale:
    """`added` gives what the input adds to the sum at some of its codes, and `code` is the patient's."""
    input_spec = model.spec.inputs[name]
    own = math.nan if math.isnan(code) else float(added([code])[0])
    if input_spec.kind == "number" and any(factor.input == name for term in terms for factor in term.factors):
        low, high = np.nanmin([input_spec.span[0], code]), np.nanmax([input_spec.span[1], code])
        is_curved = len(terms) > 1 or terms[0].form != "linear"
        values = _round_numbers(low, high, 30 if is_curved else 12, input_spec.integer)
        cuts = np.clip(model.possibilities.cuts(name), low, high)
        everywhere = np.r_[added([*np.linspace(low, high, 200), *values, *cuts]), own]
        return _Scale(_number_ticks(values, added(values)), np.nanmin(everywhere), np.nanmax(everywhere), own)

    if input_spec.kind == "number":
        labels = _bands(terms, name)
    else:
        labels = dict(enumerate(map(input_spec.show, input_spec.choices)))
        if input_spec.unknown_code == len(labels):
            labels = {**labels, len(labels): "unknown"}
    together: dict[float, list[str]] = {}
    for at, label in zip(added(list(labels)).tolist(), labels.values(), strict=True):
        together.setdefault(at, []).append(label)
    ticks = [Tick(at, _joined(together[at]), None) for at in sorted(together)]
    return _Scale(ticks, min(together), max(together), own)


def _joined(labels: list[str]) -> str:
    whole = ", ".join(labels)
    return whole if len(whole) <= 30 or len(labels) == 1 else f"{labels[0]} and {len(labels) - 1} more"


def _bands(terms: list[Term], name: str) -> Mapping[Any, str]:
    """A value within each stretch between the cuts, with its name."""
    sides = {
        cut: ("≤", ">") if side in ("above", "at_most") else ("<", "≥")
        for term in terms
        if isinstance(test := term.when[name], Bounds)
        for side, cut in test.cuts.items()
    }
    cuts = sorted(sides)
    labels = {np.nextafter(cuts[0], -np.inf): f"{sides[cuts[0]][0]} {cuts[0]:g}"}
    labels |= {(a + b) / 2: f"{sides[a][1]} {a:g}, {sides[b][0]} {b:g}" for a, b in pairwise(cuts)}
    return labels | {np.nextafter(cuts[-1], np.inf): f"{sides[cuts[-1]][1]} {cuts[-1]:g}"}


def _round_numbers(low: float, high: float, most: int = 12, whole: bool = False) -> Floats:
    rough = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(rough))
    step = max(next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough), whole)
    return np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1, dtype=float) * step


def _number_ticks(values: Floats, points: Floats) -> list[Tick]:
    """Values with the same points share a tick. Where the effect turns back, the labels move down a line."""
    ticks: list[Tick] = []
    lane, heading = 0, 0.0
    for at, pairs in groupby(zip(points.tolist(), values.tolist(), strict=True), key=lambda pair: pair[0]):
        first, *rest = (f"{value:g}".replace("-", "−") for _, value in pairs)
        direction = np.sign(at - ticks[-1].at) if ticks else 0.0
        if direction * heading < 0:
            lane += 1
        heading = direction
        ticks.append(Tick(at, f"{first} to {rest[-1]}" if rest else first, lane))
    # The two ends have first claim on the room for labels.
    return [ticks[0], ticks[-1], *ticks[1:-1]] if len(ticks) > 1 else ticks
