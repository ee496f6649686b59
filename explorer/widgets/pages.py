"""The dashboards, by name. Each page's code is imported only when it is opened."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from explorer.errors import InputError
from explorer.figures.front_page import front_page
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.diseases import disease_ids
from explorer.scoring.model import Patient
from explorer.widgets.core.panel import Panel
from explorer.widgets.layout import page

if TYPE_CHECKING:
    from explorer.widgets.explore.case import Case

# A page's title, and the module and name of what makes it.
_TOOLS = {
    "compare": ("Which model is better?", "widgets.compare.dashboard", "Compare"),
    "build": ("Build a model", "widgets.build.dashboard", "Build"),
}


def dashboard(
    what: Any = "index",
    *more: Any,
    patient: Patient | None = None,
    horizon: float | None = None,
    view: str | None = None,
) -> w.Box:
    """A page by its name, or sliders for some models.

    Parameters
    ----------
    what : str, path, Model, or a list of models
        A disease's id, "index", "compare", "build" or "lessons". Otherwise a model: an id, the path
        of a model file or a Model.
    *more
        Further models, shown beside the first.
    patient : dict, optional
        The patient to start from, on a disease's or a model's page. None or a missing key is unknown.
    horizon : float, optional
        In years. On those pages, and on "compare".
    view : str, optional
        The tab to open on, such as "why". On those pages, and on "compare".

    Returns
    -------
    ipywidgets.Box
        The page, to be displayed in a notebook.

    Examples
    --------
    >>> import explorer
    >>> page = explorer.dashboard("sarcoma", patient={"size_cm": 9}, horizon=5, view="why")
    >>> page = explorer.dashboard("sam", "sin")
    """
    from explorer.widgets.explore.disease import DiseasePage
    from explorer.widgets.explore.explorer import Explorer

    given = {"patient": patient, "horizon": horizon, "view": view}
    start = {name: value for name, value in given.items() if value is not None}
    if isinstance(what, str) and not more:
        if what in ("index", "lessons", *_TOOLS):
            _refuse_unused(what, start)
        if what == "index":
            return page("Cancer prognostic models", [Panel(front_page())], what)
        if what == "lessons":
            from explorer.figures.notebook.syllabus import syllabus

            return page("Lessons", [Panel(syllabus())], what)
        if what in _TOOLS:
            title, module, name = _TOOLS[what]
            return page(title, [getattr(import_module(f"explorer.{module}"), name)(**start)], what)
        if what in disease_ids():
            content = DiseasePage(what)
            _start_on(content.explorer.case, start)
            return page(content.disease.name, [content], what)
        if what not in model_ids() and what.isidentifier():
            names = ", ".join([*disease_ids(), "index", "lessons", *_TOOLS, *model_ids()])
            raise InputError(f"There is no dashboard or model called {what}. Choose from: {names}.")
    sources: Sequence[Any] = what if isinstance(what, list | tuple) else [what]
    models = [load_model(source) for source in [*sources, *more]]
    sliders = Explorer(models)
    _start_on(sliders.case, start)
    return page(" and ".join(model.title for model in models), [sliders])


def _refuse_unused(name: str, start: dict[str, Any]) -> None:
    if unused := start.keys() - ({"horizon", "view"} if name == "compare" else set()):
        raise InputError(f"The page {name} takes no {min(unused)}.")


def _start_on(case: "Case", start: dict[str, Any]) -> None:
    if "patient" in start:
        from explorer.widgets.standalone.patient import checked_patient

        start = start | {"patient": checked_patient(case, start["patient"])}
    case.update(**start)
