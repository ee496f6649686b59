"""The build dashboard: make a model, try it with sliders, and compare it with others."""

import threading
from functools import cached_property
from typing import Any

import ipywidgets as w

from explorer.analysis.building.suggestions import cohort_to_test_on
from explorer.analysis.validation.eligibility import offer
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.figures.html import notice
from explorer.scoring.model import Model
from explorer.widgets.build.cohort_line import CohortLine
from explorer.widgets.build.entries import typed_box
from explorer.widgets.build.routes import Built
from explorer.widgets.build.workshop import Workshop
from explorer.widgets.core.layout import box, button, dispose, make, show
from explorer.widgets.core.model_upload import ModelUpload, set_apart
from explorer.widgets.core.panel import Panel
from explorer.widgets.explore.explorer import Explorer

FIRST_EXAMPLE = "helsinki_simulated"
STEPS = {"1 Build": "build", "2 Try it": "try", "3 Compare": "compare"}


class Build(w.Box):
    """`model` is what the last two steps show: the newest built or opened, or None."""

    def __init__(self, cohort: Cohort | None = None) -> None:
        self.model: Model | None = None
        self.explorer: Explorer | None = None
        self.compare: Any = None
        self._rivals: list[Model] = []
        self._from_file, self._taking = False, threading.RLock()
        self._tested_for: tuple[Cohort, str] | None = None
        self.steps = make(w.RadioButtons, "pe-tabs", description="Step", options=list(STEPS.items()))
        # Nothing of this box is ever set from here: the browser would drop what is being typed in it.
        self.name = typed_box("Name", "", self._take, placeholder="optional")
        self.download = button("Download the model", self._download, primary=True)
        self.upload, self.messages = ModelUpload(self.open_model), Panel()
        self.workshop = Workshop(cohort or load_example(FIRST_EXAMPLE), self._take)
        self._later = box([])
        top = box([self.steps, self.name, self.download, self.upload], "pe-tools pe-steps")
        super().__init__(
            [top, self.messages, self.workshop, self._later], _dom_classes=["pe-stack", "pe-build"]
        )
        self.steps.observe(lambda _: self._step(), "value")
        self.workshop.begin()
        self.workshop.background.wait()

    @cached_property
    def test_cohorts(self) -> CohortLine:
        line = CohortLine("Test on", "Test on other patients…", self.workshop.cohorts.cohort)
        line.observe(lambda _: self._renew(), "cohort")
        return line

    def open_model(self, model: Model) -> None:
        """Take up a model file. The form stays as it is, and going back to it brings back its model."""
        self.workshop.revise(model)
        with self._taking:
            self._use(model, [], from_file=True)
            self.steps.value = "try"
        self.messages.show(
            [notice(f"Showing “{model.name}”, from your file. Under Build, you can edit or recalibrate it.")]
        )

    def _take(self) -> None:
        """Make the model of what is now built. A fit's thread and the controls can both get here."""
        with self._taking:
            built = self.workshop.built
            if self._from_file and self.steps.value != "build":
                return
            try:
                model = built.to_model(self._name_of(built)) if built else None
            except InputError as error:
                self._use(None, [])
                self.messages.show([notice(str(error), "error")])
                return
            if model and built and not built.rivals:
                self.workshop.own_models["built"] = model
            self._use(model, list(built.rivals) if built else [])

    def _name_of(self, built: Built) -> str:
        simulated = self.workshop.route.uses_cohort and self.workshop.cohorts.cohort.simulated_from
        return self.name.value.strip() or built.name + " (simulated data)" * bool(simulated)

    def _use(self, model: Model | None, rivals: list[Model], from_file: bool = False) -> None:
        self.model, self._rivals, self._from_file = model, rivals, from_file
        self.download.disabled = model is None
        show(self.name, not from_file)
        self.messages.show([])
        self._renew()

    def _download(self) -> None:
        if self.model:
            self.messages.download(f"{self.model.id}.toml", self.model.to_toml().encode())

    def _step(self) -> None:
        show(self.workshop, self.steps.value == "build")
        if self.steps.value == "build" and self._from_file:
            self._take()
        self._display()

    def _renew(self) -> None:
        """Drop the views of an earlier model or cohort."""
        old, self._later.children = [self.explorer, self.compare], []
        if self.compare:
            self.compare.background.cancel()
        self.explorer = self.compare = None
        dispose(filter(None, old))
        self._display()

    def _display(self) -> None:
        step, shown = self.steps.value, []
        if step != "build" and self.model is None:
            shown = [self._nothing]
        elif step == "try":
            self.explorer = self.explorer or Explorer([self.model])
            shown = [self.explorer]
        elif step == "compare":
            self._suggest_test_cohort()
            self.compare = self.compare or self._comparison()
            shown = [self.test_cohorts, self.compare]
        self._later.children = shown

    @cached_property
    def _nothing(self) -> Panel:
        return Panel([notice("There is no model yet. Build one in the first step, or open a model file.")])

    def _suggest_test_cohort(self) -> None:
        """Once for each cohort and disease, so that the user's own choice stays."""
        cohort = self.workshop.cohorts.cohort
        assert self.model
        if (cohort, self.model.spec.disease) != self._tested_for:
            self._tested_for = cohort, self.model.spec.disease
            self.test_cohorts.use(cohort_to_test_on(self.model, cohort))

    def _comparison(self) -> w.Widget:
        from explorer.widgets.compare.dashboard import Compare

        assert self.model
        cohort = self.test_cohorts.cohort
        offers = (offer(model, cohort) for model in models_for(cohort))
        rivals = self._rivals or [each.source for each in offers if each.usable and not each.lacks][:1]
        others = [each for each in rivals if isinstance(each, Model)]
        return Compare(cohort, [*others, set_apart(self.model, others)])
