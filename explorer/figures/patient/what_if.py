"""What if: patient A against patient B, one input across its range, and each input changed alone."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from explorer.analysis.patient.result import PatientResult, by_endpoint, read
from explorer.analysis.patient.what_if import Sweep, each_alone, vary, whole_range
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import aside, heading, swatch, table
from explorer.figures.patient import words
from explorer.figures.patient.curves import survival_chart
from explorer.figures.patient.why import signed_bar
from explorer.formats import is_missing, number, percent, whole, years
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Input
from explorer.scoring.model import Patient

_MARK: dict[str, Any] = {"showlegend": False, "cliponaxis": False, "hovertemplate": "%{y:.0%}"}


def _points(before: float, after: float) -> str:
    """The difference of the two whole percentages shown, so that the reader's subtraction agrees."""
    if is_missing(before) or is_missing(after):
        return number(None)
    return f"{number(whole(after) - whole(before), 0, signed=True)} points"


def _summary(reading: PatientResult) -> str:
    parts = [words.group_title(reading.model, reading.groups)] if reading.groups else []
    if not is_missing(reading.headline.survival):
        parts.append(percent(reading.headline.survival))
    elif not is_missing(reading.score):
        parts.append(f"score {words.score_text(reading.model, reading.score)}")
    return ", ".join(parts) or "open"


def a_against_b(
    readings: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    inputs: Mapping[str, Input],
    pinned: Patient,
    patient: Patient,
    height: int = 280,
) -> list[Block]:
    before = {reading: read(reading.model, pinned, reading.horizon) for reading in readings}
    changes = [
        f"{lower_first(known.label)} {known.show(pinned.get(name))} → {known.show(patient.get(name))}"
        for name, known in inputs.items()
        if pinned.get(name) != patient.get(name)
    ]
    rows = [
        [
            swatch(colours[b.model.id], b.model.name),
            _summary(a),
            _summary(b),
            _points(a.headline.survival, b.headline.survival),
        ]
        for b, a in before.items()
    ]
    pair = [(before[focus], "Patient A", charts.GREY), (focus, "Patient B", colours[focus.model.id])]
    caption = f"Group, and survival at {years(focus.horizon)}"
    parts: list[Block] = [table(["Model", "A", "B", "Change"], rows, caption)]
    if focus.has_curve or before[focus].has_curve:
        parts.insert(0, survival_chart(pair, [before[focus], focus], height))
    told = (
        f"From A to B: {'; '.join(changes)}."
        if changes
        else "A and B are the same. Change an input to make B."
    )
    return [heading(f"Patient A and patient B, by {focus.model.name}"), told, Row(parts)]


def _sweep_chart(
    sweeps: Mapping[PatientResult, Sweep],
    focus: PatientResult,
    colours: Mapping[str, str],
    known: Input,
    current: Any,
) -> Chart:
    numeric, traces, spans = known.kind == "number", [], []

    def place(value: Any) -> Any:
        return value if numeric else known.show(value)

    for reading, sweep in sweeps.items():
        name, colour, x = reading.model.name, colours[reading.model.id], [*map(place, sweep.values)]
        if numeric and (reading is focus or np.isnan(sweep.risk).all()):
            traces.append(charts.band(x, sweep.low, sweep.high, colour))
        trace = charts.line(x, sweep.risk, name, colour, hovertemplate="%{y:.0%} at %{x}")
        traces.append(trace | {"mode": "lines+markers" if known.integer or not numeric else "lines"})
        if current is not None:
            here = [1 - reading.headline.survival]
            traces.append(charts.points([place(current)], here, "This patient", colour, 13, **_MARK))
        spans.append(f"{name} {percent(sweep.risk[0])} to {percent(sweep.risk[-1])}")
    first = next(iter(sweeps))
    values = sweeps[first].values
    scale = {"range": [values[0], values[-1]]} if numeric else {"type": "category", "automargin": True}
    layout = charts.layout(
        charts.axis(known.title, **scale),
        charts.percent_axis(f"Risk by {years(first.horizon)}"),
        280,
        showlegend=True,
    )
    text = f"The share who {first.model.spec.event}, across the range of {known.label}: {'; '.join(spans)}."
    return Chart(traces, layout, text, "risk-across-range")


def _runs(sweep: Sweep, known: Input) -> str:
    """Where along the range each group holds."""
    runs: list[str] = []
    for group, run in groupby(zip(sweep.groups, sweep.values, strict=True), key=lambda pair: pair[0]):
        values: list[Any] = [value for _, value in run]
        if known.kind != "number":
            where = ", ".join(map(known.show, values))
        else:
            start = f"{'above' if 0 < values[0] - round(values[0], 5) < 2e-7 else 'from'} {values[0]:.3g}"
            where = f"{start} {known.unit}".strip()
        runs.append(f"{group or 'open'} ({where})" if runs or known.kind != "number" else group or "open")
    return " → ".join(runs) if len(runs) > 1 else f"{sweep.groups[0] or 'open'} throughout"


def across_range(
    readings: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    name: str,
    known: Input,
    patient: Patient,
) -> list[Block]:
    values = whole_range([reading.model for reading in readings], name, known, patient.get(name))
    sweeps = {r: vary(r.model, patient, name, values, r.horizon) for r in readings}
    parts: list[Block] = [
        _sweep_chart({r: sweeps[r] for r in same}, focus, colours, known, patient.get(name))
        for same in by_endpoint(readings).values()
        if any(np.isfinite(sweeps[r].risk).any() or np.isfinite(sweeps[r].low).any() for r in same)
    ]
    rows = [
        [swatch(colours[r.model.id], r.model.name), _runs(sweep, known)]
        for r, sweep in sweeps.items()
        if r.model.spec.groups
    ]
    parts += [table(["Model", "Group along the range"], rows)] if rows else []
    return [heading(f"Across the range of {lower_first(known.label)}"), Row(parts, "pe-row pe-wide-first")]


def one_at_a_time(reading: PatientResult, colour: str, patient: Patient) -> list[Block]:
    model, now = reading.model, reading.headline.survival
    changes = [
        (f"{model.spec.inputs[name].label}: {model.spec.inputs[name].show(value)}", 1 - risk, score, group)
        for name, sweep in each_alone(model, patient, reading.horizon).items()
        for value, risk, score, group in zip(sweep.values, sweep.risk, sweep.score, sweep.groups, strict=True)
    ]
    sizes = [abs(survival - now) for _, survival, _, _ in changes if not is_missing(survival - now)]
    longest = max(sizes, default=0) or 1
    rows = [
        [
            label,
            words.score_text(model, score),
            group or number(None),
            percent(survival),
            _points(now, survival),
            signed_bar((survival - now) / longest, colour, both_ways=True),
        ]
        for label, survival, score, group in sorted(changes, key=lambda c: -abs(np.nan_to_num(c[1] - now)))
    ]
    header = [
        "If instead",
        "Score",
        model.spec.group_word.capitalize(),
        f"Survival at {years(reading.horizon)}",
    ]
    return [
        heading(f"Changing one input alone, by {model.name}"),
        table([*header, "Change", ""], rows),
        aside("These compare different patients. They are not the effects of treatments."),
    ]
