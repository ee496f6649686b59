"""The first step: a route's form and its result."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as w

from explorer.analysis.building.requirements import require_events
from explorer.analysis.validation.eligibility import horizons
from explorer.cohorts.examples.catalog import find_example
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.html import aside, bullets, details, notice
from explorer.formats import years
from explorer.scoring.model import Model
from explorer.widgets.build import study, suggestions
from explorer.widgets.build.forms import Path, UnfinishedForm, with_value, without_row
from explorer.widgets.build.route import Built, Job
from explorer.widgets.build.routes import ROUTES
from explorer.widgets.build.state import BuildState, routes_for
from explorer.widgets.core.binding import Options, bind
from explorer.widgets.core.cohort_bar import CohortBar
from explorer.widgets.core.jobs import Jobs, Progress
from explorer.widgets.core.layout import box, make, show
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.table_panel import TablePanel

_FIT, _VIEW, _REPORT = "fit", "view", "report"
_NO_OUTCOME = (
    "No outcome was read from this file, and a model needs one. Press “Change cohort or upload…”, then "
    "“Change how the file is read”, and choose it under “Outcome”. A yes or no with no follow-up will do."
)


class Workshop(w.Box):
    """Shows the state's form, and fits what it asks for.

    Attributes
    ----------
    built : Built or None
        The result for the form on screen. None while it is being fitted, or if there is none.
    model : Model or None
        The result as a model, under its name.
    """

    def __init__(self, state: BuildState, on_model: Callable[[], None]) -> None:
        """`on_model` is called whenever `model` has changed, or a fit has ended without one."""
        self.state, self._on_model = state, on_model
        self.built: Built | None = None
        self.model: Model | None = None
        self._request: object = None
        self._name, self._has_planned = "", False
        self._drawn: dict[str, list[Block]] = {}
        self.jobs, self.cohorts = Jobs(), CohortBar(state.cohort, "Build on", scoring=self._scoring)
        self._start, self.form, self.wide_form, self._extras = Panel(), Panel(), Panel(), Panel()
        self.headline, self.problems, self.panel = Panel(), Panel(), TablePanel()
        self._bind_controls()
        self._take_actions()
        sidebar = [self.method.control, self._start, self.form, self.horizon.control, self._extras]
        self._results = box([self.headline, self.problems, self.tabs.control, self.panel])
        self.planning = box([])
        main = box([self._results, self.jobs, self.planning, self.wide_form])
        split = box([box(sidebar, "pe-stack pe-sidebar pe-recipe"), main], "pe-split")
        super().__init__([self.cohorts, split], _dom_classes=["pe-stack"])
        self.cohorts.observe(lambda change: state.update(cohort=change.new), "cohort")
        state.on_change(lambda _: self.follow())

    @property
    def is_fitting(self) -> bool:
        return self.jobs.pending(_FIT)

    def _bind_controls(self) -> None:
        state = self.state
        self.method = bind(
            make(w.Dropdown, "pe-route", description="Method"),
            state,
            "method",
            options=lambda: [(route.title, route.id) for route in routes_for(state.cohort)],
            write=self._choose_method,
        )
        self.horizon = bind(
            make(w.Dropdown, description="Follow-up"),
            state,
            options=self._horizon_options,
            read=lambda: state.horizon,
            write=lambda cut: setattr(state, "horizon", cut),
            visible=lambda: state.route.uses_cohort and state.cohort.has_time,
        )
        self.tabs = bind(
            make(w.RadioButtons, "pe-tabs", description="View"),
            state,
            "view",
            options=lambda: [(title, title) for title in self._titles],
            read=lambda: self._view_title,
            visible=lambda: len(self._titles) > 1,
        )

    def _take_actions(self) -> None:
        for panel in (self.form, self.wide_form, self.headline, self.panel):
            panel.tie_to(lambda: self.state.form_key)
            panel.on_action("set", self._set)
        for panel in (self.form, self.wide_form):
            panel.on_action("add", self._add)
            panel.on_action("remove", self._remove)
        self.panel.on_action("report", self._download_report)
        self.form.on_action("restart", self.state.restart)
        self._start.tie_to(lambda: (self.state.method, self.state.models_on_offer))
        self._start.on_action("base_model", self._choose_base_model)
        self._extras.on_action("example", self.cohorts.use)
        self.headline.on_action("ask", self.cohorts.ask)

    def _set(self, path: Path, value: Any) -> None:
        self.state.form = with_value(self.state.form, path, value)

    def _add(self, rows: str, value: str) -> None:
        if value:
            self.state.form = self.state.route.add_row(self.state.form, rows, value)
        if value in self.state.cohort.unclear:
            self.cohorts.ask(value)

    def _remove(self, rows: str, key: str) -> None:
        self.state.form = without_row(self.state.form, rows, key)

    def _download_report(self) -> None:
        if self.built is None or self.model is None:
            raise InputError("There is no model to report on yet.")
        fit, model = self.built.fit, self.model
        self.jobs.run(
            _REPORT,
            lambda progress: study.report(fit, model.name, progress),
            lambda data: self.panel.download(f"{model.id} development.html", data),
            label="Writing the report",
        )

    def _show_planning(self) -> None:
        """The live sample-size panel, which starts from the fit's own figures."""
        is_wanted = self.built is not None and self._view_title == study.REPORT
        if self.built and is_wanted and not self._has_planned:
            from explorer.widgets.sample_size import SampleSize

            assumptions, self._has_planned = study.assumptions(self.built.fit), True
            if self.planning.children:
                self.planning.children[0].update(**assumptions)
            else:
                self.planning.children = [SampleSize(**assumptions)]
        show(self.planning, is_wanted)

    def _choose_base_model(self, value: str) -> None:
        self.state.base_model = self.state.models_on_offer[int(value)]

    def _choose_method(self, method: str) -> None:
        """The model on show is offered to a route that starts from one."""
        with self.state.batch():
            if ROUTES[method].starts_from_model and self.model and self.model is not self.state.base_model:
                self.state.keep_model(self.model)
            self.state.method = method

    def _horizon_options(self) -> Options:
        """A restriction may end follow-up before the chosen cut, which stays on offer."""
        state = self.state
        cuts = set(horizons(state.cohort) if state.cohort.has_outcomes else [])
        if state.horizon is not None:
            cuts.add(state.horizon)
        return [(state.route.uncut, None), *((f"cut at {years(cut)}", cut) for cut in sorted(cuts))]

    def _scoring(self) -> tuple[list[Model] | None, float | None]:
        return [self.model] if self.model else None, self.state.horizon

    def follow(self) -> None:
        """Bring the form, the fit and its view into line with the state."""
        state = self.state
        self.cohorts.cohort = state.cohort
        self._show_form()
        request: tuple[object, ...] = (state.method, state.form, state.base_model)
        if state.route.uses_cohort:
            request = (*request, state.cohort, state.horizon)
        if request != self._request:
            self._request = request
            self._start_fit()
        elif self.built:
            if state.name != self._name:
                self._make_model()
            self._show_view()

    def _show_form(self) -> None:
        state = self.state
        route, form, context = state.route, state.form, state.context
        shown: list[Block] = [build_page.about(route.about)]
        if state.models_on_offer:
            shown.append(build_page.model_choice(state.models_on_offer, state.own_models, state.base_model))
        self._start.show(shown)
        self.form.draw(lambda: route.fields(form, context))
        self.wide_form.draw(lambda: route.wide_fields(form, context))
        self._extras.show(self._extra_blocks())
        show(self.cohorts, route.uses_cohort)
        (self._results.add_class if self.wide_form.blocks else self._results.remove_class)("pe-pinned")

    def _extra_blocks(self) -> list[Block]:
        state, blocks = self.state, list[Block]()
        if state.keeps_other_forms:
            subject = "cohort" if state.route.uses_cohort else "model"
            blocks.append(aside(f"What you entered for another {subject} is kept, and returns with it."))
        if not state.route.uses_cohort:
            return blocks
        example = suggestions.example_for(state.route.id)
        if example and state.cohort.example and find_example(example).disease != state.cohort.disease:
            blocks.append(
                build_page.button(f"Try it on: {find_example(example).title}", "example", cohort=example)
            )
        if state.unusable:
            blocks.append(details("Columns that cannot be used", bullets(state.unusable)))
        return blocks

    def _start_fit(self) -> None:
        state = self.state
        self.jobs.cancel()
        self.built, self.model, self._drawn = None, None, {}
        self._has_planned = False
        show(self.planning, False)
        if unclear := [name for name in state.route.columns(state.form) if name in state.cohort.unclear]:
            self._show_no_result(build_page.open_question(unclear[0], state.cohort.unclear[unclear[0]]))
            return
        if state.route.uses_cohort and state.cohort.source and not state.cohort.has_events:
            self._show_no_result(notice(_NO_OUTCOME, "warning"))
            return
        try:
            if state.route.uses_cohort:
                require_events(state.cohort)
            job = state.route.job(state.form, state.context)
        except Exception as error:
            self._show_error(error)
            return
        self._results.add_class("pe-outdated")
        work = partial(_fit_and_draw, job, state.view)
        self.jobs.run(
            _FIT, work, lambda found: self._deliver(*found), label="Fitting", failed=self._show_error
        )
        self._on_model()

    def _show_error(self, error: Exception) -> None:
        self._show_no_result(notice(str(error)) if isinstance(error, UnfinishedForm) else failure(error))

    def _show_no_result(self, reason: Block) -> None:
        self._results.remove_class("pe-outdated")
        self.headline.show([reason])
        self.problems.show([])
        self.panel.show([])
        self.tabs.refresh()
        self._on_model()

    def _deliver(self, built: Built, drawn: dict[str, list[Block]]) -> None:
        self.built, self._drawn = built, drawn
        self._results.remove_class("pe-outdated")
        self.headline.show(built.headline)
        self.tabs.refresh()
        self._show_view()
        self._make_model()

    def _make_model(self) -> None:
        assert self.built
        self._name, self.model = self.state.name, None
        try:
            self.model = self.built.to_model(self._name or self.built.name)
        except Exception as error:
            self.problems.show([failure(error)])
        else:
            self.problems.show([])
        self._on_model()

    @property
    def _titles(self) -> list[str]:
        """The tabs stay as they are during a fit."""
        if self.built is None and self.is_fitting:
            return [title for title, _ in self.tabs.options]
        return list(self.built.views) if self.built else []

    @property
    def _view_title(self) -> str | None:
        return self.state.view if self.state.view in self._titles else next(iter(self._titles), None)

    def _show_view(self) -> None:
        assert self.built
        title, drawn = self._view_title, self._drawn
        self.jobs.cancel(_VIEW)
        self._show_planning()
        if title is None:
            self.panel.show([])
            return

        def keep(blocks: list[Block]) -> None:
            drawn[title] = blocks
            self.panel.show(blocks)

        self.panel.show(drawn.get(title, []))
        if title not in drawn and self.state.step == "build":
            self.jobs.run(_VIEW, self.built.views[title], keep)


def _fit_and_draw(job: Job, view: str, progress: Progress) -> tuple[Built, dict[str, list[Block]]]:
    """The result, with its first view if that is to be shown. The later views can be slow, and follow."""
    built, drawn = job(progress), {}
    titles = list(built.views)
    if titles and view not in titles[1:]:
        with suppress(Exception):  # The view's own job then says why, and the fit stands.
            drawn[titles[0]] = built.views[titles[0]](progress)
    return built, drawn
