"""What the dashboard shows at one moment, and the view that each tab makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from explorer.analysis.validation.pair import gains
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.html import notice
from explorer.figures.validation import patients
from explorer.figures.validation.calibration import calibration
from explorer.figures.validation.discrimination import discrimination
from explorer.figures.validation.downloads import downloads
from explorer.figures.validation.measures import measures
from explorer.figures.validation.published import published
from explorer.figures.validation.reclassified import beneath, crossing
from explorer.figures.validation.subgroups import subgroups
from explorer.figures.validation.survival import survival
from explorer.figures.validation.usefulness import usefulness
from explorer.stats.bootstrap import Progress
from explorer.widgets.compare.study import Study


@dataclass(frozen=True)
class Results:
    report: Report
    """Its `resamples` is 0 until the bootstrap has finished."""
    moves: Reclassification | None
    """None for a model alone."""
    pair_resamples: int = 0
    """Those that have been drawn for the NRI and IDI of `moves`, ahead of the rest."""

    @classmethod
    def of(cls, validated: Report, study: Study) -> "Results":
        report = validated if study.cuts is None else validated.using(cuts=study.cuts)
        names = list(report.predictions)
        if len(names) < 2:
            return cls(report, None)
        old, new = study.pair if study.pair and set(study.pair) <= set(names) else names[:2]
        return cls(report, report.moves(new, "group" if study.by == "group" else None, against=old))

    def crossing(self, marked: tuple[int, int] | None) -> list[Block]:
        if self.moves is None:
            needs = "Reclassification needs two models. Tick another, add a column, or open a model file."
            return [notice(needs), *measures(self.report)]
        return crossing(self._for_pair, self.moves, pick=True, marked=marked)

    def beneath(self) -> list[Block]:
        return beneath(self._for_pair, self.moves) if self.moves else []

    @property
    def _for_pair(self) -> Report:
        return self.report.using(resamples=self.pair_resamples)

    def with_pair_intervals(self, resamples: int, progress: Progress) -> "Results":
        found = replace(self, pair_resamples=resamples)
        if self.moves:
            gains(found._for_pair, self.moves, progress)
        return found

    def with_all_intervals(self, progress: Progress) -> "Results":
        report = self._for_pair
        report.estimates(progress)
        return replace(self, report=report)


def subgroup(report: Report, study: Study) -> str | None:
    columns = report.subgroup_columns
    return next((name for name in (study.subgroup, "sex", *columns) if name in columns), None)


def groups_of(report: Report, study: Study) -> str:
    return study.groups_of if study.groups_of in report.predictions and study.groups_of else report.reference


_PLAIN: dict[str, Callable[[Report], list[Block]]] = {
    "measures": measures,
    "survival": survival,
    "discrimination": discrimination,
    "calibration": calibration,
    "usefulness": usefulness,
    "published": published,
}


def view(results: Results, study: Study, marked: tuple[int, int] | None, resamples: int) -> list[Block]:
    report = results.report
    match study.view:
        case "reclassification":
            return results.crossing(marked)
        case "subgroups":
            column = subgroup(report, study)
            return subgroups(report, column) if column else [notice("No column can divide these patients.")]
        case "patients":
            return [*patients.patients(report, groups_of(report, study)), *patients.excluded(report)]
        case "download":
            return downloads(report.using(resamples=resamples))
    return _PLAIN[study.view](report)
