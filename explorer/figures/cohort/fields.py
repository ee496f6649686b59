"""Form controls as plain HTML. They show a user's names and values, which widget state must not hold."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal

from markupsafe import Markup

from explorer.figures.html import render

_SELECT = """<select aria-label="{{ label }}" data-pick="{{ address }}" class="{{ 'pe-open' if open }}">
{% if value not in options %}<option value="" selected disabled>choose…</option>{% endif %}
{% for option, text in options.items() %}
<option value="{{ option }}" {{ "selected" if option == value }}>{{ text | truncate(70, true) }}</option>
{% endfor %}</select>"""


def address(*parts: object) -> str:
    """What a control sends with its value: the action, then its arguments."""
    return json.dumps([str(part) for part in parts])


def select(label: str, where: str, options: Mapping[str, str] | Iterable[str], value: str | None) -> Markup:
    """A drop-down. Without a value it stands out as a question."""
    options = options if isinstance(options, Mapping) else {option: option for option in options}
    return render(
        _SELECT, label=label, address=where, options=options, value=value, open=value not in options
    )


def labelled(label: str, control: Markup) -> Markup:
    return Markup('<label class="pe-labelled"><span>{}</span>{}</label>').format(label, control)


def field(label: str, where: str, options: Mapping[str, str] | Iterable[str], value: str | None) -> Markup:
    return labelled(label, select(label, where, options, value))


def entry(label: str, where: str, value: str, kind: Literal["number", "text"]) -> Markup:
    box = Markup('<input type="{}" {} data-pick="{}" value="{}">')
    return labelled(label, box.format(kind, "step=any" * (kind == "number"), where, value))


def button(label: str, where: str, primary: bool = False, enabled: bool = True) -> Markup:
    return render(
        """<button class="pe-button {{ 'pe-primary' if primary }}" data-pick="{{ where }}"
        {{ 'disabled' if not enabled }}>{{ label }}</button>""",
        label=label,
        where=where,
        primary=primary,
        enabled=enabled,
    )


def line(*parts: str) -> Markup:
    """Controls side by side, wrapping on a narrow screen."""
    return Markup('<div class="pe-line">{}</div>').format(Markup().join(parts))
