import numpy as np
import pandas as pd

import explorer


def cohort_of(time, event, **columns):
    return explorer.Cohort(pd.DataFrame({"time": np.asarray(time, float), "event": event, **columns}))


def report_on(
    time, event, horizon=None, kind="risk", cuts=None, resamples=0, seed=0, competing=None, **columns
):
    """A report that compares each keyword's values as a column."""
    models = [explorer.Column(name, kind) for name in columns]
    return explorer.validate(
        cohort_of(time, event, **columns), models, horizon, cuts, resamples, seed, competing=competing
    )


def row(table, model, measure, against=None):
    """The one row of a table, or of a report's table."""
    table = table if isinstance(table, pd.DataFrame) else table.table()
    pair = table["against"].isna() if against is None else table["against"] == against
    (found,) = table[pair & (table["model"] == model) & (table["measure"] == measure)].itertuples()
    return found


def numbers(found):
    return [found.estimate, found.low, found.high, found.p]


def draw(random, count, censoring=0.12):
    """With the `true` risks by 5 years, and a `rough` model that omits a covariate and overpredicts."""
    x, z = random.normal(size=(2, count))
    hazard = 0.1 * np.exp(0.7 * x + 0.6 * z)
    end = random.exponential(1 / hazard)
    lost = random.exponential(1 / censoring, count) if censoring else np.inf
    risks = {"rough": -np.expm1(-0.9 * np.exp(0.9 * x)), "true": -np.expm1(-5 * hazard)}
    return {"time": np.minimum(end, lost), "event": (end <= lost) * 1} | {
        name: risk.clip(1e-6, 1 - 1e-6) for name, risk in risks.items()
    }
