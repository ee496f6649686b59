"""What if: patient A against patient B, one input across its range, and each input changed alone."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.analysis.patient.result import (
    PatientResult,
    comparable_sets,
    patient_result,
    quotable,
    quotes_risk,
)
from explorer.analysis.patient.what_if import (
    BESIDE_A_CUT,
    Alternative,
    Span,
    Sweep,
    contrast,
    each_alone,
    sweep,
    sweep_values,
)
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import aside, heading, swatch, table
from explorer.figures.patient import words
from explorer.figures.patient.cells import annotated, signed_bar
from explorer.figures.patient.curves import Line, curve_chart, layout_with_proviso
from explorer.formats import is_missing, number, percent
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Input
from explorer.scoring.model import Patient

_MARK: dict[str, Any] = {"showlegend": False, "cliponaxis": False, "hovertemplate": "%{y:.0%}"}
_SPANS = "A span covers all that the unknown inputs could be."


def _change(span: Span) -> str:
    """As in "+12 points" or "+15 to +26 points"."""
    if is_missing(span.least):
        return "no figure"
    ends = words.from_to(*(number(end, 0, signed=bool(end)) for end in span))
    unit = "point" if span.least == span.most and abs(span.most) == 1 else "points"
    return annotated(f"{ends} {unit}")


def _chance(result: PatientResult, span: Span) -> str:
    return words.percent_range(*span) or words.why_no_figure(result)[0]


def _summary(result: PatientResult, span: Span) -> Markup:
    """The chance, the range that the Result view gives, and the group."""
    chance = _chance(result, span)
    whole_range = words.percent_range(result.headline.low, result.headline.high)
    beneath = []
    if whole_range not in ("", chance):
        beneath.append(f"range {whole_range}")
    if result.groups:
        beneath.append(words.placing(result))
    return annotated(chance, *beneath)


def _subject(result: PatientResult) -> str:
    """As in "overall survival at 5 years"."""
    model = result.model
    return words.with_proviso(words.quantity(model) + words.at_horizon(result), model)


def a_against_b(
    results: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    inputs: Mapping[str, Input],
    pinned: Patient,
    with_chart: bool = True,
) -> list[Block]:
    """`results` are patient B's."""
    before = {result: patient_result(result.model, pinned, result.horizon) for result in results}
    with_risks = [result for result in results if result.model.spec.gives_risk]
    without_risks = [result for result in results if result not in with_risks]
    tables: list[Block] = []
    for members in comparable_sets(with_risks):
        rows = []
        for b in members:
            found = contrast(before[b], b)
            cells = [_summary(before[b], found.before), _summary(b, found.after), _change(found.change)]
            rows.append([swatch(colours[b.model.id], b.model.title), *cells])
        caption = words.upper_first(_subject(members[0]))
        tables.append(table(["Model", "A", "B", "Change"], rows, caption))
    if without_risks:
        rows = [
            [swatch(colours[b.model.id], b.model.title), words.placing(before[b]), words.placing(b)]
            for b in without_risks
        ]
        tables.append(table(["Model with no figure", "A", "B"], rows))
    if any(result.open_inputs for result in [*results, *before.values()]):
        tables.append(aside(f"{_SPANS} One that is unknown in both patients is the same in both."))

    parts: list[Block | list[Block]] = [tables]
    if with_chart and (focus.has_curve or before[focus].has_curve):
        lines = [
            Line(before[focus], "Patient A", charts.GREY),
            Line(focus, "Patient B", colours[focus.model.id]),
        ]
        parts.insert(0, curve_chart(lines, [before[focus], focus], 280, focus.model.title))
    title = heading(f"Patient A and patient B, by {focus.model.title}")
    return [title, _differences(inputs, pinned, focus.patient), Row(parts, "pe-row pe-wide-last")]


def _differences(inputs: Mapping[str, Input], a: Patient, b: Patient) -> str:
    changes = [
        f"{lower_first(input_spec.label)} {input_spec.show(a.get(name))} → {input_spec.show(b.get(name))}"
        for name, input_spec in inputs.items()
        if a.get(name) != b.get(name)
    ]
    if not changes:
        return "A and B are the same. Change an input to make B."
    return f"From A to B: {'; '.join(changes)}."


def _sweep_chart(
    sweeps: Mapping[PatientResult, Sweep],
    focus: PatientResult,
    colours: Mapping[str, str],
    input_spec: Input,
    current: Any,
) -> Chart:
    is_number = input_spec.kind == "number"
    traces, descriptions = [], []

    def place(value: Any) -> Any:
        return value if is_number else input_spec.show(value)

    for result, swept in sweeps.items():
        name, colour, x = result.model.title, colours[result.model.id], [*map(place, swept.values)]
        only_a_range = np.isnan(swept.risk).all()
        if is_number and (result is focus or only_a_range):
            traces.append(charts.band(x, swept.low, swept.high, colour))
        mode = "lines" if is_number and not input_spec.integer else "lines+markers"
        if only_a_range and not is_number:
            traces.append(charts.line(x, swept.low, name, colour, "dash", mode=mode, showlegend=False))
            traces.append(charts.line(x, swept.high, f"{name}, range", colour, "dash", mode=mode))
        else:
            traces.append(
                charts.line(x, swept.risk, name, colour, mode=mode, hovertemplate="%{y:.0%} at %{x}")
            )
        if current is not None:
            chance = result.headline.value
            risk = chance if quotes_risk(result.model) else 1 - chance
            traces.append(charts.points([place(current)], [risk], "This patient", colour, 13, **_MARK))
        ends = [_swept_risk(swept, position) for position in (0, -1)]
        descriptions.append(f"{name} {ends[0]} at the start, {ends[1]} at the end")

    first = next(iter(sweeps))
    values = sweeps[first].values
    scale = {"range": [values[0], values[-1]]} if is_number else {"type": "category", "automargin": True}
    axes = charts.axis(input_spec.title, **scale), charts.percent_axis("Risk" + words.at_horizon(first))
    layout = layout_with_proviso(*axes, 280, first.model)
    subject = words.with_proviso(f"The share who {first.model.spec.event}", first.model)
    text = f"{subject}, across the range of {lower_first(input_spec.label)}: {'; '.join(descriptions)}."
    return Chart(traces, layout, text, "risk-across-range")


def _swept_risk(swept: Sweep, position: int) -> str:
    if is_missing(swept.risk[position]):
        return words.percent_range(swept.low[position], swept.high[position]) or "no figure"
    return percent(swept.risk[position])


def _group_runs(swept: Sweep, input_spec: Input) -> str:
    """Where along the range each group holds."""
    if len(set(swept.groups)) == 1:
        return f"{swept.groups[0] or 'open'} throughout"
    runs: list[str] = []
    for group, run in groupby(zip(swept.groups, swept.values, strict=True), key=lambda pair: pair[0]):
        values: list[Any] = [value for _, value in run]
        name = group or "open"
        if input_spec.kind != "number":
            runs.append(f"{name} ({', '.join(map(input_spec.show, values))})")
        elif not runs:
            runs.append(name)
        else:
            just_past_a_cut = 0 < values[0] - round(values[0], 5) < 2 * BESIDE_A_CUT
            start = f"{'above' if just_past_a_cut else 'from'} {round(values[0], 5):g} {input_spec.unit}"
            runs.append(f"{name} ({start.strip()})")
    return " → ".join(runs)


def across_range(
    results: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    name: str,
    input_spec: Input,
) -> list[Block]:
    """Each model's risk and group as the input called `name` runs through its range."""
    patient = focus.patient
    values = sweep_values([result.model for result in results], name, input_spec, patient.get(name))
    sweeps = {result: sweep(result.model, patient, name, values, result.horizon) for result in results}
    drawable = [result for result, swept in sweeps.items() if np.isfinite([swept.risk, swept.low]).any()]
    parts: list[Block] = [
        _sweep_chart({one: sweeps[one] for one in members}, focus, colours, input_spec, patient.get(name))
        for members in comparable_sets(drawable)
    ]
    rows = [
        [swatch(colours[result.model.id], result.model.title), _group_runs(swept, input_spec)]
        for result, swept in sweeps.items()
        if result.model.spec.groups
    ]
    if rows:
        parts.append(table(["Model", "Group along the range"], rows))
    title = heading(f"Across the range of {lower_first(input_spec.label)}")
    return [title, Row(parts, "pe-row pe-wide-first" if len(parts) <= 2 else "pe-row")]


def _middle_change(alternative: Alternative) -> float:
    return float(np.nan_to_num(sum(alternative.contrast.change) / 2))


def one_input_alone(result: PatientResult, colour: str) -> list[Block]:
    """Each input's other values, largest change first. A column that would be empty is left out."""
    model = result.model
    spec = model.spec
    alternatives = sorted(each_alone(result), key=lambda alternative: -abs(_middle_change(alternative)))
    changed = [alternative.result for alternative in alternatives]
    columns: dict[str, list[str]] = {
        "If instead": [
            f"{spec.inputs[name].label}: {spec.inputs[name].show(other.patient[name])}"
            for name, other, _ in alternatives
        ]
    }
    caption = ""
    notes = ["These compare different patients. They are not the effects of treatments."]
    if spec.treatments:
        notes = ["Only a treatment can be chosen. The other rows compare different patients."]
    if any(not is_missing(other.score) for other in changed):
        columns["Score"] = [_score(other) for other in changed]
    if spec.groups:
        columns[words.upper_first(spec.group_word)] = [" to ".join(one.groups) or "open" for one in changed]
    if quotable(model, result.horizon):
        chances = [_chance(other, found.after) for _, other, found in alternatives]
        columns[words.upper_first(words.at_horizon(result).strip()) or "Risk"] = chances
        caption = words.upper_first(_subject(result))
    if result.headline.is_given:
        longest = max(abs(_middle_change(alternative)) for alternative in alternatives) or 1
        columns["Change"] = [_change(found.change) for _, _, found in alternatives]
        columns[""] = [signed_bar(_middle_change(one) / longest, colour, True) for one in alternatives]
    else:
        notes.append(f"{model.title} gives no change in points. {words.why_no_figure(result)[1]}")
    if result.open_inputs:
        notes.append(f"{words.upper_first(words.unknowns(result))}. {_SPANS}")
    return [
        heading(f"Changing one input alone, by {model.title}"),
        table(list(columns), zip(*columns.values(), strict=True), caption),
        aside(" ".join(notes)),
    ]


def _score(result: PatientResult) -> str:
    if result.withheld:
        return "none"
    return "open" if is_missing(result.score) else words.score_text(result.model, result.score)
