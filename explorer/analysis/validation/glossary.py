"""Each measure in plain words."""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    title: str
    explanation: str
    best: Literal["higher", "lower", "near 1", ""] = ""
    """Which values are good, for a measure of the table."""


GLOSSARY = {
    "harrell_c": Entry(
        "Harrell's c",
        "Of the pairs of patients in which we know who had the event first, the share that the model ranks "
        "the right way round. 0.5 is a coin toss and 1 is perfect.",
        "higher",
    ),
    "uno_c": Entry(
        "Uno's c",
        "Harrell's c with later pairs weighted up to stand for the patients lost by then, so that it depends "
        "less on how long this cohort happened to be followed.",
        "higher",
    ),
    "auc": Entry(
        "Time-dependent AUC",
        "The chance that a patient who has the event by the horizon is ranked worse than one who is still "
        "free of it then. Weights make up for those whose follow-up ended sooner.",
        "higher",
    ),
    "auc_binary": Entry(
        "AUC, the papers' form",
        "The chance that a patient seen to have the event is ranked worse than any other patient. It counts "
        "someone followed for a month as a survivor, which the time-dependent AUC does not.",
        "higher",
    ),
    "brier": Entry(
        "Brier score",
        "The mean squared gap between the predicted risk and what happened (1 or 0), weighted for censoring. "
        "It rewards both ranking and calibration; 0 is perfect.",
        "lower",
    ),
    "scaled_brier": Entry(
        "Scaled Brier score",
        "The share of the Brier score that the model saves against giving everyone the cohort's average "
        "risk. 1 is perfect, and below 0 is worse than that average.",
        "higher",
    ),
    "oe": Entry(
        "Observed / expected",
        "The risk seen by the horizon divided by the mean predicted risk. Above 1 the model predicts too "
        "few events, and below 1 too many.",
        "near 1",
    ),
    "slope": Entry(
        "Calibration slope",
        "Whether the predictions are spread as widely as the real risks. Below 1 they are too extreme, and "
        "above 1 too alike.",
        "near 1",
    ),
    "ici": Entry(
        "Integrated calibration index",
        "The mean gap between predicted risk and the smooth curve of observed risk: 0.03 is 3 percentage "
        "points. Chance alone keeps it above 0, the more so with few events.",
        "lower",
    ),
    "aic": Entry(
        "AIC",
        "How poorly a Cox model on the score or groups fits this cohort, with a penalty for each parameter. "
        "Only differences on the same patients mean anything, and those under 2 mean little.",
        "lower",
    ),
    "bic": Entry(
        "BIC",
        "Like AIC, with a penalty for each parameter that grows with the number of events.",
        "lower",
    ),
    "nri": Entry(
        "Net reclassification improvement",
        "The sum of the net shares moved the right way among events and among the event-free, from −2 to 2. "
        "It is not a share of patients, and it changes with the cut-offs.",
        "higher",
    ),
    "nri_event": Entry(
        "NRI among events",
        "Of the patients who have the event, the share moved to a higher class of risk less the share moved "
        "to a lower.",
        "higher",
    ),
    "nri_nonevent": Entry(
        "NRI among the event-free",
        "Of the patients who stay event-free, the share moved to a lower class of risk less the share moved "
        "to a higher.",
        "higher",
    ),
    "idi": Entry(
        "Integrated discrimination improvement",
        "How much the model widens the gap in mean predicted risk between patients with and without the "
        "event. It needs no cut-offs, but a model can gain on it by exaggerating.",
        "higher",
    ),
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
    "predicted_observed": Entry(
        "Predicted against observed survival",
        "Each group's mean predicted curve beside its Kaplan-Meier curve. The liver paper asked that they "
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
        "The Hosmer-Lemeshow test for censored follow-up. A small P is evidence of miscalibration; a large "
        "one may only mean few events.",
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
