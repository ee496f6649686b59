"""What can be compared on a cohort, what each other model lacks, and where to begin."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.ready import ReadyComparison
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.model import Model
from explorer.scoring.outcomes import USUAL_YEARS

Source = Model | Column
_LONGEST_HORIZON = 40
_MOST_USUAL_MODELS = 3


class Offer(NamedTuple):
    """A model or column, and how far a cohort takes it."""

    source: Source
    title: str
    usable: bool = True
    lacks: str = ""
    """The inputs for which the cohort has no usable column, as a sentence."""
    coverage: str = ""
    """How many patients a comparison would keep, as a sentence. Empty if all, or none for want of columns."""
    question: str | None = None
    """A column that the user must answer a question about before the model can be judged."""


def offer(source: Source, cohort: Cohort, favourable: bool = False) -> Offer:
    """Whether a model can be judged on a cohort.

    Parameters
    ----------
    source : Model or Column
    cohort : Cohort
    favourable : bool
        Whether unknown inputs count as their favourable level.

    Returns
    -------
    Offer
        Usable if `validate` would keep anyone: a patient of whom every input that applies is known. That
        a result happens to be settled despite an unknown input is not enough.
    """
    if isinstance(source, Column):
        return Offer(source, f"{source.name} ({source.kind})")
    inputs = {name: source.spec.inputs[name] for name in source.spec.scoring_inputs}
    if unclear := [name for name in inputs if name in cohort.unclear]:
        waits = f"Waits for your answer about: {', '.join(inputs[name].label for name in unclear)}."
        return Offer(source, source.title, False, waits, question=unclear[0])
    try:
        given = cohort.given_to(source.spec.inputs)
    except InputError as refusal:
        return Offer(source, source.title, False, str(refusal))
    held = _held(source, cohort)
    absent = [inputs[name].label for name in source.spec.required_inputs if name not in held]
    lacks = f"Lacks: {', '.join(absent)}." if absent else ""
    if not held.keys() & inputs:
        return Offer(source, source.title, False, lacks)
    if not has_unknowns(cohort, [source]):
        return Offer(source, source.title)
    if favourable:
        return Offer(source, source.title, True, lacks, "Unknown inputs count as favourable.")
    scored = source.scored(given)
    kept, everyone = np.count_nonzero(scored.complete & (scored.impossible == 0)), len(cohort.data)
    coverage = f"Its inputs are known for {kept:,} of {everyone:,} patients."
    if kept == everyone or (absent and not kept):
        coverage = ""
    return Offer(source, source.title, bool(kept), lacks, coverage)


def column_offers(cohort: Cohort) -> list[Column]:
    """Each numeric column as a score, and also as a risk if it lies from 0 to 1.

    A column with an open question is among them, so that choosing it can raise the question.
    """
    columns = []
    for name in cohort.columns:
        values = cohort.data[name]
        if values.dtype.kind not in "biuf" or values.isna().all() or cohort.is_identifying(name):
            continue
        columns.append(Column(name))
        if values.dtype.kind == "f" and values.min() >= 0 and values.max() <= 1:
            columns.append(Column(name, "risk"))
    return columns


def can_be_anchored(sources: Sequence[Source], horizon: float | None, has_time: bool = True) -> bool:
    """Whether any of them predicts no risk until it is fitted to the cohort."""
    return (horizon is not None or not has_time) and any(
        each.kind == "score" if isinstance(each, Column) else not each.spec.gives_risk for each in sources
    )


def has_unknowns(cohort: Cohort, sources: Sequence[Source]) -> bool:
    """Whether an input of one of the models is unknown for some patient."""
    for model in (each for each in sources if isinstance(each, Model)):
        held = _held(model, cohort)
        if any(name not in held or cohort.data[held[name]].hasnans for name in model.spec.required_inputs):
            return True
    return False


def _held(model: Model, cohort: Cohort) -> dict[str, str]:
    """The column of each input that the cohort holds."""
    withheld = cohort.withheld_from(model.spec.inputs)
    columns = {name: each.found_in(cohort.data, name) for name, each in model.spec.inputs.items()}
    return {
        name: column for name, column in columns.items() if column in cohort.data and name not in withheld
    }


def columns_read(cohort: Cohort, sources: Sequence[Source]) -> list[str]:
    """The cohort's columns that must be known of a patient, for one model or another."""
    names = []
    for source in sources:
        if isinstance(source, Column):
            names.append(cohort.column_name(source.name))
        else:
            withheld, spec = cohort.withheld_from(source.spec.inputs), source.spec
            names += [
                spec.inputs[name].found_in(cohort.data, name)
                for name in spec.required_inputs
                if name not in withheld
            ]
    return [name for name in dict.fromkeys(names) if name in cohort.data and name not in cohort.unclear]


def can_be_imputed(cohort: Cohort, sources: Sequence[Source]) -> bool:
    """Whether imputation would fill a gap in something that the models read."""
    incomplete = [name for name in columns_read(cohort, sources) if cohort.data[name].hasnans]
    return cohort.has_events and not cohort.imputation and bool(cohort.imputable(incomplete))


def horizons(cohort: Cohort) -> list[float]:
    """Whole years, or quarters for a short study, up to the end of follow-up."""
    end = min(_end_of_follow_up(cohort), _LONGEST_HORIZON)
    step = 1.0 if end >= 3 else 0.25
    return [step * count for count in range(1, math.floor(end / step) + 1)]


def within_follow_up(cohort: Cohort, horizon: float | None) -> float | None:
    """The horizon if follow-up reaches it, else the last of `horizons`."""
    if horizon is None or horizon <= _end_of_follow_up(cohort):
        return horizon
    return max(horizons(cohort), default=None)


def usual_horizon(sources: Sequence[Source]) -> float:
    """The earliest of the models' own horizons, or of the ends of their strata's curves."""
    specs = [each.spec for each in sources if isinstance(each, Model)]
    own = [min(spec.horizon, spec.shared_end) for spec in specs if spec.horizon]
    return float(min(own, default=USUAL_YEARS))


def usual_sources(cohort: Cohort, offers: Sequence[Offer], ready: Sequence[ReadyComparison]) -> list[Source]:
    """A ready comparison's models as far as the cohort allows, else any that it has the columns for."""
    for comparison in ready:
        if comparison.suits(cohort):
            return comparison.sources
    with_columns = [each.source for each in offers if each.usable and not each.lacks]
    for comparison in ready:
        found = [each for each in comparison.sources if each in with_columns]
        if len(found) > 1:
            return found
    return with_columns[:_MOST_USUAL_MODELS] or [each.source for each in offers if each.usable][:1]


def _end_of_follow_up(cohort: Cohort) -> float:
    return float(cohort.data["time"].max()) if cohort.has_outcomes and len(cohort.data) else 0
