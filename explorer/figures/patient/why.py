"""Why: each input's share of the score, and the rule that decided the group."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, heading, render, swatch, table
from explorer.figures.patient import words
from explorer.formats import is_missing, number
from explorer.scoring.explain import Explanation
from explorer.scoring.model import Patient

_RULES = """<ul class="pe-rules">{% for rule in rules %}
<li class="{{ 'pe-decides' if rule.decides }}"><b>{{ rule.group }}</b> if {{ rule.text }}
<span>{{ '✓ decides' if rule.decides else rule.state }}</span></li>{% endfor %}</ul>"""


def signed_bar(fraction: float, colour: str, both_ways: bool) -> Markup:
    """A bar of length `fraction` (-1 to 1), from the middle if any of its neighbours is negative."""
    if is_missing(fraction):
        return Markup()
    width = abs(fraction) * (50 if both_ways else 100)
    left = (50 - width * (fraction < 0)) * both_ways
    bar = '<div class="pe-share"><b style="left:{:.0f}%;width:{:.0f}%;background:{}"></b></div>'
    return Markup(bar).format(left, width, colour)


def shares(reading: PatientResult, explanation: Explanation, colour: str) -> Markup:
    parts, digits = explanation.contributions, reading.model.spec.score_digits
    known = [part.points for part in parts if not is_missing(part.points)]
    longest, both_ways = max(map(abs, known), default=0) or 1, min(known, default=0) < 0
    rows = [
        [
            f"{part.label}: {part.value}",
            "open" if is_missing(part.points) else number(part.points, digits),
            "" if is_missing(part.share) else number(100 * part.share, 0) + "%",
            signed_bar(part.points / longest, colour, both_ways),
        ]
        for part in parts
    ]
    total = "open" if is_missing(reading.score) else words.score_text(reading.model, reading.score)
    return table(["Finding", "Points", "Share", ""], [*rows, [Markup("<b>Score</b>"), total, "", ""]])


def reasons(reading: PatientResult, patient: Patient, colour: str) -> list[Block]:
    model, explanation = reading.model, reading.model.explanation(patient)
    title = model.name + (f": {words.group_title(model, reading.groups)}" if reading.groups else "")
    blocks: list[Block] = [heading(swatch(colour, title))]
    if explanation.contributions:
        blocks.append(shares(reading, explanation, colour))
    blocks.append(render(_RULES, rules=explanation.rules) if explanation.rules else Markup())
    notes = [group.note for group in model.spec.groups if group.name == reading.group and group.note]
    return [*blocks, *map(aside, notes)]


def why(readings: Sequence[PatientResult], patient: Patient, colours: Mapping[str, str]) -> list[Block]:
    columns = [reasons(reading, patient, colours[reading.model.id]) for reading in readings]
    key = "Groups are tried from the worst down, and the first rule that is met decides."
    return [Row(columns, "pe-row pe-pairs"), aside(key) if any(r.groups for r in readings) else Markup()]
