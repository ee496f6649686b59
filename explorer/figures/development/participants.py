"""Whom a model was developed on: the flow, the patients, their gaps, and whether they were enough."""

import numpy as np

from explorer import formats
from explorer.analysis.building.sample import Sample
from explorer.analysis.sample_size import for_fit
from explorer.analysis.validation import description
from explorer.analysis.validation.variables import Classes, Variable, variable
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.building import common
from explorer.stats.followup import follow_up
from explorer.stats.kaplan_meier import median_follow_up


def overview(sample: Sample) -> str:
    """The numbers of patients and events, the follow-up and the endpoint."""
    said = [f"{sample.summary}."]
    if not sample.is_binary:
        data = sample.patients.data
        median = median_follow_up(follow_up(data["time"], data["event"], count_competing=True))
        followed = "not reached" if formats.is_missing(median) else f"{median:.1f} years"
        said.append(f"Median follow-up (reverse Kaplan-Meier): {followed}.")
    return " ".join([*said, f"Endpoint: {sample.cohort.endpoint or 'not stated'}."])


def flow(sample: Sample) -> list[Block]:
    """From the rows of the source to the patients in the fit."""
    cohort = sample.cohort
    steps = [("start", "in the source", len(cohort.data) + len(cohort.excluded))]
    steps += description.left_out_steps(cohort.excluded)
    steps += [("left out", f"those {each.exclusion.detail}", each.patients) for each in sample.left_out]
    steps.append(("fitted", "in the fit", len(sample)))
    return [html.heading("From the source to the fit", 3), html.template("validation/flow", steps=steps)]


def _variables(sample: Sample, cohort: Cohort, columns: list[str]) -> list[Variable]:
    return [variable(cohort, name, sample.inputs) for name in columns if name not in sample.identifying]


def characteristics(sample: Sample, columns: list[str]) -> list[Block]:
    """Each candidate predictor, in everyone and by outcome."""
    outcomes = Classes(["No event", "Event", "Competing event"], sample.cause[np.argsort(sample.positions)])
    numbers = description.describe_variables(_variables(sample, sample.patients, columns), outcomes)
    numbers = numbers.drop(columns=["test", "p"])
    shown = numbers.assign(variable=numbers["variable"].mask(numbers["variable"].duplicated(), ""))
    header = ["", "", *numbers.columns[2:]]
    return [common.table(sample, "The patients, by outcome", header, shown.itertuples(index=False), numbers)]


def sample_size(sample: Sample, parameters: int) -> list[Block]:
    """Riley's criteria for so many candidate parameters."""
    opening = (
        "Every eligible patient of the source was used. The candidate predictors have "
        f"{formats.counted(parameters, 'parameter')}, for {formats.counted(sample.events, 'event')}."
    )
    try:
        time = None if sample.is_binary else sample.outcomes.time
        needed = for_fit(parameters, time, sample.outcomes.event, sample.horizon)
    except InputError as reason:
        return [f"{opening} {reason}"]
    rows = [[criterion.aim, f"{criterion.patients:,}"] for criterion in needed.criteria]
    return [
        f"{opening} {needed.verdict(len(sample))}",
        common.table(sample, "Riley's criteria", ["Aim", "Patients needed"], rows, needed.table()),
    ]
