"""A model, as users call it."""

import copy
import math
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from explorer.errors import InputError
from explorer.formats import listed
from explorer.presentation import Shown, View
from explorer.scoring import variants
from explorer.scoring.assessment import Assessment, Scored, checked_times
from explorer.scoring.explain import Explanation, explain
from explorer.scoring.formula import Formula
from explorer.scoring.inputs import Floats
from explorer.scoring.patients import encode, read_patients
from explorer.scoring.possibilities import Possibilities
from explorer.scoring.provenance import Change
from explorer.scoring.schema import ModelFile
from explorer.scoring.shifts import Shifts

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Patient = Mapping[str, Any]


class Origin(Protocol):
    """The fit behind a model. It holds patients, so it is never saved."""

    @property
    def cohort(self) -> Any:
        """The Cohort of exactly the patients who were fitted on."""

    def refit(self, cohort: Any) -> "Model":
        """The whole procedure again, on other patients."""


class Model(Shown):
    """A prognostic model: its inputs, score, groups and curve, as one model file describes them.

    Get one from `explorer.load_model`, or from a fit's `to_model`.

    Attributes
    ----------
    id, name : str
    spec : ModelFile
        The checked fields of its file.
    origin : Origin or None
        The fit that made it, while that is at hand. `validate` uses it to cross-validate.

    Examples
    --------
    >>> model = explorer.load_model("ajcc8")
    >>> model.predict({"age": 40, "distant_metastasis": False})["group"][0]
    'I'
    """

    def __init__(self, spec: ModelFile) -> None:
        self.spec = spec
        self.id, self.name = spec.id, spec.name
        self.origin: Origin | None = None
        self.formula = Formula(spec)
        self.possibilities = Possibilities(self.formula)
        self._shifts = Shifts(self.formula, self.possibilities)

    def __repr__(self) -> str:
        return f"<Model {self.id}: {self.title}, {self.spec.endpoint}>"

    @property
    def changes(self) -> list[Change]:
        """What users have done to it since its authors published it."""
        return self.spec.changes

    @property
    def title(self) -> str:
        """The name, with any change that the name itself does not mention."""
        kinds = dict.fromkeys(change.kind for change in self.changes)
        unsaid = [kind for kind in kinds if kind not in self.name.casefold()]
        return f"{self.name}, {listed(unsaid)}" if unsaid else self.name

    @property
    def credit(self) -> str:
        """The citation. That of a changed model says that its authors did not publish it so."""
        if not self.changes:
            return self.spec.citation
        done = listed(list(dict.fromkeys(change.kind for change in self.changes))).capitalize()
        if not self.spec.citation:
            return f"{done} by a user"
        return f"{done} by a user, so not the model as its authors gave it. Based on: {self.spec.citation}"

    def with_origin(self, origin: Origin) -> Self:
        """A copy that remembers the fit that made it."""
        model = copy.copy(self)
        model.origin = origin
        return model

    def at_limits(self, side: variants.Side, inputs: Collection[str]) -> "Model":
        """The model with the weights of some inputs at their "low" or "high" confidence limit.

        For treatments, "low" gives the most benefit. A term without `limits` keeps its weight.
        """
        return Model(variants.at_limits(self.spec, side, inputs))

    def with_hazard_ratio(self, ratio: float) -> "Model":
        """The model for patients given a treatment that multiplies the event's hazard by `ratio`."""
        return Model(variants.with_hazard_ratio(self.spec, ratio))

    def predict(self, patients: "Patient | pd.DataFrame", horizon: float | None = None) -> "pd.DataFrame":
        """Score one patient or many.

        An unknown input is never taken as "no": an answer stands only if every possible value gives it.

        Parameters
        ----------
        patients : dict or DataFrame
            Values by the inputs' names. None, NaN or a missing key is unknown.
        horizon : float, optional
            In years. By default the model's own. A binary outcome has none.

        Returns
        -------
        DataFrame
            A row a patient: score, group, survival with its low and high, note, risk (1 - survival) and, in
            a model with two causes, competing_risk. What the model cannot give is missing, with the reason
            in note.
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
            **self._risks(found),
        }
        return pd.DataFrame(columns, index=patients.index if isinstance(patients, pd.DataFrame) else None)

    def _risks(self, found: Assessment) -> dict[str, Floats]:
        if self.spec.competing:
            return {"risk": found.risk, "competing_risk": found.competing_risk}
        return {"risk": found.risk}

    def scored(self, patients: Any) -> Scored:
        """Score patients once, as arrays. `.at(horizon)` then gives their risks at any horizon."""
        return Scored(
            self.formula, self.possibilities, self._shifts, read_patients(patients, self.spec.inputs)
        )

    def assess(self, patients: Any, horizon: float | Floats | None = None) -> Assessment:
        """What `predict` gives, as arrays and without pandas. For one patient, `horizon` may be an array."""
        checked_times(self.spec, horizon)
        return self.scored(patients).at(horizon)

    def risk_over_time(self, patients: Any, times: Floats) -> Floats:
        """The risk of the event as an array of patients by times, NaN where it is open."""
        return self.scored(patients).risk_over_time(times)

    def input_names(self, mask: int) -> list[str]:
        """The inputs in one of the bit masks of `scored`."""
        return self.spec.input_names(mask)

    def curve_times(self) -> Floats:
        """Times at which to draw the curve: every anchor, and each quarter year or finer."""
        if not self.spec.outcome_kind.has_time:
            raise InputError(f"{self.name} predicts an outcome with no time axis, so it has no curve.")
        if self.spec.curve is None:
            raise InputError(f"{self.name} has no survival curve. Anchor it on a cohort to give it one.")
        end = self.spec.curve.end
        step = 2.0 ** math.floor(math.log2(end / 32))
        return np.unique(np.r_[np.arange(0, end, step), self.spec.curve.times])

    def curve(self, patient: "Patient | pd.DataFrame") -> "pd.DataFrame":
        """One patient's survival over time, to the end of their stratum's curve.

        Parameters
        ----------
        patient : dict or DataFrame of one row

        Returns
        -------
        DataFrame
            time, survival, low, high and, with two causes, risk and competing_risk. Each is missing where
            `predict` gives none.
        """
        import pandas as pd

        times, scored = self.curve_times(), self.scored(self._one(patient))
        times = times[times <= scored.end().years]
        found = scored.at(times)
        columns = {"time": times, "survival": found.survival, "low": found.low, "high": found.high}
        return pd.DataFrame(columns | self._risks(found) if self.spec.competing else columns)

    def explanation(self, patient: Any, reference: Patient | None = None) -> Explanation:
        """What `explain` gives, without pandas, and with the rules that did not decide."""
        inputs = self.spec.inputs
        chosen = None if reference is None else encode(self._one(reference), inputs)[0]
        return explain(self.formula, self.possibilities, read_patients(self._one(patient), inputs), chosen)

    def plot(self, patient: Patient | None = None, horizon: float | None = None) -> "Figure":
        """One patient's curve as a disease's page draws it: stacked if there are two causes or treatments.

        Parameters
        ----------
        patient : dict, optional
            Values by the inputs' names. None or a missing key is unknown. By default the inputs' defaults.
        horizon : float, optional
            In years: where the dotted line stands. By default the model's own.

        Returns
        -------
        plotly.graph_objects.Figure
        """
        return View("patient", self, patient, horizon).plot()

    def nomogram(self, patient: Patient | None = None, horizon: float | None = None) -> View:
        """The model as rulers of points, with the patient marked. `.plot()` draws it.

        Parameters
        ----------
        patient, horizon
            As for `plot`.
        """
        return View("nomogram", self, copy.copy(patient), horizon)

    def what_if(
        self,
        patient: Patient | None = None,
        horizon: float | None = None,
        *,
        against: Patient | None = None,
        across: str | None = None,
        hazard_ratio: float | None = None,
    ) -> View:
        """One of the questions under a disease page's What if. `.plot()` draws its chart.

        Parameters
        ----------
        patient, horizon
            As for `plot`.
        against : dict, optional
            Another patient to compare with. That one is A, and `patient` is B.
        across : str, optional
            The name of an input to run through its range.
        hazard_ratio : float, optional
            That of a supposed treatment, for a model with no treatments of its own.
        """
        questions = {"against": against, "across": across, "hazard_ratio": hazard_ratio}
        asked = [name for name, value in questions.items() if value is not None]
        if len(asked) != 1:
            raise InputError("Give one of against, across and hazard_ratio.")
        return View(asked[0], self, copy.copy(patient), horizon, copy.copy(questions[asked[0]]))

    def explain(self, patient: "Patient | pd.DataFrame", reference: Patient | None = None) -> "pd.DataFrame":
        """What each input adds to one patient's score, and the rule that decided their group.

        A point score keeps its own points. In any other, each input is measured from the typical patient,
        so that the shares do not depend on units.

        Parameters
        ----------
        patient : dict or DataFrame of one row
        reference : dict, optional
            Values to measure from. Inputs that it leaves out are measured from the typical patient.

        Returns
        -------
        DataFrame
            kind ("term", "rule" or "open rule"), input, label, value, points, share, reference, and
            uncentred, which adds up to the score.
        """
        import pandas as pd

        found = self.explanation(patient, reference)
        rows = [
            (
                "term",
                ", ".join(part.inputs),
                part.label,
                part.value,
                part.points,
                part.share,
                part.reference,
                part.uncentred,
            )
            for part in found.contributions
        ]
        deciding = [rule for rule in found.rules if rule.decides]
        for rule in deciding or [rule for rule in found.rules if rule.state == "open"]:
            kind = "rule" if rule.decides else "open rule"
            rows.append((kind, "", rule.text, rule.group, np.nan, np.nan, "", np.nan))
        columns = ["kind", "input", "label", "value", "points", "share", "reference", "uncentred"]
        return pd.DataFrame(rows, columns=columns)

    def _one(self, patient: Any) -> Any:
        count = len(read_patients(patient, self.spec.inputs))
        if count != 1:
            raise InputError(f"Give one patient, not {count}.")
        return patient.iloc[0].to_dict() if hasattr(patient, "columns") else patient

    def fields(self) -> dict[str, Any]:
        """The model file as plain data, complete with its inputs."""
        return self.spec.model_dump(mode="json", exclude_defaults=True)

    def to_toml(self) -> str:
        """The text of the model file."""
        import tomli_w

        return tomli_w.dumps(self.fields())

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file that `load_model` reads back."""
        try:
            Path(path).write_text(self.to_toml(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
