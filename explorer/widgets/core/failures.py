"""Errors as a page shows them."""

import logging
import traceback

from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.html import notice


def error_text(error: Exception) -> str:
    """The log gets a fault's place, but not its message, which may hold data."""
    if isinstance(error, InputError):
        return str(error)
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("explorer").error("%s\n%s", type(error).__name__, where)
    return f"Something went wrong, so there is no result here ({type(error).__name__}: {error})."


def failure(error: Exception) -> Block:
    """An error as a page shows it."""
    return notice(error_text(error), "error")
