"""How often the bootstrap's intervals hold the truth. A longer run: python -m tests.validation.coverage"""

import numpy as np
import pandas as pd

from tests.validation.helpers import draw, report_on

CUTS = [0.25, 0.5]
RESAMPLED = ["scaled_brier", "oe", "ici", "nri", "nri_event", "nri_nonevent", "idi"]


def estimates(data, resamples, seed=0):
    table = (
        report_on(horizon=5, cuts=CUTS, resamples=resamples, seed=seed, **data)
        .table()
        .fillna({"against": ""})
    )
    resampled = table["measure"].isin(RESAMPLED) | ((table["measure"] == "slope") & (table["against"] != ""))
    return table[resampled].set_index(["model", "against", "measure"])


def truth():
    """From a large cohort without censoring. The true model's ICI is 0, whatever noise is left."""
    values = estimates(draw(np.random.default_rng(0), 200_000, censoring=0), 0)["estimate"].copy()
    values["true", "", "ici"], values["true", "rough", "ici"] = 0, -values["rough", "", "ici"]
    return values


def coverage(cohorts, patients, resamples):
    wanted, random = truth(), np.random.default_rng(1)
    tables = (estimates(draw(random, patients), resamples, seed) for seed in range(cohorts))
    return pd.concat([wanted.between(table["low"], table["high"]) for table in tables], axis=1).mean(axis=1)


if __name__ == "__main__":
    print(coverage(cohorts=400, patients=400, resamples=300).to_string())
