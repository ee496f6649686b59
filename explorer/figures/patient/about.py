"""A model's page: its formula, who it is for, its source, the status of each number, and known errors."""

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import aside, badge, bullets, heading, table
from explorer.formats import years
from explorer.scoring.conditions import describe
from explorer.scoring.curves import Curve, ExtremesRange, PlausibleRange
from explorer.scoring.model import Model
from explorer.scoring.provenance import MEANINGS, Number, Sourced
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term

_MOST_LISTED_ANCHORS = 12


def _sourced(text: str, part: Sourced) -> Markup:
    return Markup('{} {} <span class="pe-aside">{}</span>').format(text, badge(part.status), part.note)


def _figure(figure: Number | None, prefix: str = "") -> str:
    return _sourced(f"{prefix}{figure.value:.5g}".replace("-", "−"), figure) if figure else ""


def _multiplies(term: Term, spec: ModelFile) -> str:
    value = (
        "1"
        if term.input is None
        else spec.inputs[term.input].title
        if term.input in spec.inputs
        else term.input
    )
    if term.cap is not None:
        value = f"min({value}, {term.cap:g})"
    if term.form == "log":
        value = f"ln({value} + {term.offset:g})" if term.offset else f"ln({value})"
    elif term.form == "spline":
        knots = ", ".join(f"{knot:g}" for knot in term.knots)
        value = f"restricted cubic spline {term.basis} of {value}, knots {knots}"
    value += f" if {describe(term.when, spec.subjects)}" if term.when else ""
    weight = term.ratio or term.coefficient
    return value if weight and weight.status == term.status else value + " " + badge(term.status)


def _sum(name: str, spec: ModelFile) -> Markup:
    terms = spec.sums[name]
    columns: dict[str, list[str]] = {
        "Term": [Markup('{} <span class="pe-aside">{}</span>').format(t.label, t.note) for t in terms],
        "Weight": [_figure(term.ratio, "ln ") or _figure(term.coefficient) for term in terms],
        "Times": [_multiplies(term, spec) for term in terms],
        "Standard error": [_figure(term.se) for term in terms],
        "Centred at": [_figure(term.mean) for term in terms],
    }
    used = {title: cells for title, cells in columns.items() if any(cells)}
    return table(list(used), zip(*used.values(), strict=True), f"{name} = the sum of these terms")


def _groups(spec: ModelFile) -> Markup:
    rows = [
        [
            group.name,
            _sourced("; or ".join(describe(when, spec.inputs) for when in group.when) or "otherwise", group),
            *(outcome.by_group.get(group.name, "") for outcome in spec.outcomes),
        ]
        for group in spec.groups
    ]
    header = [spec.group_word.capitalize(), "If", *(_sourced(o.label, o) for o in spec.outcomes)]
    return table(header, rows, "The first that matches")


def _curve(model: Model, curve: Curve) -> list[Block]:
    centre = model.formula.centre
    index = f"{curve.sum} − {centre:.5g}" if centre else curve.sum
    every = -(-len(curve.times) // _MOST_LISTED_ANCHORS)
    times, baseline = curve.times[::-every][::-1], curve.baseline[::-every][::-1]
    blocks: list[Block] = [
        heading("Curve", 3),
        Markup("<p>Survival = baseline<sup>exp({})</sup>. {}</p>").format(
            index, _sourced("Baseline:", curve)
        ),
        table(["At", *map(years, times)], [["Baseline", *(f"{value:.4g}" for value in baseline)]]),
    ]
    if curve.range:
        text = "Range: the fit's 95% log-log confidence interval."
        if isinstance(curve.range, PlausibleRange):
            text = (
                f"Range: {curve.sum} ± 1.96 × √({curve.range.baseline_se:g}² + Σ (SE × (value − centre))²)."
            )
        elif isinstance(curve.range, ExtremesRange):
            sums = "".join(f"; {name}: {low:g} to {high:g}" for name, (low, high) in curve.range.sums.items())
            text = f"Range: baseline ± {curve.range.baseline_margin:g}{sums}."
        blocks.append(Markup("<p>{}</p>").format(_sourced(text, curve.range)))
    return blocks


def about(model: Model) -> list[Block]:
    spec = model.spec
    facts = {
        "For": spec.eligible,
        "Endpoint": f"{spec.endpoint}, from {spec.time_zero}",
        "Source": spec.citation,
    }
    blocks: list[Block] = [
        heading(model.name),
        spec.summary,
        bullets(Markup("<b>{}:</b> {}").format(*fact) for fact in facts.items() if fact[1]),
        heading("Formula", 3),
        *(_sum(name, spec) for name in spec.sums),
        _groups(spec) if spec.groups else Markup(),
        *(_curve(model, spec.curve) if spec.curve else []),
    ]
    cautions = [_sourced(caution.text, caution) for caution in spec.cautions]
    for title, items in {
        "Limits": [*spec.notes, *cautions],
        "Known errors in the paper": spec.known_errors,
    }.items():
        blocks += [heading(title, 3), bullets(items)] if items else []
    key = Markup(" ").join(Markup("{} {}.").format(badge(status), text) for status, text in MEANINGS.items())
    return [*blocks, aside(key)]
