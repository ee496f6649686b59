"""A line that names the cohort in use and its restrictions, and opens the picker for another."""

from collections.abc import Callable, Sequence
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
    from explorer.widgets.core.cohort_picker import CohortPicker

Scoring = Callable[[], tuple[Sequence[Any] | None, float | None]]


class CohortBar(w.Box):
    """The cohort of a page. Show the whole bar, or place its `panel` and its `drawer` apart."""

    cohort: Any = t.Instance(Cohort)
    has_upload = t.Bool(False)

    def __init__(
        self,
        cohort: Cohort,
        label: str = "Cohort",
        change: str = "Change cohort or upload…",
        scoring: Scoring | None = None,
    ) -> None:
        self._words, self._scoring = {"label": label, "change": change}, scoring
        self.is_open = False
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

        picker = CohortPicker()
        picker.observe(lambda change: self.set_trait("cohort", change.new), "cohort")
        return picker

    def use(self, cohort: Cohort | str) -> None:
        """Switch to a cohort, or to an example by its id."""
        self.cohort = load_example(cohort) if isinstance(cohort, str) else cohort

    def fetch(self, example: str) -> None:
        """Open the picker and download an example that is not shipped."""
        self.reveal(True)
        self.picker.example = example
        self.picker.act("download")

    def reveal(self, is_open: bool) -> None:
        """Open or close the drawer that holds the picker."""
        self.is_open = is_open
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
