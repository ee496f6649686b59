"""The measures of the table: each model's own, and each pair's differences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from explorer.analysis.validation.comparison import Comparison
from explorer.stats import accuracy, calibration, improvement, roc
from explorer.stats.concordance import concordance
from explorer.stats.cox import CONSTANT, SEPARATED
from explorer.stats.crosstab import risk_classes
from explorer.stats.estimates import Estimate, Proportion, attempt, require_horizon
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.risk_sets import RiskSets

OWN = ("harrell_c", "uno_c", "auc", "auc_binary", "brier", "scaled_brier", "oe", "slope", "ici", "aic", "bic")
NRI = ("nri", "nri_event", "nri_nonevent")
PAIRED = (*OWN, *NRI, "idi")
WITHOUT_HORIZON = ("harrell_c", "uno_c", "auc_binary", "aic", "bic")

_ANALYTIC = ("harrell_c", "uno_c", "auc", "auc_binary", "brier")
_NEED_RISK = ("brier", "scaled_brier", "oe", "slope", "ici", *NRI, "idi")
OF_RISK: dict[str, Callable[[FollowUp, RiskSets, Floats], float]] = {
    "scaled_brier": lambda outcomes, _, risk: accuracy.scaled_brier(outcomes, risk),
    "oe": lambda outcomes, _, risk: calibration.observed_over_expected(outcomes, risk),
    "slope": lambda *given: float(calibration.slope_fit(*given).coefficients[0]),
    "ici": lambda *given: calibration.smooth_calibration(*given).ici,
}
_FIT_NOTES = {
    SEPARATED: "The Cox fit has no finite estimate (separation); this is the value that it tends to.",
    CONSTANT: "The score does not vary, so this is the value for no model.",
}


class MeasureKey(NamedTuple):
    model: str
    against: str | None
    measure: str


def rows(comparison: Comparison) -> list[MeasureKey]:
    reference, *others = (each.name for each in comparison.predictions)
    found = [MeasureKey(name, None, measure) for name in (reference, *others) for measure in OWN]
    found += [MeasureKey(name, reference, measure) for name in others for measure in PAIRED]
    return [row for row in found if comparison.outcomes.horizon or row.measure in WITHOUT_HORIZON]


def estimate(comparison: Comparison, row: MeasureKey, cuts: Sequence[float]) -> Estimate:
    """With its interval, if that needs no bootstrap."""
    if row.against is None:
        found = _own(comparison, row.model, row.measure)
    else:
        found = attempt(partial(_paired, comparison, *row, cuts))
    if row.measure in _NEED_RISK:
        return found.noting(*comparison.risk_notes(*filter(None, row[:2])))
    return found


def _proportion(comparison: Comparison, name: str, measure: str) -> Proportion:
    outcomes = comparison.outcomes

    def work() -> Proportion:
        if measure == "brier":
            return accuracy.brier(comparison.with_risks.outcomes, comparison.risk(name))
        if measure == "auc":
            return roc.censored_auc(outcomes, comparison.ranking(name))
        if measure == "auc_binary":
            return roc.binary_auc(outcomes.event, comparison.ranking(name))
        both = comparison.once(("c", name), lambda: concordance(outcomes, comparison.ranking(name)))
        return both.harrell if measure == "harrell_c" else both.uno

    return comparison.once(("influence", name, measure), work)


def _own(comparison: Comparison, name: str, measure: str) -> Estimate:
    def work() -> Estimate | float:
        if measure in _ANALYTIC:
            return _proportion(comparison, name, measure).estimate()
        if measure in ("aic", "bic"):
            return comparison.once(("criteria", name), lambda: _criteria(comparison, name))[measure]
        risk, judged = comparison.risk(name), comparison.with_risks
        if measure == "slope":
            fit = calibration.slope_fit(judged.outcomes, judged.sets, risk)
            return Estimate(float(fit.coefficients[0]), float(fit.low[0]), float(fit.high[0]))
        return OF_RISK[measure](judged.outcomes, judged.sets, risk)

    return comparison.once(("own", name, measure), lambda: attempt(work))


def _criteria(comparison: Comparison, name: str) -> dict[str, Estimate]:
    fit = comparison.fit(name)
    note = (
        _FIT_NOTES[SEPARATED] if SEPARATED in fit.problems else "" if fit.parameters else _FIT_NOTES[CONSTANT]
    )
    return {"aic": Estimate(fit.aic, note=note), "bic": Estimate(fit.bic, note=note)}


def _paired(comparison: Comparison, name: str, against: Any, measure: str, cuts: Sequence[float]) -> Estimate:
    if measure in _ANALYTIC:
        return _proportion(comparison, name, measure).minus(_proportion(comparison, against, measure))
    if measure in NRI:
        parts = comparison.once(("nri", name, against, *cuts), lambda: _nri(comparison, name, against, cuts))
        return getattr(parts, measure)
    if measure == "idi":
        found = Estimate(improvement.idi(comparison.with_risks.outcomes, gain(comparison, name, against)))
    else:
        new, old = _own(comparison, name, measure), _own(comparison, against, measure)
        if lacking := next((each for each in (new, old) if math.isnan(each.value)), None):
            return lacking
        found = Estimate(new.value - old.value).noting(new.note, old.note)
    if measure in _NEED_RISK and not gain(comparison, name, against).any():
        return replace(found, low=0.0, high=0.0, p=1.0)
    return found


def gain(comparison: Comparison, name: str, against: str) -> Floats:
    """Each patient's risk by the model less that by the reference."""
    return comparison.risk(name) - comparison.risk(against)


def move(comparison: Comparison, name: str, against: str, cuts: Sequence[float]) -> Integers:
    """Each patient's class of risk by the model less that by the reference."""
    new, old = (risk_classes(comparison.risk(each), cuts) for each in (name, against))
    return new - old


def _nri(comparison: Comparison, name: str, against: str, cuts: Sequence[float]) -> improvement.Nri[Estimate]:
    outcomes, moves = comparison.with_risks.outcomes, move(comparison, name, against, cuts)
    require_horizon(outcomes)
    values, note = improvement.nri(outcomes, moves), improvement.nri_note(outcomes, moves)
    if not moves.any():
        return improvement.Nri(*[Estimate(0.0, 0.0, 0.0, 1.0, "No patient changes class.")] * 3)
    return improvement.Nri(*(Estimate(value, note=note) for value in values))


def papers_form(comparison: Comparison, row: MeasureKey, cuts: Sequence[float]) -> Estimate:
    """NRI, its parts or IDI as the papers computed them."""
    name, against, measure = row
    assert against

    def work() -> Estimate:
        outcomes = comparison.with_risks.outcomes
        if measure == "idi":
            return improvement.binary_idi(outcomes, gain(comparison, name, against))
        parts = comparison.once(
            ("papers' nri", name, against, *cuts),
            lambda: improvement.binary_nri(outcomes, move(comparison, name, against, cuts)),
        )
        return getattr(parts, measure)

    label = "The papers' form, which counts censored patients as survivors."
    return attempt(work).noting(label, *comparison.risk_notes(name, against))
