"""What can be compared on a cohort, what each other model lacks, and where to begin."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis.validation.ids import is_id
from explorer.analysis.validation.predictions import Column, from_model
from explorer.cohorts.cohort import Cohort
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model

Source = Model | Column
_LONGEST_HORIZON = 40


class Offer(NamedTuple):
    source: Source
    title: str
    usable: bool = True
    lacks: str = ""
    """What the cohort is missing for it. A model that lacks something may still score some patients."""


def offer(source: Source, cohort: Cohort, favourable: bool = False) -> Offer:
    if isinstance(source, Column):
        return Offer(source, f"{source.name} ({source.kind})")
    inputs = source.spec.inputs
    if unclear := [known.label for name, known in inputs.items() if name in cohort.unclear]:
        return Offer(source, source.name, False, f"Waits for your answer about: {', '.join(unclear)}.")
    absent = [known.label for name, known in inputs.items() if name not in cohort.data]
    if not absent:
        return Offer(source, source.name)
    lacks = f"Lacks: {', '.join(absent)}."
    if len(absent) == len(inputs):
        return Offer(source, source.name, False, lacks)
    if favourable:
        return Offer(source, source.name, True, f"{lacks} Counted as favourable.")
    scored = int(np.count_nonzero(~from_model(source, cohort, None)[1].patients))
    some = f" Scores {scored:,} of {len(cohort.data):,} patients." if scored else ""
    return Offer(source, source.name, bool(scored), lacks + some)


def numeric_columns(cohort: Cohort) -> dict[str, bool]:
    """The columns that can be compared as a score, and whether each could also be a risk."""
    columns = {name: values for name, values in cohort.data.items() if name not in ("time", "event")}
    return {
        str(name): bool(values.dtype.kind == "f" and values.min() >= 0 and values.max() <= 1)
        for name, values in columns.items()
        if values.dtype.kind in "biuf" and values.notna().any() and not is_id(name)
    }


def can_be_anchored(sources: Sequence[Source], horizon: float | None) -> bool:
    return horizon is not None and any(
        each.kind == "score" if isinstance(each, Column) else each.spec.curve is None for each in sources
    )


def has_unknowns(cohort: Cohort, sources: Sequence[Source]) -> bool:
    inputs = {name for each in sources if isinstance(each, Model) for name in each.spec.inputs}
    return any(name not in cohort.data or cohort.data[name].hasnans for name in inputs)


def horizons(cohort: Cohort) -> list[float]:
    """Whole years, or quarters for a short study, up to the end of follow-up."""
    end = min(float(cohort.data["time"].max()), _LONGEST_HORIZON) if len(cohort.data) else 0
    step = 1.0 if end >= 3 else 0.25
    return [step * count for count in range(1, math.floor(end / step) + 1)]


def usual_horizon(cohort: Cohort, sources: Sequence[Source]) -> float | None:
    """The earliest of the models' own horizons, or the last that follow-up reaches."""
    own = min((each.spec.horizon for each in sources if isinstance(each, Model)), default=5)
    reached = horizons(cohort)
    return float(own) if reached and own <= cohort.data["time"].max() else max(reached, default=None)


class Ready(NamedTuple):
    """A comparison that needs no choices."""

    label: str
    examples: tuple[str, ...]
    """The cohorts that it suits, the preferred one first."""
    names: tuple[str | Column, ...]
    view: str = "reclassification"
    horizon: float | None = None
    """If not the usual one."""

    @property
    def sources(self) -> list[Source]:
        return [each if isinstance(each, Column) else load_model(each) for each in self.names]


READY = [
    Ready("SIN vs SAM", ("lund_simulated", "helsinki_simulated"), ("sin", "sam")),
    Ready("RSS1 vs AJCC/ATA", ("tcga_thyroid", "thyroid_simulated"), ("rss1", "ajcc8", "ata2015")),
    Ready("Fong vs Pittsburgh", ("liver_simulated",), ("fong", "pittsburgh")),
    Ready("Rotterdam on GBSG", ("gbsg", "rotterdam"), ("rotterdam",), "calibration"),
    Ready("Competing deaths", ("mgus2",), (Column("mspike"),), "survival", 20),
]


def usual_sources(cohort: Cohort, offers: Sequence[Offer]) -> list[Source]:
    """The papers' comparison as far as the cohort allows it, else any models that it has the inputs for."""
    complete = [each.source for each in offers if each.usable and not each.lacks]
    for ready in READY:
        if cohort.name in ready.examples and cohort.source is None:
            return ready.sources
    for ready in READY:
        if len(found := [each for each in ready.sources if each in complete]) > 1:
            return found
    return complete[:3] or [each.source for each in offers if each.usable][:1]
