"""The controls of a published page, made from the same descriptions as the served page's ipywidgets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from explorer.widgets.explore import toolbar
from explorer.widgets.explore.case import VIEWS, Case
from explorer.widgets.explore.fields import ChoiceField, Field, Slider, describe_form, number_text


@dataclass(frozen=True)
class Control:
    """One control, which the browser knows by its number. A choice's value is the position of an option."""

    number: int
    label: str
    read: Callable[[], str | bool]
    write: Callable[[Any], object]
    options: Sequence[str] = ()
    slider: Slider | None = None


class Controls:
    """Every control of a case. templates/published/controls.j2 lays them out.

    Attributes
    ----------
    every : list of Control
        By number.
    fields : list of (Field, dict of str to Control)
        The patient's form: `chosen` for a choice; `typed`, `unknown` and `slider` for a number.
    """

    def __init__(self, case: Case) -> None:
        self._case = case
        self.every: list[Control] = []
        self.fields = [(field, self._field(field)) for field in describe_form(case.inputs)]
        self.switches = [self._switch(*each) for each in toolbar.switchable_models(case)]
        self.tabs = self._trait_choice("View", [(VIEWS[view], view) for view in case.views], "view")
        self._described = toolbar.describe_selectors(case)
        self.selectors = {
            each.trait: self._trait_choice(each.label, each.options, each.trait) for each in self._described
        }
        label = toolbar.HORIZON_LABEL
        self.typed_horizon = self._add(label, lambda: number_text(case.horizon), case.type_horizon)
        self.horizon = self._slider(
            label,
            case.horizon_slider,
            lambda: case.horizon,
            lambda horizon: case.update(horizon=min(horizon, case.horizon_limit)),
        )

    def state(self) -> dict[str, Any]:
        """What each control is to show, and which of the tools above the view are in sight."""
        case = self._case
        visible = {each.trait: case.view in each.views for each in self._described}
        visible["horizon"] = toolbar.shows_horizon(case)
        visible["pin"] = case.view == "what_if"
        visible["download"] = case.view == "model"
        values = [control.read() for control in self.every]
        return {"values": values, "visible": visible, "pin": toolbar.pin_label(case)}

    def _field(self, field: Field) -> dict[str, Control]:
        case, name = self._case, field.name
        enter = partial(case.enter, name)
        if isinstance(field, ChoiceField):
            return {"chosen": self._choice(field.title, field.options, lambda: case.patient[name], enter)}
        return {
            "typed": self._add(field.title, lambda: number_text(case.patient[name]), enter),
            "unknown": self._add(
                "unknown", lambda: case.patient[name] is None, partial(case.set_unknown, name)
            ),
            "slider": self._slider(field.title, field.slider, lambda: case.last_numbers[name], enter),
        }

    def _switch(self, title: str, model_id: str) -> Control:
        def is_on() -> bool:
            return any(model.id == model_id for model in self._case.visible_models)

        return self._add(title, is_on, partial(self._case.switch_model, model_id))

    def _trait_choice(self, label: str, options: Sequence[tuple[str, Any]], trait: str) -> Control:
        case = self._case
        return self._choice(label, options, partial(getattr, case, trait), partial(setattr, case, trait))

    def _choice(
        self,
        label: str,
        options: Sequence[tuple[str, Any]],
        read: Callable[[], Any],
        write: Callable[[Any], object],
    ) -> Control:
        labels, values = zip(*options, strict=True)
        return self._add(
            label, lambda: str(values.index(read())), lambda at: write(values[int(at)]), options=labels
        )

    def _slider(
        self, label: str, slider: Slider, read: Callable[[], float], write: Callable[[float], object]
    ) -> Control:
        return self._add(
            label,
            lambda: str(slider.position(read())),
            lambda text: write(round(float(text), 9)),
            slider=slider,
        )

    def _add(
        self, label: str, read: Callable[[], str | bool], write: Callable[[Any], object], **details: Any
    ) -> Control:
        self.every.append(Control(len(self.every), label, read, write, **details))
        return self.every[-1]
