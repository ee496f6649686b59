"""Simulated cohorts: a paper's case mix and follow-up, with outcomes drawn from one of the models."""

import numpy as np

from explorer.cohorts.examples.case_mix import Columns, draw_case_mix
from explorer.cohorts.examples.catalog import Censoring, Simulation, find_example
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.inputs import Floats


def simulate(id: str, n: int | None = None, seed: int = 0) -> Columns:
    """Draw the patients of a simulated example.

    Parameters
    ----------
    id
        The example.
    n
        How many patients. By default, as many as in the paper.
    seed
        0 gives the example itself, and each other number another draw.

    Returns
    -------
    dict of arrays
        `time` (years), `event` (0 censored, 1 event, 2 competing event), then the inputs.
    """
    simulation = find_example(id).simulation
    if simulation is None:
        raise InputError(f"The example {id!r} is not simulated.")
    n = n or simulation.patients
    rng = np.random.default_rng([seed, simulation.seed])
    patients = draw_case_mix(simulation, rng, n)
    event_time = _event_times(simulation, patients, rng.exponential(size=n))
    competing_time = np.full(n, np.inf)
    if simulation.competing_rate:
        competing_time = rng.exponential(1 / simulation.competing_rate, n)
    times = np.array([_censoring_times(simulation.follow_up, rng, n), event_time, competing_time])
    return {"time": times.min(axis=0), "event": times.argmin(axis=0)} | patients


def _censoring_times(censoring: Censoring, rng: "np.random.Generator", n: int) -> Floats:
    if censoring.gamma_months:
        mean, deviation = censoring.gamma_months
        return rng.gamma((mean / deviation) ** 2, deviation**2 / mean, n) / 12
    shares, years = np.transpose(censoring.quantiles_years or [])
    return np.interp(rng.random(n), shares, years)


def _event_times(simulation: Simulation, patients: Columns, exposure: Floats) -> Floats:
    """The time at which each patient's cumulative hazard reaches their unit-exponential `exposure`.

    The hazard is constant between the curve's anchors, and its last value goes on for ever.
    """
    model = load_model(simulation.model)
    if model.spec.curve is None:
        raise InputError(f"{model.name} has no curve, so outcomes cannot be drawn from it.")
    anchors = np.array([0, *model.spec.curve.times])
    survival = 1 - model.risk_over_time(patients, anchors[1:])
    hazard = np.pad(-np.log(np.maximum(survival, np.finfo(float).eps)), ((0, 0), (1, 0)))

    everyone = np.arange(len(exposure))
    piece = (hazard[:, 1:-1] < exposure[:, None]).sum(axis=1)
    at_start, at_end = hazard[everyone, piece], hazard[everyone, piece + 1]
    with np.errstate(divide="ignore"):
        times = anchors[piece] + (exposure - at_start) / (at_end - at_start) * np.diff(anchors)[piece]

    has_no_curve = np.isnan(survival[:, -1])
    if has_no_curve.any():
        if simulation.withheld_median_years is None:
            raise InputError(
                f"{model.name} gives some simulated patients no curve. Simulate each of its inputs, and "
                "give withheld_median_years if it sets a group aside."
            )
        times[has_no_curve] = exposure[has_no_curve] * simulation.withheld_median_years / np.log(2)
    return np.asarray(times)
