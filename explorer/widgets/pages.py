"""The dashboards, by name."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import ipywidgets as w

from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.diseases import disease_ids
from explorer.scoring.model import Model
from explorer.widgets.core.layout import page
from explorer.widgets.lessons.syllabus import LESSONS, lesson_page

# A page's title, and the module and name of what makes it. Each is imported only when it is opened.
_PAGES = {
    "index": ("Cancer prognostic models", "widgets.pages", "_index"),
    "lessons": ("Lessons", "widgets.lessons.syllabus", "syllabus"),
    "compare": ("Which model is better?", "widgets.compare.dashboard", "Compare"),
    "build": ("Build a model", "widgets.build.dashboard", "Build"),
}


def dashboard(what: Any = "index", *more: Any) -> w.Box:
    """A page by its name (a disease, "index", "compare", "build", "lessons"), or sliders for some models.

    Models are ids, paths of model files or Model objects, given singly or in a list.
    """
    from explorer.widgets.explore.disease import DiseasePage
    from explorer.widgets.explore.explorer import Explorer

    if isinstance(what, str) and not more:
        if what in _PAGES:
            title, module, name = _PAGES[what]
            return page(title, [getattr(import_module(f"explorer.{module}"), name)()], what)
        if what in LESSONS:
            return page(LESSONS[what].title, [lesson_page(what)], "lessons")
        if what in disease_ids():
            content = DiseasePage(what)
            return page(content.disease.name, [content], what)
        if what not in model_ids() and what.isidentifier():
            names = ", ".join([*disease_ids(), *_PAGES, *model_ids()])
            raise InputError(f"There is no dashboard or model called {what}. Choose from: {names}.")
    sources: Sequence[Any] = what if isinstance(what, list | tuple) else [what]
    models: list[Model] = [load_model(source) for source in [*sources, *more]]
    return page(" and ".join(model.name for model in models), [Explorer(models)])


def _index() -> w.Widget:
    from explorer.figures.front_page import front_page
    from explorer.widgets.core.panel import Panel

    return Panel(front_page())
