"""A line that names a cohort, and opens the picker for another."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import ipywidgets as w
import traitlets as t

from explorer.analysis.building.suggestions import is_example
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.figures.html import badge, render
from explorer.figures.validation.components import cohort_title
from explorer.widgets.core.layout import box, show
from explorer.widgets.core.panel import Panel

if TYPE_CHECKING:
    from explorer.widgets.core.cohort_picker import CohortPicker

_LINE = """<p class="pe-cohort-line"><span>{{ lead }} <b>{{ title }}</b></span> {{ mark }}
<span class="pe-aside">{{ cohort.summary }}</span>
<button type="button" class="pe-button" data-pick="toggle" aria-expanded="{{ is_open | lower }}">
{{- "Close" if is_open else change }}</button></p>"""


class CohortLine(w.Box):
    """Set or observe `cohort`."""

    cohort: Any = t.Instance(Cohort)

    def __init__(self, lead: str, change: str, cohort: Cohort) -> None:
        self._words, self.is_open, self.panel = {"lead": lead, "change": change}, False, Panel()
        self._drawer = box([], "pe-stack pe-drawer pe-hidden")
        super().__init__([self.panel, self._drawer], _dom_classes=["pe-stack"])
        self.panel.on_pick(lambda _: self.reveal(not self.is_open))
        self.observe(lambda _: self._display(), "cohort")
        self.cohort = cohort

    @cached_property
    def picker(self) -> "CohortPicker":
        """Made when first needed, so that the page opens without loading the readers of files."""
        from explorer.widgets.core.cohort_picker import CohortPicker

        picker = CohortPicker(self.cohort.name) if is_example(self.cohort) else CohortPicker()
        picker.observe(lambda change: self.set_trait("cohort", change.new), "cohort")
        return picker

    def use(self, cohort: Cohort | str) -> None:
        """A cohort, or an example by its id. A picker that showed another is started afresh."""
        self.reveal(False)
        self.__dict__.pop("picker", None)
        self.cohort = load_example(cohort) if isinstance(cohort, str) else cohort

    def reveal(self, is_open: bool) -> None:
        self.is_open = is_open
        if is_open:
            self._drawer.children = [self.picker]
        show(self._drawer, is_open)
        self._display()

    def _display(self) -> None:
        title = cohort_title(self.cohort).removesuffix(" (simulated)")
        mark = badge("simulated") if self.cohort.simulated_from else ""
        self.panel.show(
            [render(_LINE, cohort=self.cohort, title=title, mark=mark, is_open=self.is_open, **self._words)]
        )
