"""A nomogram: a ruler of points for each input, and rulers that turn their total into a result.

The input with the widest effect spans 100 points. Positions are in hundredths of the chart's width,
and labels are spaced so that they do not touch on a phone.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.figures import charts
from explorer.figures.blocks import Block
from explorer.figures.html import aside, notice
from explorer.formats import percent, years
from explorer.scoring.assessment import Assessment
from explorer.scoring.conditions import Bounds
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.terms import Term

_GUIDE = (
    "Read each input's points on the top ruler and add them up. Find that total on its own ruler, and read "
    "straight down. The dots are this patient, whose total is rounded after adding."
)
_LETTER = 2.3
"""The width of a letter on a phone."""
_LINE = 14
"""The height of a line of labels, in pixels."""
_SURVIVALS = (0.5, 0.9, 0.1, 0.8, 0.2, 0.95, 0.7, 0.3, 0.6, 0.4, 0.05, 0.98, 0.01, 0.99)


class Tick(NamedTuple):
    at: float
    label: str
    lane: int | None = 0
    """The line that its label goes on, if there is room. None takes the first line that has room."""


class Ruler(NamedTuple):
    title: str
    length: float
    ticks: list[Tick]
    mark: float = math.nan
    """Where the patient is."""


class _Scale(NamedTuple):
    """What one input adds to the score."""

    ticks: list[Tick]
    least: float
    most: float


def nomogram(model: Model, patient: Mapping[str, Any], horizon: float | None = None) -> list[Block]:
    spec = model.spec
    if "score" not in spec.sums:
        return [f"{model.name} places patients by rules and adds up no score, so it has no nomogram."]
    if any(len(term.subjects) > 1 or term.input in spec.sums for term in spec.sums["score"]):
        return [f"In {model.name} one input's effect depends on another, which a nomogram cannot show."]
    time = spec.horizon if horizon is None else horizon
    found = model.assess(patient, min(time, spec.curve.end) if spec.curve else time)
    own = {part.inputs[0]: part for part in model.explanation(patient).contributions}
    names = list(dict.fromkeys(term.subjects[0] for term in spec.sums["score"]))
    scales = {name: _scale(model, name, spec.inputs[name].encode(patient.get(name), name)) for name in names}
    per_point = max(scale.most - scale.least for scale in scales.values()) / 100
    if not per_point:
        return [f"No input changes the score of {model.name}, so it has no nomogram."]

    rulers = [Ruler("Points", 100, [Tick(at, str(at)) for at in range(0, 101, 10)])]
    for name, scale in scales.items():
        points = (own[name].points - scale.least) / per_point if name in own else math.nan
        title = f"{spec.inputs[name].label}: {own[name].value}" if name in own else spec.inputs[name].title
        title += "" if math.isnan(points) else f" → {points:.0f} points"
        ticks = [tick._replace(at=(tick.at - scale.least) / per_point) for tick in scale.ticks]
        rulers.append(Ruler(title, (scale.most - scale.least) / per_point, ticks, points))
    least, most = (
        sum(ends) for ends in zip(*[(each.least, each.most) for each in scales.values()], strict=True)
    )
    totals = list(_totals(model, found, time, least, most, per_point))

    text = f"Nomogram of {model.name}. " + ". ".join(ruler.title for ruler in [*rulers[1:], *totals]) + "."
    return [
        *([notice(found.remarks(0)[0], "warning")] if found.withheld[0] else []),
        _chart(rulers, totals, charts.colour(model.id), text, f"nomogram-{model.id}"),
        aside(_GUIDE),
    ]


def _scale(model: Model, name: str, code: float) -> _Scale:
    known = model.spec.inputs[name]
    terms = [term for term in model.spec.sums["score"] if term.subjects == [name]]

    def added(codes: Any) -> Floats:
        return model.formula.total(terms, {name: np.asarray(codes, dtype=float)})

    low, high = np.nanmin([known.span[0], code]), np.nanmax([known.span[1], code])
    if known.kind == "number" and any(term.input for term in terms):
        curved = len(terms) > 1 or terms[0].form != "linear"
        values = _round_numbers(low, high, 30 if curved else 12, known.integer)
        everywhere = added(
            [
                *np.linspace(low, high, 200),
                *values,
                *np.clip(model.possibilities.cuts(name), low, high),
                np.nan_to_num(code, nan=low),
            ]
        )
        return _Scale(_number_ticks(values, added(values)), everywhere.min(), everywhere.max())
    labels = (
        _bands(terms, name) if known.kind == "number" else dict(enumerate(map(known.show, known.choices)))
    )
    together: dict[float, list[str]] = {}
    for at, label in zip(added(list(labels)).tolist(), labels.values(), strict=True):
        together.setdefault(at, []).append(label)
    ticks = [Tick(at, _joined(together[at]), None) for at in sorted(together)]
    return _Scale(ticks, min(together), max(together))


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
        lane, heading = lane + int(direction * heading < 0), direction
        ticks.append(Tick(at, f"{first} to {rest[-1]}" if rest else first, lane))
    return [ticks[0], *ticks[:0:-1][:1], *ticks[1:-1]]


def _totals(
    model: Model, found: Assessment, time: float, least: float, most: float, per_point: float
) -> Iterator[Ruler]:
    spec, score, total = model.spec, float(found.score[0]), (most - least) / per_point

    def place(value: Any) -> Any:
        return 100 * (value - least) / (most - least)

    mark, known = place(score), not math.isnan(score)
    ticks = [Tick(100 * at / total, f"{at:g}") for at in _round_numbers(0, total)]
    yield Ruler("Total points" + f": {(score - least) / per_point:.0f}" * known, 100, ticks, mark)

    scores = np.linspace(least, most, 2001)
    values = {"score": scores}
    if spec.curve and spec.curve.anchored_from <= time <= spec.curve.end and time > 0:
        terms = spec.sums[spec.curve.sum]
        if spec.curve.sum != "score" and all(term.subjects == ["score"] for term in terms):
            values[spec.curve.sum] = model.formula.total(terms, values)
        if spec.curve.sum in values:
            survival = model.formula.survival(values, np.array(time))
            order = np.argsort(survival)
            ticks = [
                Tick(place(np.interp(level, survival[order], scores[order])), percent(level))
                for level in _SURVIVALS
                if survival.min() < level < survival.max()
            ]
            ticks += [Tick(0, percent(survival[0])), Tick(100, percent(survival[-1]))]
            title = f"{spec.endpoint[:1].upper()}{spec.endpoint[1:]}, {years(time)}"
            yield Ruler(title + f": {percent(found.survival[0])}" * known, 100, ticks, mark)
    cuts = [
        (group, when.get("score")) for group in spec.groups for when in group.when if list(when) == ["score"]
    ]
    ticks = [
        Tick(at, f"{group.name} from here", None)
        for group, test in cuts
        if isinstance(test, Bounds) and 0 <= (at := place(min(test.cuts.values()))) <= 100
    ]
    if ticks:
        placed = "" if math.isnan(found.rank[0]) else f": {spec.group_names[int(found.rank[0])]}"
        yield Ruler(spec.group_word.capitalize() + placed, 100, sorted(ticks), mark)


def _labels(ticks: list[Tick]) -> Iterator[tuple[Tick, int, str]]:
    """Each label that has room, with its line and its plotly position. Earlier ticks have first claim."""
    taken: list[tuple[int, float, float]] = []
    for tick in ticks:
        width = _LETTER * len(tick.label)
        side, left = "center", tick.at - width / 2
        if left + width > 104:
            side, left = "left", tick.at - width
        elif left < -4 or (tick.lane is None and len(tick.label) > 3 and tick.at + width < 104):
            side, left = "right", tick.at
        lanes = range(len(ticks)) if tick.lane is None else [tick.lane]
        for lane in lanes:
            if not any(
                lane == line and left < end + 1 and start - 1 < left + width for line, start, end in taken
            ):
                taken.append((lane, left, left + width))
                yield tick, lane, f"middle {side}"
                break


def _chart(inputs: list[Ruler], totals: list[Ruler], colour: str, text: str, name: str) -> charts.Chart:
    strokes: list[tuple[float, float]] = []
    titles, labels, marks, top = [], [], [], 12
    for ruler in [*inputs, *totals]:
        top += 16 * (ruler is totals[0])
        level, placed = top + 18, list(_labels(ruler.ticks))
        titles.append((-1.5, top, ruler.title, "middle right"))
        strokes += [(0, level), (ruler.length, level), (math.nan, math.nan)]
        for tick, lane, position in placed:
            strokes += [
                (tick.at, level),
                (tick.at, level + 5 + _LINE * lane * (tick.lane is None)),
                (math.nan, math.nan),
            ]
            labels.append((tick.at, level + 14 + _LINE * lane, tick.label, position))
        marks.append((ruler.mark, level))
        top = level + 38 + _LINE * max((lane for _, lane, _ in placed), default=0)

    def words(entries: list[tuple[float, Any, str, str]], **font: Any) -> charts.Trace:
        keys = ("x", "y", "text", "textposition")
        columns = dict(zip(keys, zip(*entries, strict=True), strict=True))
        return {"type": "scatter", "mode": "text", "textfont": font, "cliponaxis": False} | columns

    (x, y), (at, height) = np.transpose(strokes), np.transpose(marks)
    guide = {"color": charts.faint(colour, 0.4), "dash": "dot"}
    data = [
        charts.line(x, y, "Rulers", charts.GREY, line={"color": charts.GREY, "width": 1.2}),
        words(titles, size=13, weight=600),
        words(labels, size=11.5, color=charts.GREY),
        charts.line(at[len(inputs) :], height[len(inputs) :], "Total", colour, line=guide),
        charts.points(at, height, "This patient", colour, 11),
    ]
    across, down = (charts.axis("", visible=False, range=ends) for ends in ([-4, 104], [top, 0]))
    margin = {"l": 2, "r": 2, "t": 0, "b": 6}
    layout = charts.layout(across, down, top + 6, margin=margin, showlegend=False, hovermode=False)
    return charts.Chart(data, layout, text, name)
