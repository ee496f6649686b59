"""A line that names the cohort in use and its restrictions, and opens the picker for another."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import ipywidgets as w
import traitlets as t

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.figures.html import heading, template
from explorer.widgets.core.landmark import Landmark
from explorer.widgets.core.layout import box, button, show, text
from explorer.widgets.core.panel import Panel

if TYPE_CHECKING:
    from explorer.widgets.core.cohort_picker import CohortPicker, Scoring


class CohortBar(w.Box):
    """The cohort of a page. Show the whole bar, or place its `panel` and its wide `drawer` apart.

    Parameters
    ----------
    cohort : Cohort
    label, change : str
        The words before the cohort's name, and those on the button that opens the picker.
    scoring : callable, optional
        As for `CohortPicker`.

    Attributes
    ----------
    cohort : Cohort
        Trait. Observe it, or set it: the picker follows, and keeps any upload.
    """

    cohort: Any = t.Instance(Cohort)

    def __init__(
        self,
        cohort: Cohort,
        label: str = "Cohort",
        change: str = "Change cohort or upload…",
        scoring: "Scoring | None" = None,
    ) -> None:
        self._words, self._scoring = {"label": label, "change": change}, scoring
        self.is_open, self._opened_to_ask = False, False
        self.panel, self._landmark = Panel(), Landmark()
        self.drawer = box([self._landmark], "pe-stack pe-drawer pe-hidden")
        super().__init__([self.panel, self.drawer], _dom_classes=["pe-stack"], cohort=cohort)
        self.panel.on_action("toggle", lambda: self.reveal(not self.is_open))
        self.observe(lambda _: self._display(), "cohort")
        self._display()

    @cached_property
    def picker(self) -> "CohortPicker":
        """Made when first needed, so that the page opens without loading the readers of files."""
        from explorer.widgets.core.cohort_picker import CohortPicker

        picker = CohortPicker(self.cohort, self._scoring)
        picker.on_change(lambda _: self.set_trait("cohort", picker.cohort), ["cohort"])
        self.observe(lambda _: picker.update(cohort=self.cohort), "cohort")
        picker.observe(self._close_after_question, "question")
        return picker

    def use(self, cohort: Cohort | str) -> None:
        """Switch to a cohort, or to an example by its id."""
        self.cohort = load_example(cohort) if isinstance(cohort, str) else cohort

    def fetch(self, example: str) -> None:
        """Open the picker and download an example that is not shipped."""
        self.reveal(True)
        self.picker.fetch(example)

    def ask(self, column: str) -> None:
        """Put the open question about a column. A drawer that opens for this closes again afterwards."""
        self._opened_to_ask = self._opened_to_ask or not self.is_open
        self.picker.ask(column)
        self.reveal(True)

    def _close_after_question(self, change: Any) -> None:
        if change.new is None and self._opened_to_ask and self.picker.draft is None:
            self.reveal(False)

    def reveal(self, is_open: bool) -> None:
        """Open or close the drawer that holds the picker."""
        self.is_open, self._opened_to_ask = is_open, is_open and self._opened_to_ask
        if is_open and len(self.drawer.children) == 1:
            done = button("Done", lambda: self.reveal(False), primary=True)
            top = box([text(heading("Choose the cohort")), done], "pe-tools")
            self.drawer.children = [self._landmark, top, self.picker]
        show(self.drawer, is_open)
        self._display()
        if is_open:
            self._landmark.reveal()

    def _display(self) -> None:
        self.panel.show([template("cohort/bar", cohort=self.cohort, is_open=self.is_open, **self._words)])
