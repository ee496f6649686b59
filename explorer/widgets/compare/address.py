"""The Compare page's choices in its address, so that Reload and Back keep them.

An address reaches the browser's history and the server's log. Of the user's own file it therefore holds
only the token of its content: no name, column or value. The choices wait for that file to be opened again.
"""

import json
from typing import Any
from urllib.parse import parse_qs, urlsplit

from traitlets import TraitError

from explorer.analysis.validation.predictions import Column
from explorer.cohorts.examples.downloads import download_size
from explorer.cohorts.examples.loading import load_example
from explorer.errors import InputError
from explorer.figures.html import notice
from explorer.scoring.catalog import is_built_in, model_ids
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.compare.study import FRESH
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.panel import Panel

_PARAMETER = "compare"
_PLAIN = ("horizon", "view", "competing", "favourable", "impute", "anchor", "cuts", "by")
_MAY_NAME_A_COLUMN = ("pair", "subgroup", "groups_of")
_FILE_NOT_KEPT = (
    "Your file is not kept when the page is reloaded, so an example is shown. Upload it again, and its "
    "built-in models, horizon and cut-offs return. Choose restrictions, columns and model files again."
)
_NOT_RESTORED = "The choices in this address cannot be restored, so the page begins afresh."
_MODELS_NOT_KEPT = "Model files are not kept when the page is reloaded. Open yours again."


class Address:
    """`panel` says what could not be restored. It also makes leaving ask first, if a model file is open."""

    def __init__(self, state: Analysis) -> None:
        self._state, self.panel = state, Panel()
        self._awaited: dict[str, Any] = {}
        """The choices that were made for a file which is no longer open."""
        self.panel.on_open(self.restore)
        state.on_change(self._follow, ["cohort", "models", *_PLAIN, *_MAY_NAME_A_COLUMN])

    def restore(self, address: str) -> None:
        """Make the choices that an address holds, or if any is faulty none of them."""
        query = parse_qs(urlsplit(address).query)
        if _PARAMETER not in query:
            return
        try:
            saved = json.loads(query[_PARAMETER][0])
            if "file" in saved:
                self._awaited = {"file": saved["file"], "choices": _choices(saved)}
                self.panel.show([notice(_FILE_NOT_KEPT, "warning")])
                return
            if download_size(saved["example"]):
                raise InputError("Its patients have not been downloaded.")
            cohort = load_example(saved["example"])
            for column, test in saved.get("where", []):
                cohort = cohort.where({column: test})
            self._state.update(cohort=cohort, **_choices(saved))
            if saved.get("own_models"):
                self.panel.show([notice(_MODELS_NOT_KEPT, "warning")])
        except (InputError, TraitError, ValueError, TypeError, LookupError, RecursionError):
            self.panel.show([notice(_NOT_RESTORED, "warning")])

    def _follow(self, changes: Changes) -> None:
        state = self._state
        if self.panel.blocks and changes.keys() & {"cohort", "models"}:
            self.panel.show([])
        if "cohort" in changes and self._awaited.get("file") == state.cohort.identity.source:
            choices, self._awaited = self._awaited["choices"], {}
            try:
                state.update(**choices)
            except (InputError, TraitError):
                self.panel.show([notice(_NOT_RESTORED, "warning")])
        self.panel.remember({_PARAMETER: json.dumps(_saved(state), separators=(",", ":"))})
        if "models" in changes:
            self.panel.guard(not all(map(is_built_in, state.own_models)))


def _saved(state: Analysis) -> dict[str, Any]:
    cohort, is_example = state.cohort, state.cohort.example is not None
    saved: dict[str, Any] = {"example": cohort.example} if is_example else {"file": cohort.identity.source}
    if is_example and cohort.restrictions:
        saved["where"] = [[each.column, each.test] for each in cohort.restrictions]
    saved["models"] = []
    for source in state.models:
        if isinstance(source, Column):
            if is_example:
                saved["models"].append([source.name, source.kind])
        elif is_built_in(source):
            saved["models"].append(source.id)
        else:
            saved["own_models"] = True
    for name in (*_PLAIN, *_MAY_NAME_A_COLUMN) if is_example else _PLAIN:
        if name not in FRESH or getattr(state, name) != FRESH[name]:
            saved[name] = getattr(state, name)
    return saved


def _choices(saved: dict[str, Any]) -> dict[str, Any]:
    choices = FRESH | {name: saved[name] for name in (*_PLAIN, *_MAY_NAME_A_COLUMN) if name in saved}
    if sources := [_source(each) for each in saved["models"]]:
        choices["models"] = sources
    return choices


def _source(saved: Any) -> str | Column:
    """A model is named only by a built-in id, never by a path."""
    if isinstance(saved, list):
        return Column(str(saved[0]), saved[1])
    if saved not in model_ids():
        raise InputError("There is no such model.")
    return str(saved)
