"""The answer in plain words: which model ranks better, which is better calibrated, and the caveats."""

import math
from collections.abc import Callable

from markupsafe import Markup

from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.pair import clear_wins
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.html import notice, render
from explorer.figures.validation.components import asides, swatch, title
from explorer.formats import listed, number

_CARD = """<section class="pe-verdict"><h2>{{ question }}</h2><p class="pe-verdict-answer">{{ answer }}</p>
{% if values %}<p>{{ values }}</p><details><summary>In full</summary>
<ul>{% for sentence in sentences %}<li>{{ sentence }}</li>{% endfor %}</ul></details>
{% else %}<p>{{ sentences | join(" ") }}</p>{% endif %}
{{ cautions }}</section>"""
_CAN_TELL = Markup(' <span class="pe-badge pe-published">the data can tell</span>')
_SAID_ELSEWHERE = ("simulated", "calibration", "competing")


def summary(report: Report, pending: bool = False) -> list[Block]:
    """`pending` says that the bootstrap's intervals are on their way."""
    said, alone = report.summary(), len(report.predictions) == 1
    cautions = [caveat.text for caveat in report.caveats if caveat.kind == "calibration"]
    warnings = " ".join(caveat.text for caveat in report.caveats if caveat.kind not in _SAID_ELSEWHERE)
    ranking = render(
        _CARD,
        question="How well does it rank patients?" if alone else "Which ranks patients better?",
        answer=_own(report, "harrell_c", "Harrell's c") if alone else _winner(report, "harrell_c", False),
        sentences=said.ranking,
        values=_values(report, "harrell_c", "Harrell's c", lambda c: number(c, 3)),
        cautions="",
    )
    calibration = render(
        _CARD,
        question="Are its risks right?" if alone else "Which is better calibrated?",
        answer=_own(report, "oe", "Observed / expected") if alone else _winner(report, "ici", pending),
        sentences=[sentence for sentence in said.calibration if sentence not in cautions],
        values=_values(report, "ici", "Percentage points off", lambda ici: number(100 * ici, 1)),
        cautions=asides(report, cautions),
    )
    first = f"{said.opening} {warnings}".strip()
    cards = Markup('<div class="pe-verdicts">{}{}</div>').format(ranking, calibration)
    return [notice(first, "warning") if first else "", cards]


def _values(report: Report, measure: str, label: str, text: Callable[[float], str]) -> str:
    """Stands for the sentences when there are too many to read at a glance."""
    found = {name: report.estimates().get(MeasureKey(name, None, measure)) for name in report.predictions}
    known = [
        f"{text(each.value)} for {title(report, name)}"
        for name, each in found.items()
        if each and not math.isnan(each.value)
    ]
    return f"{label}: {', '.join(known)}." if known and len(found) > 2 else ""


def _own(report: Report, measure: str, label: str) -> str:
    found = report.estimates().get(MeasureKey(report.reference, None, measure))
    return (
        "Cannot be judged" if found is None or math.isnan(found.value) else f"{label} {number(found.value)}"
    )


def _winner(report: Report, measure: str, pending: bool) -> str:
    wins = clear_wins(report, measure, lower=measure == "ici")
    if wins is None:
        paired = [
            found for row, found in report.estimates().items() if row.against and row.measure == measure
        ]
        if all(math.isnan(found.value) for found in paired):
            return "Cannot be compared"
        return "Working out the interval…" if pending else "Not tested"
    if not wins:
        return "The data cannot tell"
    if len(report.predictions) == 2:
        return swatch(report, next(iter(wins))) + _CAN_TELL
    beats = Markup("{} <small>ahead of {}</small>")
    parts = [
        beats.format(swatch(report, ahead), listed([title(report, name) for name in behind]))
        for ahead, behind in wins.items()
    ]
    return Markup("; ").join(parts) + _CAN_TELL
