"""The items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), and where a development report has each."""

from explorer.figures import html
from explorer.figures.blocks import Block

_ITEMS = [
    ("1, 2", "Title and abstract", "", "Both"),
    ("3, 4", "Background and objectives", "", "Both"),
    ("5", "Data", "Data and participants", "The source, why it suits, and its dates"),
    ("6", "Participants", "Data and participants", "The setting, eligibility and treatments"),
    ("7", "Data preparation", "Data and participants", "Anything done before the file was read"),
    ("8", "Outcome", "Methods", "Its definition, who assessed it, and whether blindly"),
    ("9", "Predictors", "Methods", "Why these, when and by whom they were measured"),
    ("10", "Sample size", "Sample size", ""),
    ("11", "Missing data", "Missing data", "Why values are missing"),
    ("12", "Analytical methods", "Methods", "Any other models that were tried"),
    ("13", "Class imbalance", "Methods", ""),
    ("14", "Fairness", "", "How it was addressed"),
    ("15", "Model output", "The full model", "Any thresholds, and why"),
    ("16", "Development against evaluation data", "", "If it is tested on other patients"),
    ("17", "Ethical approval", "", "The committee, and consent"),
    (
        "18",
        "Open science",
        "Software, and how to repeat this",
        "Funding, interests, protocol, registration, data",
    ),
    ("19", "Patient and public involvement", "", "Any, or that there was none"),
    ("20", "The participants' flow and characteristics", "Data and participants", "Other demographics"),
    ("21", "Model development", "Summary; Coefficients", ""),
    ("22", "Model specification", "The full model; Nomogram", ""),
    ("23", "Model performance", "Internal validation", "Intervals, subgroups and clusters"),
    ("24", "Model updating", "", "If it is updated"),
    ("25, 26", "Interpretation and limitations", "Checks", "Both"),
    ("27", "Usability in current care", "", "Poor inputs, the expertise needed, next steps"),
]


def checklist() -> list[Block]:
    """What the data can supply is in the report. The last column is what they cannot."""
    return [
        html.table(["Item", "Topic", "In this report", "Left for the authors"], _ITEMS, "TRIPOD+AI"),
        html.aside("Collins et al., BMJ 2024;385:e078378, which has each item in full."),
    ]
