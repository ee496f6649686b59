"""What a regression needs to become a study: its gaps, its optimism, its size and its report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.analysis.sample_size import for_fit, sample_size
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.imputation import TooManyColumns
from explorer.errors import InputError
from explorer.figures import build_page, missing_data
from explorer.figures.blocks import Block
from explorer.figures.building import checks
from explorer.figures.building.imputed import imputed_fit
from explorer.figures.html import heading
from explorer.figures.validation.components import attempt
from explorer.scoring.outcomes import USUAL_YEARS
from explorer.scoring.patients import encode
from explorer.widgets.build.route import OPTIMISM, Context, View
from explorer.widgets.core.jobs import Progress

IMPUTATIONS = 20
GAPS, REPORT = "Missing data", "Size and report"
_REPEATED = "The fit, with any selection and search for cut-points, was repeated"


def patients_with_gaps(context: Context, columns: Sequence[str]) -> int:
    """How many lack a value that can be imputed in any of the columns."""
    codes, _ = encode(context.cohort.data, {name: context.usable[name] for name in columns})
    gaps = {name: np.isnan(column) for name, column in codes.items() if np.isnan(column).any()}
    fillable = context.cohort.imputable(list(gaps)) if gaps else []
    return int(np.any([gaps[name] for name in fillable], axis=0).sum())


def imputed(context: Context, columns: Sequence[str], progress: Progress) -> Cohort:
    """The cohort with its imputations, which serve every fit until the cohort changes.

    They draw on every column. A table too wide for that is imputed from the model's own, for each fit.
    """
    if "imputed" not in context.cache:
        try:
            context.cache["imputed"] = context.cohort.impute(IMPUTATIONS, progress=progress)
        except TooManyColumns:
            return context.cohort.impute(IMPUTATIONS, columns=columns, progress=progress)
    cohort: Cohort = context.cache["imputed"]
    return cohort


def study_views(fit: Any, columns_with_gaps: Sequence[str]) -> dict[str, View]:
    """The views that follow a regression's own."""

    def gaps(_: Progress) -> list[Block]:
        pattern = missing_data.gaps(fit.sample.cohort, columns_with_gaps)
        return [*imputed_fit(fit), *pattern] if fit.sample.imputed else pattern

    def on_new_patients(progress: Progress) -> list[Block]:
        found = fit.optimism(progress=progress)
        shown = checks.optimism(fit.sample, found, _REPEATED)
        if fit.shrinkage == 1 and 0 < found.corrected_slope < 1:
            shown.append(build_page.shrinkage_offer())
        return [*shown, *attempt(lambda: checks.calibration(fit.calibration(progress=progress)))]

    def size_and_report(_: Progress) -> list[Block]:
        return [build_page.report_offer(), heading("Is the cohort large enough?", 3), *attempt(verdict)]

    def verdict() -> list[Block]:
        sample = fit.sample
        time = None if sample.is_binary else sample.outcomes.time
        return [for_fit(fit.parameters, time, sample.outcomes.event, sample.horizon).verdict(len(sample))]

    first: dict[str, View] = {GAPS: gaps} if columns_with_gaps else {}
    return first | {OPTIMISM: on_new_patients, REPORT: size_and_report}


def assumptions(fit: Any) -> dict[str, Any]:
    """Where the sample-size panel starts for a fit: with few digits, but enough to agree with its verdict."""
    sample = fit.sample
    exact = {"percent_with_event": 100 * sample.events / len(sample)}
    if not sample.is_binary:
        time = sample.outcomes.time
        exact |= {"follow_up": time.mean(), "horizon": sample.horizon or min(USUAL_YEARS, time.max())}
    for digits in range(4, 13):
        rounded = {name: float(f"{value:.{digits}g}") for name, value in exact.items()}
        if _patients_needed(fit.parameters, **rounded) == _patients_needed(fit.parameters, **exact):
            break
    texts = {name: f"{value:.12g}" for name, value in rounded.items()}
    return {"binary": sample.is_binary, "parameters": fit.parameters, **texts}


def _patients_needed(
    parameters: int, percent_with_event: float, follow_up: float | None = None, horizon: float | None = None
) -> int | None:
    """None if the criteria cannot be applied, which the panel explains."""
    share = percent_with_event / 100
    outcome: dict[str, Any] = {"prevalence": share}
    if follow_up:
        outcome = {"event_rate": share / follow_up, "follow_up": follow_up, "horizon": horizon}
    try:
        return sample_size(parameters=parameters, **outcome).patients
    except InputError:
        return None


def report(fit: Any, name: str, progress: Progress) -> bytes:
    """The development report, as a file."""
    from explorer.figures.development.report import development_report

    return development_report(fit, name=name, progress=progress).encode()
