"""Recalibration: a published model's weights, with a cohort's own baseline and, if asked, its own slope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor import scored_sample, with_curve
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import Fields, anchor_times, curve_fields, naming
from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.model import Model
from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.estimates import Estimate, wald

_MEASURES = ["oe", "slope", "ici", "brier", "harrell_c"]


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration:
    before: Model
    sample: Sample
    fit: CoxFit
    """On the sum that the old curve followed."""
    refits_slope: bool

    @property
    def slope(self) -> Estimate:
        """What multiplies the old prognostic index."""
        return wald(self.fit.coefficients[0], self.fit.se[0]) if self.refits_slope else Estimate(1.0)

    @cached_property
    def report(self) -> Report:
        """Both models on the cohort, the old one first."""
        after = self.to_model()
        horizon = min(after.formula.curve.end, self.before.formula.curve.end)
        return validate(self.sample.cohort, [self.before, after], horizon, resamples=0)

    def table(self) -> pd.DataFrame:
        """measure, before, after. "After" is flattered: it was fitted to these patients."""
        own = self.report.table().query("against.isna()")
        found = own.pivot(index="measure", columns="model", values="estimate")
        return (
            found.loc[_MEASURES, list(self.report.predictions)]
            .set_axis(["before", "after"], axis=1)
            .reset_index()
        )

    def to_model(self, name: str | None = None, times: Sequence[float] | None = None) -> Model:
        """The score stays as published. Groups that are cut from survival follow the new curve."""
        spec, (terms, weights) = self.before.spec, self._terms()
        what = "baseline and slope" if self.refits_slope else "baseline"
        note = f"The {what} refitted on {self.sample.summary}."
        # The old sum is weights . x, so its centre and its slope's variance can be spread over the terms.
        baseline = self.fit.baseline(anchor_times(self.sample, times))
        along = weights / (weights @ weights)
        spread = baseline._replace(centres=baseline.centres * along)
        curve = curve_fields(self.sample, spread, self.fit.covariance * np.outer(weights, weights), note)
        curve["range"]["note"] = f"The 95% interval of the new {what}. It takes the model's weights as exact."
        for each, weight, mean in zip(terms, weights, self.fit.means * along, strict=True):
            each |= {
                "status": "derived",
                "coefficient": float(weight * self.slope.value),
                "mean": float(mean),
            }
        fields = with_curve(
            self.before, self.sample, terms, curve, [f"Recalibrated from {spec.name}. {note}"]
        )
        if spec.graded_by == "survival" and fields["horizon"] < spec.horizon:
            fields |= {
                "groups": [],
                "outcomes": [],
                "case_mix": [s for s in spec.case_mix if "group" not in s.when],
            }
            fields["notes"].insert(
                1, f"The groups are dropped: they need survival at {spec.horizon:g} years."
            )
        simulated = " on simulated data" if self.sample.cohort.simulated_from else ""
        return model_from_fields(fields | naming(name or f"{spec.name}, recalibrated{simulated}"))

    def _terms(self) -> tuple[list[Fields], np.ndarray]:
        """The old curve's terms without their numbers, and their weights."""
        spec, old = self.before.spec, self.before.formula.curve.sum
        if old in ("score", spec.graded_by):
            return [{"label": f"{old.capitalize()}, per point", "input": old}], np.ones(1)
        numbers = {"coefficient", "ratio", "se", "mean", "note"}
        terms = [each.model_dump(exclude=numbers, exclude_defaults=True) for each in spec.sums[old]]
        return terms, np.array([each.weight for each in spec.sums[old]])


def recalibrate(
    model: Model | str, cohort: Cohort, horizon: float | None = None, slope: bool = False
) -> Recalibration:
    """Refit a curve's baseline, with follow-up cut at `horizon` (the model's own by default)."""
    model = load_model(model)
    if model.spec.curve is None:
        raise InputError(f"{model.name} has no curve to recalibrate. Anchor it on the cohort to give it one.")
    if not any(each.weight for each in model.spec.sums[model.spec.curve.sum]):
        raise InputError(f"Every weight of {model.name} is 0, so there is nothing to recalibrate.")
    sample = scored_sample(model, cohort, "curve", model.spec.horizon if horizon is None else horizon)
    fit = fit_sets(sample.sets, sample.codes["curve"])
    if not slope:
        fit = replace(
            fit, coefficients=np.ones(1), covariance=np.zeros((1, 1)), index=fit.centred[0], problems=[""]
        )
    elif fit.problem:
        raise InputError(f"The slope cannot be refitted. {fit.problem} Recalibrate the baseline alone.")
    elif fit.coefficients[0] <= 0:
        raise InputError(
            f"The slope is {fit.coefficients[0]:.2f}: those whom {model.name} ranks worse do no worse. "
            "Refitting it would turn the model round. Check the cohort's coding, or build a new model."
        )
    return Recalibration(model, sample, fit, slope)
