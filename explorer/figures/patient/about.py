"""A model's page: its formula, who it is for, its source, the status of each number, and known errors."""

import math

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import aside, badge, bullets, heading, notice, table, template
from explorer.figures.patient.words import upper_first
from explorer.formats import years
from explorer.scoring.conditions import describe
from explorer.scoring.curves import ExtremesRange, PlausibleRange, Range
from explorer.scoring.hazards import Hazard
from explorer.scoring.model import Model
from explorer.scoring.provenance import MEANINGS, Number, Sourced
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term

_MOST_LISTED_ANCHORS = 12


def _sourced(text: str, part: Sourced) -> Markup:
    return template("patient/sourced", text=text, badge=badge(part.status), note=part.note)


def _figure(figure: Number | None, prefix: str = "") -> str:
    return _sourced(f"{prefix}{figure.value:.5g}".replace("-", "−"), figure) if figure else ""


def _sum_title(name: str) -> str:
    return name.replace("_", " ")


def _multiplier(term: Term, spec: ModelFile) -> str:
    """What the term's weight is multiplied by."""
    if term.input is None:
        value = "1"
    elif term.input in spec.inputs:
        value = spec.inputs[term.input].title
    else:
        value = _sum_title(term.input)
    if term.cap is not None:
        value = f"min({value}, {term.cap:g})"
    if term.form == "log":
        value = f"ln({value} + {term.offset:g})" if term.offset else f"ln({value})"
    elif term.form == "spline":
        knots = ", ".join(f"{knot:g}" for knot in term.knots)
        value = f"restricted cubic spline {term.basis} of {value}, knots {knots}"
    if term.when:
        value += f" if {describe(term.when, spec.subjects)}"
    weight = term.ratio or term.coefficient
    return value if weight and weight.status == term.status else value + " " + badge(term.status)


def _sum_table(name: str, spec: ModelFile) -> Markup:
    terms = spec.sums[name]
    columns: dict[str, list[str]] = {
        "Term": [template("patient/sourced", text=term.label, badge="", note=term.note) for term in terms],
        "Weight": [_figure(term.ratio, "ln ") or _figure(term.coefficient) for term in terms],
        "Times": [_multiplier(term, spec) for term in terms],
        "Standard error": [_figure(term.se) for term in terms],
        "Centred at": [_figure(term.mean) for term in terms],
    }
    used = {title: cells for title, cells in columns.items() if any(cells)}
    caption = f"{upper_first(_sum_title(name))} = the sum of these terms"
    return table(list(used), zip(*used.values(), strict=True), caption)


def _group_table(spec: ModelFile) -> Markup:
    rows = [
        [
            group.name,
            _sourced("; or ".join(describe(when, spec.inputs) for when in group.when) or "otherwise", group),
            *(outcome.by_group.get(group.name, "") for outcome in spec.outcomes),
        ]
        for group in spec.groups
    ]
    reported = [_sourced(outcome.label, outcome) for outcome in spec.outcomes]
    return table([upper_first(spec.group_word), "If", *reported], rows, "The first that matches")


def _range_text(limits: Range, sum_title: str) -> str:
    if isinstance(limits, PlausibleRange):
        return f"Range: {sum_title} ± 1.96 × √({limits.baseline_se:g}² + Σ (SE × (value − centre))²)."
    if isinstance(limits, ExtremesRange):
        sums = "".join(f"; {name}: {low:g} to {high:g}" for name, (low, high) in limits.sums.items())
        return f"Range: baseline ± {limits.baseline_margin:g}{sums}."
    return "Range: the fit's 95% log-log confidence interval."


def _hazard(hazard: Hazard, quantity: str) -> list[Block]:
    curve = hazard.curve
    index = _sum_title(curve.sum)
    if hazard.centre:
        index += f" {'−' if hazard.centre > 0 else '+'} {abs(hazard.centre):.5g}"
    every = math.ceil(len(curve.times) / _MOST_LISTED_ANCHORS)
    times, baseline = curve.times[::-every][::-1], curve.baseline[::-every][::-1]
    blocks: list[Block] = [
        template("patient/equation", quantity=quantity, index=index, baseline=_sourced("Baseline:", curve)),
        table(["At", *map(years, times)], [["Baseline", *(f"{value:.4g}" for value in baseline)]]),
    ]
    if curve.range:
        range_text = _sourced(_range_text(curve.range, _sum_title(curve.sum)), curve.range)
        blocks.append(Markup("<p>{}</p>").format(range_text))
    return blocks


def _curves(model: Model) -> list[Block]:
    spec, formula = model.spec, model.formula
    if spec.competing is None:
        quantity = "1 − risk" if spec.outcome_kind.counts_competing else "Survival"
        return [heading("Curve", 3), *_hazard(formula.hazard, quantity)]
    return [
        heading("Curves", 3),
        "Each cause has a hazard of its own. Its risk adds that hazard up over time, among those who have "
        "had neither event so far.",
        *_hazard(formula.hazard, "For the event, exp(−cumulative hazard)"),
        *_hazard(formula.competing_hazard, "For the competing event, exp(−cumulative hazard)"),
    ]


def about(model: Model) -> list[Block]:
    spec = model.spec
    facts = {
        "For": spec.eligible,
        "Endpoint": f"{spec.endpoint}, from {spec.time_zero}",
        "Predicts": f"{spec.outcome_kind.title}. {spec.assumption}",
        "Source": model.credit,
    }
    blocks: list[Block] = [
        heading(model.title),
        *(notice(change.text, "warning") for change in model.changes),
        spec.summary,
        template("patient/facts", facts=facts),
        heading("Formula", 3),
        *(_sum_table(name, spec) for name in spec.sums),
    ]
    if spec.groups:
        blocks.append(_group_table(spec))
    if spec.curve:
        blocks += _curves(model)
    if limits := [*spec.notes, *(_sourced(caution.text, caution) for caution in spec.cautions)]:
        blocks += [heading("Limits", 3), bullets(limits)]
    if spec.known_errors:
        blocks += [heading("Known errors in the paper", 3), bullets(spec.known_errors)]
    key = Markup(" ").join(badge(status) + f" {meaning}." for status, meaning in MEANINGS.items())
    return [*blocks, aside(key)]
