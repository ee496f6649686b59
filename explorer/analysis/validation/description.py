"""Who the patients are, who was left out, and how they differ from a model's development cohort."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.variables import FEWEST_DESCRIBED, Classes, Variable
from explorer.cohorts.records import Exclusion, exclusion_table
from explorer.errors import InputError
from explorer.formats import percent
from explorer.scoring import conditions
from explorer.scoring.patients import encode
from explorer.stats.describe import Association, compare_counts, compare_numbers, pearson
from explorer.stats.estimates import NotEstimable

_MOST_VARIABLES = 20
_MOST_REASONS = 15


def unscored(comparison: Comparison) -> pd.DataFrame:
    """Each patient whom a model cannot score, with the reason of the first such model."""
    reasons = np.empty(len(comparison.included), dtype=object)
    for lost in reversed(comparison.unscored):
        reasons[lost.patients] = lost.reasons()
    which, distinct = pd.factorize(reasons[~comparison.included])
    exclusions = [Exclusion("input", None, reason) for reason in distinct]
    return exclusion_table(comparison.cohort.rows[~comparison.included], exclusions, which)


def left_out_steps(excluded: pd.DataFrame) -> list[tuple[str, str, int]]:
    """The steps of a flow for a table of exclusions. Rare reasons are taken together."""
    counts = excluded["reason"].value_counts(sort=False)
    common = counts.index.isin(counts.nlargest(_MOST_REASONS).index)
    steps = [("left out", str(reason), count) for reason, count in counts[common].items()]
    if not common.all():
        steps.append(("left out", "other reasons", counts[~common].sum()))
    return steps


def flow(comparison: Comparison) -> pd.DataFrame:
    cohort, compared = comparison.cohort, len(comparison.outcomes)
    steps = [("start", "in the source", len(cohort.data) + len(cohort.excluded))]
    steps += [*left_out_steps(cohort.excluded), *left_out_steps(unscored(comparison))]
    steps.append(("compared", "scored by every model", compared))
    if lacking := compared - len(comparison.with_risks.outcomes):
        steps.append(("no risk", "ranked worst, and left out of the measures that need a risk", lacking))
    return pd.DataFrame(steps, columns=["step", "reason", "patients"])


def usable_variables(comparison: Comparison) -> Iterator[Variable]:
    """The inputs, then every other column that holds numbers or a few levels."""
    for name in dict.fromkeys([*comparison.inputs, *comparison.cohort.columns]):
        with suppress(InputError):
            yield comparison.variable(name)


def _variables(comparison: Comparison, columns: Sequence[str] | None) -> list[Variable]:
    if columns is not None:
        return [comparison.variable(name) for name in ([columns] if isinstance(columns, str) else columns)]
    if comparison.inputs:
        return [comparison.variable(name) for name in comparison.inputs]
    return list(islice(usable_variables(comparison), _MOST_VARIABLES))


def describe(comparison: Comparison, classes: Classes, columns: Sequence[str] | None) -> pd.DataFrame:
    return describe_variables(_variables(comparison, columns), classes)


def describe_variables(variables: Sequence[Variable], classes: Classes) -> pd.DataFrame:
    """variable, level, a column of text for all and one for each class, test, p."""
    groups = [("All", np.ones(len(classes.position), bool))]
    groups += classes.members() if len(classes.labels) > 1 else []
    rows = []
    for variable in variables:
        cells = _quartiles(variable, groups) if variable.is_continuous else _counts(variable, groups)
        tests = [_test(variable, classes), *[("", math.nan)] * (len(cells) - 1)]
        rows += [(variable.label, *row, *test) for row, test in zip(cells, tests, strict=True)]
    headers = [f"{name} (n = {members.sum():,})" for name, members in groups]
    return pd.DataFrame(rows, columns=["variable", "level", *headers, "test", "p"])


def _counts(variable: Variable, groups: list[tuple[str, Any]]) -> list[list[str]]:
    return [
        [level, *(_share(has[members]) for _, members in groups)]
        for level, has in variable.classes().members()
    ]


def _share(flags: Any) -> str:
    return f"{flags.sum():,} ({percent(flags.mean())})"


def _quartiles(variable: Variable, groups: list[tuple[str, Any]]) -> list[list[str]]:
    def summary(values: Any) -> str:
        if len(values) < FEWEST_DESCRIBED:
            return "too few to show" if len(values) else "none known"
        quartiles = np.quantile(values, [0.5, 0.25, 0.75])
        return "{} ({} to {})".format(*(f"{q:,.0f}" if abs(q) >= 100 else f"{q:.3g}" for q in quartiles))

    unknown = np.isnan(variable.values)
    rows = [["median (quartiles)", *(summary(variable.values[members & ~unknown]) for _, members in groups)]]
    if unknown.any():
        rows.append(["unknown", *(_share(unknown[members]) for _, members in groups)])
    return rows


def _test(variable: Variable, classes: Classes) -> Association:
    """Among the patients whose value is known."""
    is_known = ~np.isnan(variable.values)
    values, group = variable.values[is_known], classes.position[is_known]
    try:
        if variable.is_continuous:
            return compare_numbers(values, group)
        levels, level = np.unique(values, return_inverse=True)
        width = len(classes.labels)
        return compare_counts(
            np.bincount(level * width + group, minlength=len(levels) * width).reshape(-1, width)
        )
    except NotEstimable:
        return Association("", math.nan)


def correlations(comparison: Comparison, columns: Sequence[str] | None) -> pd.DataFrame:
    numbers = [_as_number(variable) for variable in _variables(comparison, columns)]
    rows = [(a.label, b.label, *pearson(a.values, b.values)) for a, b in combinations(numbers, 2)]
    table = pd.DataFrame(rows, columns=["first", "second", "r", "p", "patients"]).astype({"p": float})
    return table.assign(p_bonferroni=(table["p"] * table["p"].count()).clip(upper=1))


def _as_number(variable: Variable) -> Variable:
    """Levels need have no order, so each is set against the first."""
    if variable.levels is None or variable.levels == ["no", "yes"] or len(variable.levels) < 2:
        return variable
    contrast = variable.levels[1] if len(variable.levels) == 2 else f"other than {variable.levels[0]}"
    return Variable(variable.name, f"{variable.label}: {contrast}", np.minimum(variable.values, 1))


def case_mix(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for prediction in comparison.predictions:
        if prediction.model is None or not prediction.model.spec.case_mix:
            continue
        spec = prediction.model.spec
        codes = {
            name: own[comparison.included]
            for name, own in encode(comparison.cohort.data, spec.inputs)[0].items()
        }
        codes |= {} if prediction.group is None else {"group": prediction.group}
        for share in spec.case_mix:
            known = ~np.isnan([codes[name] for name in share.when]).any(axis=0)
            met = conditions.holds(
                share.when, {name: codes[name][known] for name in share.when}, spec.subjects
            )
            here = met.mean() if known.any() else math.nan
            label = conditions.describe(share.when, spec.subjects)
            rows.append((prediction.name, label, share.share, here, known.sum(), share.status, share.note))
    return pd.DataFrame(
        rows, columns=["model", "feature", "development", "cohort", "known", "status", "note"]
    )
