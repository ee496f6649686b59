"""The checks of a model file that span several of its fields. Each raises ValueError("field: fault")."""

import numpy as np

from explorer.scoring import conditions
from explorer.scoring.conditions import Bounds
from explorer.scoring.curves import ConfidenceRange, Curve, ExtremesRange, PlausibleRange, Probability
from explorer.scoring.factors import Factor
from explorer.scoring.model_fields import ModelFields
from explorer.scoring.terms import Term


def check_consistent(spec: ModelFields) -> None:
    """Raise ValueError at the first fault."""
    if "score" not in spec.sums and not spec.groups:
        raise ValueError("sums.score, groups: a model needs a score, groups or both")
    names = [*spec.inputs, *spec.sums, "group", "survival"]
    if clash := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"inputs, sums: the name {clash} is reserved, or used twice")
    _check_groups(spec)
    _check_order(spec)
    _check_sums(spec)
    _check_outcome(spec)
    for field, curve in (("curve", spec.curve), ("competing", spec.competing)):
        if curve:
            _check_curve(spec, curve, field)
    if spec.probability:
        _check_probability(spec, spec.probability)
    for at, example in enumerate(spec.examples):
        if foreign := [name for name in example.patient if name not in spec.inputs]:
            raise ValueError(
                f"examples[{at + 1}].patient: {foreign[0]} is not one of {', '.join(spec.inputs)}"
            )
    for name, condition in spec.applies.items():
        if name not in spec.inputs:
            raise ValueError(f"applies.{name}: not one of {', '.join(spec.inputs)}")
        conditions.check(condition, spec.inputs, set(), f"applies.{name}")
    for at, caution in enumerate(spec.cautions):
        conditions.check(caution.when, spec.inputs, set(spec.sums), f"cautions[{at + 1}].when")
    for at, share in enumerate(spec.case_mix):
        conditions.check(share.when, spec.subjects, set(), f"case_mix[{at + 1}].when")
    for at, outcome in enumerate(spec.outcomes):
        if not set(outcome.by_group) <= set(spec.group_names):
            raise ValueError(f"outcomes[{at + 1}].by_group: the groups are {spec.group_names}")


def _check_groups(spec: ModelFields) -> None:
    if len(spec.groups) == 1 or len(set(spec.group_names)) < len(spec.groups):
        raise ValueError("groups: give two or more, each with a name of its own")
    numbers = {*spec.sums, *(["survival", "risk"] if spec.gives_risk else [])}
    worse = {"below", "at_most"} if spec.graded_by == "survival" else {"above", "at_least"}
    for at, group in enumerate(spec.groups):
        field = f"groups[{at + 1}].when"
        if bool(group.when) == (group is spec.groups[-1]) or not all(group.when):
            raise ValueError(f"{field}: each group has a condition but the last, which takes the rest")
        for when in group.when:
            conditions.check(when, spec.inputs, numbers, field)
            # Groups that worsen steadily with one number can be bounded from its extremes.
            for name in numbers.intersection(when) - spec.inputs.keys():
                test = when[name]
                if name != spec.graded_by:
                    raise ValueError(f"{field}.{name}: groups can cut one number only, {spec.graded_by}")
                if isinstance(test, Bounds) and not set(test.cuts) <= worse:
                    sides = " or ".join(sorted(worse))
                    raise ValueError(f"{field}.{name}: list the groups worst first, and use {sides}")


def _check_order(spec: ModelFields) -> None:
    """Bands of one number listed in the wrong order would put everyone in the first."""
    passed: set[float] = set()
    sign = -1 if spec.graded_by == "survival" else 1
    for at, group in enumerate(spec.groups):
        tests = [when.get(spec.graded_by or "") for when in group.when if len(when) == 1]
        cuts = {sign * cut for test in tests if isinstance(test, Bounds) for cut in test.cuts.values()}
        if len(group.when) == 1 and cuts and passed and min(cuts) > min(passed):
            raise ValueError(f"groups[{at + 1}].when: no patient can reach this; list the worst first")
        passed |= cuts


def _check_sums(spec: ModelFields) -> None:
    earlier: set[str] = set()
    for name, terms in spec.sums.items():
        if not terms:
            raise ValueError(f"sums.{name}: give one or more terms")
        after_groups = (
            name in spec.curve_sums and name not in ("score", spec.graded_by) and not spec.is_graded_by_chance
        )
        for at, term in enumerate(terms):
            field = f"sums.{name}[{at + 1}]"
            subjects = spec.subjects if after_groups else spec.inputs
            conditions.check(term.when, subjects, set(), f"{field}.when")
            if term.input not in earlier:
                for factor in term.factors:
                    _check_factor(spec, factor, field)
            elif not term.is_untransformed or term.times:
                raise ValueError(f"{field}.form: a term on another sum is linear, with no cap")
        if not any("group" in term.when for term in terms):
            earlier.add(name)


def _check_factor(spec: ModelFields, factor: Factor, field: str) -> None:
    input_spec = spec.inputs.get(factor.input or "")
    if input_spec is None or input_spec.kind != "number":
        raise ValueError(f"{field}.input: {factor.input} is not a numeric input or an earlier sum")
    lowest = input_spec.limits[0] if factor.cap is None else min(input_spec.limits[0], factor.cap)
    has_root = factor.form == "power" and not float(factor.power).is_integer()
    if (factor.needs_positive and lowest + factor.offset <= 0) or (has_root and lowest + factor.offset < 0):
        lacks = "logarithm" if factor.form == "log" or factor.logs else f"power {factor.power:g}"
        raise ValueError(f"{field}.offset: {factor.input} can be {lowest:g}, which has no {lacks}")


def _check_outcome(spec: ModelFields) -> None:
    if spec.outcome_kind.has_time:
        if spec.probability:
            raise ValueError('probability: it has no time axis, so it needs outcome = "binary"')
        for field in ("time_zero", "horizon"):
            if field not in spec.model_fields_set:
                raise ValueError(f"{field}: this field is required")
        if not spec.horizon:
            raise ValueError("horizon: give a number of years above 0")
    elif spec.curve or spec.horizon:
        raise ValueError(f"{'curve' if spec.curve else 'horizon'}: a binary outcome has no time axis")
    if spec.competing is None:
        return
    if spec.curve is None or not spec.outcome_kind.counts_competing:
        raise ValueError('competing: a second cause needs a curve, and outcome = "real_world"')
    if any(curve.by_group for curve in spec.curves):
        raise ValueError("curve.by_group: a table of groups cannot be combined with a second cause")
    if spec.competing.sum == spec.curve.sum:
        raise ValueError("competing.sum: give the competing event a sum of its own")
    if spec.competing.end < spec.curve.end:
        raise ValueError(f"competing.times: they must reach the curve's end, {spec.curve.end:g} years")
    if any(isinstance(curve.range, ExtremesRange) for curve in (spec.curve, spec.competing)):
        raise ValueError("curve.range: with two causes, a range is of the kind confidence or plausible")


def _check_curve(spec: ModelFields, curve: Curve, field: str) -> None:
    if spec.horizon > curve.end:
        raise ValueError(f"horizon: the curve ends at {curve.end:g} years")
    if spec.is_graded_by_chance and spec.horizon > spec.shared_end:
        raise ValueError(f"horizon: the groups need it, but a stratum ends at {spec.shared_end:g} years")
    if curve.by_group:
        needed = [group.name for group in reversed(spec.groups) if not group.withholds]
        if spec.is_graded_by_chance or set(curve.by_group) != set(needed):
            raise ValueError(
                f"{field}.by_group: give a survival for each of {needed}, groups that do not cut the survival"
            )
        return
    if curve.sum not in spec.sums:
        raise ValueError(f"{field}.sum: there is no sum called {curve.sum}")
    for at, stratum in enumerate(curve.strata):
        conditions.check(stratum.when, spec.inputs, set(), f"{field}.strata[{at + 1}].when")
    terms = spec.sums[curve.sum]
    if isinstance(curve.range, PlausibleRange) and not all(map(_has_spread, terms)):
        raise ValueError(f"{field}.range: it needs se and mean in every term of sums.{curve.sum}")
    if isinstance(curve.range, ExtremesRange) and not set(curve.range.sums) <= set(spec.group_names):
        raise ValueError(f"{field}.range.sums: the groups are {spec.group_names}")
    for each in curve.unstratified:
        if isinstance(each.range, ConfidenceRange):
            if {len(terms)} != {*map(len, each.range.centres)}:
                raise ValueError(
                    f"{field}.range: covariance and centres need {len(terms)} columns, one a term"
                )
            _check_covariance(each.range.covariance, len(terms), f"{field}.range.covariance")


def _has_spread(term: Term) -> bool:
    return term.form == "constant" or (term.standard_error is not None and term.mean is not None)


def _check_probability(spec: ModelFields, probability: Probability) -> None:
    if probability.sum not in spec.sums:
        raise ValueError(f"probability.sum: there is no sum called {probability.sum}")
    terms = spec.sums[probability.sum]
    if not any(term.form == "constant" for term in terms):
        raise ValueError(
            f'sums.{probability.sum}: a probability needs its intercept, a term with form = "constant"'
        )
    if probability.covariance:
        _check_covariance(probability.covariance, len(terms), "probability.covariance")


def _check_covariance(matrix: list[list[float]], terms: int, field: str) -> None:
    if {len(matrix), *map(len, matrix)} != {terms}:
        raise ValueError(f"{field}: it needs {terms} rows and columns, one a term")
    if np.linalg.eigvalsh(matrix)[0] < -1e-6 * np.abs(matrix).max():
        raise ValueError(f"{field}: this is not a covariance matrix")
