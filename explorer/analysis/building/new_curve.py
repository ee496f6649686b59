"""What anchoring and recalibration share: who is fitted on, and a model's fields with a new curve."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.analysis.building.imputed import Imputed
from explorer.analysis.building.origin import FitOrigin, development
from explorer.analysis.building.outcome_fields import WORDING, fitted_kind, outcome_fields, records_competing
from explorer.analysis.building.requirements import require_events
from explorer.analysis.building.sample import Sample, Stratum
from explorer.analysis.building.to_model_file import Fields, Stored, sample_notes, usual_horizon
from explorer.analysis.building.to_sample import everyone
from explorer.analysis.seen_patients import seen_in_each_fit
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.records import Exclusion
from explorer.errors import InputError
from explorer.scoring.curves import Curve
from explorer.scoring.model import Model
from explorer.scoring.names import unused_name
from explorer.scoring.outcomes import NET, REAL_WORLD, OutcomeKind
from explorer.scoring.provenance import Change, Development
from explorer.scoring.schema import UNSTATED_START

Competing = Literal["count", "censor"] | None
Missing = Literal["exclude", "settled"]

_SUM_NAMES = {"curve": "log_hazard", "competing": "competing_log_hazard", "probability": "log_odds"}
_INCOMPLETE = Exclusion("input", None, "with an input that is unknown or impossible")
_WITHHELD = Exclusion("withheld", None, "in a group to which the model gives no curve")
_NONE_RECORDED = "The cohort records no competing event, so any were censored and the risks are now net."


def counts_competing(model: Model, competing: Competing) -> bool:
    """Whether the new curve is to give real-world risks. By default it does if the model's did."""
    if competing not in (None, "count", "censor"):
        raise InputError(f'competing is "count", "censor" or None, not {competing!r}.')
    return model.spec.outcome_kind.counts_competing if competing is None else competing == "count"


def scored_sample(
    model: Model, cohort: Cohort, results: Sequence[str], horizon: float | None, missing: Missing = "exclude"
) -> Sample:
    """The patients whose inputs are all known. Their codes are `results`: "group", sums or strata.

    Keeping whoever's result is "settled" despite an unknown input would select the extremes.
    """
    require_events(cohort)
    if missing not in ("exclude", "settled"):
        raise InputError(f'missing is "exclude" or "settled", not {missing!r}.')
    for name in model.spec.required_inputs:
        if name in cohort.unclear:
            raise InputError(cohort.unclear[name])
    given = cohort.given_to(model.spec.inputs)
    imputation, frames = cohort.imputation, [given]
    gaps = imputation.gaps_for(model.spec, given) if imputation else {}
    if imputation and gaps:
        frames = [imputation.filled(given, gaps, which, model.spec) for which in range(imputation.m)]
    codes, usable, withheld = [], np.ones(len(cohort.data), bool), np.zeros(len(cohort.data), bool)
    for scored in map(model.scored, frames):
        codes.append({name: scored.rank if name == "group" else scored.settled(name) for name in results})
        withheld |= scored.withheld
        usable &= ~np.isnan(list(codes[-1].values())).any(axis=0) & ~withheld
        if missing == "exclude":
            usable &= scored.complete
    if not usable.any():
        lacking = model.input_names(int(np.bitwise_or.reduce(scored.lacking | scored.impossible)))
        cause = (
            f"Unknown or impossible: {', '.join(lacking)}." if lacking else "It gives their group no curve."
        )
        raise InputError(f"{model.name} cannot score any patient of {cohort.label}. {cause}")
    sample = everyone(cohort, model.spec.subjects, codes[0], horizon)
    if gaps:
        sample = sample.with_imputed(Imputed.of(codes, gaps))
    sample = sample.without(withheld[sample.positions], _WITHHELD)
    sample = sample.without(~usable[sample.positions], _INCOMPLETE)
    if not sample.events:
        raise InputError(f"No curve can be fitted to the {sample.summary}. Choose a longer horizon.")
    return sample


def stratified(sample: Sample, curve: Curve | None) -> Sample:
    """In the curve's strata, if it has some. Its `stratum_name` must be among the sample's codes."""
    if curve is None or not curve.strata:
        return sample
    strata = tuple(Stratum(each.label, each.when) for each in curve.strata)
    return sample.stratified(strata, lambda each: each.codes[curve.stratum_name].astype(np.intp))


@dataclass(frozen=True, eq=False)
class NewCurve:
    """A model, and the patients on whom it is being given another curve."""

    model: Model
    sample: Sample
    real_world: bool

    def fields(
        self, curves: Mapping[str, Stored], parameters: int, change: Change, notes: Sequence[str]
    ) -> Fields:
        """The fields with `curves` as its "curve", "competing" or "probability"."""
        spec, cohort = self.model.spec, self.sample.cohort
        fields = self.model.fields()
        for field in _SUM_NAMES:
            fields.pop(field, None)
        fields["sums"] = self._sums_still_read(fields.get("sums", {}), curves)
        for field, (terms, curve) in curves.items():
            name = unused_name(_SUM_NAMES[field], [*fields["sums"], *spec.inputs])
            fields["sums"][name], fields[field] = terms, curve | {"sum": name}

        kind = self._kind("competing" in curves)
        # A survival's name does not fit an outcome with no time axis, nor the other way round.
        endpoint = cohort.endpoint or (spec.endpoint if kind.has_time == spec.outcome_kind.has_time else None)
        is_reworded = endpoint != spec.endpoint or not {kind, spec.outcome_kind} <= {NET, REAL_WORLD}
        if (endpoint, kind) != (spec.endpoint, spec.outcome_kind):
            stale = WORDING if is_reworded else ("assumes",)
            kept = {key: value for key, value in fields.items() if key not in stale}
            words = outcome_fields(cohort.disease, endpoint, kind)
            fields = words | kept | {"endpoint": words["endpoint"], "outcome": kind.id}

        added = [*notes, *self.sample.warnings, *sample_notes(self.sample)]
        if self.real_world and kind is NET:
            added.append(_NONE_RECORDED)
        if spec.curve and spec.notes and "curve" in curves:
            added.append("The curve is new. What the notes below say of a curve is about the original one.")
        if cohort.simulated_from:
            fields["summary"] = f"{spec.summary} Its risks were fitted on simulated patients.".strip()
        if "curve" in curves:
            fields["horizon"] = min(spec.horizon or usual_horizon(self.sample), fields["curve"]["times"][-1])
            fields["time_zero"] = spec.time_zero or UNSTATED_START
        else:
            fields["horizon"] = 0
        return fields | {
            "notes": list(dict.fromkeys(filter(None, [*added, *spec.notes]))),
            "development": self._development(parameters),
            "changes": [*spec.changes, change],
        }

    def with_origin(self, made: Model, procedure: Callable[[Model, Cohort], Model]) -> Model:
        """`made`, which remembers how to repeat `procedure`, and any fit on the same patients before it."""
        earlier = self.model.origin
        if not self._was_fitted_on_these():
            return made.with_origin(FitOrigin(self.sample, lambda cohort: procedure(self.model, cohort)))
        if earlier is None:
            return made  # its first fit cannot be repeated, so its figures here stay apparent

        def again(cohort: Cohort) -> Model:
            patients = self.sample.patients
            held_out = patients.take(~patients.shared_with(cohort))
            return procedure(
                earlier.refit(earlier.cohort.take(~earlier.cohort.shared_with(held_out))), cohort
            )

        return made.with_origin(FitOrigin(self.sample, again))

    def _kind(self, has_two_causes: bool) -> OutcomeKind:
        spec, cohort = self.model.spec, self.sample.cohort
        if has_two_causes:
            return spec.outcome_kind
        is_same_endpoint = cohort.endpoint in (None, spec.endpoint)
        if (
            records_competing(cohort)
            or not is_same_endpoint
            or not (spec.outcome_kind.has_time and cohort.has_time)
        ):
            return fitted_kind(cohort, self.real_world)
        return NET if spec.outcome_kind.counts_competing else spec.outcome_kind

    def _sums_still_read(self, sums: Fields, curves: Mapping[str, Stored]) -> Fields:
        """Without those that only drove the old curves."""
        spec = self.model.spec
        read = {"score", spec.graded_by, *(name for caution in spec.cautions for name in caution.when)}
        read |= {term.input for terms in spec.sums.values() for term in terms}
        read |= {term.get("input") for stored in curves.values() for term in stored.terms}
        return {name: terms for name, terms in sums.items() if name in read or name not in spec.curve_sums}

    def _was_fitted_on_these(self) -> bool:
        patients = self.sample.patients
        if self.model.origin is not None and patients.shared_with(self.model.origin.cohort).any():
            return True
        return any(seen.any() for _, seen in seen_in_each_fit(self.model.spec, patients))

    def _development(self, parameters: int) -> Development:
        earlier, ranking = self.model.spec.development, False
        if earlier is not None and earlier.fitted == "ranking" and self._was_fitted_on_these():
            ranking, parameters = True, max(parameters, earlier.parameters)
        return development(self.sample, parameters, ranking).model_copy(update={"earlier": earlier})
