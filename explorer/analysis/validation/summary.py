"""The verdicts in plain words, and the caveats that go with a whole comparison."""

import math
from typing import NamedTuple

from explorer.analysis.validation.caveats import ABOUT_RISKS, FEW_EVENTS, Caveat, merged
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.glossary import glossary
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.predictions import Prediction
from explorer.analysis.validation.verdicts import CalibrationVerdict, PairVerdict, Table, Verdicts
from explorer.formats import listed, number, whole, years
from explorer.scoring.catalog import load_model, model_ids
from explorer.stats.estimates import Estimate, NotEstimable, require_horizon

_OPENING = ("simulated", "cohort", "imputed", "competing", "cross_validated", "apparent_ranking")


class Summary(NamedTuple):
    opening: str
    """What changes the meaning of all the rest, such as that the patients are simulated. It may be empty."""
    ranking: list[str]
    """For each model against the reference, or for a model alone."""
    calibration: list[str]
    """For each model by itself, then against the reference, then any cautions."""

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.opening, *self.ranking, *self.calibration]))


def summarise(comparison: Comparison, table: Table, found: Verdicts, caveats: list[Caveat]) -> Summary:
    opening = " ".join(caveat.text for caveat in caveats if caveat.kind in _OPENING)
    measure = comparison.observation.ranking_measure
    label = glossary(comparison.outcomes.has_time)[measure].title
    ranking = [_ranks_better(pair, label) for pair in found.ranking]
    if not ranking:
        [model] = comparison.predictions
        ranking = [_ranks(model, table(MeasureKey(model.name, None, measure)), label)]
    if comparison.outcomes.horizon is None:
        return Summary(opening, ranking, ["Choose a horizon to judge calibration."])
    cautions = [caveat.text for caveat in caveats if caveat.kind in ABOUT_RISKS]
    return Summary(opening, ranking, [*calibration_sentences(found), *cautions])


def calibration_sentences(found: Verdicts) -> list[str]:
    decisive = [pair for pair in found.calibration if pair.finding != "apparent"]
    return [*map(_calibrates, found.risks), *map(_calibrates_better, decisive)]


def _distinct_from_zero(value: float, digits: int) -> str:
    """With more digits if it would otherwise read as 0."""
    while value and digits < 6 and not round(value, digits):
        digits += 1
    return number(value, digits)


def _interval(found: Estimate, scale: float, digits: int) -> str:
    low, high = sorted((found.low * scale, found.high * scale))
    return f"95% interval {_distinct_from_zero(low, digits)} to {_distinct_from_zero(high, digits)}"


def _ranks(model: Prediction, c: Estimate, label: str) -> str:
    if math.isnan(c.low):
        return f"How well {model.title} ranks patients cannot be judged. {c.note}"
    label = f"apparent {label}" if c.apparent else label
    return (
        f"{model.title} puts {whole(c.value)} of 100 pairs of patients in the right order, where chance "
        f"gives 50 ({label} {number(c.value, 3)}, {_interval(c, 1, 3)})."
    )


def _ranks_better(pair: PairVerdict, label: str) -> str:
    ahead, behind = pair.ahead.title, pair.behind.title
    first, second = (number(value, 3) for value in pair.values)
    match pair.finding:
        case "not estimable":
            return f"{ahead} and {behind} cannot be compared. {pair.difference.note}"
        case "apparent":
            return (
                f"No verdict between {ahead} and {behind} ({label} {first} against {second}): "
                "an apparent figure decides nothing. Compare them on patients whom neither was fitted on."
            )
        case "equal":
            return (
                f"{ahead} and {behind} rank equally well ({label} {first}): the data cannot tell them apart."
            )
    whom = "patients" if pair.finding == "can tell" else "these patients"
    ending = _can_tell(pair, 1, 3)
    return f"{ahead} ranks {whom} better than {behind} ({label} {first} against {second}){ending}"


def _calibrates(verdict: CalibrationVerdict) -> str:
    title, oe, slope = verdict.model.title, verdict.oe, verdict.slope
    if verdict.finding == "not estimable":
        return f"The calibration of {title} cannot be judged. {oe.note}"
    if verdict.finding == "apparent":
        return f"No verdict on the risks of {title} (apparent observed / expected {number(oe.value)})."
    judged = f"are {listed(verdict.faults)}" if verdict.faults else "show no clear fault"
    digits = _digits_apart_from(1, oe, 2) - 2
    occurred, low, high = (_of_100(value, digits) for value in (oe.value, oe.low, oe.high))
    evidence = f"for every 100 events predicted, {occurred} occurred"
    if not math.isnan(oe.low):
        evidence += f" (95% interval {low} to {high})"
    if slope.high < 1 or slope.low > 1:
        digits = _digits_apart_from(0 if slope.high < 0 else 1, slope, 2)
        evidence += (
            f", and the calibration slope is {number(slope.value, digits)} ({_interval(slope, 1, digits)})"
        )
    sentence = f"The risks of {title} {judged}: {evidence}."
    if verdict.hints:
        also = "also " if verdict.faults else ""
        sentence += (
            f" This hints that they are {also}{listed(verdict.hints)}, but it is too weak to rule out "
            "chance, since both their level and their spread were tested."
        )
    return sentence


def _digits_apart_from(ideal: float, found: Estimate, digits: int) -> int:
    """More digits if an interval that excludes `ideal` would otherwise seem to reach it."""
    if found.high < ideal or found.low > ideal:
        while digits < 6 and ideal in (round(found.low, digits), round(found.high, digits)):
            digits += 1
    return digits


def _of_100(ratio: float, digits: int) -> str:
    return number(100 * ratio, digits) if digits or math.isnan(ratio) else str(whole(ratio))


def _calibrates_better(pair: PairVerdict) -> str:
    ahead, behind = pair.ahead.title, pair.behind.title
    first, second = (number(100 * value, 1) for value in pair.values)
    off = f"risks off by {first} percentage points on average"
    if pair.finding == "equal":
        return f"{ahead} and {behind} are equally well calibrated ({off})."
    here = "" if pair.finding == "can tell" else " here"
    return (
        f"{ahead} is better calibrated{here} than {behind} ({off}, against {second}){_can_tell(pair, 100, 1)}"
    )


def _can_tell(pair: PairVerdict, scale: float, digits: int) -> str:
    """The end of a sentence that began with the model that is ahead."""
    if pair.finding == "no interval":
        return ". Without an interval, it is not known whether the data can tell them apart."
    difference = pair.difference
    scale = math.copysign(scale, difference.value)
    gap = _distinct_from_zero(difference.value * scale, digits)
    can = "and the data can" if pair.finding == "can tell" else "but the data cannot"
    return f", {can} tell them apart (difference {gap}, {_interval(difference, scale, digits)})."


def caveats_of(comparison: Comparison, settled: bool) -> list[Caveat]:
    """Everything that qualifies the comparison as a whole, the gravest first."""
    found = _about_cohort(comparison)
    if settled:
        found.append(Caveat("settled"))
    found += _about_outcomes(comparison)
    cohort = comparison.cohort
    for each in comparison.predictions:
        if each.model and cohort.disease and each.model.spec.disease not in ("", cohort.disease):
            found.append(Caveat("disease", (each.title,), details=(each.model.spec.disease, cohort.disease)))
        found += [*each.ranking_caveats, *each.risk_caveats]
    specs = [each.model.spec for each in comparison.predictions if each.model and not each.anchored]
    endpoints = tuple(dict.fromkeys(spec.endpoint for spec in specs if spec.gives_risk))
    if endpoints and not cohort.endpoint:
        found.append(Caveat("endpoint", details=endpoints))
    return merged(found)


def _about_cohort(comparison: Comparison) -> list[Caveat]:
    cohort, found = comparison.cohort, []
    if source := cohort.simulated_from:
        name = load_model(source).name if source in model_ids() else source
        compared = tuple(each.title for each in comparison.predictions if each.name == source)
        found.append(Caveat("simulated", compared, details=(name,)))
    found += [Caveat("cohort", details=(warning.text,)) for warning in cohort.warnings]
    if comparison.filled is not None:
        labels = {name: spec.label for model in comparison.models for name, spec in model.spec.inputs.items()}
        levels = [f"{labels[each.input]} as {each.level} in {each.patients:,}" for each in comparison.filled]
        found.append(Caveat("sensitivity", details=tuple(levels)))
    if cohort.imputation and comparison.imputed:
        labels = {name: input_spec.label for name, input_spec in comparison.inputs.items()}
        said = cohort.imputation.described(comparison.imputed, lambda name: labels.get(name, name))
        found.append(Caveat("imputed", details=(said,)))
    if left_out := len(cohort.data) - len(comparison.outcomes):
        found.append(Caveat("left_out", count=left_out, total=len(cohort.data)))
    return found


def _about_outcomes(comparison: Comparison) -> list[Caveat]:
    outcomes, observation, found = comparison.outcomes, comparison.observation, []
    when = f" by {years(comparison.horizon)}" if comparison.horizon else ""
    if outcomes.event_count < FEW_EVENTS:
        found.append(Caveat("few_events", count=outcomes.event_count, details=(when,)))
    try:
        if outcomes.horizon:
            require_horizon(outcomes)
    except NotEstimable as reason:
        found.append(Caveat("horizon", details=(str(reason),)))
    if comparison.horizon and not outcomes.has_time:
        found.append(Caveat("fixed_time", details=(years(comparison.horizon),)))
    if observation.label:
        count = int(comparison.with_competing.competing.sum())
        found.append(Caveat("competing", count=count, details=(observation.label, observation.meaning, when)))
    return found
