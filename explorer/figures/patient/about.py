"""A model's page: its formula, who it is for, its source, the status of each number, and known errors."""

import math

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import aside, badge, bullets, heading, notice, table, template
from explorer.figures.patient.words import upper_first
from explorer.formats import years
from explorer.scoring.conditions import describe
from explorer.scoring.curves import Curve, ExtremesRange, PlausibleRange, Probability, Range
from explorer.scoring.hazards import Hazard
from explorer.scoring.model import Model
from explorer.scoring.provenance import MEANINGS, Number, Sourced
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term
from explorer.scoring.worked_examples import answers

_MOST_LISTED_ANCHORS = 12


def _sourced(text: str, part: Sourced) -> Markup:
    return template("patient/sourced", text=text, badge=badge(part.status), note=part.note)


def _figure(figure: Number | None, prefix: str = "") -> str:
    return _sourced(f"{prefix}{figure.value:.8g}".replace("-", "−"), figure) if figure else ""


def _sum_title(name: str) -> str:
    return name.replace("_", " ")


def _name(subject: str, spec: ModelFile) -> str:
    return spec.inputs[subject].title if subject in spec.inputs else _sum_title(subject)


def _limits(term: Term) -> str:
    if term.limits is None:
        return ""
    return " to ".join(f"{'ln ' if term.ratio else ''}{end:.5g}" for end in term.limits).replace("-", "−")


def _multiplier(term: Term, spec: ModelFile) -> str:
    """What the term's weight is multiplied by."""
    factors = [factor.written(_name(factor.input or "", spec)) for factor in term.factors]
    value = " × ".join(factors) or "1"
    if term.when:
        value += f" if {describe(term.when, spec.subjects)}"
    weight = term.ratio or term.coefficient
    return value if weight and weight.status == term.status else value + " " + badge(term.status)


def _sum_table(name: str, spec: ModelFile) -> Markup:
    terms = spec.sums[name]
    columns: dict[str, list[str]] = {
        "Term": [template("patient/sourced", text=term.label, badge="", note=term.note) for term in terms],
        "Weight": [_figure(term.ratio, "ln ") or _figure(term.coefficient) for term in terms],
        "Its limits": [_limits(term) for term in terms],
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


def _baselines(curve: Curve) -> Markup:
    """About a dozen anchors, each stratum's last among them."""
    every = math.ceil(len(curve.times) / _MOST_LISTED_ANCHORS)
    times = sorted({*curve.times[::-every], *(end.years for end in curve.early_ends.values())})
    labels = [stratum.label for stratum in curve.baselines] or ["Baseline"]
    rows = []
    for label, own in zip(labels, curve.unstratified, strict=True):
        written = {time: f"{survival:.4g}" for time, survival in zip(own.times, own.baseline, strict=True)}
        rows.append([label, *(written.get(time, "ended") for time in times)])
    return table(["At", *map(years, times)], rows)


def _hazard(hazard: Hazard, quantity: str) -> list[Block]:
    curve = hazard.curve
    if curve.by_group:
        source = _sourced(f"{quantity} is read from a table of the groups.", curve)
        return [Markup("<p>{}</p>").format(source), _baselines(curve)]
    index = _sum_title(curve.sum)
    if hazard.centre:
        index += f" {'−' if hazard.centre > 0 else '+'} {abs(hazard.centre):.5g}"
    baseline = _sourced("A baseline for each stratum:" if curve.strata else "Baseline:", curve)
    blocks: list[Block] = [
        template("patient/equation", quantity=quantity, index=index, baseline=baseline),
        _baselines(curve),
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


def _probability(probability: Probability) -> list[Block]:
    formula = _sourced(f"Risk = 1 / (1 + exp(−{_sum_title(probability.sum)})).", probability)
    return [heading("Probability", 3), Markup("<p>{}</p>").format(formula)]


def _own_unknowns(spec: ModelFile) -> list[str]:
    said: list[str] = []
    for input_spec in spec.inputs.values():
        own = input_spec.unknown
        if own is None:
            continue
        if own.share is not None:
            taken = f"counts as {own.share:g} of a yes"
        elif own.value is not None:
            taken = f"counts as {input_spec.show(own.value)}"
        else:
            taken = "adds nothing"
        said.append(_sourced(f"{input_spec.label}, if unknown, {taken}.", own))
    return said


def _worked_examples(model: Model) -> Markup:
    def shown(figure: float | str | None) -> str:
        return f"{figure:.6g}" if isinstance(figure, float) else figure or "none"

    rows = [
        [
            _sourced(example.name, example),
            _sum_title(answer.figure),
            shown(answer.expected),
            shown(answer.found),
        ]
        for example in model.spec.examples
        for answer in answers(model, example)
    ]
    return table(["Patient", "Figure", "The source gives", "This file gives"], rows)


def about(model: Model) -> list[Block]:
    spec = model.spec
    facts = {
        "For": spec.eligible,
        "Endpoint": f"{spec.endpoint}, from {spec.time_zero}" if spec.time_zero else spec.endpoint,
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
    if own_unknowns := _own_unknowns(spec):
        blocks.append(bullets(own_unknowns))
    if spec.groups:
        blocks.append(_group_table(spec))
    if spec.curve:
        blocks += _curves(model)
    if spec.probability:
        blocks += _probability(spec.probability)
    if spec.examples:
        blocks += [heading("Worked examples", 3), _worked_examples(model)]
    if limits := [*spec.notes, *(_sourced(caution.text, caution) for caution in spec.cautions)]:
        blocks += [heading("Limits", 3), bullets(limits)]
    if spec.known_errors:
        blocks += [heading("Known errors in the paper", 3), bullets(spec.known_errors)]
    key = Markup(" ").join(badge(status) + f" {meaning}." for status, meaning in MEANINGS.items())
    return [*blocks, aside(key)]
