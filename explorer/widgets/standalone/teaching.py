"""What a lesson needs besides models: answers that wait to be asked for, and results that follow controls."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Self

import ipywidgets as w
import traitlets as t

from explorer.figures.blocks import Block
from explorer.figures.html import template
from explorer.figures.notebook.values import as_blocks, markdown
from explorer.widgets.core.layout import box
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.table_panel import TablePanel
from explorer.widgets.frame import frame


class Question(w.Box):
    """A question whose answer stays hidden until the reader asks for it.

    Parameters
    ----------
    text : str
        The question, in Markdown.
    answer : str, result, or a function of no arguments
        Anything that `live` can show. A function is called each time that the answer is opened, so it can
        speak of the controls as they then stand.
    follows : list of widgets, optional
        Controls whose change works out an open answer again.

    Attributes
    ----------
    text, answer
        Traits.
    revealed : bool
        Trait. Whether the answer is on show.

    Examples
    --------
    >>> from explorer.widgets import Question
    >>> question = Question("What is 6 times 7?", lambda: f"It is **{6 * 7}**.")
    >>> question.revealed = True
    """

    text = t.Unicode()
    answer = t.Any()
    revealed = t.Bool(False)

    def __init__(self, text: str, answer: Any, follows: Sequence[w.Widget] = ()) -> None:
        super().__init__(text=text, answer=answer)
        self.panel = Panel()
        self.panel.on_action("reveal", lambda: self.set_trait("revealed", not self.revealed))
        self.observe(self._draw, ["text", "answer", "revealed"])
        for control in follows:
            control.observe(self._draw, _followed_traits(control))
        frame(self, [self.panel], "pe-stack pe-asked")
        self._draw()

    def _draw(self, _: Any = None) -> None:
        asked = template("notebook/question", text=markdown(self.text), revealed=self.revealed)
        self.panel.show([asked, *self._answer()] if self.revealed else [asked])

    def _answer(self) -> list[Block]:
        try:
            return as_blocks(self.answer() if callable(self.answer) else self.answer)
        except Exception as error:
            return [failure(error)]


class Live(w.Box):
    """What `live` returns.

    Attributes
    ----------
    controls : dict of str to widget
        By the function's argument that each gives.
    result : object
        Trait, read-only. What the function last returned, or None if it failed.
    """

    result = t.Any(read_only=True)

    def __init__(self, function: Callable[..., Any], controls: dict[str, w.Widget]) -> None:
        super().__init__()
        self._function, self.controls, self.panel = function, controls, TablePanel()
        for control in self.controls.values():
            control.observe(self._draw, "value")
        self._arrange()
        self._draw()

    def follow(self, *widgets: w.Widget) -> Self:
        """Also call the function again when one of these changes. They are shown elsewhere."""
        for widget in widgets:
            widget.observe(self._draw, _followed_traits(widget))
        return self

    def _arrange(self) -> None:
        """A form stands at the left, as on a disease's page. Other controls stand above the result."""
        forms = [each for each in self.controls.values() if "pe-form-frame" in each._dom_classes]
        others = [each for each in self.controls.values() if each not in forms]
        content = [box(others, "pe-tools"), self.panel] if others else [self.panel]
        if forms:
            content = [box([box(forms), box(content)], "pe-split")]
        frame(self, content, "pe-stack pe-following")

    def _draw(self, _: Any = None) -> None:
        self.panel.draw(self._view)

    def _view(self) -> list[Block]:
        result = None
        try:
            result = self._function(**{name: control.value for name, control in self.controls.items()})
        finally:
            self.set_trait("result", result)
        return as_blocks(result)


def _followed_traits(control: w.Widget) -> list[str]:
    """A plain control has a value. Our larger widgets have the traits that decide what they show."""
    return [
        name
        for name in ("value", "result", "report", "patient", "pinned", "horizon")
        if control.has_trait(name)
    ]


def _control(name: str, given: Any) -> w.Widget:
    control = given if isinstance(given, w.Widget) else w.interactive.widget_from_abbrev(given)
    if control is None or not control.has_trait("value"):
        raise TypeError(
            f"{name} must be a widget with a value, a (low, high, step) tuple, or a list of choices."
        )
    if control.has_trait("description") and not control.description:
        control.description = name.replace("_", " ").capitalize()
    if isinstance(control, w.RadioButtons):
        control.add_class("pe-choice")
    return control


def live(function: Callable[..., Any], /, *controls: Any, **named_controls: Any) -> Live:
    """Show what a function returns, and call it again whenever one of its controls changes.

    Parameters
    ----------
    function : callable
        Called with each control's value. It may return Markdown text, a DataFrame, a plotly figure, a
        model, cohort, fit, report or one of their results, or a list of any of these. A list within the
        list stands side by side. If it raises an error, that is shown in place of the earlier result.
    *controls, **named_controls
        Its arguments. Each is a widget with a `value`, such as a `PatientForm`, a `CohortPicker` or any
        of ipywidgets', or an abbreviation as for `ipywidgets.interact`: `(low, high, step)`, a list of
        choices, or a bool. They are shown with the result.

    Returns
    -------
    Live
        A widget, with `controls` by name and the trait `result`. Its `follow(widget)` makes it keep up
        with a widget that is shown elsewhere.

    Examples
    --------
    >>> from explorer.widgets import live
    >>> doubled = live(lambda size: f"Twice that is **{2 * size}**.", size=(0, 10))
    >>> doubled.controls["size"].value = 4
    >>> doubled.result
    'Twice that is **8**.'
    """
    signature = inspect.signature(function)
    signature.bind(*controls, **named_controls)  # raises TypeError as the call itself would
    given = dict(zip(signature.parameters, controls, strict=False)) | named_controls
    return Live(function, {name: _control(name, each) for name, each in given.items()})
