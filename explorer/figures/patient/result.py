"""One result five ways (words, curve, icons, bars, table), with the rival models beside it."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, by_endpoint, quotable
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, notice, render, swatch, table
from explorer.figures.patient import words
from explorer.figures.patient.curves import survival_chart
from explorer.formats import is_missing, whole, years
from explorer.scoring.model import Model

_ICONS = """<figure class="pe-icons" style="--colour:{{ colour }}">
<div role="img" aria-label="100 people. {% for _, n, text in kinds %}{{ n }} {{ text }}. {% endfor %}">
{% for style, count, _ in kinds %}{% for _ in range(count) %}<i class="{{ style }}"></i>{% endfor %}
{% endfor %}</div>
<figcaption>{% for style, count, text in kinds %}
<span><i class="{{ style }}"></i> <b>{{ count }}</b> {{ text }}</span>{% endfor %}</figcaption></figure>"""

_CARD = """<section class="pe-card" style="--colour:{{ colour }}" data-model="{{ r.model.id }}">
<h2>{{ r.model.name }}</h2>
<p><b class="pe-group">{{ group }}</b>
{% if score %}<span class="pe-score">score {{ score }}</span>{% endif %}</p>
{% if figure %}<div class="pe-bar" aria-hidden="true">
{% if found.survival == found.survival %}<b style="width:{{ found.survival | whole }}%"></b>{% endif %}
{% if found.low == found.low %}
<i style="left:{{ found.low | whole }}%;right:{{ 100 - found.high | whole }}%"></i>{% endif %}</div>
<p class="pe-figure">{{ figure }}</p>{% endif %}
{% for line in lines %}<p class="pe-aside">{{ line }}</p>{% endfor %}</section>"""


def icons(reading: PatientResult, colour: str) -> Markup:
    found, spec = reading.headline, reading.model.spec
    if is_missing(found.survival) and is_missing(found.low):
        return Markup()
    fewest, most = map(whole, (found.low, found.high) if is_missing(found.survival) else [found.survival] * 2)
    kinds = [("pe-free", fewest, spec.event_free), ("pe-event", 100 - most, spec.event)]
    if most > fewest:
        kinds.insert(1, ("pe-open", most - fewest, "could be either"))
    return render(_ICONS, kinds=kinds, colour=colour)


def card(reading: PatientResult, colour: str, endpoint: str) -> Markup:
    """A model's group, score and survival bar. Its endpoint is named if it is not the page's."""
    model, found = reading.model, reading.headline
    figure = "" if is_missing(found.survival) and is_missing(found.low) else words.with_range(found)
    lines = [] if figure and model.spec.endpoint == endpoint else [model.spec.endpoint]
    if not figure:
        lines = ["No score or curve." if reading.withheld else words.no_figure(reading)]
    if reading.open_inputs and "unknown" not in "".join(lines):
        lines.append(f"Open, because {words.unknowns(reading)}.")
    lines += [
        Markup("{}: {} {}").format(outcome.label, outcome.by_group[reading.group], badge(outcome.status))
        for outcome in model.spec.outcomes
        if reading.group and reading.group in outcome.by_group
    ]
    return render(
        _CARD,
        r=reading,
        colour=colour,
        found=found,
        figure=figure,
        lines=lines,
        group=words.group_title(model, reading.groups) if reading.groups else "",
        score="" if is_missing(reading.score) else words.score_text(model, reading.score),
    )


def survival_table(readings: Sequence[PatientResult], colours: Mapping[str, str]) -> Markup:
    """Readings of one endpoint, at round years and at the horizon."""
    end, horizon = max(reading.times[-1] for reading in readings), readings[0].horizon
    times = sorted({horizon, *(t for t in (1, 3, 5, 10, 20) if t <= end)})
    times = [time for time in times if any(quotable(reading.model, time) for reading in readings)]
    rows = [
        [swatch(colours[r.model.id], r.model.name), *(words.with_range(r.at(time)) for time in times)]
        for r in readings
    ]
    return table(
        ["Model", *map(years, times)], rows, f"Chance of {readings[0].model.spec.endpoint}, with its range"
    )


def source(model: Model) -> Markup:
    """Who the model is for, where it comes from, and the status of its numbers."""
    spec = model.spec
    terms = spec.sums.get("score", [])
    parts = {
        "Weights": [weight.status for term in terms if (weight := term.ratio or term.coefficient)],
        "Centring": [term.mean.status for term in terms if term.mean],
        "Groups": [group.status for group in spec.groups],
        "Curve": [spec.curve.status] if spec.curve else [],
    }
    statuses = Markup(" ").join(
        Markup("{} {}").format(part, Markup(" ").join(map(badge, dict.fromkeys(found))))
        for part, found in parts.items()
        if found
    )
    cited = f" {spec.citation}." if spec.citation else ""
    return aside(Markup("<b>{}</b>. For: {}{} {}").format(model.name, spec.eligible, cited, statuses))


def remarks(readings: Sequence[PatientResult], focus: PatientResult) -> Markup:
    """Cautions, and why a result is withheld unless the sentence says so already."""
    return Markup().join(
        notice(f"{reading.model.name}. {remark}", "warning")
        for reading in readings
        for remark in reading.remarks
        if not (reading is focus and reading.withheld)
    )


def overview(
    readings: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str], height: int = 280
) -> list[Block]:
    """The sentence, curve and icons of the model in focus, then every model's card."""
    endpoint = focus.model.spec.endpoint
    pictures: list[Block] = [
        survival_chart([(r, r.model.name, colours[r.model.id]) for r in same], [focus], height)
        for same in by_endpoint(readings).values()
        if any(reading.has_curve for reading in same)
    ]
    if drawn := icons(focus, colours[focus.model.id]):
        pictures.insert(1, drawn)
    cards = [card(reading, colours[reading.model.id], endpoint) for reading in readings]
    return [
        words.sentence(focus),
        Row(pictures, "pe-row pe-wide-first"),
        Row(cards, "pe-cards"),
        words.agreement(readings) + remarks(readings, focus),
    ]


def result(
    readings: Sequence[PatientResult], focus: PatientResult, colours: Mapping[str, str]
) -> list[Block]:
    drawn = [same for same in by_endpoint(readings).values() if any(reading.has_curve for reading in same)]
    key = (
        f"The shading is the {words.range_name(focus.model)}, widened by any unknown input. Dots mark the "
        "times that anchor a curve; between them it is interpolated."
    )
    return [
        *overview(readings, focus, colours),
        source(focus.model),
        *(survival_table(same, colours) for same in drawn),
        aside(key) if drawn else Markup(),
    ]
