"""Recalibration: a model's own weights, with a cohort's baseline and, if asked, its slope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from explorer.analysis.building.effects import Effect, term
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.new_curve import (
    Competing,
    Missing,
    NewCurve,
    counts_competing,
    scored_sample,
    stratified,
)
from explorer.analysis.building.requirements import require_events
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import Stored, naming, stored_fit
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.validate import validate
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.presentation import Plotted
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.model import Model
from explorer.scoring.provenance import Change
from explorer.scoring.schema import ModelFile
from explorer.stats.estimates import Estimate, wald
from explorer.stats.fit import Fit

_MEASURES = ["oe", "slope", "ici", "brier", "harrell_c"]
_BINARY_MEASURES = ["oe", "intercept", "slope", "ici", "brier", "auc"]
_KEPT_COMPETING = "No patient had a competing event, so that cause keeps its original curve."


class _Cause(NamedTuple):
    """One curve's refit, on the sum that it followed."""

    sum: str
    fitted: Fitted
    """Its one term is that sum."""
    refits_slope: bool

    def stored(self, spec: ModelFile, times: Sequence[float] | None) -> Stored:
        terms, curve = stored_fit(self.fitted, times)
        what = "intercept" if self.fitted.sample.is_binary else "baseline"
        if self.refits_slope:
            what += " and slope"
        curve["note"] = f"The {what} refitted on {self.fitted.sample.summary}."
        if "range" in curve:
            curve["range"]["note"] = (
                f"The 95% interval of the new {what}. It takes the model's weights as exact."
            )
        return (
            _spread_over_terms(spec, self.sum, Stored(terms, curve))
            if self.sum in spec.sums_of_groups
            else Stored(terms, curve)
        )


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration(Plotted):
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
        return self.event.fitted.sample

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
        fit = self.event.fitted.fit
        return wald(fit.coefficients[0], fit.se[0]) if self.refits_slope else Estimate(1.0)

    @cached_property
    def report(self) -> Report:
        """Both models on the patients refitted on, the old one first. The new one's figures are apparent."""
        after = self.to_model()
        horizon = min(
            (each.spec.shared_end for each in (after, self.before) if each.spec.curve), default=None
        )
        competing: Competing = "count" if self.real_world else "censor"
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
        measures = _BINARY_MEASURES if self.sample.is_binary else _MEASURES
        return (
            found.loc[measures, list(self.report.predictions)]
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
        said = f"Recalibrated from {spec.name}. {next(iter(curves.values())).curve['note']}"
        notes = [_KEPT_COMPETING] if "competing" in curves and not self.competing else []
        slopes = sum(cause.refits_slope for cause in (self.event, self.competing) if cause)
        new = NewCurve(self.before, self.sample, self.real_world)
        fields = new.fields(curves, slopes, Change(kind="recalibrated", text=said), notes)
        ends = [
            each["end"] for _, curve in curves.values() for each in curve.get("strata", []) if "end" in each
        ]
        if spec.is_graded_by_chance and min([fields["horizon"], *ends]) < spec.horizon:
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
        curves = {"probability" if spec.probability else "curve": self.event.stored(spec, times)}
        is_same_endpoint = self.sample.cohort.endpoint in (None, spec.endpoint)
        if spec.competing and self.competing:
            terms, curve = self.competing.stored(spec, times)
            words = spec.competing.model_dump(include={"event", "either_endpoint"})
            if not is_same_endpoint:
                words = {"event": "have had a competing event first"}
            curves["competing"] = Stored(terms, curve | words)
        elif spec.competing and self.real_world and is_same_endpoint:
            fields = self.before.fields()
            curves["competing"] = Stored(fields["sums"][spec.competing.sum], fields["competing"])
        if "competing" in curves:
            end = curves["competing"].curve["times"][-1]
            if end < curves["curve"].curve["times"][-1]:
                raise InputError(
                    f"The competing event's curve ends at {end:g} years. Choose a horizon within that."
                )
        return curves


def _spread_over_terms(spec: ModelFile, name: str, stored: Stored) -> Stored:
    """A sum that tests the group cannot be read by another, so its own terms take the slope."""
    (whole, *intercept), curve = stored
    weights = np.array([each.weight for each in spec.sums[name]])
    along = weights / (weights @ weights or 1)
    numbers = {"coefficient", "ratio", "limits", "se", "mean", "note"}
    terms = [
        each.model_dump(exclude=numbers, exclude_defaults=True)
        | {"status": "derived", "coefficient": weight * whole["coefficient"], "mean": share * whole["mean"]}
        for each, weight, share in zip(spec.sums[name], weights.tolist(), along.tolist(), strict=True)
    ]
    limits = curve.get("range", curve)
    spreading = block_diag(weights, np.eye(len(intercept)))
    limits["covariance"] = (spreading.T @ limits["covariance"] @ spreading).tolist()
    for part in curve.get("strata", [] if intercept else [limits]):
        part["centres"] = (part["centres"] * along).tolist()
    return Stored([*terms, *intercept], curve)


def _refit(name: str, sample: Sample, slope: bool, subdistribution: bool = False) -> _Cause:
    """A regression on the sum `name`, whose coefficient is held at 1 unless the `slope` is refitted."""
    per_point = term(f"{name.replace('_', ' ')}, per point", input=name)
    fitted = fit_effects(sample, [Effect(name, [per_point], [name])], subdistribution)
    if not slope:
        fitted = replace(fitted, fit=fitted.fit.with_coefficients(np.ones(1), np.zeros((1, 1))))
    return _Cause(name, fitted, slope)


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
    with two causes to each cause's hazard. Each stratum gets its own baseline. A logistic model gets a
    new intercept, from a cohort with no follow-up.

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
    _require_recalibratable(model, cohort)
    real_world = counts_competing(model, competing)
    if horizon is None and cohort.has_time:
        horizon = spec.horizon
    everyone = scored_sample(model, cohort, spec.risk_drivers, horizon, missing)
    sample = stratified(everyone, spec.curve)
    sample.require_events_in_each_stratum()
    if sample.is_binary and sample.events == len(sample):
        raise InputError(f"No intercept can be fitted to the {sample.summary}: every one had the event.")
    has_competing = real_world and bool(sample.competing.any())
    event = _refit(spec.curve_sums[0], sample, slope, subdistribution=has_competing and not spec.competing)
    _require_usable_slope(event.fitted.fit, model)
    other = None
    if spec.competing and has_competing:
        others = stratified(everyone, spec.competing).of_competing_event()
        other = _refit(spec.competing.sum, others, slope)
        if other.fitted.problem:
            other = _refit(spec.competing.sum, others, slope=False)
        event, other = (each._replace(fitted=each.fitted.as_one_of_two_causes()) for each in (event, other))
    return Recalibration(model, event, other, real_world, missing)


def _require_recalibratable(model: Model, cohort: Cohort) -> None:
    spec = model.spec
    require_events(cohort)
    if not spec.gives_risk:
        raise InputError(f"{model.name} has no curve to recalibrate. Anchor it on the cohort to give it one.")
    if not spec.curve_sums:
        raise InputError(
            f"{model.name} has a table of groups, and no baseline. Anchor it on its groups instead."
        )
    if spec.outcome_kind.has_time != cohort.has_time:
        has, lacks = (model.name, cohort.name) if spec.curve else (cohort.name, model.name)
        raise InputError(
            f"{has} has a time axis and {lacks} has none. Anchor the model on the cohort instead."
        )
    if not any(each.weight for each in spec.sums[spec.curve_sums[0]]):
        raise InputError(f"Every weight of {model.name} is 0, so there is nothing to recalibrate.")


def _require_usable_slope(fit: Fit, model: Model) -> None:
    if fit.problem:
        raise InputError(f"The slope cannot be refitted. {fit.problem} Recalibrate without it.")
    if fit.coefficients[0] <= 0:
        raise InputError(
            f"The slope is {fit.coefficients[0]:.2f}: those whom {model.name} ranks worse do no worse. "
            "Refitting it would turn the model round. Check the cohort's coding, or build a new model."
        )
