"""The compare dashboard. Results that need no bootstrap show at once, and its intervals follow."""

import threading
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from explorer.analysis.validation.report import Report
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.figures.html import notice
from explorer.figures.validation.summary import summary
from explorer.widgets.compare.cell_list import CellList
from explorer.widgets.compare.cohort_bar import FIRST_EXAMPLE, CohortBar
from explorer.widgets.compare.downloads import Downloads
from explorer.widgets.compare.results import Results, view
from explorer.widgets.compare.right_of_way import RightOfWay
from explorer.widgets.compare.sidebar import Sidebar
from explorer.widgets.compare.study import NotReady, Study
from explorer.widgets.compare.toolbar import Toolbar
from explorer.widgets.core.jobs import Background, Progress
from explorer.widgets.core.layout import box, show
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.table_panel import TablePanel

_ANALYSIS = ("cohort", "models", "horizon", "favourable", "anchor")
_CLASSES = ("cuts", "pair", "by")
_LOOKS = ("view", "subgroup", "groups_of")
_WITH_INTERVALS = ("measures", "calibration", "published")
_PAUSE = 0.3
"""Seconds without a change before the bootstrap starts, so that it takes no time from a drag."""
_LARGE = 20_000


class Compare(w.Box):
    """Given a cohort, it offers no choice of another. Set or observe the traits of `study`.

    `models` are ids, paths, Models or Columns, the reference first. By default they suit the cohort.
    """

    def __init__(
        self, cohort: Cohort | None = None, models: Sequence[Any] | None = None, resamples: int = 1000
    ) -> None:
        self.study = study = Study(load_example(FIRST_EXAMPLE) if cohort is None else cohort, models)
        self.resamples = resamples
        self.results: Results | None = None
        self._way = RightOfWay()
        self.cohorts = CohortBar(study, self._way) if cohort is None else None
        self.sidebar, self.toolbar, self.cell = Sidebar(study), Toolbar(study), CellList()
        self.summary, self.panel, self.details = Panel(), TablePanel(), TablePanel()
        self.background, self.downloads = Background("Bootstrap intervals"), Downloads(self.panel)
        self._validated: Report | None = None
        self._seen: dict[tuple[str, ...], list[Any]] = {}
        self._drawing = threading.RLock()
        self.panel.on_pick(self._picked)
        self.cell.panel.on_pick(self._picked)
        answer = [self.summary, self.toolbar, self.downloads, self.panel, self.cell, self.details]
        drawer, named = ([self.cohorts.drawer], [self.cohorts.panel]) if self.cohorts else ([], [])
        side = box([*named, self.sidebar, self.background], "pe-stack pe-sidebar")
        super().__init__(
            [*drawer, box([side, box(answer)], "pe-split")], _dom_classes=["pe-stack", "pe-compare"]
        )
        study.observe(self._follow)
        self._follow()

    @property
    def report(self) -> Report | None:
        """The report on show, with the bootstrap's intervals once `background.wait()` returns."""
        return self.results.report if self.results else None

    def pick_cell(self, cell: tuple[int, int] | None) -> None:
        with self._drawing:
            self.cell.mark(cell)
            self._draw()
        if cell:
            self.cell.landmark.reveal()

    def _changed(self, traits: tuple[str, ...]) -> bool:
        """Several traits that were set together each notify, and only the first notice is news."""
        values = [getattr(self.study, name) for name in traits]
        changed, self._seen[traits] = values != self._seen.get(traits), values
        return changed

    def _follow(self, change: Any = None) -> None:
        analysis, classes, looks = map(self._changed, (_ANALYSIS, _CLASSES, _LOOKS))
        with self._way.taken():
            if analysis or classes:
                self._recompute(analysis, keep_cell=not analysis and change.name == "cuts")
            elif looks:
                with self._drawing:
                    if change.name == "view":
                        self.panel.show([])
                    self._draw()

    def _recompute(self, afresh: bool, keep_cell: bool) -> None:
        self.background.cancel()
        with self._drawing:
            self.results = None
            if not keep_cell:
                self.cell.mark(None)
            try:
                if afresh or self._validated is None:
                    self._validate()
                assert self._validated
                self.results = Results.of(self._validated, self.study)
            except Exception as error:
                self._validated = None
                self.summary.show([notice(str(error)) if isinstance(error, NotReady) else failure(error)])
            self._draw()
        if self.results and self.resamples:
            self.background.run(partial(self._resample_pair, self.results), self._deliver_pair)

    def _validate(self) -> None:
        self._validated = None
        if len(self.study.cohort.data) > _LARGE:
            self.summary.show([notice("Computing…")])
            self._draw()
        self._validated = report = self.study.validate()
        self.summary.show(summary(report, pending=bool(self.resamples)))

    def _resample_pair(self, results: Results, progress: Progress) -> Results:
        """The NRI comes first: it is quick, and it is what the page opens on."""
        time.sleep(_PAUSE)
        progress(0, 1)
        return results.with_pair_intervals(self.resamples, progress)

    def _deliver_pair(self, results: Results) -> None:
        with self._drawing:
            self.results = results
            if self.study.view == "reclassification":
                self._draw()
        self.background.run(self._way.yielding(results.with_all_intervals), self._deliver)

    def _deliver(self, results: Results) -> None:
        with self._drawing:
            self.results = results
            self.summary.draw(lambda: summary(results.report))
            if self.study.view in _WITH_INTERVALS or results.moves is None:
                self._draw()

    def _draw(self) -> None:
        shown, crossing = self.results, self.study.view == "reclassification"
        self.cell.display(shown)
        self.panel.draw(lambda: view(shown, self.study, self.cell.marked, self.resamples) if shown else [])
        if crossing or self.details.blocks:
            self.details.draw(lambda: shown.beneath() if shown and crossing else [])
        show(self.cell, crossing)
        self.toolbar.display(shown)

    def _picked(self, value: str) -> None:
        match value.split(":", 1):
            case ["cell", place]:
                row, column = map(int, place.split(":"))
                self.pick_cell(None if self.cell.marked == (row, column) else (row, column))
            case ["close"]:
                self.pick_cell(None)
            case ["download", what] if self.report:
                self.downloads.start(what, self.report.using(resamples=self.resamples), self.study.subgroup)
