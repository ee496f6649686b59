"""What a model says of some patients at a horizon, and the notes that explain what it does not say."""

from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.errors import InputError
from explorer.formats import listed
from explorer.scoring.curves import CurveEnd
from explorer.scoring.formula import Formula
from explorer.scoring.inputs import Floats
from explorer.scoring.patients import Masks, Patients
from explorer.scoring.possibilities import Possibilities
from explorer.scoring.ranges import survival_range
from explorer.scoring.schema import ModelFile
from explorer.scoring.scores import Scores
from explorer.scoring.shifts import Shifts
from explorer.stats.distinct import distinct

_CHUNK = 16_384
"""Patients whose incidences are worked out at once, so that the arrays stay in the processor's cache."""


class Scored(Scores):
    """Scores, from which the risks at any horizon follow at little cost."""

    def __init__(self, formula: Formula, options: Possibilities, shifts: Shifts, patients: Patients) -> None:
        super().__init__(formula, options, patients)
        self.shifts = shifts

    def at(self, horizon: float | Floats | None = None) -> "Assessment":
        """At `horizon` years, by default the model's own. For one patient it may be an array."""
        times = checked_times(self.spec, horizon)
        if times.ndim and len(self) != 1:
            raise InputError(f"A curve is for one patient, not {len(self)}.")
        return Assessment(self, times)

    @cached_property
    def risk_drivers(self) -> dict[str, Floats]:
        """The sums and strata that the risks follow from, where they are settled."""
        return {name: self.settled(name) for name in self.spec.risk_drivers}

    def end(self, rows: Any = slice(None)) -> CurveEnd:
        """The last time that the curves of all these patients reach. Infinite for a model with no curve."""
        ends = self.spec.curve_ends
        return ends[np.min(self.first_end[rows], initial=len(ends) - 1)]

    def risk_over_time(self, times: Floats) -> Floats:
        """Patients by times."""
        times = checked_times(self.spec, np.asarray(times, dtype=float))
        if self.spec.curve is None:
            return np.full((len(self), len(times)), np.nan)
        return 1 - self.formula.survival(
            {name: total[:, None] for name, total in self.risk_drivers.items()}, times
        )


def checked_times(spec: ModelFile, horizon: Any) -> Floats:
    """A horizon, or an array of them, that the model can answer for."""
    if horizon is None:
        horizon = spec.horizon
    elif not spec.outcome_kind.has_time:
        raise InputError(f"{spec.name} predicts an outcome with no time axis. Leave the horizon out.")
    if isinstance(horizon, bool) or not isinstance(horizon, Real | np.ndarray):
        raise InputError(f"horizon must be a number of years, not {horizon!r}.")
    times = np.asarray(horizon, dtype=float)
    if not np.all(np.isfinite(times) & (times >= 0)):
        raise InputError(f"horizon must be a number of years from 0, not {horizon}.")
    if spec.curve and times.max(initial=0) > spec.curve.end:
        end = f"{spec.curve.end:g}"
        raise InputError(f"The curve of {spec.name} ends at {end} years. Choose a horizon of {end} or less.")
    return times


class Assessment:
    """One entry a patient, NaN where the answer is open or not given. `Scores` describes the attributes.

    For one patient at several times, the risks, `survival`, `low` and `high` have one entry a time.
    """

    def __init__(self, scored: Scored, times: Floats) -> None:
        self.scored, self.spec, self.times = scored, scored.spec, times
        self.score, self.rank = scored.score, scored.rank
        self.best_rank, self.worst_rank = scored.best_rank, scored.worst_rank
        self.withheld, self.open_inputs, self.impossible = (
            scored.withheld,
            scored.open_inputs,
            scored.impossible,
        )

    @property
    def cautions(self) -> NDArray[np.bool_]:
        return self.scored.cautions

    def _missing(self) -> Floats:
        return np.full(self.times.shape or len(self.scored), np.nan)

    @cached_property
    def _incidences(self) -> tuple[Floats, Floats]:
        drivers, formula = self.scored.risk_drivers, self.scored.formula
        if self.times.ndim:
            return formula.incidences(drivers, self.times)
        risk, competing_risk = self._missing(), self._missing()
        settled = np.flatnonzero(~np.isnan([*drivers.values()]).any(axis=0))
        for start in range(0, len(settled), _CHUNK):
            rows = settled[start : start + _CHUNK]
            some = {name: values[rows] for name, values in drivers.items()}
            risk[rows], competing_risk[rows] = formula.incidences(some, self.times)
        return risk, competing_risk

    @cached_property
    def survival(self) -> Floats:
        """1 - `risk`. With competing events it includes those who had one of those first."""
        if not self.spec.gives_risk:
            return self._missing()
        if self.spec.competing:
            return 1 - self._incidences[0]
        return self.scored.formula.survival(self.scored.risk_drivers, self.times)

    @property
    def risk(self) -> Floats:
        return 1 - self.survival

    @property
    def competing_risk(self) -> Floats:
        return self._incidences[1] if self.spec.competing else self._missing()

    @property
    def either_risk(self) -> Floats:
        """In a model with two causes, the risk of one or the other: see `competing.either_endpoint`."""
        return self.risk + self.competing_risk

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        if not self.spec.gives_risk:
            return self._missing(), self._missing()
        return survival_range(self.scored, self.scored.shifts, self.times)

    @property
    def low(self) -> Floats:
        """The lowest survival that the model's range and the unknown inputs allow."""
        return self._range[0]

    @property
    def high(self) -> Floats:
        return self._range[1]

    def names(self, mask: int) -> list[str]:
        return self.spec.input_names(mask)

    def remarks(self, row: int) -> list[str]:
        """Why this patient's group withholds the result, or the cautions that apply."""
        if self.withheld[row]:
            return [self.spec.groups[-1 - int(self.worst_rank[row])].withholds]
        cautions = zip(self.spec.cautions, self.cautions[:, row], strict=True)
        remarks = [caution.text for caution, applies in cautions if applies]
        if stood_in := self.names(self.scored.patients.stood_in[row]):
            labels = listed([f"“{self.spec.inputs[name].label}”" for name in stood_in])
            remarks.append(f"The model's own value for unknown is used for {labels}.")
        return remarks

    def distinct_notes(self) -> tuple[list[str], NDArray[np.intp]]:
        """Each different note, and every patient's position among them."""
        scored, count = self.scored, len(self.scored)
        withholding = np.where(self.withheld, self.worst_rank, -1)
        first_of_ending, ending = distinct(
            [self.impossible, withholding, scored.patients.stood_in, scored.first_end, *self.cautions], count
        )
        endings = np.array([self._ending(row) for row in first_of_ending], dtype=object)
        first, position = distinct([self.open_inputs, ending], count)
        notes = self._openings(self.open_inputs[first]) + endings[ending[first]]
        return [note.strip() for note in notes], position

    @cached_property
    def notes(self) -> NDArray[Any]:
        texts, position = self.distinct_notes()
        return np.array(texts, dtype=object)[position]

    def _openings(self, masks: Masks) -> NDArray[Any]:
        """The sentence that names each mask's inputs, joined from its bytes, which many masks share."""
        lists = np.full(len(masks), "", dtype=object)
        for shift in range(0, len(self.spec.inputs), 8):
            parts, position = np.unique(masks & (0xFF << shift & 2**63 - 1), return_inverse=True)
            texts = ["".join(f", {name}" for name in self.names(part)) for part in parts.tolist()]
            lists += np.array(texts, dtype=object)[position]
        said = [f"The result depends on what is unknown: {names[2:]}. " if names else "" for names in lists]
        return np.array(said, dtype=object)

    def _ending(self, row: int) -> str:
        spec = self.spec
        if impossible := self.names(self.impossible[row]):
            return " ".join(f"Impossible {name}: give {spec.inputs[name].expected}." for name in impossible)
        parts = self.remarks(row)
        if (end := self.scored.end(row)).years < self.times.max() and not self.withheld[row]:
            parts.append(f"The {end.text}, before the horizon.")
        gives = {
            "score": "score" in spec.sums,
            "groups": spec.groups,
            "survival curve" if spec.outcome_kind.has_time else "probability": spec.gives_risk,
            "range": spec.has_range or not spec.gives_risk,
        }
        if lacks := [what for what, given in gives.items() if not given]:
            parts.append(f"This model has no {' and no '.join(lacks)}.")
        if spec.curve and self.times.ndim == 0 and 0 < self.times < spec.curve.anchored_from:
            parts.append(
                f"Nothing anchors the curve before year {spec.curve.anchored_from:g}: do not quote it."
            )
        return " ".join(parts)
