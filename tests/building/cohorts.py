"""Cohorts that the tests of model building share."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import explorer
from explorer import Covariate
from explorer.cohorts.examples.simulate import simulate

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
example = cache(explorer.load_example)

ROTTERDAM = [
    Covariate("size_cm", "threshold", cuts=[2, 5]),
    Covariate("positive_nodes", "spline", knots=[0, 1, 9], cap=19),
    Covariate("grade", "threshold", cuts=[2]),
]


def cohort(**columns):
    return explorer.Cohort(pd.DataFrame(columns))


def drawn(count, seed=0, effect=0.7, **extra):
    """x has this log hazard ratio, and z has none."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, count))
    time, censored = random.exponential(5 * np.exp(-effect * x)), random.uniform(1, 12, count)
    return cohort(time=np.minimum(time, censored), event=(time <= censored) * 1, x=x, z=z, **extra)


def with_competing(count, seed=0, effect=0.7, **extra):
    """As `drawn`, with a competing event that z hastens."""
    data = drawn(count, seed, effect, **extra).data
    other = np.random.default_rng(seed + 1).exponential(10 * np.exp(-0.5 * data.z))
    return explorer.Cohort(
        data.assign(time=np.minimum(data.time, other), event=data.event.mask(other < data.time, 2))
    )


def with_noise(data, count, seed=0):
    random = np.random.default_rng(seed)
    columns = [
        random.normal(size=len(data)) if at % 2 else random.random(len(data)) < 0.4 for at in range(count)
    ]
    return data.assign(**{f"noise{at}": column for at, column in enumerate(columns)})


def large_liver(count, seed):
    data = with_noise(pd.DataFrame(simulate("liver_simulated", count, seed)), 6, seed + 100)
    return explorer.Cohort(data, disease="liver", simulated_from="pittsburgh")
