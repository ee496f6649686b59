"""The Lessons page: a card for each notebook of a folder that is no dashboard."""

from pathlib import Path
from textwrap import shorten

from explorer.figures.blocks import Block
from explorer.figures.front_page import LinkCard, link_cards, other_notebooks
from explorer.figures.html import heading, notice
from explorer.figures.notebook.values import markdown

_SECTIONS = {"lesson-": "Lessons", "paper-": "The papers, step by step", "": "More notebooks"}
"""By how a notebook's name begins."""
_LONGEST_SUMMARY = 170


def syllabus(folder: Path = Path()) -> list[Block]:
    cards: dict[str, list[LinkCard]] = {section: [] for section in _SECTIONS.values()}
    for page, title, opening in other_notebooks(folder):
        section = next(section for start, section in _SECTIONS.items() if page.startswith(start))
        summary = shorten(markdown(opening).striptags(), _LONGEST_SUMMARY, placeholder=" …")
        cards[section].append(LinkCard(page, title, summary))
    blocks: list[Block] = []
    for section, found in cards.items():
        if found:
            blocks += [heading(section), link_cards(found)]
    return blocks or [
        notice(
            "The lessons are notebooks, and this folder has none. Copy them here with: explorer notebooks ."
        )
    ]
