"""One patient's rows where no column is known as an id: neighbours that agree too often for chance."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.profiles import Mask, Profile, Profiles

_FEWEST_TIES = 3
_NEARLY_ALL = 0.9
_SELDOM = 0.3
_CHANCE = 1e-4
_ROWS_RANKED = 5000


class Runs(NamedTuple):
    groups: NDArray[np.intp]
    """For each row, the number of its run."""
    alike: tuple[str, ...]
    """The columns that show the runs."""


def find_runs(profiles: Profiles, outcome: Outcome) -> Runs | None:
    """Neighbours with one follow-up are one patient if they also share what other neighbours seldom do."""
    if outcome.years is None or outcome.status is None or (codes := outcome.status.codes) is None:
        return None
    is_tied = (np.diff(outcome.years) == 0) & (np.diff(codes) == 0)
    is_tied &= outcome.in_scope[1:] & outcome.in_scope[:-1]
    if not _FEWEST_TIES <= is_tied.sum() <= len(is_tied) - _FEWEST_TIES:
        return None
    alike, is_repeat = [], is_tied
    for profile in profiles:
        if profile.name in outcome.columns or profile.is_dated:
            continue
        agrees = _agrees_with_row_above(profile)
        if _is_beyond_chance(agrees, is_tied, len(profiles.names)) and not follows_time(profile, outcome):
            alike.append(profile.name)
            is_repeat = is_repeat & agrees
    return Runs(np.cumsum(np.append(False, ~is_repeat)), tuple(alike)) if alike else None


def follows_time(profile: Profile, outcome: Outcome) -> bool:
    """Whether a column of numbers rises or falls with the follow-up, and so is tied wherever that is."""
    if outcome.years is None or not profile.holds_numbers:
        return False
    some = slice(None, None, max(1, len(outcome.years) // _ROWS_RANKED))
    texts = profile.cells.iloc[some].astype(str).str.replace(",", ".")
    pair = pd.DataFrame({"other": pd.to_numeric(texts, errors="coerce"), "time": outcome.years[some]})
    return bool(abs(pair.corr("spearman").to_numpy()[0, 1]) > 0.5)


def _agrees_with_row_above(profile: Profile) -> Mask:
    is_numeric = profile.cells.dtype.kind in "iuf"
    values = profile.cells.to_numpy(float, na_value=np.inf) if is_numeric else profile.distinct.codes
    return np.asarray(values[1:] == values[:-1])


def _is_beyond_chance(agrees: Mask, is_tied: Mask, columns: int) -> bool:
    elsewhere = (agrees[~is_tied].sum() + 1) / ((~is_tied).sum() + 2)
    if elsewhere > _SELDOM or agrees[is_tied].mean() < _NEARLY_ALL:
        return False
    return bool(elsewhere ** agrees[is_tied].sum() * columns < _CHANCE)
