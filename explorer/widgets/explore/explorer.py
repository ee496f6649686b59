"""One patient under some models. Every disease's page is this, made from its model files."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import ipywidgets as w

from explorer.errors import InputError
from explorer.figures.html import notice
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Patient
from explorer.widgets import links
from explorer.widgets.core.binding import Binding, bind
from explorer.widgets.core.layout import box, button, choice, dispose, make, show, text
from explorer.widgets.core.panel import Panel
from explorer.widgets.explore import case_views, toolbar
from explorer.widgets.explore.case import VIEWS, Case
from explorer.widgets.explore.controls import PatientForm, bind_slider, typing_box
from explorer.widgets.explore.fields import number_text


class Explorer(w.Box):
    """A form for one patient, beside the views of what some models say of them.

    Parameters
    ----------
    models : sequence of str, path or Model
        Of one disease. The first leads.
    patient : mapping, optional
        An input that it leaves out is unknown. By default the inputs' own defaults.
    views : sequence of str, optional
        From "result", "why", "what_if", "reclassification", "nomogram", "model" and "share".
    horizon : float, optional
        In years, within the models' curves. By default the first model's.
    linked : bool
        Whether the page's address holds the case, so that links, Reload and Back restore it.
    model_tools : sequence of widgets
        Shown beside the download of the model file.
    sharing_tools : sequence of widgets
        Shown there too, and with the link and the print-out.

    Attributes
    ----------
    case : Case
        The state. Set or observe its traits.
    form : PatientForm
    panel : Panel
    controls : dict of str to Binding
        The controls outside the form: by the trait that each sets, or "show <model id>".

    Examples
    --------
    >>> page = Explorer(["sam", "sin"], views=["result", "why"])
    >>> page.case.update(horizon=5, view="why")
    """

    def __init__(
        self,
        models: Sequence[Any],
        patient: Patient | None = None,
        views: Sequence[str] | None = None,
        horizon: float | None = None,
        linked: bool = False,
        model_tools: Sequence[w.Widget] = (),
        sharing_tools: Sequence[w.Widget] = (),
    ) -> None:
        self.case = case = Case([load_model(model) for model in models], patient, horizon, views)
        self.linked = linked
        self.panel = Panel()
        self.panel.add_class("pe-views")
        self.panel.on_action("copy_link", self._copy_link)
        self.panel.on_action("print", self._print)
        self.panel.on_action("ratio", case.type_ratio)
        # The first listener, so that the answer is the first message out.
        case.on_change(lambda _: self._draw())
        self.form = PatientForm(case)
        self.starting_points = Panel([case_views.starting_points(case, f"presets-{self.panel.model_id}")])
        self.starting_points.on_action("preset", case.use_preset)
        self.starting_points.on_action("reset", case.reset)

        self.controls: dict[str, Binding] = {}
        self.pin = button("", self._toggle_pin, primary=True)
        self.download = button("Download the model file", self._download)
        self._model_tools = box([self.download, *model_tools], "pe-toolset")
        self._sharing_tools = box(sharing_tools, "pe-toolset")
        self._switches, self._selectors = box([], "pe-tools pe-switches"), box([], "pe-toolset")
        tabs = make(w.RadioButtons, "pe-tabs", description="View")
        self.tabs = bind(
            tabs,
            case,
            "view",
            options=lambda: [(VIEWS[view], view) for view in case.views],
            visible=lambda: len(case.views) > 1,
            follows=["view"],
        )
        self._make_controls()
        case.on_change(lambda _: self._make_controls(), ["models"])
        case.on_change(lambda _: self._show_tools(), ["view", "pinned"])

        sidebar = box([self.starting_points, self.form, self._switches], "pe-stack pe-sidebar")
        tools = box([self._selectors, self.pin, self._model_tools, self._sharing_tools], "pe-tools")
        answers = box([tabs, tools, self.panel], "pe-stack pe-answers")
        super().__init__([sidebar, answers], _dom_classes=["pe-split", "pe-explorer"])
        self._draw()
        if linked:
            self.panel.on_open(self._follow_link)
            case.on_change(lambda _: self._remember())

    def link(self) -> str:
        """A link to the case, opening on the view last looked at. Empty where links are not offered."""
        case = self.case
        if not self.linked or case.disease is None or case.has_opened_model:
            return ""
        return links.shareable(
            self.panel.address, case.disease.id, case.settings() | {"view": case.last_view}
        )

    def _make_controls(self) -> None:
        """The controls that depend on which models there are."""
        case, replaced = self.case, [*self._switches.children, *self._selectors.children]
        for binding in self.controls.values():
            binding.unbind()
        self.controls = {}
        self._switches.children = [self._switch(*each) for each in toolbar.switchable_models(case)]
        show(self._switches, bool(self._switches.children))
        self._horizon = self._horizon_field()
        self._selectors.children = [*map(self._selector, toolbar.describe_selectors(case)), self._horizon]
        dispose(replaced)
        self._show_tools()
        self.panel.guard(case.has_opened_model)

    def _switch(self, title: str, model_id: str) -> w.Widget:
        case, control = self.case, make(w.Checkbox, description=title, indent=False)
        self.controls[f"show {model_id}"] = bind(
            control,
            case,
            read=lambda: any(model.id == model_id for model in case.visible_models),
            write=partial(case.switch_model, model_id),
            follows=["shown", "focus"],
        )
        return control

    def _selector(self, selector: toolbar.Selector) -> w.Widget:
        control = choice(selector.label, [(label, at) for at, (label, _) in enumerate(selector.options)])
        self.controls[selector.trait] = bind(
            control,
            self.case,
            selector.trait,
            options=lambda: selector.options,
            visible=lambda: self.case.view in selector.views,
            follows=[selector.trait, "view"],
        )
        return control

    def _horizon_field(self) -> w.Box:
        case, label = self.case, toolbar.HORIZON_LABEL
        self.controls["typed horizon"] = typed = bind(
            typing_box(label),
            case,
            read=lambda: number_text(case.horizon),
            write=case.type_horizon,
            refused=lambda error: self._draw(str(error)),
            follows=["horizon"],
        )
        self.controls["horizon"] = slider = bind_slider(
            case.horizon_slider,
            label,
            case,
            lambda: case.horizon,
            lambda horizon: case.update(horizon=min(horizon, case.horizon_limit)),
            ["horizon"],
        )
        return box([text(label, "pe-name"), typed.control, slider.control], "pe-field pe-horizon")

    def _show_tools(self) -> None:
        case = self.case
        show(self._horizon, toolbar.shows_horizon(case))
        show(self.pin, case.view == "what_if")
        show(self._model_tools, case.view == "model")
        show(self._sharing_tools, case.view in ("model", "share"))
        self.pin.description = toolbar.pin_label(case)

    def _draw(self, refusal: str = "") -> None:
        """Show the case, under the reason why the last action was refused if it was."""
        above = [notice(refusal, "error")] if refusal else []
        link = self.link() if self.case.view == "share" else ""
        self.panel.draw(lambda: [*above, *case_views.blocks(self.case, link)])

    def _toggle_pin(self) -> None:
        try:
            self.case.toggle_pin()
        except InputError:
            self._draw("This patient was not pinned.")

    def _download(self) -> None:
        model = self.case.models[self.case.focus]
        self.panel.download(f"{model.id}.toml", model.to_toml().encode())

    def _copy_link(self) -> None:
        self.case.check()
        self.panel.copy(self.link())

    def _print(self) -> None:
        self.case.check()
        self.panel.print()

    def _remember(self) -> None:
        self.panel.remember(links.write_query(self.case.lasting_settings(), self.case.disease_id))

    def _follow_link(self, address: str) -> None:
        case = self.case
        try:
            case.update(**links.read_query(urlsplit(address).query, case.disease_id, case.inputs))
        except InputError as error:
            cause = str(error).removesuffix(".")
            self._draw(f"This link could not be opened: {cause}. Below is the default patient.")
