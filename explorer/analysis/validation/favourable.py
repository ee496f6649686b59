"""The sensitivity analysis in which an unknown input counts as its most favourable level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.patients import bound_columns, encode

_OTHER_PATIENTS = 512


class Filled(NamedTuple):
    input: str
    level: str
    patients: int


def fill(data: pd.DataFrame, model: Model, models: Sequence[Model]) -> tuple[pd.DataFrame, list[Filled]]:
    """The outcomes, and the model's inputs with no unknown value.

    Impossible values stay as they are, as do inputs for which the model has its own value for unknown.
    """
    columns = {input_spec.found_in(data, name): name for name, input_spec in model.spec.inputs.items()}
    frame, filled = (
        data.reindex(columns=[*data.columns.intersection(["time", "event"]), *columns]).rename(
            columns=columns
        ),
        [],
    )
    codes, impossible = encode(frame, model.spec.inputs)
    for bit, (name, input_spec) in enumerate(model.spec.inputs.items()):
        unknown = np.isnan(codes[name]) & (impossible >> bit & 1 == 0)
        if unknown.any() and input_spec.unknown is None:
            code = favourable_code(
                name, [each for each in models if each.spec.inputs.get(name) == input_spec]
            )
            if input_spec.kind == "category":
                frame[name] = frame[name].astype(object).mask(unknown, input_spec.decode(code))
            else:
                lowest, highest = data.reindex(columns=bound_columns(name)).to_numpy(float).T
                within_bounds = np.fmin(np.fmax(code, lowest), highest)
                frame[name] = np.where(unknown, within_bounds, np.nan_to_num(codes[name], nan=np.inf))
            filled.append(Filled(name, input_spec.show(input_spec.decode(code)), int(unknown.sum())))
    return frame, filled


def favourable_code(name: str, models: Sequence[Model]) -> float:
    """The value that the models, taken together, judge best. A number stays within its usual range.

    A treatment that was not recorded is taken as not given, whatever its effect.
    """
    input_spec = models[0].spec.inputs[name]
    if input_spec.treatment:
        return 0.0
    low, high = input_spec.span
    if input_spec.kind == "number":
        cuts = np.concatenate([model.possibilities.candidates[name] for model in models])
        options = np.concatenate([[low, high], cuts[(cuts > low) & (cuts < high)]])
        options = options[input_spec.allows(options)] if input_spec.allows(options).any() else cuts
    else:
        options = np.arange(high + 1.0)
    harm = np.sum([_harm(model, name, options) for model in models], axis=0)
    return float(options[harm.round(9).argmin()])


def _harm(model: Model, name: str, options: Floats) -> Floats:
    """How much each option worsens the model's results, over a fixed spread of other patients."""
    random = np.random.default_rng(0)
    others = {
        each: random.choice(codes, _OTHER_PATIENTS) for each, codes in model.possibilities.candidates.items()
    }
    values = model.formula.values(others | {name: options[:, None]})
    results = [values[result] for result in ("score", "group") if result in values]
    if model.spec.stratifying_inputs:  # scores are not comparable across strata
        results = [
            1 - model.formula.survival(values, np.asarray(min(model.spec.horizon, model.spec.shared_end)))
        ]
    harm = np.zeros(len(options))
    for result in results:
        mean = np.broadcast_to(result, (len(options), _OTHER_PATIENTS)).mean(axis=1)
        harm += (mean - mean.min()) / max(np.ptp(mean), 1e-3)
    return harm
