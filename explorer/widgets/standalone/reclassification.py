"""The Compare page's reclassification table, alone."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from explorer.analysis.validation.arguments import Source
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.validation.reclassified import crossing
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.compare.cell_list import CellList
from explorer.widgets.compare.cut_offs import CutOffs
from explorer.widgets.core.layout import dispose
from explorer.widgets.core.table_panel import TablePanel
from explorer.widgets.frame import frame


class Reclassification(Analysis, w.Box):
    """Who changes class between two models, with cut-offs to drag and the NRI that follows them.

    Parameters
    ----------
    cohort : Cohort or str
        A cohort, or an example's id.
    models : list
        The model to move from, then the one to move to: ids, paths, Models or Columns.
    horizon : float, optional
        In years. By default the earlier of the models' own.
    cuts : list of float, optional
        The risks that divide the classes. By default the disease's own, or else tertiles.
    resamples : int
        For the NRI's interval. 0 does without it.
    **choices
        First values of other traits of `Compare`, such as `by="group"` or `anchor=True`.

    Attributes
    ----------
    cohort, models, horizon, cuts, by
        Traits, as for `Compare`.
    cell : (int, int) or None
        Trait. The row and column whose patients are listed.
    report : Report or None
        Trait, read-only: what `explorer.validate` gives for these choices.

    Examples
    --------
    >>> from explorer.widgets import Reclassification
    >>> table = Reclassification("lund_simulated", ["sin", "sam"], resamples=0)
    >>> table.cuts = [0.3]
    >>> table.report.moves("sam").counts.total.shape
    (2, 2)
    """

    def __init__(
        self,
        cohort: Cohort | str,
        models: Sequence[Source],
        horizon: float | None = None,
        cuts: Sequence[float] | None = None,
        resamples: int = 1000,
        **choices: Any,
    ) -> None:
        if not isinstance(models, list | tuple) or len(models) != 2:
            raise InputError("Give two models: the one to move from, then the one to move to.")
        super().__init__()
        if horizon is not None:
            choices["horizon"] = horizon
        with self.batch():
            self.cohort = load_example(cohort) if isinstance(cohort, str) else cohort
            self.update(models=list(models), cuts=cuts, resamples=resamples, **choices)
        self.panel = TablePanel()
        self.on_change(lambda _: self.panel.draw(self._table))
        self.cut_offs, self.cell_list = CutOffs(self), CellList(self)
        self.panel.on_action("cell", self.cell_list.toggle)
        frame(self, [self.cut_offs, self.panel, self.cell_list, self.jobs], "pe-stack pe-compare")
        self.panel.draw(self._table)

    def close(self) -> None:
        """Stop the work in hand, and close the widgets within."""
        dispose(self.children)
        super().close()

    def _table(self) -> list[Block]:
        if self.problem:
            return [self.problem_notice()]
        if self.results.moves is None:
            raise InputError("Reclassification needs two different models.")
        return crossing(self.results.for_pair, self.results.moves, pick=True, marked=self.cell)
