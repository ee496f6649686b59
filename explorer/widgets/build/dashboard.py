"""The Build page: make a model, try it with sliders, and compare it with others."""

from functools import cached_property
from typing import TYPE_CHECKING

import ipywidgets as w

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.catalog import examples
from explorer.cohorts.examples.loading import load_example
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.html import notice
from explorer.scoring.model import Model
from explorer.widgets.build import suggestions
from explorer.widgets.build.calculator import Calculator
from explorer.widgets.build.routes.cox import CoxRoute
from explorer.widgets.build.state import STEPS, BuildState
from explorer.widgets.build.workshop import Workshop
from explorer.widgets.core.binding import bind
from explorer.widgets.core.jobs import Jobs
from explorer.widgets.core.layout import box, make, show
from explorer.widgets.core.model_upload import ModelUpload
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.web_page import download_web_page

if TYPE_CHECKING:
    from explorer.widgets.build.comparison import Comparison


class Build(w.Box):
    """The Build page.

    Parameters
    ----------
    cohort : Cohort, optional
        The patients to start on. By default, an example.

    Attributes
    ----------
    state : BuildState
        All that the user has chosen. Set or observe its traits.
    """

    def __init__(self, cohort: Cohort | None = None) -> None:
        if cohort is None:
            cohort = load_example(suggestions.example_for(CoxRoute.id) or next(iter(examples())))
        self.state = state = BuildState(cohort)
        self._wants_download = False
        self.steps = bind(
            make(w.RadioButtons, "pe-tabs", description="Step"),
            state,
            "step",
            options=lambda: [(title, step) for step, title in STEPS.items()],
        )
        self.tools, self.messages, self.upload = Panel(), Panel(), ModelUpload(state.open_model)
        self.tools.on_action("name", lambda value: setattr(state, "name", value))
        self.tools.on_action("download", self.download)
        self.tools.on_action("publish", self.publish)
        self.jobs = Jobs()
        self.workshop = Workshop(state, self._display)
        self.calculator, self._third_step = Calculator(), box([])
        top = box([self.steps.control, self.tools, self.upload], "pe-tools pe-steps")
        children = [top, self.jobs, self.messages, self.workshop, self.calculator, self._third_step]
        super().__init__(children, _dom_classes=["pe-stack", "pe-build"])
        state.on_change(lambda _: self._display())
        self.workshop.follow()
        self.wait()

    @property
    def model(self) -> Model | None:
        """The model for the controls on screen: what Download gives, and the later steps show."""
        return self.workshop.model

    @cached_property
    def comparison(self) -> "Comparison":
        """The third step, which is made when first opened so that the page starts sooner."""
        from explorer.widgets.build.comparison import Comparison

        return Comparison(self.state)

    def wait(self) -> None:
        """Block until the fit and its view are there."""
        self.workshop.jobs.wait()
        self.jobs.wait()

    def download(self) -> None:
        """Have the browser save the model, as soon as any fit under way has ended."""
        self._wants_download = True
        self._display()

    def publish(self) -> None:
        """Have the browser save the model as a calculator in one file, which needs no server."""
        if self.model is None:
            raise InputError("There is no model to publish yet.")
        download_web_page([self.model], self.model.id, self.jobs, self.tools)

    def _display(self) -> None:
        state, is_fitting = self.state, self.workshop.is_fitting
        self.tools.guard(bool(state.unsaved))
        has_model = self.model is not None
        can_publish = has_model and state.step != "build"
        self.tools.show([build_page.tools(state.name, is_fitting or has_model, can_publish)])
        self.messages.show(self._messages())
        self._show_step()
        if self._wants_download and not is_fitting:
            self._send_model()

    def _send_model(self) -> None:
        self._wants_download = False
        if self.model is None:
            self.messages.show([notice("Nothing was downloaded, because there is no model yet.", "warning")])
            return
        self.tools.download(f"{self.model.id}.toml", self.model.to_toml().encode())
        self.state.unsaved -= {self.state.form_key}

    def _messages(self) -> list[Block]:
        state, model = self.state, self.model
        if state.step == "build":
            return []
        if self.workshop.is_fitting:
            return [notice("Fitting the model…")]
        if model is None:
            return [notice("There is no model yet. Build one in the first step, or open a model file.")]
        if model in state.own_models and model is state.base_model:
            return [
                notice(f"Showing your model “{model.title}”. Under Build, you can edit or recalibrate it.")
            ]
        if state.route.uses_cohort:
            return [build_page.built_on(state.cohort)]
        return []

    def _show_step(self) -> None:
        """A step that is left is hidden and not removed: ipywidgets fails on one that it is still drawing."""
        step, model, built = self.state.step, self.model, self.workshop.built
        if model and step == "try":
            self.calculator.show(model)
        if model and built and step == "compare":
            self.comparison.show(model, built.rivals)
            self._third_step.children = [self.comparison]
        elif self._third_step.children:
            self.comparison.drop_unless(model)
        show(self.workshop, step == "build")
        show(self.calculator, step == "try" and model is not None)
        show(self._third_step, step == "compare" and model is not None)
