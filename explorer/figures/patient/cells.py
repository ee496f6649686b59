"""Cells that the tables of a patient's views share."""

from markupsafe import Markup

from explorer.figures.html import template
from explorer.formats import is_missing


def annotated(text: str, *beneath: str) -> Markup:
    """A short text that is never broken, over lines of small print."""
    return template("patient/annotated", text=text, beneath=beneath)


def signed_bar(fraction: float, colour: str, both_ways: bool) -> Markup:
    """A bar of length `fraction` (-1 to 1). With `both_ways` it starts from the middle."""
    if is_missing(fraction):
        return Markup()
    if not both_ways:
        return template("patient/signed_bar", left=0, width=100 * fraction, colour=colour)
    width = 50 * abs(fraction)
    return template("patient/signed_bar", left=50 - width if fraction < 0 else 50, width=width, colour=colour)
