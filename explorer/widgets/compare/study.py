"""What the user has chosen on the Compare page. Its controls and views all follow these traits."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import traitlets as t

from explorer.analysis.validation import eligibility
from explorer.analysis.validation.eligibility import Offer, Source
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.ready import ReadyComparison, ready_comparisons
from explorer.analysis.validation.reclassification import checked_cuts
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.validate import validate
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.imputation import TooManyColumns
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.widgets.core.binding import Changes, State

VIEWS = {
    "reclassification": "Reclassification",
    "measures": "Measures",
    "survival": "Survival",
    "discrimination": "ROC",
    "calibration": "Calibration",
    "usefulness": "Usefulness",
    "subgroups": "Subgroups",
    "patients": "Patients",
    "published": "Papers",
    "download": "Download",
}
FRESH: dict[str, Any] = {
    "competing": None,
    "favourable": False,
    "impute": False,
    "anchor": False,
    "cuts": None,
    "pair": None,
    "by": "risk",
    "subgroup": None,
    "groups_of": None,
}
"""The choices that belong to one source of patients, as they begin. So do the models and the horizon."""


class Study(State):
    """The traits that `Compare` documents, and how they follow a change of cohort.

    A restriction, or another reading of the same file, keeps the user's choices. If it rules out a model
    or shortens the follow-up, the model and the horizon come back when it is lifted. Patients from another
    source begin afresh, whatever their file is called.
    """

    cohort: Any = t.Instance(Cohort)
    models: Any = t.List()
    horizon = t.Float(None, allow_none=True)
    competing: Any = t.Enum(["count", "censor"], None, allow_none=True)
    favourable = t.Bool(False)
    impute = t.Bool(False)
    anchor = t.Bool(False)
    cuts: Any = t.Tuple(default_value=None, allow_none=True)
    pair: Any = t.Tuple(t.Unicode(), t.Unicode(), default_value=None, allow_none=True)
    by = t.Enum(["risk", "group"], "risk")
    view = t.Enum(list(VIEWS), "reclassification")
    subgroup = t.Unicode(None, allow_none=True)
    groups_of = t.Unicode(None, allow_none=True)

    def __init__(self, **widget_settings: Any) -> None:
        self.ready = ready_comparisons()
        self.offers: list[Offer] = []
        """The disease's models, then the user's own and their columns."""
        self.columns: list[Column] = []
        """The cohort's columns that could be compared."""
        self.reported_subgroups: list[str] = []
        """The columns that the user has divided the patients by, which the report therefore has."""
        self._added: list[Source] = []
        self._wanted: dict[str, Any] = {}
        """The models and the horizon as they were last set on purpose."""
        self._imputed: tuple[Cohort, Cohort] | None = None
        """The last cohort that was imputed, and the result."""
        super().__init__(**widget_settings)

    @t.validate("models")
    def _load_models(self, proposal: Any) -> list[Source]:
        sources = [each if isinstance(each, Column) else load_model(each) for each in proposal.value]
        return list(dict.fromkeys(sources))

    @t.validate("horizon")
    def _check_horizon(self, proposal: Any) -> float | None:
        if proposal.value is not None and not 0 < proposal.value < float("inf"):
            raise InputError(f"horizon must be a number of years above 0, or None, not {proposal.value!r}.")
        return proposal.value

    @t.validate("cuts")
    def _check_cuts(self, proposal: Any) -> tuple[float, ...] | None:
        if proposal.value is not None:
            checked_cuts(sorted(set(proposal.value)))
        return proposal.value

    def reconcile(self, changes: Changes) -> None:
        if "cohort" in changes and not _same_source(changes["cohort"], self.cohort):
            self._begin_afresh()
        if self.favourable and self.impute:
            self.set_trait("impute" if "favourable" in self.requested else "favourable", False)
        self._wanted |= {name: getattr(self, name) for name in self.requested & {"models", "horizon"}}
        if "cohort" in changes:
            self.columns = eligibility.column_offers(self.cohort)
        if changes.keys() & {"cohort", "models", "favourable"}:
            self._list_offers(reuse=not changes.keys() & {"cohort", "favourable"})
        if "cohort" in changes:
            self._fit_to_cohort()
        if self.subgroup and self.subgroup not in self.reported_subgroups:
            self.reported_subgroups.append(self.subgroup)

    def start(self, ready: ReadyComparison, example: Cohort) -> None:
        """Take up a ready comparison on its example. No earlier restriction or choice survives."""
        cohort, sources = ready.restrict(example), ready.sources
        horizon = eligibility.within_follow_up(cohort, ready.horizon or eligibility.usual_horizon(sources))
        self.reported_subgroups = []
        choices = FRESH | {"competing": ready.competing, "view": ready.view}
        self.update(cohort=cohort, models=sources, horizon=horizon, **choices)

    def toggle(self, source: Source) -> None:
        """Tick a model or column, or untick it."""
        others = [each for each in self.models if each != source]
        self.models = others if source in self.models else [*others, source]

    def lead_with(self, source: Source) -> None:
        """Make a model or column the reference."""
        self.models = [source, *self.models]

    @property
    def own_models(self) -> list[Model]:
        """Those on offer that are not the disease's."""
        return [each for each in self._added if isinstance(each, Model)]

    def validation(self) -> Callable[..., Report]:
        """The call that judges the models as they are now chosen: no bootstrap, and the usual cut-offs."""
        cohort, models, imputes = self.cohort, self.models, self.imputes
        judge = partial(
            validate,
            models=models,
            horizon=self.horizon,
            resamples=0,
            missing="favourable" if self.favourable else "exclude",
            anchor=self.anchor,
            competing=self.competing,
        )

        def run(progress: Progress | None = None) -> Report:
            return judge(self._filled(cohort, models, progress) if imputes else cohort, progress=progress)

        return run

    @property
    def imputes(self) -> bool:
        """Whether the page is to impute a cohort that came without an imputation."""
        return self.impute and not self.cohort.imputation

    def _filled(self, cohort: Cohort, models: Sequence[Source], progress: Progress | None) -> Cohort:
        """From every column; in a very wide file, from the inputs alone."""
        if self._imputed and self._imputed[0] is cohort:
            return self._imputed[1]
        try:
            filled = cohort.impute(progress=progress)
        except TooManyColumns:
            return cohort.impute(
                columns=[*cohort.inputs, *eligibility.columns_read(cohort, models)], progress=progress
            )
        self._imputed = cohort, filled
        return filled

    def _begin_afresh(self) -> None:
        self._wanted, self.reported_subgroups = {}, []
        self._added = [*self.own_models]
        for name, value in FRESH.items():
            if name not in self.requested:
                self.set_trait(name, value)

    def _list_offers(self, reuse: bool) -> None:
        built_in = models_for(self.cohort)
        if "models" in self.requested:
            self._added += [each for each in self.models if each not in [*built_in, *self._added]]
        added = [each for each in self._added if isinstance(each, Model) or self._has_column(each)]
        earlier = {each.source: each for each in self.offers} if reuse else {}
        self.offers = [
            earlier.get(source) or eligibility.offer(source, self.cohort, self.favourable)
            for source in dict.fromkeys([*built_in, *added])
        ]

    def _has_column(self, column: Column) -> bool:
        asked_for_now = "models" in self.requested and column in self.models
        return asked_for_now or column.name in self.cohort.columns

    def _fit_to_cohort(self) -> None:
        if "models" not in self.requested:
            usable = [each.source for each in self.offers if each.usable]
            kept = [each for each in self._wanted.get("models", ()) if each in usable]
            self.models = kept or self._usual_models()
        if "horizon" not in self.requested:
            wanted = self._wanted.setdefault("horizon", eligibility.usual_horizon(self.models))
            self.horizon = eligibility.within_follow_up(self.cohort, wanted)
        if len(self.models) == 1 and self.view == "reclassification" and "view" not in self.requested:
            self.view = "measures"

    def _usual_models(self) -> Sequence[Source]:
        sources = eligibility.usual_sources(self.cohort, self.offers, self.ready)
        offered = [each.source for each in self.offers]
        for source in sources:
            if source not in offered:
                self._added.append(source)
                self.offers.append(eligibility.offer(source, self.cohort, self.favourable))
        return sources


def _same_source(before: Any, cohort: Cohort) -> bool:
    """`before` is no Cohort when the page opens."""
    if not isinstance(before, Cohort):
        return False
    same_kind = (before.example, before.disease) == (cohort.example, cohort.disease)
    return same_kind and before.identity.source == cohort.identity.source
