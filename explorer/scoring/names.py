"""The names that an input cannot take, and the name that it takes instead."""

from collections.abc import Collection

RESULT_NAMES = ("score", "group", "survival", "risk")
"""What a condition can test besides the inputs. An input of such a name would be tested in its place."""

OUTCOME_COLUMNS = ("time", "event")
"""A cohort's follow-up and status. An input of such a name would read the outcome that it is to predict."""


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """`wanted`, numbered if it is taken."""
    numbered = (f"{wanted}_{count}" for count in range(2, len(taken) + 2))
    return next(name for name in (wanted, *numbered) if name not in taken)


def input_name(wanted: str, others: Collection[str]) -> str:
    """A name for a new input beside `others`. A reserved one becomes `score_column`, and so on."""
    is_reserved = wanted in RESULT_NAMES or wanted in OUTCOME_COLUMNS
    return unused_name(f"{wanted}_column" if is_reserved else wanted, others)


def input_names(columns: Collection[str]) -> dict[str, str]:
    """The name of the input that reads each column: the column's own, unless that is reserved."""
    return {column: input_name(column, set(columns) - {column}) for column in columns}
