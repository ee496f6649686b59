"""What the Compare page has computed at one moment, and the view that each tab makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from explorer.analysis.validation.pair import gains
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.html import notice
from explorer.figures.report import usual_subgroups
from explorer.figures.validation import patients
from explorer.figures.validation.calibration import calibration
from explorer.figures.validation.discrimination import discrimination
from explorer.figures.validation.measures import measures
from explorer.figures.validation.published import published
from explorer.figures.validation.reclassified import beneath, crossing
from explorer.figures.validation.subgroups import subgroups
from explorer.figures.validation.survival import survival
from explorer.figures.validation.usefulness import usefulness
from explorer.widgets.compare.study import Study
from explorer.widgets.core.jobs import Progress

_VIEWS_OF_A_REPORT: dict[str, Callable[[Report], list[Block]]] = {
    "measures": measures,
    "survival": survival,
    "discrimination": discrimination,
    "calibration": calibration,
    "usefulness": usefulness,
    "published": published,
}


@dataclass(frozen=True, eq=False)
class Results:
    report: Report
    """What can be shown without waiting. Its `resamples` is 0 until the bootstrap has finished."""
    final: Report
    """The same with the bootstrap, which runs when its estimates are first asked for."""
    moves: Reclassification | None
    """None for a model alone."""
    for_pair: Report
    """`final` as soon as the NRI and IDI of `moves` have their intervals, which come ahead of the rest."""

    @classmethod
    def of(cls, validated: Report, study: Study, resamples: int) -> "Results":
        """With the study's cut-offs, and its pair of models."""
        report = validated if study.cuts is None else validated.using(cuts=sorted(set(study.cuts)))
        names, moves = list(report.predictions), None
        if len(names) > 1:
            old, new = study.pair if study.pair and set(study.pair) <= set(names) else names[:2]
            moves = report.moves(new, "group" if study.by == "group" else None, against=old)
        return cls(report, report.using(resamples=resamples), moves, report)

    def with_pair_intervals(self, progress: Progress) -> "Results":
        if self.moves:
            gains(self.final, self.moves, progress)
        return replace(self, for_pair=self.final)

    def with_all_intervals(self, progress: Progress) -> "Results":
        self.final.estimates(progress)
        if self.final.complete_cases:
            self.final.complete_cases.estimates(progress)
        return replace(self, report=self.final)

    def subgroup(self, study: Study) -> str | None:
        """The column of the Subgroups tab."""
        columns = self.report.subgroup_columns
        preferred = [study.subgroup, *usual_subgroups(self.report), *columns]
        return next((name for name in preferred if name in columns), None)

    def reported_subgroups(self, study: Study) -> list[str]:
        """The usual columns, the one on the Subgroups tab, and any that the user has chosen there."""
        columns = [*usual_subgroups(self.report), self.subgroup(study), *study.reported_subgroups]
        return [name for name in dict.fromkeys(columns) if name and name in self.report.subgroup_columns]

    def groups_of(self, study: Study) -> str:
        """The model whose groups divide the table of patients."""
        if study.groups_of and study.groups_of in self.report.predictions:
            return study.groups_of
        return self.report.reference

    def view(self, study: Study, cell: tuple[int, int] | None) -> list[Block]:
        """Any tab but Download."""
        report = self.report
        match study.view:
            case "reclassification" if self.moves:
                return crossing(self.for_pair, self.moves, pick=True, marked=cell)
            case "reclassification":
                needs = "Reclassification needs two models. Tick another, add a column, or open a model file."
                return [notice(needs), *measures(report)]
            case "subgroups":
                column = self.subgroup(study)
                return (
                    subgroups(report, column) if column else [notice("No column can divide these patients.")]
                )
            case "patients":
                return [*patients.patients(report, self.groups_of(study)), *patients.excluded(report)]
        return _VIEWS_OF_A_REPORT[study.view](report)

    def details(self, study: Study) -> list[Block]:
        """What stands below the list of a cell's patients."""
        return beneath(self.for_pair, self.moves) if self.moves and study.view == "reclassification" else []
