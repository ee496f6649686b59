"""What the reader of a result must bear in mind: records, and the one place where they are worded."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from explorer.formats import counted, listed

FEW_EVENTS = 100
MEAN_COUNTS = "A patient's class can differ between imputations, so the counts are means, rounded."

ABOUT_RISKS = ("apparent_risks", "other_endpoint", "either_event", "other_kind", "unanchored")
"""The kinds that qualify only the results that rest on predicted risks."""


@dataclass(frozen=True)
class Caveat:
    """Something that qualifies a result. `kind` says what, and `text` says it in words."""

    kind: str
    models: tuple[str, ...] = ()
    """The titles of the models that it is about."""
    count: int = 0
    total: int = 0
    details: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return _worded(self)


def merged(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Each caveat once. Those that differ only in the model that was fitted here become one."""
    models: dict[Caveat, dict[str, None]] = {}
    for caveat in caveats:
        is_shared = caveat.kind in ("apparent_risks", "apparent_ranking", "cross_validated")
        key = replace(caveat, models=()) if is_shared else caveat
        models.setdefault(key, {}).update(dict.fromkeys(caveat.models))
    return [replace(caveat, models=tuple(titles)) for caveat, titles in models.items()]


def texts(caveats: Iterable[Caveat]) -> list[str]:
    return [caveat.text for caveat in merged(caveats)]


def _worded(caveat: Caveat) -> str:
    names, details = listed(caveat.models), caveat.details
    was, its = ("was", "its") if len(caveat.models) == 1 else ("were", "their")
    patients = "these patients" if caveat.count == caveat.total else f"{caveat.count:,} of these patients"
    match caveat.kind:
        case "simulated":
            wins = "wins by construction"
            if not caveat.models:
                wins = "would win by construction, and models like it are favoured"
            return (
                f"These patients are simulated, with outcomes drawn from {details[0]}, so that model {wins}. "
                "This shows the method, and is no evidence for any model."
            )
        case "sensitivity":
            levels = "; ".join(details) or "none was unknown"
            return f"Sensitivity analysis: unknown inputs count as the favourable level ({levels})."
        case "imputed":
            return f"{details[0]} Measures, curves and counts by class are pooled."
        case "settled":
            return (
                "Patients with an unknown input are kept where it cannot change the result. "
                "That selects the best and the worst of them, and flatters the models."
            )
        case "few_events" if not caveat.count:
            return f"No patient had the event{details[0]}, so the models cannot be judged."
        case "few_events":
            return (
                f"Only {counted(caveat.count, 'event')}{details[0]}: with fewer than {FEW_EVENTS}, these "
                "estimates are imprecise, and a real difference can be missed."
            )
        case "horizon":
            return f"{details[0]} Choose an earlier horizon."
        case "fixed_time":
            return f"The outcome is taken as the event by {details[0]}, with no one lost before then."
        case "left_out":
            return (
                f"Left out for an unknown or impossible input: {caveat.count:,} of "
                f"{counted(caveat.total, 'patient')}. Those who remain may differ from them."
            )
        case "no_risk":
            return f"Leaves out {counted(caveat.count, 'patient')} with no predicted risk."
        case "disease":
            return f"{names} is a {details[0]} model, and this is a {details[1]} cohort."
        case "endpoint":
            supposed = listed(details, "or")
            return f"The cohort does not state its endpoint. Calibration supposes that it is {supposed}."
        case "other_endpoint":
            return (
                f"The endpoints differ: {names} predicts {details[0]}, and the cohort records "
                f"{details[1]}, so its risks need not match."
            )
        case "either_event":
            return f"The cohort records {details[0]}, so {names} is judged by the sum of its two risks."
        case "other_kind":
            return f"{names} {details[0]}"
        case "unanchored":
            return f"Nothing anchors the curve of {names} before year {details[0]}."
        case "competing":
            return f"{details[0].capitalize()} ({caveat.count:,}{details[2]}). {details[1]}"
        case "apparent_risks":
            return (
                f"The risks of {names} were fitted on {patients}, so {its} calibration here is flattered "
                "and decides nothing."
            )
        case "apparent_ranking":
            return (
                f"{names} {was} fitted on {patients}, so {its} figures here are apparent, and decide nothing."
            )
        case "apparent_groups":
            return f"The groups and curves of {names} were fitted on {patients}, so they are flattered."
        case "cross_validated":
            return (
                f"{names} {was} fitted on {patients}, so {its} figures are cross-validated: "
                "each patient is judged by a refit that left them out."
            )
        case "parameters":
            return f"Counts all {counted(caveat.count, 'parameter')} of {names} that were fitted here."
    return " ".join(details)
