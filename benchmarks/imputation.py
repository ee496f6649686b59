"""Multiple imputation with a pooled Cox fit, against R's `mice` doing the same job.

Both make the same number of imputations and rounds, with the event and the Nelson-Aalen hazard in the
model. Both match predictive means for a number, and draw a category by logistic regression.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import explorer
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.cohorts.examples.simulate import simulate
from explorer.cohorts.imputation import ITERATIONS

COVARIATES = ["size_cm", "necrosis", "vascular_invasion", "grade", "depth", "location"]
INCOMPLETE = ["size_cm", "necrosis", "grade", "depth"]
IMPUTATIONS, TARGET = 20, 3


def with_gaps(size: int) -> explorer.Cohort:
    """A fifth of each incomplete column is unknown."""
    data, random = pd.DataFrame(simulate("helsinki_simulated", size, seed=5)), np.random.default_rng(0)
    data = data[["time", *COVARIATES]].assign(event=(data["event"] == 1).astype(int))
    for name in INCOMPLETE:
        values = data[name].astype(float) if data[name].dtype == bool else data[name]
        data[name] = values.mask(random.random(size) < 0.2)
    return explorer.Cohort(data, disease="sarcoma")


def in_r(cohort: explorer.Cohort, repeats: int) -> list[float]:
    """Seconds, without start-up or reading; then the first coefficient and its standard error."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        cohort.data.to_csv(path, index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), path, IMPUTATIONS, ITERATIONS, repeats]
        return [float(number) for number in subprocess.check_output([*map(str, command)], text=True).split()]


def against_r(size: int, repeats: int) -> list[str]:
    cohort, tables = with_gaps(size), []
    ours = seconds(lambda: tables.append(explorer.fit_cox(cohort.impute(IMPUTATIONS), COVARIATES).table()), 3)
    theirs, coefficient, se = in_r(cohort, repeats)
    first = tables[0].iloc[0]
    return [
        f"{size:,}",
        duration(ours),
        duration(theirs),
        f"{theirs / ours:.1f}×",
        f"{TARGET}×",
        verdict(theirs / ours >= TARGET),
        f"{first['coefficient']:.4f} ({first['se']:.4f}) / {coefficient:.4f} ({se:.4f})",
    ]


def run() -> None:
    print_table(
        f"{IMPUTATIONS} imputations of four of six covariates, with a pooled Cox fit",
        ["Patients", "Ours", "mice", "Ratio", "Target", "", "Size's coefficient (SE), ours / R"],
        (against_r(size, repeats) for size, repeats in [(400, 3), (10_000, 1)]),
    )
