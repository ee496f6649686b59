"""Keeping patients' ids out of what is described, compared or shared."""

import re

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.values import headers


def is_id(column: object) -> bool:
    return headers.names_id(headers.parse(str(column)))


def without_ids(text: str, cohort: Cohort) -> str:
    """A reason for exclusion, or a script, with any list of ids that restricts the cohort taken out."""
    for name in filter(is_id, cohort.data.columns):
        text = re.sub(f"(restricted to {re.escape(name)}) = .*", r"\1: a list that is not shown", text)
        text = re.sub(
            rf"(\.where\(\{{{re.escape(repr(name))}: ).*", r"\1ids})  # The list is not shown.", text
        )
    return text
