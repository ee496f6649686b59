"""Naming the cohort, offering the ready comparisons, and opening the cohort picker."""

from functools import cached_property
from typing import TYPE_CHECKING

from explorer.analysis.validation.eligibility import READY, Ready
from explorer.cohorts.examples import tcga
from explorer.figures.html import heading, notice
from explorer.figures.validation.choosing import cohort_bar, ready_list, tcga_offer
from explorer.widgets.compare.right_of_way import RightOfWay
from explorer.widgets.compare.study import Study
from explorer.widgets.core.landmark import Landmark
from explorer.widgets.core.layout import box, button, show, text
from explorer.widgets.core.panel import Panel, failure

if TYPE_CHECKING:
    from explorer.widgets.core.cohort_picker import CohortPicker

FIRST_EXAMPLE = READY[0].examples[0]
_TCGA = "tcga_thyroid"


class CohortBar:
    """`panel` is narrow. `drawer` needs the width of the page, and is hidden until asked for."""

    def __init__(self, study: Study, way: RightOfWay) -> None:
        self.study, self.panel, self.is_open = study, Panel(), False
        self._way, self._landmark = way, Landmark()
        self.drawer = box([self._landmark], "pe-stack pe-drawer pe-hidden")
        self.panel.on_pick(self._picked)
        study.observe(lambda _: self._display(), ["cohort", "models"])
        self._display()

    @cached_property
    def picker(self) -> "CohortPicker":
        """Made when first needed, so that the page opens without loading the readers of files."""
        from explorer.widgets.core.cohort_picker import CohortPicker

        picker = CohortPicker(FIRST_EXAMPLE)
        picker.observe(lambda change: self.study.use(change.new), "cohort")
        return picker

    def reveal(self, is_open: bool) -> None:
        self.is_open = is_open
        if is_open and len(self.drawer.children) == 1:
            done = button("Done: show the comparison", lambda: self.reveal(False), primary=True)
            top = box([text(heading("Choose the cohort")), done], "pe-tools")
            self.drawer.children = [self._landmark, top, self.picker]
        show(self.drawer, is_open)
        self._display()
        if is_open:
            self._landmark.reveal()

    def start(self, ready: Ready) -> None:
        """TCGA is used if it has been downloaded, and never fetched unasked."""
        with self.study.hold_trait_notifications():
            self.picker.example = next(id for id in ready.examples if id != _TCGA or tcga.is_cached())
            self.study.start(ready)

    def _picked(self, value: str) -> None:
        self.panel.show([*self.panel.blocks, notice("Loading…")])
        try:
            with self._way.taken():
                self._act(value)
            self._display()
        except Exception as error:
            self._display()
            self.panel.show([*self.panel.blocks, failure(error)])

    def _act(self, value: str) -> None:
        match value.split(":"):
            case ["cohort"]:
                self.reveal(not self.is_open)
            case ["ready", position]:
                self.start(READY[int(position)])
            case ["tcga"]:
                self.reveal(True)
                self.picker.example = _TCGA
                self.picker.act("download")

    def _display(self) -> None:
        cohort = self.study.cohort
        stands_in = cohort.name == "thyroid_simulated" and not self.is_open and not tcga.is_cached()
        offer = tcga_offer(tcga.TOTAL_BYTES) if stands_in else ""
        self.panel.show([ready_list(cohort, self.study.models), cohort_bar(cohort, self.is_open), offer])
