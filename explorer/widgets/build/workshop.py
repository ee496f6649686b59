"""The first step: a route's form, and its result, which follows every change off the controls' thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w

from explorer.analysis.building.columns import usable_inputs
from explorer.analysis.building.sample import require_outcomes
from explorer.analysis.building.suggestions import is_example
from explorer.analysis.validation.eligibility import horizons
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import EXAMPLES
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.html import bullets, details, notice
from explorer.formats import years
from explorer.scoring.model import Model
from explorer.widgets.build.cohort_line import CohortLine
from explorer.widgets.build.entries import Unfinished
from explorer.widgets.build.revisions import EditingRoute, RecalibrationRoute, Revision
from explorer.widgets.build.routes import Built, CoxRoute, GradesRoute, Job, LiteratureRoute, Route
from explorer.widgets.core.jobs import Background, Progress
from explorer.widgets.core.layout import box, button, make, show
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.table_panel import TablePanel

ROUTES: dict[str, Any] = {
    "cox": CoxRoute,
    "grades": GradesRoute,
    "literature": LiteratureRoute,
    "recalibrate": RecalibrationRoute,
    "edit": EditingRoute,
}


class Workshop(w.Box):
    """Calls `delivered` whenever `built` changes. That is None as soon as it is out of date."""

    def __init__(self, cohort: Cohort, delivered: Callable[[], None]) -> None:
        self._delivered, self._quiet = delivered, False
        self._routes: dict[str, Route] = {}
        self._started: set[Route] = set()
        self._usable: dict[str, Any] = {}
        self._drawn: dict[str, list[Block]] = {}
        self.built: Built | None = None
        self.own_models: dict[str, Model] = {}
        """The last one "built" and the last one "opened", which can be edited or recalibrated."""
        self.cohorts = CohortLine("Build on", "Change cohort or upload…", cohort)
        options = [(route.title, key) for key, route in ROUTES.items()]
        self.method = make(w.Dropdown, "pe-route", description="Method", options=options)
        self.horizon = make(w.Dropdown, description="Follow-up")
        self.tabs = make(w.RadioButtons, "pe-tabs pe-hidden", description="View")
        self.to_example = button("", lambda: self.cohorts.use(self.route.example or ""))
        self.headline, self.panel, self.background = Panel(), TablePanel(), Background("Working")
        self.unusable = Panel()
        self._form, self._wide = box([]), box([])
        sidebar = box(
            [self.method, self._form, self.horizon, self.to_example, self.unusable],
            "pe-stack pe-sidebar pe-recipe",
        )
        self._results = box([self.headline, self.tabs, self.panel])
        main = box([self._results, self.background, self._wide])
        super().__init__([self.cohorts, box([sidebar, main], "pe-split")], _dom_classes=["pe-stack"])
        self.cohorts.observe(lambda change: self._new_cohort(change.old), "cohort")
        self.method.observe(lambda _: self._switch(), "value")
        self.horizon.observe(lambda _: self.rebuild(), "value")
        self.tabs.observe(lambda _: self._draw(), "value")

    def begin(self) -> None:
        self._new_cohort(None)

    @property
    def route(self) -> Any:
        if self.method.value not in self._routes:
            self._routes[self.method.value] = ROUTES[self.method.value](self.rebuild)
        return self._routes[self.method.value]

    def revise(self, model: Model) -> None:
        """Have a model ready for editing or recalibration."""
        self.own_models["opened"] = model
        if isinstance(self.route, Revision):
            with self._quietly():
                self.route.offer_own(list(self.own_models.values()))

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Controls that are set here report nothing."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def _new_cohort(self, before: Cohort | None) -> None:
        """The forms outlive a restriction, or a new reading of the same file with the same columns."""
        cohort, had = self.cohorts.cohort, self._usable
        self._usable, refused = usable_inputs(cohort)
        self.unusable.show([details("Columns that cannot be used", bullets(refused))] if refused else [])
        same = before is not None and (before.name, before.disease) == (cohort.name, cohort.disease)
        if not (same and set(had) == set(self._usable)):
            self._started.clear()
        if not same:
            with self._quietly():
                self.horizon.index = 0 if self.horizon.options else None
        self._switch()

    def _switch(self) -> None:
        cohort = self.cohorts.cohort
        with self._quietly():
            route = self.route
            if route not in self._started:
                self._started.add(route)
                route.start(cohort, self._usable)
            if isinstance(route, Revision):
                route.offer_own(list(self.own_models.values()))
            cuts, chosen = horizons(cohort) if cohort.has_outcomes else [], self.horizon.value
            with self.horizon.hold_sync():
                self.horizon.options = [(route.uncut, None), *((f"cut at {years(cut)}", cut) for cut in cuts)]
                self.horizon.index = cuts.index(chosen) + 1 if chosen in cuts else 0
        self._form.children, self._wide.children = [route], route.wide
        show(self.horizon, route.uses_cohort)
        # Not offered over the user's own file, which one click would then discard.
        elsewhere = (
            bool(route.example) and is_example(cohort) and EXAMPLES[route.example].disease != cohort.disease
        )
        show(self.to_example, elsewhere)
        if elsewhere:
            self.to_example.description = f"Try it on the {EXAMPLES[route.example].disease} example"
        self.rebuild()

    def rebuild(self) -> None:
        if self._quiet:
            return
        self.background.cancel()
        self.built, self._drawn = None, {}
        self._delivered()
        try:
            if self.route.uses_cohort:
                require_outcomes(self.cohorts.cohort)
            job = self.route.job(self.cohorts.cohort, self.horizon.value)
        except InputError as error:
            self._deliver(error)
        else:
            self._results.add_class("pe-outdated")
            self.background.run(lambda progress: _attempt(job, progress), self._deliver)

    def _deliver(self, result: Built | Exception) -> None:
        self.built = built = result if isinstance(result, Built) else None
        self.headline.show(result.headline if isinstance(result, Built) else [_explained(result)])
        titles = tuple(built.views) if built else ()
        if titles and titles != self.tabs.options:
            with self._quietly(), self.tabs.hold_sync():
                self.tabs.options, self.tabs.index = titles, 0
        show(self.tabs, len(titles) > 1)
        self._delivered()
        self.panel.show([])
        self._results.remove_class("pe-outdated")
        self._draw()

    def _draw(self) -> None:
        title, drawn = self.tabs.value, self._drawn
        if self._quiet or self.built is None or title not in self.built.views:
            return

        def keep(blocks: list[Block]) -> None:
            drawn[title] = blocks
            self.panel.show(blocks)

        self.background.cancel()
        self.panel.show(drawn.get(title, []))
        if title not in drawn:
            self.background.run(self.built.views[title], keep)


def _attempt(job: Job, progress: Progress) -> Built | Exception:
    try:
        return job(progress)
    except Exception as error:
        return error


def _explained(error: Exception) -> Block:
    return notice(str(error)) if isinstance(error, Unfinished) else failure(error)
