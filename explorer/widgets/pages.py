"""The dashboards, by name. Each page's code is imported only when it is opened."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import ipywidgets as w

from explorer.errors import InputError
from explorer.figures.front_page import front_page
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.diseases import disease_ids
from explorer.widgets.core.layout import page
from explorer.widgets.core.panel import Panel
from explorer.widgets.lessons.syllabus import LESSONS, lesson_page

# A page's title, and the module and name of what makes it.
_TOOLS = {
    "lessons": ("Lessons", "widgets.lessons.syllabus", "syllabus"),
    "compare": ("Which model is better?", "widgets.compare.dashboard", "Compare"),
    "build": ("Build a model", "widgets.build.dashboard", "Build"),
}


def dashboard(what: Any = "index", *more: Any) -> w.Box:
    """A page by its name, or sliders for some models.

    Parameters
    ----------
    what : str, path, Model, or a list of models
        A disease's id, "index", "compare", "build" or "lessons". Otherwise a model: an id, the path
        of a model file or a Model.
    *more
        Further models, shown beside the first.

    Returns
    -------
    ipywidgets.Box
        The page, to be displayed in a notebook.

    Examples
    --------
    >>> page = dashboard("sarcoma")
    >>> page = dashboard("sam", "sin")
    """
    from explorer.widgets.explore.disease import DiseasePage
    from explorer.widgets.explore.explorer import Explorer

    if isinstance(what, str) and not more:
        if what == "index":
            return page("Cancer prognostic models", [Panel(front_page())], what)
        if what in _TOOLS:
            title, module, name = _TOOLS[what]
            return page(title, [getattr(import_module(f"explorer.{module}"), name)()], what)
        if what in LESSONS:
            return page(LESSONS[what].title, [lesson_page(what)], "lessons")
        if what in disease_ids():
            content = DiseasePage(what)
            return page(content.disease.name, [content], what)
        if what not in model_ids() and what.isidentifier():
            names = ", ".join([*disease_ids(), "index", *_TOOLS, *model_ids()])
            raise InputError(f"There is no dashboard or model called {what}. Choose from: {names}.")
    sources: Sequence[Any] = what if isinstance(what, list | tuple) else [what]
    models = [load_model(source) for source in [*sources, *more]]
    return page(" and ".join(model.title for model in models), [Explorer(models)])
