"""A model, as users call it."""

import math
from collections.abc import Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.errors import InputError
from explorer.scoring import bounding
from explorer.scoring.assessment import Assessment
from explorer.scoring.explain import Explanation, explain
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.patients import encode
from explorer.scoring.possibilities import Possibilities
from explorer.scoring.schema import ModelFile

if TYPE_CHECKING:
    import pandas as pd

Patient = Mapping[str, Any]


class Model:
    def __init__(self, spec: ModelFile) -> None:
        self.spec = spec
        self.id, self.name = spec.id, spec.name
        self.formula = Formula(spec)
        self.possibilities = Possibilities(self.formula)

    def __repr__(self) -> str:
        return f"<Model {self.id}: {self.name}, {self.spec.endpoint}>"

    def predict(self, patients: "Patient | pd.DataFrame", horizon: float | None = None) -> "pd.DataFrame":
        """score, group, survival, low, high and note, one row a patient, at `horizon` years.

        What the model cannot give is missing, with the reason in `note`. An unknown input is never
        taken as "no": the answer stands only if every possible value gives it.
        """
        import pandas as pd

        if isinstance(horizon, np.ndarray):
            raise InputError("horizon must be one number of years. For several times, use curve.")
        found = self.assess(patients, horizon)
        notes, position = found.distinct_notes()
        rank = np.nan_to_num(found.rank, nan=-1).astype(np.intp)
        columns = {
            "score": found.score,
            "group": pd.array([*self.spec.group_names, None], dtype="str")[rank],
            "survival": found.survival,
            "low": found.low,
            "high": found.high,
            "note": pd.array(notes, dtype="str")[position],
        }
        return pd.DataFrame(columns, index=patients.index if isinstance(patients, pd.DataFrame) else None)

    def assess(self, patients: Any, horizon: float | Floats | None = None) -> Assessment:
        """What `predict` gives, as arrays and without pandas. For one patient, `horizon` may be an array."""
        times = self._times(self.spec.horizon if horizon is None else horizon)
        codes, impossible = encode(patients, self.spec.inputs)
        if times.ndim and len(impossible) != 1:
            raise InputError(f"A curve is for one patient, not {len(impossible)}.")
        return bounding.assess(self.formula, self.possibilities, codes, impossible, times)

    def _times(self, horizon: Any) -> Floats:
        if isinstance(horizon, bool) or not isinstance(horizon, Real | np.ndarray):
            raise InputError(f"horizon must be a number of years, not {horizon!r}.")
        times = np.asarray(horizon, dtype=float)
        if not np.all(np.isfinite(times) & (times >= 0)):
            raise InputError(f"horizon must be a number of years from 0, not {horizon}.")
        if self.spec.curve and times.max() > self.spec.curve.end:
            end = f"{self.spec.curve.end:g}"
            raise InputError(
                f"The curve of {self.name} ends at {end} years. Choose a horizon of {end} or less."
            )
        return times

    def curve_times(self) -> Floats:
        """Times at which to draw the curve: every anchor, and each quarter year or finer."""
        if self.spec.curve is None:
            raise InputError(f"{self.name} has no survival curve. Anchor it on a cohort to give it one.")
        end = self.spec.curve.end
        step = 2.0 ** math.floor(math.log2(end / 32))
        return np.unique(np.r_[np.arange(0, end, step), self.spec.curve.times])

    def curve(self, patient: "Patient | pd.DataFrame") -> "pd.DataFrame":
        """time, survival, low and high for one patient. Each is missing where `predict` gives none."""
        import pandas as pd

        times = self.curve_times()
        found = self.assess(self._one(patient), times)
        return pd.DataFrame({"time": times, "survival": found.survival, "low": found.low, "high": found.high})

    def explanation(self, patient: Any) -> Explanation:
        """What `explain` gives, without pandas, and with the rules that did not decide."""
        codes: Values = encode(self._one(patient), self.spec.inputs)[0]
        return explain(self.formula, self.possibilities, codes)

    def explain(self, patient: "Patient | pd.DataFrame") -> "pd.DataFrame":
        """A row for each input's points and share of the score, then the rule that decided the group."""
        import pandas as pd

        found = self.explanation(patient)
        rows = [
            ("term", ", ".join(c.inputs), c.label, c.value, c.points, c.share) for c in found.contributions
        ]
        rules = [r for r in found.rules if r.decides] or [r for r in found.rules if r.state == "open"]
        rows += [("rule" if r.decides else "open rule", "", r.text, r.group, np.nan, np.nan) for r in rules]
        return pd.DataFrame(rows, columns=["kind", "input", "label", "value", "points", "share"])

    def _one(self, patient: Any) -> Any:
        count = len(encode(patient, self.spec.inputs)[1])
        if count != 1:
            raise InputError(f"Give one patient, not {count}.")
        return patient.iloc[0].to_dict() if hasattr(patient, "columns") else patient

    def fields(self) -> dict[str, Any]:
        """The model file as plain data, complete with its inputs."""
        return self.spec.model_dump(mode="json", exclude_defaults=True)

    def to_toml(self) -> str:
        import tomli_w

        return tomli_w.dumps(self.fields())

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file that `load_model` reads back."""
        Path(path).write_text(self.to_toml(), encoding="utf-8")
