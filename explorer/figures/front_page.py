"""The front page, and the header that leads from each page to the others. Both follow the catalog."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import CAVEAT, aside, badge, heading, template
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import Disease, diseases


class LinkCard(NamedTuple):
    """A large link to one of our pages."""

    page: str
    title: str
    text: str = ""
    small_print: str = ""


_TOOLS = [
    LinkCard(
        "compare",
        "Which model is better?",
        "Validate and compare models, on an example or your own spreadsheet.",
    ),
    LinkCard("build", "Build a model", "Follow one of the three papers' methods, and get a live calculator."),
    LinkCard("lessons", "Lessons", "Short lessons with live figures, for a class or on your own."),
]


def navigation() -> dict[str, str]:
    """The label of each page that the header links to, by the page's name."""
    labels = {disease.id: disease.short_name for disease in diseases()}
    return labels | {tool.page: tool.page.capitalize() for tool in _TOOLS}


def header(title: str, current: str = "") -> Markup:
    """The top of a page. `current` names the page that is marked in the navigation."""
    return template("page/header", title=title, pages=navigation(), current=current, caveat=CAVEAT)


def link_cards(cards: Iterable[tuple[str, str, str, str]], extension: str = "ipynb") -> Markup:
    """A grid of links, each given as the fields of a `LinkCard`."""
    return template("page/link_cards", cards=cards, extension=extension)


doors = link_cards


def front_page() -> list[Block]:
    """A card for each disease and each tool."""
    statuses = Markup("{}, {} or {}").format(*map(badge, ["published", "derived", "assumed"]))
    return [
        Markup('<p class="pe-lead">Move a slider, see the risk, and see where rival models disagree.</p>'),
        heading("Explore one patient"),
        link_cards(map(disease_card, diseases())),
        heading("Compare, build and learn"),
        link_cards(_TOOLS),
        aside(
            Markup("Every number in a model is marked {}. Simulated patients are labelled.").format(statuses)
        ),
    ]


def disease_card(disease: Disease) -> LinkCard:
    models = " · ".join(load_model(id).name for id in disease.models)
    return LinkCard(disease.id, disease.name, disease.summary, models)
