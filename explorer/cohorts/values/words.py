"""The vocabulary of clinical tables, from `catalog/synonyms`. Values are spelt as `cells.key` leaves them."""

import re
from functools import cache
from typing import Any

from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.provenance import Part

_GENERAL = read_entry("synonyms", "general")
_VALUES = {kind: frozenset(text.split()) for kind, text in _GENERAL["values"].items()}
_NAMES = {kind: frozenset(text.split()) for kind, text in _GENERAL["names"].items()}

UNKNOWN = _VALUES["unknown"]
NO_DATE = _VALUES["no_date"] | {""}
YES, NO = _VALUES["yes"], _VALUES["no"]
DEATHS, RECURRENCES = _VALUES["death"], _VALUES["recurrence"]
ALIVE, CENSORED, COMPETING = _VALUES["alive"], _VALUES["censored"], _VALUES["competing"]
MISSING_CODES = (-999, -9999)
ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}

UNITS: dict[str, str] = {word: unit for unit, text in _GENERAL["units"].items() for word in text.split()}
TIME_UNITS: dict[str, float] = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
SCALES: tuple[dict[str, float], ...] = ({"cm": 10, "mm": 1, "inches": 25.4}, TIME_UNITS, {"ng/ml": 1})
"""Units that convert into each other, each with its size."""

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH = re.compile(rf"(?<![a-z])({'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|sept)(?![a-z])")

SPELLINGS: dict[str, str] = _GENERAL["spellings"]
ENDPOINTS: dict[str, list[str]] = _GENERAL["endpoints"]
FILLERS, PROVENANCE_WORDS = _NAMES["filler"], _NAMES["provenance"]
DEATH_WORDS, RECURRENCE_WORDS = _NAMES["death"], _NAMES["recurrence"]
ENDPOINT_WORDS = DEATH_WORDS | RECURRENCE_WORDS | _NAMES["endpoint"]
TIME_WORDS, VAGUE_WORDS = _NAMES["time"], _NAMES["vague"]
STATUS_WORDS, BESIDE_STATUS_WORDS = _NAMES["status"], _NAMES["beside_status"]
REVERSED_WORDS, SURVIVAL_WORDS = _NAMES["reversed"], _NAMES["survival"]
START_WORDS, END_WORDS, ENTRY_WORDS = _NAMES["start"], _NAMES["end"], _NAMES["entry"]
ID_NAMES = _NAMES["id"]


class InputWording(Part):
    """How tables word one input, beyond the aliases in its disease's file."""

    names: list[str] = []
    yes: str = ""
    no: str = ""
    """Clinical terms for yes and for no, with spaces between."""
    undirected: list[str] = []
    """Names that do not say what a 1 or a "yes" under them would mean."""
    thresholds: dict[str, str] = {}
    """Names of yes/no columns, each with the bound that a yes sets on this input."""
    scored: bool = False
    """Whether a yes/no input is as often recorded as a score, so that a third code is not its "unknown"."""
    common: bool = False
    """Whether a table about any cancer may hold it."""


@cache
def _section(name: str) -> dict[str, dict[str, Any]]:
    """One section of every file of synonyms, merged."""
    merged: dict[str, dict[str, Any]] = {}
    for id in entries("synonyms"):
        for key, fields in read_entry("synonyms", id).get(name, {}).items():
            merged.setdefault(key, {}).update(fields)
    return merged


@cache
def wording_of(input_name: str) -> InputWording:
    return InputWording(**_section("inputs").get(input_name, {}))


def rare_values(disease: str) -> dict[str, list[str]]:
    """For some columns, the values that few patients with this disease have."""
    return {name: text.split() for name, text in _section("rare").get(disease, {}).items()}
