"""HTML pieces. Everything that is not already Markup is escaped."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from explorer.figures.actions import action
from explorer.formats import counted, number, p_value, percent, whole, years

CAVEAT = "For teaching and research, not for decisions about a patient."


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    percent=percent, number=number, p_value=p_value, years=years, whole=whole, counted=counted
)
_ENVIRONMENT.globals["action"] = action


def template(file: str, /, **values: Any) -> Markup:
    """Fill `templates/<file>.j2`, as in `template("patient/result", ...)`."""
    return Markup(_ENVIRONMENT.get_template(f"{file}.j2").render(**values))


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
    return template("bullets", items=list(items))


def badge(text: str) -> Markup:
    """A status such as published, derived, assumed, user or simulated."""
    return Markup('<span class="pe-badge pe-{0}">{0}</span>').format(text)


def swatch(colour: str, text: str) -> Markup:
    return Markup('<span class="pe-swatch" style="background:{}"></span>{}').format(colour, text)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> Markup:
    """The first cell of each row heads it."""
    return template("table", header=header, rows=rows, caption=caption)


@cache
def stylesheet() -> str:
    """The theme, then the other style sheets of this folder."""
    paths = sorted(Path(__file__).parent.glob("*.css"), key=lambda path: (path.stem != "theme", path.stem))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
