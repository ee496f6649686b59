"""A cohort's outcomes and columns as the Sample on which a model is built."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.analysis.building.columns import input_for
from explorer.analysis.building.imputed import Imputed
from explorer.analysis.building.requirements import require_horizon
from explorer.analysis.building.sample import Sample
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.patients import encode
from explorer.stats.followup import follow_up

MOST_COVARIATES = 50


def everyone(
    cohort: Cohort, inputs: Mapping[str, Input], codes: Mapping[str, Floats], horizon: float | None
) -> Sample:
    """The whole cohort, with follow-up cut at `horizon`. `codes` are in the order of its rows."""
    require_horizon(horizon)
    event = cohort.data["event"].to_numpy(dtype=int)
    if not cohort.has_time and horizon is not None:
        raise InputError(f"{cohort.name} has an outcome with no follow-up. Leave the horizon out.")
    time = cohort.data["time"].to_numpy(dtype=float) if cohort.has_time else np.ones(len(event))
    competing = follow_up(time, event == 2, horizon).event
    outcomes = follow_up(time, event == 1, horizon)
    return Sample(cohort, inputs, codes, outcomes, competing, np.arange(len(time))).in_exit_order()


def read_columns(cohort: Cohort, names: Sequence[str], horizon: float | None) -> Sample:
    """The whole cohort, with the codes of the named columns, known or not."""
    if not 1 <= len(names) <= MOST_COVARIATES:
        raise InputError(f"Choose from 1 to {MOST_COVARIATES} covariates, not {len(names)}.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is given twice. Give each covariate once.")
    inputs = {name: input_for(cohort, name) for name in names}
    sample = everyone(cohort, inputs, encode(cohort.data[list(names)], inputs)[0], horizon)
    if cohort.imputation and (gaps := cohort.imputation.gaps_in(names)):
        data, incomplete = cohort.data[list(gaps)], {name: inputs[name] for name in gaps}
        frames = (cohort.imputation.filled(data, gaps, which) for which in range(cohort.imputation.m))
        sample = sample.with_imputed(Imputed.of([encode(frame, incomplete)[0] for frame in frames], gaps))
    return replace(sample, identifying=frozenset(filter(cohort.is_identifying, names)))
