"""Where a cohort's gaps lie, and how they were imputed."""

from collections.abc import Sequence

from explorer import formats
from explorer.analysis.gaps import Pattern, patterns
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.imputation import ITERATIONS
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.scoring.conditions import lower_first
from explorer.scoring.model import Model
from explorer.stats.chained import DONORS


def gaps(cohort: Cohort, columns: Sequence[str], models: Sequence[Model] = ()) -> list[Block]:
    """The pattern of gaps: a row for each column that has some, and a column for each combination."""
    found = patterns(cohort, columns, models)
    if not found.unknown:
        return ["No patient has a gap in what is analysed."]
    return [
        html.template(
            "missing_data/pattern", found=found, simulated=bool(cohort.simulated_from), title=_pattern_title
        )
    ]


def _pattern_title(pattern: Pattern) -> str:
    if pattern.lacking is None:
        return "Other"
    return f"{len(pattern.lacking)} unknown" if pattern.lacking else "Complete"


def method(cohort: Cohort) -> str:
    """How an imputed cohort's gaps were filled, in the words of a paper's methods section."""
    imputation = cohort.imputation
    assert imputation
    names = [
        lower_first(cohort.inputs[name].label) if name in cohort.inputs else name
        for name in imputation.predictors
    ]
    return (
        f"Multiple imputation by chained equations: {imputation.m} imputations of {ITERATIONS} rounds (seed "
        f"{imputation.seed}), by predictive mean matching with {DONORS} donors. The imputation model held "
        f"{imputation.outcome}, with {formats.listed(names)}. Results are pooled by Rubin's rules, "
        "and assume that values are missing at random."
    )
