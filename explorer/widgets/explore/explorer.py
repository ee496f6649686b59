"""One patient under some models. Every disease's page is this, made from its model files."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as w
import traitlets

from explorer.errors import InputError
from explorer.figures.html import notice
from explorer.formats import years
from explorer.scoring.catalog import load_model
from explorer.widgets.core.layout import box, button, choice, make, show
from explorer.widgets.core.panel import Panel
from explorer.widgets.explore import links
from explorer.widgets.explore.case import VIEWS, Case
from explorer.widgets.explore.case_views import blocks
from explorer.widgets.explore.controls import PatientForm


class Explorer(w.Box):
    """Set or observe the traits of `case`. With `linked`, the page's address can hold a case."""

    def __init__(
        self,
        models: Sequence[Any],
        patient: Mapping[str, Any] | None = None,
        views: Sequence[str] | None = None,
        linked: bool = False,
        model_tools: Sequence[w.Widget] = (),
    ) -> None:
        self.case = case = Case([load_model(model) for model in models], patient)
        case.views = list(views or case.views)
        case.view = case.views[0]
        self.form = PatientForm(case.inputs, case.patient)
        self.panel = Panel()
        self.linked = linked
        self._drawn: dict[str, Any] = {}
        self._last_view = case.view
        traitlets.link((self.form, "patient"), (case, "patient"))
        self._tools = self._view_tools(model_tools)
        tabs = make(
            w.RadioButtons, "pe-tabs", description="View", options=[(VIEWS[v], v) for v in case.views]
        )
        show(tabs, len(case.views) > 1)
        answer = [self._bind(tabs, "view"), self._toolbar(), self.panel]
        super().__init__([self._sidebar(), box(answer)], _dom_classes=["pe-split", "pe-explorer"])
        case.observe(lambda _: self._draw())
        if linked:
            self.panel.on_open(self._follow_link)
        self._draw()

    def _bind(self, control: w.Widget, trait: str) -> w.Widget:
        traitlets.link((self.case, trait), (control, "value"))
        return control

    def _model_choice(self, label: str, trait: str) -> w.Widget:
        return self._bind(choice(label, [(m.name, m.id) for m in self.case.models.values()]), trait)

    def _sidebar(self) -> w.Box:
        case = self.case
        presets = case.disease.presets if case.disease else []
        options = [("Example patients…", False), *((preset.name, preset) for preset in presets)]
        self.presets = make(w.Dropdown, "pe-presets", description="Example patients", options=options)
        self.presets.observe(self._preset, "value")
        show(self.presets, bool(presets))
        top = box([self.presets, button("Reset", case.reset)], "pe-tools pe-spread")
        return box([top, self.form, *self._model_switches()], "pe-stack pe-sidebar")

    def _preset(self, change: Any) -> None:
        if change.new:
            self.form.patient = self.case.defaults | change.new.values
            self.presets.index = 0

    def _model_switches(self) -> list[w.Widget]:
        case = self.case
        if len(case.models) < 3:
            return []
        switches = {id: make(w.Checkbox, description=m.name, indent=False) for id, m in case.models.items()}

        def display(_: Any = None) -> None:
            for id, switch in switches.items():
                switch.value = id in case.shown

        def toggle(id: str, on: bool) -> None:
            if on != (id in case.shown):
                case.shown = [other for other in case.models if (on if other == id else other in case.shown)]

        for id, switch in switches.items():
            switch.observe(lambda change, id=id: toggle(id, change.new), "value")
        case.observe(display, "shown")
        display()
        return [box(list(switches.values()), "pe-tools pe-switches")]

    def _toolbar(self) -> w.Box:
        case = self.case
        self.horizon = make(
            w.SelectionSlider, description="Horizon", options=[(years(h), h) for h in case.horizons]
        )
        focus = self._model_choice("Model", "focus")
        show(focus, len(case.models) > 1)
        self._general = box([focus, self._bind(self.horizon, "horizon")], "pe-toolset")
        return box([self._general, *self._tools.values()], "pe-tools")

    def _view_tools(self, model_tools: Sequence[w.Widget]) -> dict[str, w.Box]:
        case = self.case
        self.pin = button("", self._toggle_pin, primary=True)
        across = choice("Across the range of", [(known.label, name) for name, known in case.inputs.items()])
        tools = {
            "what_if": [self.pin, self._bind(across, "across")],
            "model": [button("Download the model file", self._download), *model_tools],
        }
        if "reclassification" in case.views:
            tools["reclassification"] = [
                self._model_choice("Rows", "rows"),
                self._model_choice("Columns", "columns"),
            ]
            if case.disease and case.disease.cuts:
                tools["reclassification"].append(self._bind(choice("By", ["group", "risk"]), "by"))
        return {view: box(controls, "pe-toolset pe-hidden") for view, controls in tools.items()}

    def _toggle_pin(self) -> None:
        self.case.pinned = None if self.case.pinned else dict(self.case.patient)

    def _download(self) -> None:
        model = self.case.models[self.case.focus]
        self.panel.download(f"{model.id}.toml", model.to_toml().encode())

    def _follow_link(self, address: str) -> None:
        try:
            linked = links.parse(address, self.case.inputs)
            if "patient" in linked:
                linked["patient"] = dict.fromkeys(self.case.inputs) | linked["patient"]
            self.case.update(**linked)
        except InputError as error:
            problem = notice(
                f"This link could not be opened: {error}. Below is the default patient.", "error"
            )
            self.panel.show([problem, *self.panel.blocks])

    def _draw(self) -> None:
        case = self.case
        if case.values() == self._drawn:
            return
        self._drawn = case.values()
        self.panel.draw(lambda: blocks(case, self._link))
        if case.view != "share":
            self._last_view = case.view
        for view, tools in self._tools.items():
            show(tools, view == case.view)
        show(self._general, case.view not in ("why", "reclassification"))
        show(self.horizon, len(case.horizons) > 1 and case.view != "model")
        self.pin.description = "Unpin patient A" if case.pinned else "Pin as patient A"

    def _link(self) -> str:
        """A link to the case, opening on the view last looked at. Empty where links are not offered."""
        if not (self.linked and self.case.disease):
            return ""
        return links.shareable(
            self.panel.address, self.case.disease.id, self.case.values() | {"view": self._last_view}
        )
