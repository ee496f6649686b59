"""Which of a cohort's patients a model was fitted on, told from the digests in its file."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.identity import Identity
from explorer.scoring.inputs import Input
from explorer.scoring.patients import encode
from explorer.scoring.provenance import Development
from explorer.scoring.schema import ModelFile
from explorer.stats.followup import Flags


def inputs_token(inputs: Mapping[str, Input], patients: pd.DataFrame) -> str:
    """A digest of all the patients' inputs together, for a fit whose follow-up is not at hand."""
    codes = _codes(inputs, patients).dropna()
    return Identity(codes, np.arange(len(codes))).token


def seen_in_each_fit(spec: ModelFile, cohort: Cohort) -> list[tuple[Development, Flags]]:
    """Every fit that the model has been through, the latest first, with the patients whom it held."""
    found, fit = [], spec.development
    while fit is not None:
        seen = _recognised(fit, spec, cohort)
        if seen is None:
            seen = np.full(len(cohort.data), bool(fit.example) and fit.example == cohort.example)
        found.append((fit, seen))
        fit = fit.earlier
    return found


def _recognised(fit: Development, spec: ModelFile, cohort: Cohort) -> Flags | None:
    """None where the digest is of other data."""
    if not fit.identity or not set(fit.identity_inputs) <= set(spec.inputs):
        return None
    if not fit.identity_inputs:
        return cohort.seen_by(fit.identity)

    # The fit left out whoever lacked an input, so the digest does too.
    everyone, kept = cohort.identity.everyone, cohort.identity.kept
    codes = _codes({name: spec.inputs[name] for name in fit.identity_inputs}, everyone)
    is_complete = codes.notna().all(axis=1).to_numpy()
    place_among_complete = is_complete.cumsum() - 1
    complete = Identity(codes[is_complete], place_among_complete[kept[is_complete[kept]]])
    seen_if_complete = complete.seen_by(fit.identity)
    if seen_if_complete is None:
        return None
    seen = np.zeros(len(kept), bool)
    seen[is_complete[kept]] = seen_if_complete
    return seen


def _codes(inputs: Mapping[str, Input], patients: pd.DataFrame) -> pd.DataFrame:
    """As the model reads them, so that "Yes" is true is 1. The columns' names do not matter."""
    return pd.DataFrame(dict(enumerate(encode(patients, inputs)[0].values()))).rename(columns=str)
