"""One drawn cohort, for tests that write it as a CSV file in many ways."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.cohorts.values.questions import Question

SIZE = 90
_rng = np.random.default_rng(3)
DAYS = _rng.choice(np.arange(40, 3600), SIZE, replace=False)
DIED, RECURRED = _rng.random(SIZE) < 0.4, _rng.random(SIZE) < 0.35
DAYS_FREE = np.where(RECURRED, np.ceil(DAYS * _rng.uniform(0.1, 0.8, SIZE)), DAYS).astype(int)
AGE = _rng.integers(30, 85, SIZE)
START = pd.Timestamp("2005-01-01") + pd.to_timedelta(_rng.integers(0, 2500, SIZE), "D")
VITAL = np.where(DIED, "Dead", "Alive")


def months(days):
    return np.round(days / 30.4375, 1)


def dates(days, filled=True, blank=""):
    return np.where(filled, (START + pd.to_timedelta(days + 0 * DAYS, "D")).strftime("%d.%m.%Y"), blank)


def written(columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def read(columns, **keywords):
    return explorer.read_cohort(written(columns), **keywords)


def question(columns, **keywords):
    with pytest.raises(Question) as asked:
        read(columns, **keywords)
    return asked.value


def answered(columns, answer=0, **keywords):
    return read(columns, **keywords | question(columns, **keywords).answers[answer].keywords)


def assert_outcome(cohort, days=DAYS, events=DIED):
    np.testing.assert_allclose(cohort.data["time"] * 365.25, days, atol=2)
    assert cohort.data["event"].tolist() == events.tolist()
