"""The cumulative incidence that two cause-specific Cox models give, as R's multi-state `survfit`."""

import numpy as np

from explorer.stats.followup import Floats

_CELLS = 250_000
"""Patients by steps that are worked on at once."""


def incidence(hazards: Floats, indices: Floats) -> Floats:
    """Each patient's chance of each cause by the last step: causes by patients.

    Parameters
    ----------
    hazards
        Causes by steps: the cumulative baseline hazards, on one grid of times. Within a step the causes
        compete in proportion to their hazards.
    indices
        Causes by patients: the log hazards relative to those baselines.
    """
    steps = np.diff(hazards, prepend=0)
    size, found = max(_CELLS // steps.shape[1], 1), []
    for start in range(0, indices.shape[1], size):
        rates = np.exp(np.minimum(indices[:, start : start + size], 500))[:, :, None] * steps[:, None]
        total = rates.sum(axis=0)
        free_before = np.exp(total - total.cumsum(axis=1))
        leaving = free_before * -np.expm1(-total) / np.where(total > 0, total, 1)
        found.append(np.vecdot(rates, leaving))
    return np.concatenate(found, axis=1)
