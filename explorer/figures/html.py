"""HTML pieces and number formats. Everything that is not already Markup is escaped."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

MISSING = "–"
CAVEAT = "For teaching and research, not for decisions about a patient."


def is_missing(value: float | None) -> bool:
    return value is None or math.isnan(value)


def whole(probability: float) -> int:
    """A probability as a whole number out of 100. Every view rounds here, so that all agree."""
    return math.floor(probability * 100 + 0.5)


def percent(probability: float | None) -> str:
    """A whole percentage that never claims a certainty that the model does not have."""
    if probability is None or math.isnan(probability):
        return MISSING
    count = whole(probability)
    if 0 < probability < 1 and count in (0, 100):
        return ">99%" if count else "<1%"
    return f"{count}%"


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def interval(estimate: float | None, low: float | None, high: float | None, digits: int = 2) -> str:
    if is_missing(estimate) or is_missing(low) or is_missing(high):
        return number(estimate, digits)
    return f"{number(estimate, digits)} ({number(low, digits)} to {number(high, digits)})"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)


def years(time: float) -> str:
    return f"{time:.3g} year{'' if time == 1 else 's'}"


def shortened(label: str, most: int) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


_ENVIRONMENT = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.filters.update(percent=percent, number=number, p_value=p_value, years=years, whole=whole)


@cache
def _template(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


def render(source: str, **values: Any) -> Markup:
    """Fill a Jinja template. `source` is always our own text; users' text goes in `values`."""
    return Markup(_template(source).render(**values))


def heading(text: str, level: int = 2) -> Markup:
    return Markup("<h{0}>{1}</h{0}>").format(level, text)


def aside(text: str) -> Markup:
    """Small print under a figure or table."""
    return Markup('<p class="pe-aside">{}</p>').format(text)


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> Markup:
    role = "alert" if kind == "error" else "note"
    return Markup('<p class="pe-notice pe-{}" role="{}">{}</p>').format(kind, role, text)


def details(summary: str, body: str) -> Markup:
    """Something shown on request."""
    return Markup("<details><summary>{}</summary><div>{}</div></details>").format(summary, body)


def bullets(items: Iterable[str]) -> Markup:
    return render(
        "{% if items %}<ul>{% for i in items %}<li>{{ i }}</li>{% endfor %}</ul>{% endif %}", items=[*items]
    )


def badge(text: str) -> Markup:
    """A status such as published, derived, assumed, user or simulated."""
    return Markup('<span class="pe-badge pe-{0}">{0}</span>').format(text)


def swatch(colour: str, text: str) -> Markup:
    return Markup('<span class="pe-swatch" style="background:{}"></span>{}').format(colour, text)


_TABLE = """<div class="pe-scroll" tabindex="0" role="group"
aria-label="{{ caption | striptags or 'Table' }}">
<table class="pe-table">{% if caption %}<caption>{{ caption }}</caption>{% endif %}
<thead><tr>{% for cell in header %}
{% if cell %}<th scope="col">{{ cell }}</th>{% else %}<td></td>{% endif %}{% endfor %}</tr></thead>
<tbody>{% for row in rows %}<tr>{% for cell in row %}
{% if loop.first and cell %}<th scope="row">{{ cell }}</th>{% else %}<td>{{ cell }}</td>{% endif %}
{% endfor %}</tr>{% endfor %}</tbody></table></div>"""


def table(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> Markup:
    """The first cell of each row heads it."""
    return render(_TABLE, header=header, rows=rows, caption=caption)


@cache
def stylesheet() -> str:
    """The theme, then the other style sheets of this folder."""
    paths = sorted(Path(__file__).parent.glob("*.css"), key=lambda path: (path.stem != "theme", path.stem))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
