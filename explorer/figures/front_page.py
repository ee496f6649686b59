"""The front page."""

from collections.abc import Iterable

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import aside, badge, heading, render
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import disease_ids, load_disease

_DOORS = """<div class="pe-doors">{% for page, title, text, small in doors %}
<a class="pe-door" href="{{ page }}.ipynb"><b>{{ title }}</b>{{ text }}<small>{{ small }}</small></a>
{% endfor %}</div>"""

_TOOLS = [
    (
        "compare",
        "Which model is better?",
        "Validate and compare models, on an example or your own spreadsheet.",
        "",
    ),
    ("build", "Build a model", "Follow one of the three papers' methods, and get a live calculator.", ""),
    ("lessons", "Lessons", "Seven short lessons with live figures, for a 90-minute class.", ""),
]


def doors(items: Iterable[tuple[str, str, str, str]]) -> Markup:
    """Large links: each a page's name, a title, a sentence and some small print."""
    return render(_DOORS, doors=items)


def front_page() -> list[Block]:
    diseases = sorted(map(load_disease, disease_ids()), key=lambda disease: len(disease.models) == 1)
    statuses = Markup("{}, {} or {}").format(*map(badge, ["published", "derived", "assumed"]))
    return [
        Markup('<p class="pe-lead">Move a slider, see the risk, and see where rival models disagree.</p>'),
        heading("Explore one patient"),
        doors(
            (d.id, d.name, d.summary, " · ".join(load_model(id).name for id in d.models)) for d in diseases
        ),
        heading("Compare, build and learn"),
        doors(_TOOLS),
        aside(
            Markup("Every number in a model is marked {}. Simulated patients are labelled.").format(statuses)
        ),
    ]
