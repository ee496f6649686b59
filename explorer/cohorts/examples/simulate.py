"""Simulated cohorts: a paper's case mix and follow-up, with outcomes drawn from one of the models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from explorer.cohorts.examples import case_mix
from explorer.cohorts.examples.case_mix import Columns
from explorer.scoring.catalog import load_model
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.patients import encode

_SET_ASIDE_MEDIAN = 0.6
"""Years to the event in a group that the model gives no curve (assumed)."""


@dataclass(frozen=True)
class Recipe:
    title: str
    disease: str
    model: str
    size: int
    patients: Callable[[Generator, int], Columns]
    follow_up: Callable[[Generator, int], Floats]
    description: str
    other_deaths: float = 0
    """The yearly rate of competing deaths."""


def _sarcoma_follow_up(rng: Generator, n: int) -> Floats:
    """A median of 8.7 years on offer leaves those alive at the end with the published 7.2."""
    return np.interp(rng.random(n), [0, 0.5, 1], [0.3, 8.7, 17.5])


_SARCOMA = (
    "log-normal sizes with log SD 0.615; grades 5, 18, 33 and 44%; necrosis 50%, vascular invasion 20%, "
    "deep 65%; correlations of 0.4; other deaths 2% a year; SAM's last hazard continuing past 10 years."
)

SIMULATED = {
    "helsinki_simulated": Recipe(
        "Helsinki sarcoma series (simulated)",
        "sarcoma",
        "sam",
        294,
        partial(case_mix.sarcoma, median_size=6),
        _sarcoma_follow_up,
        "Simulated patients, with outcomes drawn from SAM (reconstructed). Published: 294 patients, 89 with "
        "trunk tumours, follow-up of survivors 0.3 to 17.5 years with median 7.2. "
        f"Assumed: median size 6 cm; {_SARCOMA}",
        other_deaths=0.02,
    ),
    "lund_simulated": Recipe(
        "Lund sarcoma series (simulated)",
        "sarcoma",
        "sam",
        354,
        partial(case_mix.sarcoma, median_size=7),
        _sarcoma_follow_up,
        "Simulated patients, with outcomes drawn from SAM (reconstructed). Published: 354 patients. "
        f"Assumed: Helsinki's follow-up and share of trunk tumours; median size 7 cm; {_SARCOMA}",
        other_deaths=0.02,
    ),
    "liver_simulated": Recipe(
        "Pittsburgh liver series (simulated)",
        "liver",
        "pittsburgh",
        305,
        case_mix.liver,
        lambda rng, n: rng.uniform(1, 12, n),
        "Simulated patients, with outcomes drawn from the reconstructed Pittsburgh curves. Published, of "
        "305: 62 in grade 6; 137 with one tumour, 75 two and 93 more; interval up to 12 months 132, up to "
        "30 months 235; node-positive primary 154. Assumed: independent factors (so a single tumour can span "
        "both lobes); both lobes 35%; median size 4 cm, 12% above 8; a quarter synchronous; median CEA 15, "
        "10% above 200; the spread of counts above two; grade 6 half margin and half extrahepatic, "
        f"recurring after a median of {_SET_ASIDE_MEDIAN} years; follow-up 1 to 12 years; the last hazard "
        "continuing past 10 years.",
    ),
    "thyroid_simulated": Recipe(
        "TCGA thyroid series (simulated)",
        "thyroid",
        "rss2",
        364,
        case_mix.thyroid,
        lambda rng, n: rng.gamma((38 / 32) ** 2, 32**2 / 38, n) / 12,
        "Simulated patients, with outcomes drawn from RSS2. Published (Suh et al. 2020, Table 2), of 364: "
        "age 45.8 (SD 15); 93 men; 219 above 2 cm; 96 with extension; 216 BRAF; 1 TERT; 81 follicular and 1 "
        "diffuse sclerosing; 149 with nodes; 6 with distant metastasis; follow-up 38 months (SD 32). "
        "Assumed: the shapes of age, size and follow-up; correlations of 0.2 to 0.65 between findings; 10 "
        "with T4 extension; 25 tall cell; 54 N1b; 35% of node burdens extensive; no vascular invasion, "
        "incomplete resection or postoperative finding; RSS2's last hazard continuing past 5 years.",
    ),
}


def simulate(id: str, n: int | None = None, seed: int = 0) -> Columns:
    """time (years), event (0 censored, 1 event, 2 other death), then the inputs."""
    recipe = SIMULATED[id]
    n = n or recipe.size
    rng = np.random.default_rng([seed, list(SIMULATED).index(id)])
    patients = recipe.patients(rng, n)
    event_time = _event_times(load_model(recipe.model), patients, rng.exponential(size=n))
    other_death = rng.exponential(1 / recipe.other_deaths, n) if recipe.other_deaths else np.full(n, np.inf)
    times = np.array([recipe.follow_up(rng, n), event_time, other_death])
    return {"time": times.min(axis=0), "event": times.argmin(axis=0)} | patients


def _event_times(model: Model, patients: Columns, exposure: Floats) -> Floats:
    """The time at which each patient's cumulative hazard reaches their `exposure`."""
    formula = model.formula
    values = formula.values(encode(patients, model.spec.inputs)[0])
    anchors = np.array([0, *formula.curve.times])
    hazard = formula.curve.hazard(anchors)
    needed = exposure * np.exp(-formula.index(values))
    last_rate = (hazard[-1] - hazard[-2]) / (anchors[-1] - anchors[-2])
    times = np.interp(needed, hazard, anchors) + np.maximum(needed - hazard[-1], 0) / last_rate
    return np.where(formula.withheld(values), exposure * _SET_ASIDE_MEDIAN / np.log(2), times)
