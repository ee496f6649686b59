"""How a block asks for something to be done. `Panel.on_action` is the other end."""

import json

from markupsafe import Markup


def action(name: str, /, **arguments: object) -> Markup:
    """The HTML attributes that make an element call the handler of an action.

    A form control acts when it changes, and adds its `value`. Any other element acts when it is clicked.

    Parameters
    ----------
    name : str
        As given to `Panel.on_action`.
    **arguments
        Keyword arguments for the handler. They travel as JSON.

    Examples
    --------
    In a template: ``<button {{ action("remove", row=2) }}>Remove</button>``
    """
    return Markup('data-action="{}" data-arguments="{}"').format(name, json.dumps(arguments))
