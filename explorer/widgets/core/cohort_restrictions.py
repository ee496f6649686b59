"""What each of the picker's restriction controls does: from a cohort to the cohort restricted anew."""

from collections.abc import Mapping
from typing import Any

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.figures.cohort import restrict
from explorer.scoring.inputs import typed_number


def with_test(cohort: Cohort, column: str, test: Any) -> Cohort:
    """The cohort with `test` in place of its restrictions by the column. None lifts them."""
    tests = [(each.column, each.test) for each in cohort.restrictions]
    place = next((at for at, (name, _) in enumerate(tests) if name == column), len(tests))
    tests = [(name, each) for name, each in tests if name != column]
    if test is not None:
        tests.insert(place, (column, test))
    restricted = restrict.before_restrictions(cohort)
    for name, each in tests:
        restricted = restricted.where({name: each})
    return restricted


def keep_value(cohort: Cohort, column: str, position: int, value: bool) -> Cohort:
    """Tick or untick one of the column's values."""
    boxes = restrict.tick_boxes(cohort, column)
    kept = [box.value for at, box in enumerate(boxes) if (value if at == position else box.is_ticked)]
    if not kept:
        raise InputError("At least one value has to be kept.")
    return with_test(cohort, column, kept if len(kept) < len(boxes) else None)


def set_bound(cohort: Cohort, column: str, side: str, value: str) -> Cohort:
    """Type or empty the bound "at_least" or "at_most"."""
    test = restrict.test_of(cohort, column)
    bounds = dict(test) if isinstance(test, Mapping) and "not" not in test else {}
    bounds.pop(side, None)
    if value.strip():
        input_spec = cohort.inputs.get(column)
        bounds[side] = typed_number(value, input_spec.unit if input_spec else "")
    return with_test(cohort, column, bounds or None)


def drop_values(cohort: Cohort, column: str, value: str) -> Cohort:
    """Type the values to leave out, with commas between."""
    values = [each.strip() for each in value.split(",") if each.strip()]
    return with_test(cohort, column, {"not": values} if values else None)


def keep_known(cohort: Cohort, column: str) -> Cohort:
    """Leave out only those with no value."""
    return with_test(cohort, column, restrict.any_known_value(restrict.before_restrictions(cohort), column))


def carry_over(earlier: Cohort | None, cohort: Cohort) -> tuple[Cohort, list[str]]:
    """Restrict a cohort as an earlier one was, if both come from one file.

    Returns
    -------
    cohort : Cohort
    lifted : list of str
        The restrictions that could not be kept, in words.
    """
    if earlier is None or not earlier.restrictions:
        return cohort, []
    if earlier.name != cohort.name and earlier.identity.source != cohort.identity.source:
        return cohort, []
    before, after = earlier.unrestricted().data, cohort.data
    common_rows = before.index.intersection(after.index)
    is_reread = earlier.source is cohort.source
    lifted = []
    for restriction in earlier.restrictions:
        name = restriction.column
        # In another unit or coding, the same test would mean something else.
        if is_reread and name in after and not before[name][common_rows].equals(after[name][common_rows]):
            lifted.append(restriction.text)
            continue
        try:
            cohort = cohort.where({name: restriction.test})
        except InputError:
            lifted.append(restriction.text)
    return cohort, lifted
