"""`validate`: the arguments checked, the patients scored, and a Report on them."""

from collections.abc import Iterable, Sequence
from typing import get_args

from explorer.analysis.validation.arguments import (
    MOST_RESAMPLES,
    Source,
    check_cohort,
    checked_horizon,
    checked_whole,
    loaded_sources,
)
from explorer.analysis.validation.observation import Competing, chosen_competing
from explorer.analysis.validation.predictors import predicted_kind
from explorer.analysis.validation.reclassification import (
    checked_cuts,
)
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.scored_cohort import Missing, Options, ScoredCohort
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.stats.bootstrap import Progress


def validate(
    cohort: Cohort,
    models: Source | Iterable[Source],
    horizon: float | None = None,
    cuts: Sequence[float] | None = None,
    resamples: int = 1000,
    seed: int = 0,
    *,
    competing: Competing | None = None,
    missing: Missing = "exclude",
    anchor: bool = False,
    cross_validate: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Judge one or more models on the same patients of a cohort.

    Parameters
    ----------
    cohort
        From `read_cohort` or `load_example`, with outcomes. If it is imputed, the measures are pooled.
    models
        Ids, paths of model files, models or `Column`s. The first is the reference.
    horizon
        In years. None uses all follow-up, and gives only the measures that need no horizon. A binary
        outcome needs none, unless a model with a curve is to give its risk by the time of that outcome.
    cuts
        The risks that divide patients into classes. By default the disease's own, or else tertiles.
    resamples
        Of the bootstrap. 0 skips the intervals that need it.
    seed
        Of the bootstrap and of the cross-validation.
    competing
        "count" judges risks against the cumulative incidence, with a competing event as a non-case.
        "censor" judges them against 1 - Kaplan-Meier. The default counts if any model gives a real-world
        risk.
    missing
        "exclude" keeps the patients whose inputs are all known. "favourable" is a sensitivity analysis in
        which an unknown input takes its best level. "settled" also keeps those whose result no unknown
        input could change, which flatters the models.
    anchor
        Whether each model without a curve, and each score, is given risks by a fit on this cohort.
    cross_validate
        Whether a model just fitted on some of these patients is refitted without each tenth of them.
        Otherwise, and for a model read from a file, its figures are apparent and give no verdict.
    progress
        Called with the refits done and their total. It stops the work by raising.

    Returns
    -------
    Report
        Each of its results is computed when first asked for.

    References
    ----------
    McLernon et al., Ann Intern Med 2023;176:105. van Geloven et al., BMJ 2022;377:e069249.

    Examples
    --------
    >>> report = explorer.validate(explorer.load_example("gbsg"), "rotterdam", horizon=5)
    >>> print(report.summary())
    """
    check_cohort(cohort)
    horizon, chosen_cuts = checked_horizon(horizon), None if cuts is None else checked_cuts(cuts)
    resamples, seed = (
        checked_whole(resamples, "resamples", MOST_RESAMPLES),
        checked_whole(seed, "seed", 2**64),
    )
    if missing not in get_args(Missing):
        raise InputError(f'missing must be "exclude", "favourable" or "settled", not {missing!r}.')
    if missing == "favourable" and cohort.imputation:
        raise InputError("Unknown inputs can be imputed or counted as favourable, but not both. Choose one.")
    sources = loaded_sources(models)
    options = Options(
        chosen_competing(competing, map(predicted_kind, sources)), missing, anchor, cross_validate
    )
    scored = ScoredCohort(cohort, sources, options, seed, progress)
    return Report(scored, scored.at(horizon), chosen_cuts, resamples, seed)
