"""Cohorts with gaps. `python -m tests.imputation.cohorts 1000` prints a larger study of coverage."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from survival import datasets

import explorer

TRUTH = {"x": 0.5, "z": 0.4, "marker": 0.6, "site: b": -0.4, "site: c": 0.5}
COVARIATES = ["x", "z", "marker", "site"]
PATIENT = {"x": 1, "z": 0, "marker": True, "site": "a"}
PBC = ["age", "bili", "albumin", "protime", "copper", "chol", "trig", "platelet", "ascites"]


def pbc():
    data = pd.DataFrame(datasets.load_pbc())
    kept = data[PBC].astype(float)
    kept[["bili", "copper"]] = np.log(kept[["bili", "copper"]])
    return explorer.Cohort(kept.assign(time=data["time"] / 365.25, event=(data["status"] == 2).astype(int)))


def thyroid(*incomplete):
    cohort = explorer.load_example("thyroid_simulated")
    data, random = cohort.data.copy(), np.random.default_rng(0)
    for name in incomplete:
        data[name] = data[name].mask(random.random(len(data)) < 0.25)
    return replace(cohort, data=data)


def patients(seed, size=300):
    """With no gap. The baseline hazard is 0.05 a year."""
    random = np.random.default_rng(seed)
    z = random.normal(size=size)
    x = 0.5 * z + random.normal(size=size)
    marker = random.random(size) < 1 / (1 + np.exp(-0.5 * z))
    site = np.array(list("abc"))[
        np.argmax(np.outer(z, [0, 0.5, -0.5]) + random.gumbel(size=(size, 3)), axis=1)
    ]
    index = np.c_[x, z, marker, site == "b", site == "c"] @ list(TRUTH.values())
    event, censored = random.exponential(20 * np.exp(-index)), random.uniform(2, 12, size)
    outcome = {"time": np.minimum(event, censored), "event": (event <= censored).astype(int)}
    return pd.DataFrame(outcome | {"x": x, "z": z, "marker": marker.astype(float), "site": site})


def with_gaps(seed, size=300):
    """Missing at random given z and the event, which biases complete cases. About 40% are complete."""
    data, random = patients(seed, size), np.random.default_rng([seed, 1])
    log_odds = {
        "x": -1.5 + 1.5 * data["z"] * (2 * data["event"] - 1),
        "marker": -1.8 + 1.5 * data["event"],
        "site": -1.5 + 0.5 * data["z"],
    }
    for name, own in log_odds.items():
        data[name] = data[name].mask(random.random(size) < 1 / (1 + np.exp(-own)))
    return explorer.Cohort(data)


def coverage(studies, size=300, m=20):
    """For each coefficient, the bias and the share of 95% intervals that hold the truth."""
    truth, rows = np.array(list(TRUTH.values())), []
    for seed in range(studies):
        fit = explorer.fit_cox(with_gaps(seed, size).impute(m, seed), COVARIATES)
        for analysis, table in {"pooled": fit.table(), "complete cases": fit.complete_cases.table()}.items():
            covers = (np.log(table["low"]) <= truth) & (truth <= np.log(table["high"]))
            rows.append(table.assign(analysis=analysis, bias=table["coefficient"] - truth, coverage=covers))
    return pd.concat(rows).groupby(["analysis", "term"], sort=False)[["bias", "se", "coverage"]].mean()


if __name__ == "__main__":
    print(coverage(int(sys.argv[1])).round(3))
