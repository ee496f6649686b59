"""What happened to a cohort, as records: rows left out, restrictions, and notes on the reading.

Code decides by a record's fields. Its `text` is for readers, and is safe in anything that is shared.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

RESTRICTION = "restriction"
NOT_A_PATIENT = "not_a_patient"
STUDY_RULE = "study_rule"


@dataclass(frozen=True)
class Exclusion:
    """Why a row is not in the cohort.

    Parameters
    ----------
    kind
        "restriction" (the user's choice), "study_rule" (an example's inclusion rule), "not_a_patient" (a
        footnote, a total or a broken row), or the reader's "follow_up", "status", "input" or "repeat".
    column
        The column that decided it, if one did.
    detail
        The reason in words. It never quotes a cell.
    """

    kind: str
    column: str | None
    detail: str

    @property
    def text(self) -> str:
        return self.detail


@dataclass(frozen=True)
class Restriction:
    """One test of `Cohort.where`.

    Parameters
    ----------
    column, test
        As given to `where`. The test may hold identifying values: show `text` instead.
    text
        The test in words, such as "age ≥ 55 years".
    is_private
        Whether `test` holds values that could identify a patient, which `text` then leaves out.
    """

    column: str
    test: Any
    text: str
    is_private: bool = False


@dataclass(frozen=True)
class Note:
    """Something that a reader should know about how a file was read.

    Parameters
    ----------
    kind
        What it is about, such as "layout", "outcome", "input" or "repeats".
    text
        A sentence that quotes no patient's value.
    serious
        Whether it may bias results, so that every summary, fit and report has to show it.
    patient_of
        If it warns of repeats: for each row, a number that one patient's rows share.
    """

    kind: str
    text: str
    serious: bool = False
    patient_of: pd.Series | None = field(default=None, compare=False, repr=False)

    def holds_for(self, rows: pd.Index) -> bool:
        """A restriction to one row of each patient, such as one endpoint's, ends a warning of repeats."""
        return self.patient_of is None or not self.patient_of.loc[rows].is_unique


def exclusion_table(rows: Any = (), exclusions: Sequence[Exclusion] = (), which: Any = None) -> pd.DataFrame:
    """The table of `Cohort.exclusions`: row, reason, kind.

    Parameters
    ----------
    rows
        The rows' numbers in the file.
    exclusions
        One for each row; or, with `which`, each different one once.
    which
        For each row, the position of its exclusion.
    """
    positions = np.arange(len(exclusions)) if which is None else np.asarray(which, dtype=np.intp)
    return pd.DataFrame(
        {
            "row": pd.Series(rows, dtype=None if len(rows) else int).array,
            "reason": np.array([each.text for each in exclusions], dtype=object)[positions],
            "kind": np.array([each.kind for each in exclusions], dtype=object)[positions],
        }
    )
