"""Which patients a cohort holds, told from its content and never from its name.

A model that is tested on patients it was fitted on looks better than it is, so validation has to know.
Neither the order of the rows, the kind of file, the unit of time nor further columns change the answer.
"""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.values import cells

Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]

_OUTCOME = ("time", "event")
_NEARLY_ALL = 0.95
"""Beside rows that agree in full, rows that agree in part count only if they complete the smaller cohort."""
_LONGEST_ROW_LIST = 4000
"""Characters that a token may spend on saying which rows were kept."""


@dataclass(frozen=True, eq=False, repr=False)
class Identity:
    """A cohort's source, and which of its rows are kept.

    Parameters
    ----------
    everyone
        Every patient, before any restriction.
    kept
        The positions in `everyone` of the cohort's patients, in the cohort's order.
    """

    everyone: pd.DataFrame
    kept: NDArray[np.intp]

    @cached_property
    def token(self) -> str:
        """Digests of the source and of the patients kept, and for a part, which rows those are.

        It is safe to share: nothing in it stands for one patient, and it means nothing without the data.
        """
        parts = [self.source, self._kept_digest]
        if self._kept_digest != self.source:
            is_kept = np.zeros(len(self.everyone), bool)
            is_kept[self._places(self.everyone.columns)] = True
            row_list = base64.urlsafe_b64encode(zlib.compress(np.packbits(is_kept).tobytes())).decode()
            if len(row_list) <= _LONGEST_ROW_LIST:
                parts.append(row_list)
        return ".".join(parts)

    def seen_by(self, token: str) -> Mask | None:
        """Which of these patients the token's cohort held, or None if it came from other data."""
        source_digest, _, rest = token.partition(".")
        kept_digest, _, row_list = rest.partition(".")
        everyone = np.ones(len(self.kept), bool)
        if kept_digest in (self._kept_digest, self.source):
            return everyone
        if source_digest != self.source:
            return None
        was_kept = _unpacked(row_list, len(self.everyone))
        # Without the list of rows, any of the source's patients may have been seen.
        return everyone if was_kept is None else was_kept[self._places(self.everyone.columns)]

    def shared_with(self, other: "Identity") -> Mask:
        """Which of these patients are also among the other's."""
        common = [name for name in self.everyone.columns if name in other.everyone.columns]
        if self.source == other.source:
            return np.isin(self._places(common), other._places(common))
        if self._kept_digest == other._kept_digest:
            return np.ones(len(self.kept), bool)
        ours, theirs = self.everyone.iloc[self.kept], other.everyone.iloc[other.kept]
        shared = _matched(ours, theirs, common)
        # The same patients may come with a covariate recoded, or with another endpoint or later follow-up.
        outcome = [name for name in common if name in _OUTCOME]
        covariates = [name for name in common if name not in _OUTCOME]
        for columns in (outcome, covariates):
            if shared.all():
                break
            partly = _matched(ours, theirs, columns)
            needed = _NEARLY_ALL if shared.any() else 0.5
            if partly.sum() > needed * min(len(ours), len(theirs)):
                shared = shared | partly
        return shared

    @cached_property
    def _outcome_keys(self) -> Keys:
        """Follow-up and status, which outlast added and renamed columns; or else all that there is."""
        has_outcomes = set(_OUTCOME) <= set(self.everyone.columns)
        return _row_keys(self.everyone, _OUTCOME if has_outcomes else list(self.everyone.columns))

    @cached_property
    def source(self) -> str:
        """A digest of all the patients, which no restriction changes."""
        return _digest(self._outcome_keys)

    @cached_property
    def _kept_digest(self) -> str:
        return _digest(self._outcome_keys[np.unique(self.kept)])

    def _places(self, columns: Sequence[str] | pd.Index) -> NDArray[np.intp]:
        """Each kept patient's place in an order that the rows' content alone decides."""
        order = np.lexsort((_row_keys(self.everyone, sorted(columns, key=str)), self._outcome_keys))
        return np.argsort(order)[self.kept]


def _digest(keys: Keys) -> str:
    return hashlib.sha256(np.sort(keys).astype("<u8").tobytes()).hexdigest()[:16]


def _unpacked(row_list: str, rows: int) -> Mask | None:
    try:
        packed = zlib.decompressobj().decompress(base64.urlsafe_b64decode(row_list), rows // 8 + 1)
    except (ValueError, zlib.error):
        return None
    bits = np.unpackbits(np.frombuffer(packed, np.uint8)).astype(bool)
    return bits[:rows] if len(bits) >= rows else None


def _value_keys(column: pd.Series) -> Keys:
    """A hash of each value that survives saving: times to the day, numbers to 7 digits, text in any case."""
    if column.dtype.kind not in "biuf":
        distinct = cells.Distinct.of(column)
        texts = np.array([cells.text(value).casefold() for value in distinct.values], dtype=object)
        return pd.util.hash_array(texts, categorize=False).take(distinct.codes)
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    if column.name == "time":
        # Whole months fall on half days, where rounding would turn on the last bit.
        numbers = np.floor(numbers * 365.25 + 0.4871)
    else:
        fraction, exponent = np.frexp(numbers)
        rounded = np.ldexp(np.round(fraction * 2**24) / 2**24, exponent)
        numbers = np.where(numbers == np.floor(numbers), numbers, rounded)
    return pd.util.hash_array(np.where(np.isnan(numbers), np.inf, numbers + 0.0))


def _row_keys(patients: pd.DataFrame, columns: Sequence[str]) -> Keys:
    keys = np.zeros(len(patients), np.uint64)
    for name in columns:
        keys = pd.util.hash_array(keys) ^ _value_keys(patients[name])
    return keys


def _matched(ours: pd.DataFrame, theirs: pd.DataFrame, columns: Sequence[str]) -> Mask:
    """Our rows that equal one of theirs in these columns; none, if chance would make as many equal.

    Different patients can look alike where values are coarse. How often shows within each cohort, and the
    pairs across the two have to exceed that by four standard errors (a two-sample U-statistic).
    """
    nobody = np.zeros(len(ours), bool)
    if not columns or ours.empty or theirs.empty:
        return nobody
    our_keys, their_keys = pd.Series(_row_keys(ours, columns)), pd.Series(_row_keys(theirs, columns))
    twins = our_keys.map(their_keys.value_counts()).fillna(0).to_numpy()
    if not twins.any():
        return nobody
    within = (_share_of_equal_pairs(our_keys) + _share_of_equal_pairs(their_keys)) / 2
    # A small cohort may have no equal pair by luck; the single columns still say how coarse it is.
    if_independent = np.prod([_share_of_equal_pairs(pd.Series(_value_keys(ours[name]))) for name in columns])
    chance = max(within, float(if_independent))
    expected = chance * len(ours) * len(theirs)
    standard_error = np.sqrt(chance / 2) * (len(ours) + len(theirs))
    if twins.sum() <= expected + 4 * standard_error:
        return nobody
    return np.asarray(our_keys.groupby(our_keys).cumcount().to_numpy() < twins)


def _share_of_equal_pairs(keys: pd.Series) -> float:
    counts = keys.value_counts().to_numpy(dtype=float)
    return float(counts @ (counts - 1)) / max(len(keys) * (len(keys) - 1), 1)
