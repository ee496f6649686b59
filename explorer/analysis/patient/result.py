"""One patient under one model: the single result that every view of a disease page shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.formats import whole
from explorer.scoring.assessment import Assessment
from explorer.scoring.curves import CurveEnd
from explorer.scoring.formula import Values
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model, Patient


@dataclass(frozen=True)
class Chance:
    """The probability that a page quotes for one time (see `quotes_risk`). NaN where none is given."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    competing: float = math.nan
    """The risk of the competing event, in a model with two causes."""

    @property
    def is_given(self) -> bool:
        """Whether there is a figure, or at least a range."""
        return not (math.isnan(self.value) and math.isnan(self.low))


class Share(NamedTuple):
    people: int
    """Of 100."""
    probability: float


class Shares(NamedTuple):
    """100 people by what has become of them. The competing event takes what rounding the others leaves."""

    event: Share
    competing: Share
    event_free: Share


@dataclass(frozen=True, eq=False)
class PatientResult:
    """What a model says of one patient. `chance`, `low`, `high` and `competing` have one entry a time."""

    model: Model
    patient: Patient
    codes: Values
    """The patient as the model reads them, each input an array of one."""
    horizon: float
    score: float
    groups: list[str]
    """The patient's group; or the best and the worst, if unknown inputs leave it open."""
    open_inputs: list[str]
    withheld: bool
    remarks: list[str]
    end: CurveEnd
    """Of this patient's curve, which is their stratum's."""
    times: Floats
    """Empty for a model that gives no risk; the horizon alone for one with no time axis."""
    chance: Floats
    low: Floats
    high: Floats
    competing: Floats

    @property
    def group(self) -> str | None:
        return self.groups[0] if len(self.groups) == 1 else None

    @cached_property
    def has_curve(self) -> bool:
        if self.model.spec.curve is None:
            return False
        return bool(np.isfinite(self.chance[1:]).any() or np.isfinite(self.low).any())

    @property
    def reaches_horizon(self) -> bool:
        """Whether the model supports a figure at the horizon in this patient's stratum."""
        return quotable(self.model, self.horizon) and self.horizon <= self.end.years

    @cached_property
    def headline(self) -> Chance:
        return self.at(self.horizon)

    def at(self, time: float) -> Chance:
        """Nothing is quoted past the end of the curve, or before anything anchors it."""
        if time not in self._positions or not quotable(self.model, time):
            return Chance()
        series = (self.chance, self.low, self.high, self.competing)
        return Chance(*(float(values[self._positions[time]]) for values in series))

    def shares(self, time: float | None = None) -> Shares:
        """At `time`, by default the horizon, where there must be a single figure."""
        chance = self.headline if time is None else self.at(time)
        risk = chance.value if quotes_risk(self.model) else 1 - chance.value
        event = Share(whole(risk) if quotes_risk(self.model) else 100 - whole(chance.value), risk)
        if self.model.spec.competing is None:
            return Shares(event, Share(0, 0), Share(100 - event.people, 1 - risk))
        neither = 1 - risk - chance.competing
        event_free = Share(min(whole(neither), 100 - event.people), neither)
        return Shares(event, Share(100 - event.people - event_free.people, chance.competing), event_free)

    @cached_property
    def _positions(self) -> dict[float, int]:
        return {time: position for position, time in enumerate(self.times.tolist())}


def quotes_risk(model: Model) -> bool:
    """Whether pages quote the model's risk of the event, and not its survival.

    Where competing events are counted, 1 - risk includes people who have died of something else,
    so to call it survival would mislead.
    """
    kind = model.spec.outcome_kind
    return kind.counts_competing or not kind.has_time


def quotable(model: Model, time: float) -> bool:
    """Whether the model supports a figure at this time. One with no time axis always does."""
    curve = model.spec.curve
    if curve is None:
        return model.spec.gives_risk
    return curve.anchored_from <= time <= curve.end


def assess_at(model: Model, patients: Any, horizon: float) -> Assessment:
    """At the horizon if the model's curve supports it, and otherwise as the model does by default."""
    return model.assess(patients, horizon if model.spec.curve and quotable(model, horizon) else None)


def quoted_chances(model: Model, assessment: Assessment) -> tuple[Floats, Floats, Floats]:
    """The probability that pages quote, with the low and high ends of its range."""
    if quotes_risk(model):
        return assessment.risk, 1 - assessment.high, 1 - assessment.low
    return assessment.survival, assessment.low, assessment.high


def patient_result(model: Model, patient: Patient, horizon: float) -> PatientResult:
    """Score one patient along the whole of the model's curve.

    Parameters
    ----------
    model : Model
    patient : mapping
        Each input's value. One that is None or left out is unknown.
    horizon : float
        The time, in years, of the headline figure. Past the end of the curve there is none.

    Returns
    -------
    PatientResult
    """
    curve = model.spec.curve
    if curve is None:
        return results_at_horizon(model, [patient], horizon)[0]
    times, scored = _times(model, horizon), model.scored(patient)
    times = times[times <= scored.end().years]
    return _result(model, patient, horizon, scored.at(times), 0, times, slice(None))


@lru_cache(maxsize=8)
def _times(model: Model, horizon: float) -> Floats:
    """Those that draw the curve, and every one that a view may quote."""
    curve = model.formula.curve
    wanted = np.r_[model.curve_times(), np.arange(curve.end), horizon, curve.anchored_from]
    return np.unique(wanted[wanted <= curve.end])


def results_at_horizon(model: Model, patients: Sequence[Patient], horizon: float) -> list[PatientResult]:
    """Score several patients in one call, at the horizon only."""
    columns = {name: [patient.get(name) for patient in patients] for name in model.spec.inputs}
    times = np.array([horizon] if quotable(model, horizon) else [])
    assessment = assess_at(model, columns, horizon)
    return [
        _result(model, patient, horizon, assessment, row, times, slice(row, row + len(times)))
        for row, patient in enumerate(patients)
    ]


def _result(
    model: Model,
    patient: Patient,
    horizon: float,
    assessment: Assessment,
    row: int,
    times: Floats,
    entries: slice,
) -> PatientResult:
    """`entries` picks this patient's probabilities at `times` out of the assessment's."""
    ranks = {assessment.best_rank[row], assessment.worst_rank[row]}
    chance, low, high = quoted_chances(model, assessment)
    return PatientResult(
        model=model,
        patient=patient,
        codes={name: codes[row : row + 1] for name, codes in assessment.scored.patients.codes.items()},
        horizon=horizon,
        score=float(assessment.score[row]),
        groups=[model.spec.group_names[int(rank)] for rank in sorted(ranks) if not np.isnan(rank)],
        open_inputs=model.input_names(assessment.open_inputs[row]),
        withheld=bool(assessment.withheld[row]),
        remarks=assessment.remarks(row),
        end=assessment.scored.end(row),
        times=times,
        chance=chance[entries],
        low=low[entries],
        high=high[entries],
        competing=assessment.competing_risk[entries],
    )


def comparable_sets(results: Sequence[PatientResult]) -> list[list[PatientResult]]:
    """The results in sets that predict the same thing. Only those may share an axis, table or verdict."""
    sets: list[list[PatientResult]] = []
    for result in results:
        for members in sets:
            if members[0].model.spec.comparable_with(result.model.spec):
                members.append(result)
                break
        else:
            sets.append([result])
    return sets


def curve_sets(results: Sequence[PatientResult]) -> list[list[PatientResult]]:
    """The comparable sets of models with curves, bar those in which this patient has none to draw."""
    sets = comparable_sets([result for result in results if result.model.spec.curve])
    return [members for members in sets if any(result.has_curve for result in members)]
