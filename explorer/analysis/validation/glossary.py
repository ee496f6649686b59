"""The terms that the views use, in plain words: the measures, from their records, and the rest."""

from typing import NamedTuple

from explorer.analysis.validation.measures import MEASURES


class Entry(NamedTuple):
    title: str
    explanation: str
    best: str = ""
    """Which values are good, for a measure of the table."""


def glossary(has_time: bool = True) -> dict[str, Entry]:
    """By key. For a binary outcome, some terms have other words."""
    entries = {}
    for name, measure in MEASURES.items():
        words = None if has_time else measure.without_time
        entries[name] = Entry(*(words or (measure.label, measure.explanation)), measure.best)
    return entries | _TERMS | ({} if has_time else _TERMS_WITHOUT_TIME)


def terms_used(has_time: bool) -> list[Entry]:
    """Those that a report on such outcomes can use."""
    other = "binary" if has_time else "timed"
    unused = {name for name, measure in MEASURES.items() if measure.outcomes == other}
    unused |= set() if has_time else _ABOUT_TIME
    return [entry for key, entry in glossary(has_time).items() if key not in unused]


_ABOUT_TIME = {
    "papers_form",
    "kaplan_meier",
    "log_rank",
    "hazard_ratio",
    "subdistribution",
    "predicted_observed",
    "greenwood_nam_dagostino",
    "incidence",
}
_TERMS_WITHOUT_TIME = {
    "odds_ratio": Entry(
        "Odds ratio", "How many times greater the odds of the event are than in the reference group."
    ),
    "hosmer_lemeshow": Entry(
        "Hosmer-Lemeshow test",
        "Compares counted with predicted events in ten groups. On new patients its P is below 0.05 for about "
        "one right model in ten. A large P may only mean few events.",
    ),
}
_TERMS = {
    "papers_form": Entry(
        "The papers' form",
        "The papers' NRI and IDI count every patient without a recorded event as a survivor, however briefly "
        "followed. Current advice is to allow for censoring, so both forms are given.",
    ),
    "kaplan_meier": Entry(
        "Kaplan-Meier curve",
        "The share still free of the event over time, counting each patient while they were followed.",
    ),
    "log_rank": Entry(
        "Log-rank test",
        "Whether the groups' curves differ by more than chance would give. It does not say by how much.",
    ),
    "hazard_ratio": Entry(
        "Hazard ratio",
        "How many times faster events occur in a group than in the reference, among those still at risk.",
    ),
    "subdistribution": Entry(
        "Subdistribution hazard ratio",
        "From Fine and Gray's regression. Above 1, a larger share of the group really has the event than of "
        "the reference group, competing events allowed for.",
    ),
    "predicted_observed": Entry(
        "Predicted against observed survival",
        "Each group's mean predicted curve beside its observed curve. The liver paper asked that they "
        "stay within 10 percentage points in each year from the second.",
    ),
    "roc": Entry(
        "ROC curve",
        "For every cut-off, the share of events caught against the share of other patients falsely flagged.",
    ),
    "youden": Entry(
        "Best cut-off",
        "The cut-off with the highest sensitivity plus specificity (Youden). Chosen on these patients, it "
        "will do less well on others, and it weighs a missed event no more than a false alarm.",
    ),
    "calibration": Entry(
        "Calibration plot",
        "Observed against predicted risk, in ten groups and as a smooth curve. A model whose risks are right "
        "lies on the diagonal.",
    ),
    "greenwood_nam_dagostino": Entry(
        "Greenwood-Nam-D'Agostino test",
        "The Hosmer-Lemeshow test for censored follow-up. On new patients its P is below 0.05 for at least "
        "one right model in ten. A large P may only mean few events.",
    ),
    "hosmer_lemeshow": Entry(
        "Hosmer-Lemeshow test, the papers' form",
        "Compares counted with predicted events in ten groups. It takes censored patients as survivors, so "
        "it finds fault with a right model when follow-up is short.",
    ),
    "net_benefit": Entry(
        "Net benefit",
        "Events caught for each patient by treating those at or above a risk threshold, less needless "
        "treatments weighted by that threshold's odds. A useful model beats treating all and treating none.",
    ),
    "incidence": Entry(
        "Cumulative incidence",
        "The share who really have the event when some die of something else first (Aalen-Johansen). "
        "1 − Kaplan-Meier is higher, as it supposes that they could still have had it.",
    ),
    "correlation": Entry(
        "Correlation",
        "Pearson's r, from −1 to 1. Bonferroni's correction multiplies each P by the number of pairs tested.",
    ),
    "case_mix": Entry(
        "Case mix",
        "These patients beside those on whom the model was developed. In a more uniform cohort even a right "
        "model has a lower c.",
    ),
}
