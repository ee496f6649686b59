"""Recalibration: a model's own weights, with a cohort's baseline and, if asked, its slope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor_times import anchor_times
from explorer.analysis.building.new_curve import Competing, Missing, NewCurve, counts_competing, scored_sample
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import Fields, Stored, curve_fields, naming
from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.model import Model
from explorer.scoring.provenance import Change
from explorer.scoring.schema import ModelFile
from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.estimates import Estimate, wald
from explorer.stats.fine_gray import robust
from explorer.stats.followup import Floats

_MEASURES = ["oe", "slope", "ici", "brier", "harrell_c"]
_KEPT_COMPETING = "No patient had a competing event, so that cause keeps its original curve."


class _Cause(NamedTuple):
    """One curve's refit, on the sum that it followed."""

    sum: str
    sample: Sample
    fit: CoxFit
    refits_slope: bool

    def stored(self, spec: ModelFile, times: Sequence[float] | None) -> Stored:
        terms, weights = _unweighted(spec, self.sum)
        what = "baseline and slope" if self.refits_slope else "baseline"
        # The old sum is weights . x, so its centre and its slope's variance can be spread over the terms.
        along = weights / (weights @ weights or 1)
        baseline = self.fit.baseline(anchor_times(self.sample, times))
        curve = curve_fields(
            baseline._replace(centres=baseline.centres * along),
            self.fit.covariance * np.outer(weights, weights),
            f"The {what} refitted on {self.sample.summary}.",
        )
        curve["range"]["note"] = f"The 95% interval of the new {what}. It takes the model's weights as exact."
        numbers = zip(terms, weights * self.fit.coefficients[0], self.fit.means * along, strict=True)
        weighted = [
            each | {"status": "derived", "coefficient": float(weight), "mean": float(mean)}
            for each, weight, mean in numbers
        ]
        return Stored(weighted, curve)


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration:
    """A model refitted to a cohort. Get one from `recalibrate`."""

    before: Model
    event: _Cause
    competing: _Cause | None
    real_world: bool
    missing: Missing

    def __repr__(self) -> str:
        return f"<Recalibration of {self.before.name} on {self.sample.summary}>"

    @property
    def sample(self) -> Sample:
        return self.event.sample

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may bias the refit."""
        return self.sample.warnings

    @property
    def refits_slope(self) -> bool:
        return self.event.refits_slope

    @property
    def slope(self) -> Estimate:
        """What multiplies the event's old prognostic index."""
        fit = self.event.fit
        return wald(fit.coefficients[0], fit.se[0]) if self.refits_slope else Estimate(1.0)

    @cached_property
    def report(self) -> Report:
        """Both models on the patients refitted on, the old one first. The new one's figures are apparent."""
        after = self.to_model()
        horizon = min(after.formula.curve.end, self.before.formula.curve.end)
        competing = "count" if self.real_world else "censor"
        models = [self.before, after]
        return validate(
            self.sample.cohort,
            models,
            horizon,
            resamples=0,
            competing=competing,
            missing=self.missing,
            cross_validate=False,
        )

    def table(self) -> pd.DataFrame:
        """measure, before, after. "After" is apparent: it was fitted to these patients."""
        own = self.report.table().query("against.isna()")
        found = own.pivot(index="measure", columns="model", values="estimate")
        return (
            found.loc[_MEASURES, list(self.report.predictions)]
            .set_axis(["before", "after"], axis=1)
            .reset_index()
        )

    def to_model(self, name: str | None = None, times: Sequence[float] | None = None) -> Model:
        """The model with its new curve, marked as recalibrated. Its score stays as published.

        Parameters
        ----------
        name : str, optional
        times : list of float, optional
            The years at which to store the curve. By default they are placed by the events.
        """
        spec, curves = self.before.spec, self._curves(times)
        said = f"Recalibrated from {spec.name}. {curves['curve'].curve['note']}"
        notes = [_KEPT_COMPETING] if "competing" in curves and not self.competing else []
        slopes = sum(cause.refits_slope for cause in (self.event, self.competing) if cause)
        new = NewCurve(self.before, self.sample, self.real_world)
        fields = new.fields(curves, slopes, Change(kind="recalibrated", text=said), notes)
        if spec.graded_by == "survival" and fields["horizon"] < spec.horizon:
            shares = [share for share in spec.case_mix if "group" not in share.when]
            fields |= {"groups": [], "outcomes": [], "case_mix": shares}
            fields["notes"].insert(
                0, f"The groups are dropped: they need survival at {spec.horizon:g} years."
            )
        simulated = " on simulated data" if self.sample.cohort.simulated_from else ""
        fields |= naming(name or f"{spec.name}, recalibrated{simulated}")

        def again(model: Model, cohort: Cohort) -> Model:
            competing: Competing = "count" if self.real_world else "censor"
            horizon, slope = self.sample.horizon, self.refits_slope
            return recalibrate(
                model, cohort, horizon, slope, competing=competing, missing=self.missing
            ).to_model(name)

        return new.with_origin(model_from_fields(fields), again)

    def _curves(self, times: Sequence[float] | None) -> dict[str, Stored]:
        spec = self.before.spec
        curves = {"curve": self.event.stored(spec, times)}
        if spec.competing and self.competing:
            terms, curve = self.competing.stored(spec, times)
            curves["competing"] = Stored(terms, curve | {"event": spec.competing.event})
        elif spec.competing and self.real_world:
            fields = self.before.fields()
            curves["competing"] = Stored(fields["sums"][spec.competing.sum], fields["competing"])
        return curves


def _unweighted(spec: ModelFile, name: str) -> tuple[list[Fields], Floats]:
    """An old curve's terms without their numbers, and their weights."""
    if name in ("score", spec.graded_by):
        return [{"label": f"{name.capitalize()}, per point", "input": name}], np.ones(1)
    numbers = {"coefficient", "ratio", "se", "mean", "note"}
    terms = [each.model_dump(exclude=numbers, exclude_defaults=True) for each in spec.sums[name]]
    return terms, np.array([each.weight for each in spec.sums[name]])


def _refit(name: str, sample: Sample, slope: bool, subdistribution: bool = False) -> _Cause:
    """A regression on the sum `name`, whose coefficient is held at 1 unless the `slope` is refitted."""
    fit = fit_sets(sample.subdistribution_sets if subdistribution else sample.sets, sample.codes[name])
    if not slope:
        held = {"coefficients": np.ones(1), "covariance": np.zeros((1, 1)), "index": fit.centred[0]}
        fit = replace(fit, problems=[""], **held)
    elif subdistribution:
        fit = robust(fit)
    return _Cause(name, sample, fit, slope)


def recalibrate(
    model: Model | str,
    cohort: Cohort,
    horizon: float | None = None,
    slope: bool = False,
    *,
    competing: Competing = None,
    missing: Missing = "exclude",
) -> Recalibration:
    """Refit a model's baseline to a cohort, keeping its weights (van Houwelingen, Stat Med 2000;19:3401).

    The model keeps its kind of risk. A Fine-Gray model is refitted to the cumulative incidence, and one
    with two causes to each cause's hazard.

    Parameters
    ----------
    model : Model or str
    cohort : Cohort
    horizon : float, optional
        Cut follow-up at this many years. By default, the model's own horizon.
    slope : bool
        Also refit one factor that multiplies all the weights.
    competing, missing
        As for `anchor`.

    Returns
    -------
    Recalibration

    Examples
    --------
    >>> import explorer
    >>> explorer.recalibrate("rotterdam", explorer.load_example("gbsg")).to_model().changes[0].kind
    'recalibrated'
    """
    model = load_model(model)
    spec = model.spec
    if spec.curve is None:
        raise InputError(f"{model.name} has no curve to recalibrate. Anchor it on the cohort to give it one.")
    if not any(each.weight for each in spec.sums[spec.curve.sum]):
        raise InputError(f"Every weight of {model.name} is 0, so there is nothing to recalibrate.")
    real_world = counts_competing(model, competing)
    sample = scored_sample(
        model, cohort, spec.curve_sums, spec.horizon if horizon is None else horizon, missing
    )
    has_competing = real_world and bool(sample.competing.any())
    event = _refit(spec.curve.sum, sample, slope, subdistribution=has_competing and not spec.competing)
    _require_usable_slope(event.fit, model)
    other = None
    if spec.competing and has_competing:
        other = _refit(spec.competing.sum, sample.of_competing_event(), slope)
        if other.fit.problem:
            other = _refit(spec.competing.sum, other.sample, slope=False)
    elif spec.competing and real_world and sample.outcomes.times[-1] > spec.competing.end:
        raise InputError(f"{_KEPT_COMPETING} Choose a horizon within that, {spec.competing.end:g} years.")
    return Recalibration(model, event, other, real_world, missing)


def _require_usable_slope(fit: CoxFit, model: Model) -> None:
    if fit.problem:
        raise InputError(f"The slope cannot be refitted. {fit.problem} Recalibrate the baseline alone.")
    if fit.coefficients[0] <= 0:
        raise InputError(
            f"The slope is {fit.coefficients[0]:.2f}: those whom {model.name} ranks worse do no worse. "
            "Refitting it would turn the model round. Check the cohort's coding, or build a new model."
        )
