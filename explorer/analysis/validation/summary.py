"""The answer in plain words, and what the reader must bear in mind."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from explorer.analysis.validation.comparison import Comparison, recorded
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.predictions import Prediction
from explorer.formats import counted
from explorer.scoring.catalog import load_model, model_ids
from explorer.stats.estimates import Estimate, NotEstimable, require_horizon

FEW_EVENTS = 100
Table = Mapping[MeasureKey, Estimate]


class Summary(NamedTuple):
    opening: str
    """On a simulated cohort, which model wins by construction. Otherwise empty."""
    ranking: list[str]
    calibration: list[str]
    """For each model against the reference, or for a model alone."""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.opening, *self.ranking, *self.calibration]))


class Caveat(NamedTuple):
    kind: str
    """simulated, sensitivity, few_events, horizon, left_out, disease, calibration, endpoint or competing."""
    text: str


def summarise(comparison: Comparison, table: Table) -> Summary:
    reference, *others = comparison.predictions
    ranking = [_ranks_better(each, reference, table) for each in others] or [_ranks(reference, table)]
    if comparison.outcomes.horizon is None:
        return Summary(_simulated(comparison), ranking, ["Choose a horizon to judge calibration."])
    judged = [
        each
        for each in comparison.predictions
        if not math.isnan(table[MeasureKey(each.name, None, "ici")].value)
    ]
    paired = judged if len(judged) > 1 and judged[0] is reference else []
    calibration = [_calibrates_better(each, reference, table) for each in paired[1:]]
    calibration += [_calibrates(each, table) for each in comparison.predictions if each not in paired]
    calibration += dict.fromkeys(
        text for each in comparison.predictions if each.risk is not None for text in each.cautions
    )
    return Summary(_simulated(comparison), ranking, calibration)


def _simulated(comparison: Comparison) -> str:
    source = comparison.cohort.simulated_from
    if source is None:
        return ""
    name = load_model(source).name if source in model_ids() else source
    compared = any(each.name == source for each in comparison.predictions)
    wins = (
        "wins by construction" if compared else "would win by construction, and models like it are favoured"
    )
    return (
        f"These patients are simulated, with outcomes drawn from {name}, so that model {wins}. "
        "This shows the method, and is no evidence for any model."
    )


def _number(value: float, digits: int) -> str:
    """With more digits if it would otherwise read as 0."""
    while value and digits < 6 and not round(value, digits):
        digits += 1
    return f"{value + 0.0:.{digits}f}".replace("-", "−")


def _interval(found: Estimate, scale: float, digits: int) -> str:
    low, high = sorted((found.low * scale, found.high * scale))
    return f"95% interval {_number(low, digits)} to {_number(high, digits)}"


def _ranks(model: Prediction, table: Table) -> str:
    c = table[MeasureKey(model.name, None, "harrell_c")]
    if math.isnan(c.value):
        return f"How well {model.title} ranks patients cannot be judged. {c.note}"
    return (
        f"{model.title} puts {100 * c.value:.0f} of 100 pairs of patients in the right order, where chance "
        f"gives 50 (Harrell's c {c.value:.3f}, {_interval(c, 1, 3)})."
    )


def _ranks_better(model: Prediction, reference: Prediction, table: Table) -> str:
    difference = table[MeasureKey(model.name, reference.name, "harrell_c")]
    if math.isnan(difference.value):
        return f"{model.title} and {reference.title} cannot be compared. {difference.note}"
    ahead, behind = (model, reference) if difference.value > 0 else (reference, model)
    first, second = (table[MeasureKey(each.name, None, "harrell_c")].value for each in (ahead, behind))
    if abs(difference.value) < 1e-9:
        equal = f"{model.title} and {reference.title} rank equally well (Harrell's c {first:.3f})"
        return f"{equal}: the data cannot tell them apart."
    return (
        f"{ahead.title} ranks {'patients' if difference.excludes_zero else 'these patients'} better than "
        f"{behind.title} (Harrell's c {first:.3f} against {second:.3f}){_verdict(difference, 1, 3)}"
    )


def _calibrates(model: Prediction, table: Table) -> str:
    ici, oe = (table[MeasureKey(model.name, None, measure)] for measure in ("ici", "oe"))
    if math.isnan(oe.value):
        return f"The calibration of {model.title} cannot be judged. {oe.note}"
    overall = f"{100 * oe.value:.0f} events occurred for every 100 that {model.title} predicted."
    if math.isnan(ici.value):
        return overall
    return f"{overall} Its risks are off by {100 * ici.value:.1f} percentage points on average."


def _calibrates_better(model: Prediction, reference: Prediction, table: Table) -> str:
    difference = table[MeasureKey(model.name, reference.name, "ici")]
    ahead, behind = (model, reference) if difference.value < 0 else (reference, model)
    first, second = (100 * table[MeasureKey(each.name, None, "ici")].value for each in (ahead, behind))
    off = f"risks off by {first:.1f} percentage points on average"
    if abs(difference.value) < 1e-9:
        return f"{model.title} and {reference.title} are equally well calibrated ({off})."
    here = "" if difference.excludes_zero else " here"
    return (
        f"{ahead.title} is better calibrated{here} than {behind.title} "
        f"({off}, against {second:.1f}){_verdict(difference, 100, 1)}"
    )


def _verdict(difference: Estimate, scale: float, digits: int) -> str:
    """The end of a sentence that began with the model that is ahead."""
    if math.isnan(difference.low):
        return ". Without an interval, it is not known whether the data can tell them apart."
    scale = math.copysign(scale, difference.value)
    gap = f"difference {_number(difference.value * scale, digits)}, {_interval(difference, scale, digits)}"
    can_tell = "and the data can" if difference.excludes_zero else "but the data cannot"
    return f", {can_tell} tell them apart ({gap})."


def caveats(comparison: Comparison) -> list[Caveat]:
    cohort, outcomes = comparison.cohort, comparison.outcomes
    found = {"simulated": [_simulated(comparison)], "sensitivity": [_sensitivity(comparison)]}
    if outcomes.event_count < FEW_EVENTS:
        found["few_events"] = [
            f"Only {counted(outcomes.event_count, 'event')}: with fewer than {FEW_EVENTS}, these estimates "
            "are imprecise, and a real difference can be missed."
        ]
    try:
        if outcomes.horizon:
            require_horizon(outcomes)
    except NotEstimable as reason:
        found["horizon"] = [f"{reason} Choose an earlier horizon."]
    if lost := len(cohort.data) - len(outcomes):
        found["left_out"] = [
            f"Left out because a model cannot score them: {lost:,} of {len(cohort.data):,} patients. "
            "Those who remain may differ from them."
        ]
    models = [each.model for each in comparison.predictions if each.model]
    found["disease"] = [
        f"{model.name} is a {model.spec.disease} model, and this is a {cohort.disease} cohort."
        for model in models
        if cohort.disease and model.spec.disease not in ("", cohort.disease)
    ]
    found["calibration"] = [
        text for each in comparison.predictions if each.risk is not None for text in each.cautions
    ]
    if not cohort.endpoint and (
        ends := dict.fromkeys(model.spec.endpoint for model in models if model.spec.curve)
    ):
        found["endpoint"] = [
            f"The cohort does not state its endpoint. Calibration supposes that it is {' or '.join(ends)}."
        ]
    if competing := int((recorded(cohort, comparison.included)[1] == 2).sum()):
        found["competing"] = [
            f"Competing events ({competing:,}) count as censored, so observed risks are those if no one met "
            "one. The cumulative incidence is the share who really have the event."
        ]
    return [Caveat(kind, text) for kind, texts in found.items() for text in dict.fromkeys(texts) if text]


def _sensitivity(comparison: Comparison) -> str:
    if comparison.filled is None:
        return ""
    levels = "; ".join(f"{each.input} as {each.level} in {each.patients:,}" for each in comparison.filled)
    levels = levels or "none was unknown"
    return f"Sensitivity analysis: unknown inputs count as the favourable level ({levels})."
