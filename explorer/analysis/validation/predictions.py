"""What one model, or one column of predictions, says of a cohort's patients at one horizon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from explorer.analysis.validation.caveats import Caveat
from explorer.analysis.validation.development import Overlap
from explorer.analysis.validation.variables import FEW_VALUES, Classes, classify_alike
from explorer.errors import InputError
from explorer.scoring.model import Model
from explorer.stats.followup import Flags, Floats

NO_HORIZON = "This needs a horizon."


@dataclass(frozen=True)
class Column:
    """A prediction that the cohort already holds, to be judged like a model.

    Parameters
    ----------
    name
        The column, by its name in the file or in the cohort.
    kind
        "risk" for the real-world probability of the event by the horizon, or "score" for any number
        for which higher is worse.

    Examples
    --------
    >>> explorer.validate(cohort, [explorer.Column("p5", kind="risk"), "rotterdam"], horizon=5)
    """

    name: str
    kind: Literal["risk", "score"] = "score"

    def __post_init__(self) -> None:
        if self.kind not in ("risk", "score"):
            raise InputError(f'kind must be "risk" or "score", not {self.kind!r}.')


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry a patient in each array."""

    name: str
    """As in the table: a model's id or a column's name."""
    title: str
    """For readers."""
    source: Model | Column
    """As it was given."""
    model: Model | None
    """The source, or its anchored copy. None for a column."""
    inputs: pd.DataFrame
    """What the model was given, for every patient of the cohort."""
    score: Floats | None
    group: Floats | None
    """Positions in the model's `group_names`."""
    withheld: Flags
    """In a group that has no score and no curve. These patients rank worst."""
    overlap: Overlap
    risk: Floats | None = None
    """Of the event by the horizon. If there is none, `no_risk` says why."""
    no_risk: str = NO_HORIZON
    ranked_by: Floats | None = None
    """In place of the score: its cross-validated values, or the risk of a model with strata or two causes."""
    any_cause: bool = False
    """The cohort's event is death from any cause, and `risk` is the sum of the model's two."""
    cross_validated: bool = False
    anchored: bool = False
    """Its risks come from a fit on the patients who are being judged."""
    cautions: tuple[Caveat, ...] = ()
    """Why its risks need not match the observed ones."""

    def __repr__(self) -> str:
        return f"<Prediction of {self.title}>"

    @cached_property
    def severity(self) -> Floats:
        """What patients are ranked by: the score, else the group, unless `ranked_by` replaces it."""
        options = (self.ranked_by, self.score, self.group)
        values = next(each for each in options if each is not None)
        return np.where(self.withheld, np.inf, values) if self.withheld.any() else values

    @cached_property
    def classes(self) -> Classes:
        """The model's risk groups. Without any, each of a few scores, or else thirds."""
        return classes_of([self])[0]

    @cached_property
    def seen(self) -> int:
        """How many of these patients the model was fitted on."""
        return int(np.count_nonzero(self.overlap.patients))

    @property
    def ranking_was_fitted(self) -> bool:
        return self.seen > 0 and self.overlap.fitted == "ranking"

    @property
    def ranking_is_apparent(self) -> bool:
        return self.ranking_was_fitted and not self.cross_validated

    @property
    def risks_are_apparent(self) -> bool:
        return self.anchored or (self.seen > 0 and not self.cross_validated)

    @cached_property
    def ranking_caveats(self) -> list[Caveat]:
        """What every result that rests on the ranking must say."""
        if not self.ranking_was_fitted:
            return []
        return [self._fitted("cross_validated" if self.cross_validated else "apparent_ranking")]

    @cached_property
    def risk_caveats(self) -> list[Caveat]:
        """What every result that rests on the predicted risks must say."""
        if self.risk is None:
            return []
        if self.anchored:
            return [*self.cautions, Caveat("apparent_risks", (self.title,))]
        if self.ranking_was_fitted or not self.seen:
            return [*self.cautions, *self.ranking_caveats]
        return [*self.cautions, self._fitted("cross_validated" if self.cross_validated else "apparent_risks")]

    @property
    def group_caveats(self) -> list[Caveat]:
        """For results by the model's own groups and curves, which cross-validation does not replace."""
        if self.anchored:
            return [Caveat("apparent_risks", (self.title,))]
        return [self._fitted("apparent_groups")] if self.seen else []

    def _fitted(self, kind: str) -> Caveat:
        if self.seen == len(self.withheld):
            return Caveat(kind, (self.title,))
        return Caveat(kind, (self.title,), self.seen, len(self.withheld))

    def take(self, patients: Flags) -> "Prediction":
        names = ("score", "group", "withheld", "risk", "ranked_by")
        taken: dict[str, Any] = {
            name: values[patients] for name in names if (values := getattr(self, name)) is not None
        }
        return replace(self, overlap=self.overlap._replace(patients=self.overlap.patients[patients]), **taken)


def classes_of(imputations: Sequence[Prediction]) -> list[Classes]:
    """`Prediction.classes` for one model in each imputation, all with the same labels."""
    first = imputations[0]
    if first.model and first.group is not None:
        names = first.model.spec.group_names
        return [Classes(names, np.asarray(each.group, dtype=np.intp)) for each in imputations]
    found = classify_alike([each.severity for each in imputations])
    if first.model and len(found[0].labels) == 3 and len(np.unique(first.severity)) > FEW_VALUES:
        return [each._replace(labels=["lowest third", "middle third", "highest third"]) for each in found]
    return found
