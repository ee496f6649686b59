"""The measures that lifelines and scikit-survival have. benchmarks/validation.py runs this in their venv.

They give no interval but the slope's. Prints the median seconds, then the second model's estimates.
"""

import sys
import warnings

import numpy as np
import pandas as pd

from benchmarks.timing import seconds

UNO_UP_TO = 10_000
"""scikit-survival's Uno's c is quadratic, so above this it is left out, in the peers' favour."""


def validate(patients: pd.DataFrame, horizon: float) -> dict[str, float]:
    from lifelines import CoxPHFitter, KaplanMeierFitter
    from lifelines.utils import concordance_index
    from sksurv import metrics, util

    time, event = (
        patients["time"].clip(upper=horizon),
        (patients["event"] == 1) & (patients["time"] <= horizon),
    )
    outcomes = util.Surv.from_arrays(event, patients["time"].clip(upper=horizon + 1e-6))
    observed = 1 - KaplanMeierFitter().fit(time, event).predict(horizon)

    def cox(x: pd.Series) -> CoxPHFitter:
        return CoxPHFitter().fit(pd.DataFrame({"time": time, "event": event, "x": x}), "time", "event")

    for risk in (patients["old"], patients["new"]):
        found = {
            "harrell_c": concordance_index(time, -risk, event),
            "auc": metrics.cumulative_dynamic_auc(outcomes, outcomes, risk, horizon)[1],
            "brier": metrics.brier_score(outcomes, outcomes, 1 - risk, horizon)[1][0],
            "oe": observed / risk.mean(),
            "slope": cox(np.log(-np.log1p(-risk))).params_["x"],
            "aic": cox(risk).AIC_partial_,
        }
        if len(patients) <= UNO_UP_TO:
            found["uno_c"] = metrics.concordance_index_ipcw(outcomes, outcomes, risk)[0]
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given, answers = (pd.read_csv(sys.argv[1]), float(sys.argv[2])), {}
    taken = seconds(lambda: answers.update(validate(*given)), budget=3)
    print("\n".join(f"{name} {value}" for name, value in ({"seconds": taken} | answers).items()))
