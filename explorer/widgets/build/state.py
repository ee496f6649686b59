"""All that the user has chosen on the Build page. What the page shows follows from this alone."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

import traitlets as t

from explorer.analysis.building.columns import usable_inputs
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io.table import Table
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.widgets.build.route import Context, Route
from explorer.widgets.build.routes import ROUTES
from explorer.widgets.build.routes.editing import EditingRoute
from explorer.widgets.core.binding import Changes, State

STEPS = {"build": "1 Build", "try": "2 Try it", "compare": "3 Compare"}
Key = tuple[str, Hashable]
"""A form's or a route's id, and the subject that it is about: see `Route.subject`."""


_FIRST_READINGS: WeakKeyDictionary[Table, str] = WeakKeyDictionary()


def source_of(cohort: Cohort) -> str:
    """Stands for a cohort's file or example, however it is read or restricted, and whatever its name."""
    if cohort.example or cohort.source is None:
        return cohort.example or cohort.identity.source
    if cohort.source not in _FIRST_READINGS:
        _FIRST_READINGS[cohort.source] = cohort.identity.source
    return _FIRST_READINGS[cohort.source]


def routes_for(cohort: Cohort) -> list[Route[Any]]:
    """The routes on offer, the default first."""
    return [route for route in ROUTES.values() if route.applies(cohort)]


class BuildState(State):
    """The choices on the Build page. No change of one choice discards another.

    Attributes
    ----------
    step : {"build", "try", "compare"}
    cohort : Cohort
        The patients to build on.
    method : str
        The id of the route in use.
    view : str
        The title of the result's view, if the result has one of that title.
    horizons : dict
        For each source, the years at which follow-up is cut.
    forms, names : dict
        By `Key`, the forms that the user has changed, the latest last, and the names typed.
    base_models : dict
        For each route that starts from a model, the one chosen.
    own_models : tuple of Model
        Those opened from files, and those built here that were offered to another route.
    test_cohorts : dict
        For each disease of a model, the patients that the user chose to test it on.
    test_columns : dict
        By the source of those patients and an input's name, the column that the user chose for it.
    unsaved : frozenset
        The keys of the forms that have changed since their model was downloaded.
    """

    step = t.Enum(list(STEPS), "build")
    cohort: Any = t.Instance(Cohort)
    method = t.Unicode()
    view = t.Unicode()
    horizons = t.Dict()
    forms: Any = t.Dict()
    names: Any = t.Dict()
    base_models = t.Dict()
    own_models = t.Tuple()
    test_cohorts = t.Dict()
    test_columns: Any = t.Dict()
    unsaved = t.Instance(frozenset, args=())

    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort=cohort, method=routes_for(cohort)[0].id)
        self._suggestions: dict[Hashable, Any] = {}
        self._read_cohort()

    def reconcile(self, changes: Changes) -> None:
        if "cohort" not in changes:
            return
        before = changes["cohort"]
        self._read_cohort()
        was_default = self.method == routes_for(before)[0].id and source_of(before) != source_of(self.cohort)
        if "method" not in changes and (was_default or not self.route.applies(self.cohort)):
            self.method = routes_for(self.cohort)[0].id

    def _read_cohort(self) -> None:
        self.usable: dict[str, Input]
        self.usable, self.unusable = usable_inputs(self.cohort)
        self._cache: dict[str, Any] = {}
        self._built_in_models: dict[str, list[Model]] = {}

    @property
    def route(self) -> Route[Any]:
        return ROUTES[self.method]

    @property
    def horizon(self) -> float | None:
        return self.horizons.get(source_of(self.cohort)) if self.cohort.has_time else None

    @horizon.setter
    def horizon(self, years: float | None) -> None:
        self.horizons = self.horizons | {source_of(self.cohort): years}

    @property
    def models_on_offer(self) -> list[Model]:
        """What the route can start from."""
        if not self.route.starts_from_model:
            return []
        if self.method not in self._built_in_models:
            self._built_in_models[self.method] = self.route.built_in_models(self.cohort)
        return [*self._built_in_models[self.method], *self.own_models]

    @property
    def base_model(self) -> Model | None:
        chosen, on_offer = self.base_models.get(self.method), self.models_on_offer
        if chosen in on_offer:
            return chosen
        if on_offer and self.own_models and not self.cohort.disease:
            return self.own_models[-1]  # No built-in model is about these patients.
        return next(iter(on_offer), None)

    @base_model.setter
    def base_model(self, model: Model | None) -> None:
        self.base_models = self.base_models | {self.method: model}

    @property
    def context(self) -> Context:
        return Context(
            self.cohort, source_of(self.cohort), self.usable, self.horizon, self.base_model, self._cache
        )

    @property
    def form_key(self) -> Key:
        return self.route.form_id or self.route.id, self.route.subject(self.context)

    @property
    def form(self) -> Any:
        """The user's form for this subject, else their latest one that serves, else the suggestion."""
        key, route, context = self.form_key, self.route, self.context
        if key in self.forms:
            return self.forms[key]
        for form in self._other_forms():
            if route.carries_over(form, context):
                return form
        occasion = (key, context.source, self.cohort.disease, tuple(self.usable))
        if occasion not in self._suggestions:
            self._suggestions[occasion] = route.suggest(context)
        return self._suggestions[occasion]

    @form.setter
    def form(self, form: Any) -> None:
        key = self.form_key
        others = {other: each for other, each in self.forms.items() if other != key}
        with self.batch():
            self.base_model = self.base_model
            self.update(forms=others | {key: form}, unsaved=self.unsaved | {key})

    def restart(self) -> None:
        """Forget the form on show, and its name."""
        key = self.form_key
        self.update(
            forms={other: form for other, form in self.forms.items() if other != key},
            names={other: name for other, name in self.names.items() if other != (self.method, key[1])},
            unsaved=self.unsaved - {key},
        )

    @property
    def keeps_other_forms(self) -> bool:
        """Whether a suggestion is on show while the user's work on another subject is put by."""
        others = self._other_forms()
        is_carried = any(self.route.carries_over(form, self.context) for form in others)
        return bool(others) and self.form_key not in self.forms and not is_carried

    def _other_forms(self) -> list[Any]:
        key = self.form_key
        return [form for other, form in reversed(self.forms.items()) if other[0] == key[0] and other != key]

    @property
    def name(self) -> str:
        """The name typed for the model on show. Another route, cohort or base model has its own."""
        return self.names.get((self.method, self.route.subject(self.context)), "")

    @name.setter
    def name(self, name: str) -> None:
        with self.batch():
            self.base_model = self.base_model
            self.names = self.names | {(self.method, self.route.subject(self.context)): name.strip()}
            self.unsaved |= {self.form_key}

    def keep_model(self, model: Model) -> Model:
        """Offer a model to the routes that start from one. Returns the copy on offer."""
        text = model.to_toml()
        for kept in self.own_models:
            if kept.to_toml() == text:
                return kept
        self.own_models = (*self.own_models, model)
        return model

    def open_model(self, model: Model) -> None:
        """Make a model from a file the page's model, ready to be tried, edited or recalibrated."""
        with self.batch():
            kept = self.keep_model(model)
            chosen = {route.id: kept for route in ROUTES.values() if route.starts_from_model}
            self.update(base_models=chosen, method=EditingRoute.id, step="try")
