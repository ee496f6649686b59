"""The state of the compare dashboard. Its controls and views all follow these traits."""

from collections.abc import Sequence
from typing import Any

import traitlets as t

from explorer.analysis.validation import eligibility
from explorer.analysis.validation.eligibility import Offer, Ready, Source
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model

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


class NotReady(InputError):
    """Nothing is wrong, but there is nothing to compare yet."""


class Study(t.HasTraits):
    cohort: Any = t.Instance(Cohort)
    models: Any = t.List()
    """Models and Columns, the reference first. Ids and paths may be given."""
    horizon = t.Float(None, allow_none=True)
    favourable = t.Bool(False)
    anchor = t.Bool(False)
    cuts: Any = t.Tuple(default_value=None, allow_none=True)
    """None for the usual ones."""
    pair: Any = t.Tuple(default_value=None, allow_none=True)
    """The names of the models to reclassify from and to. None for the first two."""
    by = t.Enum(["risk", "group"], "risk")
    view = t.Enum(list(VIEWS), "reclassification")
    subgroup = t.Unicode(None, allow_none=True)
    groups_of = t.Unicode(None, allow_none=True)
    """The model whose groups divide the table of patients."""

    def __init__(self, cohort: Cohort, models: Sequence[Any] | None = None) -> None:
        super().__init__()
        self._added: list[Source] = []
        self._offers: tuple[Any, list[Offer]] = (None, [])
        self.cohort = cohort
        self.models = list(models) if models else self._usual()
        self._begin()

    @t.validate("models")
    def _loaded(self, proposal: Any) -> list[Source]:
        models = [each if isinstance(each, Column) else load_model(each) for each in proposal.value]
        known = [*models_for(self.cohort), *self._added]
        self._added += [each for each in dict.fromkeys(models) if each not in known]
        return models

    @property
    def offers(self) -> list[Offer]:
        """The disease's models, then the user's own and their columns."""
        sources = list(dict.fromkeys([*models_for(self.cohort), *self._added]))
        if (key := (self.cohort, self.favourable, sources)) != self._offers[0]:
            self._offers = key, [eligibility.offer(each, self.cohort, self.favourable) for each in sources]
        return self._offers[1]

    def use(self, cohort: Cohort) -> None:
        """Change cohort. The user's choices outlive a restriction or a new reading of the same file."""
        before, was_usual = self.cohort, self.models == self._usual()
        with self.hold_trait_notifications():
            self.cohort, numeric = cohort, eligibility.numeric_columns(cohort)
            same = (before.name, before.disease) == (cohort.name, cohort.disease)
            self.favourable = self.favourable and same
            self._added = [
                each for each in self._added if isinstance(each, Model) or (same and each.name in numeric)
            ]
            usable = [each.source for each in self.offers if each.usable]
            kept = [each for each in self.models if each in usable and same and not was_usual]
            self.models = kept or self._usual()
            if not (same and before.has_outcomes):
                self._begin()
            elif self.horizon and cohort.has_outcomes and self.horizon > cohort.data["time"].max():
                self.horizon = eligibility.usual_horizon(cohort, self.models)

    def start(self, ready: Ready) -> None:
        """Take up a ready comparison, on the present cohort."""
        with self.hold_trait_notifications():
            self.models = ready.sources
            self._begin()
            self.horizon, self.view, self.by = ready.horizon or self.horizon, ready.view, "risk"

    def toggle(self, source: Source) -> None:
        others = [each for each in self.models if each != source]
        self.models = others if source in self.models else [*others, source]

    def lead_with(self, source: Source) -> None:
        self.models = [source, *(each for each in self.models if each != source)]

    def validate(self) -> Report:
        """Without the bootstrap, and with the usual cut-offs."""
        if not self.cohort.has_outcomes:
            raise NotReady(
                "This cohort has no follow-up and status, so no model can be judged on it. Its patients can "
                "still be scored: download the scored rows where the cohort is chosen."
            )
        if not self.models:
            raise NotReady("Tick a model, add a column of the cohort, or open a model file.")
        missing: Any = "favourable" if self.favourable else "exclude"
        return validate(
            self.cohort, self.models, self.horizon, resamples=0, missing=missing, anchor=self.anchor
        )

    def _usual(self) -> list[Source]:
        return eligibility.usual_sources(self.cohort, self.offers)

    def _begin(self) -> None:
        self.horizon = (
            eligibility.usual_horizon(self.cohort, self.models) if self.cohort.has_outcomes else None
        )
        self.cuts = self.pair = self.subgroup = self.groups_of = None
        self.favourable = self.anchor = False
        if len(self.models) == 1 and self.view == "reclassification":
            self.view = "measures"
