"""One published page: its models, its first answer and its HTML."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from os import PathLike
from typing import Any

import tomli_w
from markupsafe import Markup

from explorer.errors import InputError
from explorer.figures.html import CAVEAT, stylesheet, template
from explorer.figures.patient.result import source
from explorer.publish import bundle
from explorer.publish.runtime import Progress, fetch_runtime
from explorer.publish.session import Session
from explorer.scoring.catalog import is_built_in, load_model
from explorer.scoring.catalog_files import BUILT_IN, entries, read_entry
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.model import Model, Patient
from explorer.widgets.core.layout import fits_as_buttons
from explorer.widgets.core.model_upload import set_apart
from explorer.widgets.core.panel import script
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from explorer.widgets.standalone.patient import checked_patient

Source = str | PathLike[str] | Model


def web_page(
    models: Source | Sequence[Source], patient: Patient | None = None, progress: Progress | None = None
) -> bytes:
    """A disease page as one HTML file, which needs no server and no network.

    The first call downloads the Python that the page carries. The page holds the models' files, and
    nothing else of a cohort that they were fitted on.

    Parameters
    ----------
    models : str, path or Model, or a list of them
        Models of one disease, of which the first leads. A disease's id stands for all its models.
    patient : dict, optional
        The patient to start from, whom every reader sees. None or a missing key is unknown. By default the
        inputs' own defaults.
    progress : callable, optional
        Called during that download, with the bytes fetched and the bytes to fetch.

    Returns
    -------
    bytes

    Examples
    --------
    >>> from pathlib import Path
    >>> Path("sarcoma.html").write_bytes(explorer.web_page("sarcoma"))  # doctest: +SKIP
    """
    page = Page(models, patient)
    fetch_runtime(progress)
    return page.html(inline=bundle.scripts()).encode()


class Page:
    """Some models, checked and ready to be written. The arguments are those of `web_page`."""

    def __init__(self, sources: Source | Sequence[Source], patient: Patient | None = None) -> None:
        models = _models(sources)
        if patient is not None:
            patient = checked_patient(Case(models), patient)
        listed = [{"id": model.id} if is_built_in(model) else {"text": model.to_toml()} for model in models]
        self._content = json.dumps({"models": listed, "patient": patient})
        # From here on the models are those that the browser will read, with no tie to a cohort.
        self._session = Session(self._content)

    @property
    def title(self) -> str:
        case = self._session.case
        if case.disease and list(case.models) == case.disease.models:
            return case.disease.name
        return " and ".join(model.title for model in case.models.values())

    def html(
        self,
        inline: Mapping[str, str] | None = None,
        linked: Mapping[str, str] | None = None,
        navigation: Mapping[str, str] | None = None,
    ) -> str:
        """The page, given the bundle's scripts by name: either their text, or their addresses.

        `navigation` has the label of each page of a site, by its disease's id.
        """
        case = self._session.case
        start = {
            "content": self._content,
            "catalog": _own_catalog(case),
            "answer": json.loads(self._session.receive("[]")),
            "panel": script("panel.js"),
            "worker": bundle.static("worker.js"),
        }
        return template(
            "published/page",
            **frame(self.title, navigation or {}, case.disease_id),
            controls=self._session.controls,
            fits_as_buttons=fits_as_buttons,
            starting_points=case_views.starting_points(case, "presets"),
            models=[_credits(model) for model in case.models.values()],
            licences=bundle.licences(),
            start=start,
            start_script=Markup(bundle.static("start.js")),
            inline={name: Markup(text) for name, text in (inline or {}).items()},
            linked=linked or {},
        )


def frame(title: str, navigation: Mapping[str, str], current: str = "") -> dict[str, Any]:
    """What templates/published/frame.j2 needs."""
    return {
        "title": title,
        "navigation": navigation,
        "current": current,
        "caveat": CAVEAT,
        "style": Markup(stylesheet() + bundle.static("page.css")),
        "version": version("prognosis-explorer"),
        "today": date.today(),
    }


def _models(sources: Source | Sequence[Source]) -> list[Model]:
    """Each model once. A file that was edited by hand is set apart from an original of the same name."""
    found: dict[str, Model] = {}
    for given in sources if isinstance(sources, list | tuple) else [sources]:
        is_disease = isinstance(given, str) and given.lower() in disease_ids()
        for each in load_disease(str(given).lower()).models if is_disease else [given]:
            model = load_model(each)  # type: ignore[arg-type]
            found.setdefault(model.to_toml(), model)
    if not found:
        raise InputError("Give a disease, or one or more models, to publish.")
    built_in = [model for model in found.values() if is_built_in(model)]
    models: list[Model] = []
    for model in found.values():
        models.append(model if model in built_in else set_apart(model, [*built_in, *models]))
    return models


def _own_catalog(case: Case) -> dict[str, str]:
    """Of the user's own catalog, only the files that this page reads, by their place in it."""
    needed = [("models", model.id) for model in case.models.values() if is_built_in(model)]
    if case.disease:
        needed.append(("diseases", case.disease.id))
        if case.disease.example and "reclassification" in case.views:
            example: str | None = case.disease.example
            while example:
                fields = read_entry("examples", example)
                needed.append(("examples", example))
                if "simulation" in fields:
                    needed.append(("models", fields["simulation"]["model"]))
                example = fields.get("variant_of")
    return {
        f"{kind}/{id}.toml": tomli_w.dumps(read_entry(kind, id))
        for kind, id in needed
        if not entries(kind)[id].is_relative_to(BUILT_IN)
    }


def _credits(model: Model) -> dict[str, Any]:
    file = model.to_toml().encode()
    return {
        "source": source(model),
        "name": f"{model.id}.toml",
        "file": base64.b64encode(file).decode(),
        "version": hashlib.sha256(file).hexdigest()[:8],
    }
