"""A Study that keeps its results up to date."""

from collections.abc import Callable
from typing import Any

import traitlets as t

from explorer.analysis.validation.report import Report
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.html import notice
from explorer.scoring.model import Model
from explorer.widgets.compare.results import Results
from explorer.widgets.compare.study import Study
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.jobs import Jobs
from explorer.widgets.core.panel import failure

_NEED_SCORING = {"cohort", "models", "competing", "favourable", "impute", "anchor"}
_NEED_ANOTHER_TABLE = {*_NEED_SCORING, "horizon", "pair", "by"}
_LARGE = 200_000
"""Patients, above which scoring takes long enough to need a progress bar."""
PAUSE = 0.3
"""Seconds without a change before the bootstrap starts, so that it takes no time from a drag."""


class NotReady(InputError):
    """Nothing is wrong, but there is nothing to compare yet."""


class Analysis(Study):
    """Whatever needs no bootstrap is computed within the change that calls for it. The rest follows."""

    resamples = t.Int(1000, min=0)
    cell: Any = t.Tuple(default_value=None, allow_none=True)
    results: Any = t.Instance(Results, allow_none=True, read_only=True)
    """Never those of earlier choices: None while there are none for the present ones."""
    problem: Any = t.Instance(Exception, allow_none=True, read_only=True)
    """Why there are no results."""
    report: Any = t.Instance(Report, allow_none=True, read_only=True)

    def __init__(self, **widget_settings: Any) -> None:
        self.jobs = Jobs()
        self._validated: Report | None = None
        super().__init__(**widget_settings)

    @property
    def scored_models(self) -> list[Model]:
        """The ticked models as they are judged, so with their curves if they were anchored."""
        if self.report is None:
            return [each for each in self.models if isinstance(each, Model)]
        return [each.model for each in self.report.predictions.values() if each.model]

    def problem_notice(self) -> Block:
        """Why there are no results, as a page says it."""
        return notice(str(self.problem)) if isinstance(self.problem, NotReady) else failure(self.problem)

    def reconcile(self, changes: Changes) -> None:
        super().reconcile(changes)
        if changes.keys() & _NEED_ANOTHER_TABLE and "cell" not in self.requested:
            self.cell = None
        if changes.keys() & _NEED_SCORING or ("horizon" in changes and self._validated is None):
            self._validate()
        elif self._validated and "horizon" in changes:
            earlier = self._validated
            self._compute(lambda: earlier.at(self.horizon))
        elif self._validated and changes.keys() & {"cuts", "pair", "by", "resamples"}:
            earlier = self._validated
            self._compute(lambda: earlier)
        if self.cell and not self._has_patients(self.cell):
            self.cell = None

    def _has_patients(self, cell: tuple[int, int]) -> bool:
        if self.results is None or self.results.moves is None:
            return False
        (row, column), total = cell, self.results.moves.counts.total
        return 0 <= row < total.shape[0] and 0 <= column < total.shape[1] and total[row, column] > 0

    def _validate(self) -> None:
        self._validated = None
        self.jobs.cancel("results")
        validation = self.validation()
        refits = any(isinstance(each, Model) and each.origin for each in self.models)
        if not self.cohort.has_events:
            self._fail(
                NotReady(
                    "This cohort has no follow-up and status, so no model can be judged on it. Its patients "
                    "can still be scored: see the Download tab."
                )
            )
        elif not self.models:
            self._fail(NotReady("Tick a model, add a column of the cohort, or open a model file."))
        elif refits or self.imputes or len(self.cohort.data) > _LARGE:
            self._fail(NotReady("Computing…"))
            self.jobs.run(
                "results",
                lambda progress: validation(progress=progress),
                lambda validated: self._compute(lambda: validated),
                label="Imputing" if self.imputes else "Validating",
                failed=self._fail,
            )
        else:
            self._compute(validation)

    def _compute(self, validation: Callable[[], Report]) -> None:
        self.jobs.cancel("results")
        self._validated = None
        try:
            self._validated = validation()
            results = Results.of(self._validated, self, self.resamples)
        except Exception as error:
            self._fail(error)
            return
        self._publish(results)
        if self.resamples:
            self.jobs.run(
                "results",
                results.with_pair_intervals,
                self._resample_the_rest,
                label="Intervals",
                delay=PAUSE,
            )

    def _resample_the_rest(self, results: Results) -> None:
        """The NRI came first: it is quick, and it is what the page opens on."""
        self.jobs.run("results", results.with_all_intervals, self._publish, label="Intervals")
        self._publish(results)

    def _fail(self, problem: Exception) -> None:
        self._publish(None, problem)

    def _publish(self, results: Results | None, problem: Exception | None = None) -> None:
        with self.batch():
            self.set_trait("problem", problem)
            self.set_trait("results", results)
            self.set_trait("report", results.report if results else None)
