"""The front page, and the header that leads from each page to the others.

Both list only the notebooks that are there. A kernel runs in the folder of its notebook.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from explorer.figures.blocks import Block
from explorer.figures.html import CAVEAT, aside, badge, heading, template
from explorer.figures.notebook_folder import Notebook, describe, notebook_names, pages_in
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
    """The label of each dashboard, by its page's name."""
    labels = {disease.id: disease.short_name for disease in diseases()}
    return labels | {tool.page: tool.page.capitalize() for tool in _TOOLS}


def other_notebooks(folder: Path) -> list[Notebook]:
    """Those that are no dashboard: lessons, papers, and the user's own."""
    dashboards = {"index", *navigation()}
    return [describe(folder, page) for page in pages_in(folder) if page not in dashboards]


def header(title: str, current: str = "", folder: Path = Path()) -> Markup:
    """The top of a page. `current` names the page that is marked in the navigation."""
    there = pages_in(folder)
    return template(
        "page/header",
        title=title,
        has_index="index" in there,
        pages={page: label for page, label in navigation().items() if page in there},
        others=other_notebooks(folder),
        current=current,
        caveat=CAVEAT,
    )


def link_cards(cards: Iterable[tuple[str, str, str, str]], extension: str = "ipynb") -> Markup:
    """A grid of links, each given as the fields of a `LinkCard`."""
    return template("page/link_cards", cards=cards, extension=extension)


def front_page(folder: Path = Path()) -> list[Block]:
    """A card for each disease and each tool. Away from any notebooks, as in a script, none is left out."""
    there = pages_in(folder) if notebook_names(folder) else navigation()
    sections = {"Explore one patient": map(disease_card, diseases()), "Compare, build and learn": _TOOLS}
    blocks: list[Block] = []
    for title, cards in sections.items():
        if kept := [card for card in cards if card.page in there]:
            blocks += [heading(title), link_cards(kept)]
    statuses = Markup("{}, {} or {}").format(*map(badge, ["published", "derived", "assumed"]))
    return [
        Markup('<p class="pe-lead">Move a slider, see the risk, and see where rival models disagree.</p>'),
        *blocks,
        aside(
            Markup("Every number in a model is marked {}. Simulated patients are labelled.").format(statuses)
        ),
    ]


def disease_card(disease: Disease) -> LinkCard:
    models = " · ".join(load_model(id).name for id in disease.models)
    return LinkCard(disease.id, disease.name, disease.summary, models)
