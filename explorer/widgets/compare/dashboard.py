"""The Compare page."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from explorer.analysis.validation.arguments import Source
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.figures.blocks import Block
from explorer.figures.validation.summary import summary
from explorer.widgets.compare.address import Address
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.compare.cell_list import CellList
from explorer.widgets.compare.cohort_choice import CohortChoice, open_first
from explorer.widgets.compare.downloads import Downloads
from explorer.widgets.compare.sidebar import Sidebar
from explorer.widgets.compare.toolbar import Toolbar
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.layout import box, dispose
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.table_panel import TablePanel
from explorer.widgets.frame import frame

_SHOW_EVERY_INTERVAL = {"measures", "calibration", "published"}


class Compare(Analysis, w.Box):
    """Which of several models does better on a cohort: the controls, the verdict and every view.

    Each attribute below but `jobs` is a trait. Set it, observe it, or set several as one change with
    `update`. None of them is widget state, so a saved notebook does not hold the cohort.

    Parameters
    ----------
    cohort : Cohort or str, optional
        A cohort, or an example's id. Without one, the page offers ready comparisons, examples and an upload.
    models : list, optional
        Ids, paths, Models or Columns, the reference first; or one alone. By default, those that suit.
    resamples : int
        For the bootstrap's intervals. 0 does without them.
    **choices
        First values of the other traits.

    Attributes
    ----------
    cohort : Cohort
        A restriction of the present cohort keeps the other choices. Other patients reset them.
    models : list of Model or Column
    horizon : float or None
        In years. None is all follow-up.
    competing : {"count", "censor", None}
        How competing events are treated. None counts them if any model gives a real-world risk.
    favourable : bool
        The sensitivity analysis in which an unknown input takes its best level.
    impute : bool
        Fill the gaps by multiple imputation, and pool the measures.
    anchor : bool
        Whether scores, and models without a curve, get risks from a fit on this cohort.
    cuts : tuple of float or None
        The risks that divide the classes, in any order. None is the usual ones.
    pair : (str, str) or None
        The names of the models to reclassify from and to. None is the first two.
    by : {"risk", "group"}
        What the reclassification table crosses.
    cell : (int, int) or None
        The row and column of that table whose patients are listed.
    view : str
        "reclassification", "measures", "survival", "discrimination", "calibration", "usefulness",
        "subgroups", "patients", "published" or "download".
    subgroup : str or None
        The column of the Subgroups tab.
    groups_of : str or None
        The name of the model whose groups divide the Patients tab.
    resamples : int
    report : Report or None
        Read-only: what `explorer.validate` gives for these choices. It changes once more when the
        bootstrap's intervals arrive.
    problem : Exception or None
        Read-only: why there is no report.
    jobs : Jobs
        `jobs.wait()` returns when the report is final.

    Examples
    --------
    >>> from explorer.widgets import Compare
    >>> compare = Compare("lund_simulated", ["sin", "sam"], resamples=0)
    >>> compare.update(horizon=5, cuts=(0.3,))
    >>> compare.report.moves("sam").counts.total.shape
    (2, 2)
    """

    def __init__(
        self,
        cohort: Cohort | str | None = None,
        models: Source | Sequence[Source] | None = None,
        resamples: int = 1000,
        **choices: Any,
    ) -> None:
        super().__init__()
        if models:
            choices["models"] = list(models) if isinstance(models, list | tuple) else [models]
        with self.batch():
            self.resamples = resamples
            if cohort is None:
                open_first(self)
            else:
                self.cohort = load_example(cohort) if isinstance(cohort, str) else cohort
            self.update(**choices)

        self.summary, self.panel, self.details = Panel(), TablePanel(), TablePanel()
        self.downloads = Downloads(self, self.panel)
        self.on_change(self._draw)  # before the controls listen, so that the answer is the first message out
        self.cohorts = CohortChoice(self) if cohort is None else None
        self.sidebar = Sidebar(self, self.cohorts.bar.ask if self.cohorts else None)
        self.cell_list, self.toolbar = CellList(self), Toolbar(self)
        self.panel.on_action("cell", self.cell_list.toggle)
        answer = box([self.summary, self.toolbar, self.panel, self.cell_list, self.details])

        self.address = None
        above: list[w.Widget] = []
        side: list[w.Widget] = [self.sidebar, self.jobs]
        if self.cohorts:
            self.address = Address(self)
            above = [self.address.panel, self.cohorts.bar.drawer]
            side = [self.cohorts.ready, self.cohorts.bar.panel, self.cohorts.offer, *side]
        frame(
            self, [*above, box([box(side, "pe-stack pe-sidebar"), answer], "pe-split")], "pe-stack pe-compare"
        )
        self._draw_view()
        self.summary.draw(self._verdict)

    @property
    def study(self) -> "Compare":
        """The widget itself, which is its own state."""
        return self

    def close(self) -> None:
        """Stop the work in hand, and close the widgets within."""
        self.jobs.cancel()
        dispose([*self.children, self.cohorts.bar] if self.cohorts else self.children)
        super().close()

    def _draw(self, changes: Changes) -> None:
        if "view" in changes:
            self.panel.show([])
        if self._view_is_touched(changes):
            self._draw_view()
        if changes.keys() & {"report", "problem"} and not self._only_the_table_moved(changes):
            self.summary.draw(self._verdict)

    def _only_the_table_moved(self, changes: Changes) -> bool:
        """The verdict does not depend on the classes, so it keeps its intervals through a drag."""
        chosen = changes.keys() - {"results", "report", "cell"}
        return bool(chosen) and chosen <= {"cuts", "pair", "by"}

    def _view_is_touched(self, changes: Changes) -> bool:
        """Intervals that arrive redraw only the views that show them, so the user's zoom is left alone."""
        before, now = changes.get("results"), self.results
        if changes.keys() - {"results", "report"} or before is None or now is None:
            return True
        if self.view == "reclassification" and now.moves:
            return before.for_pair is not now.for_pair
        return "report" in changes and self.view in {*_SHOW_EVERY_INTERVAL, "reclassification"}

    def _draw_view(self) -> None:
        results = self.results
        if self.view == "download":
            self.panel.draw(self.downloads.view)
        else:
            self.panel.draw(lambda: results.view(self, self.cell) if results else [])
        if self.details.blocks or self.view == "reclassification":
            self.details.draw(lambda: results.details(self) if results else [])

    def _verdict(self) -> list[Block]:
        if self.problem:
            return [self.problem_notice()]
        return summary(self.report, pending=self.report.resamples != self.resamples)
