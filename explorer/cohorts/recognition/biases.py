"""Signs that survival will look better or worse than it was: uneven losses, and delayed entry."""

import numpy as np

from explorer.cohorts.recognition.durations import A_YEAR
from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.profiles import Mask, Profiles
from explorer.cohorts.values import words

_UNEVEN_Z = 3


def is_uneven(lost: Mask, events: Mask, others: Mask) -> bool:
    """Whether rows are lost far more often with the event than without it, or the other way round."""
    if not (events.any() and others.any() and lost[events | others].any()):
        return False
    low, high = sorted([lost[events].mean(), lost[others].mean()])
    pooled = lost[events | others].mean()
    standard_error = np.sqrt(pooled * (1 - pooled) * (1 / events.sum() + 1 / others.sum()))
    is_beyond_chance = high - low > _UNEVEN_Z * standard_error
    is_stark = high - low >= 0.5 and lost[events | others].sum() >= 2
    return bool(is_stark or (is_beyond_chance and high - low >= 0.05 and high >= 1.5 * low))


def entry_columns(profiles: Profiles, outcome: Outcome) -> list[str]:
    """Columns that say when each patient came under observation, some time after follow-up began."""
    if outcome.time is None or outcome.years is None or outcome.time.unit is None:
        return []
    found = []
    for profile in profiles:
        header = profile.header
        is_named = header.has(words.ENTRY_WORDS) and header.qualifiers <= words.ENTRY_WORDS | {
            "left",
            "study",
        }
        if is_named and profile.name not in outcome.columns and profile.holds_numbers:
            entry = profile.numbers.values / A_YEAR.get(header.unit or "", A_YEAR[outcome.time.unit])
            is_late = entry > 0
            if is_late.any() and (entry <= outcome.years)[is_late].mean() >= 0.9:
                found.append(profile.name)
    return found
