"""Two causes whose events are heavily tied, against R (see whole_years.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import explorer

R = json.loads(Path(__file__).with_name("whole_years.json").read_text())
DATA = pd.DataFrame(R["data"])
COHORT = explorer.Cohort(DATA)
BOTH = ["risk", "competing_risk"]


def fit(cohort=COHORT, **options):
    return explorer.fit_cause_specific(cohort, ["x", "flag"], **options)


def with_gaps():
    return explorer.Cohort(DATA.assign(x=DATA["x"].mask(DATA.index % 10 == 0))).impute(m=3)


@pytest.mark.parametrize(
    "made",
    [
        lambda: fit().to_model(),
        lambda: fit().shrink(factor=0.9).to_model(),
        lambda: fit(with_gaps()).to_model(),
        lambda: explorer.fit_cause_specific(COHORT, ["x"], strata="flag").to_model(),
        lambda: explorer.recalibrate(fit().to_model(), COHORT).to_model(),
    ],
)
def test_the_mean_risks_follow_aalen_johansen(made):
    model = made()
    means = [model.predict(DATA, year)[BOTH].mean() for year in range(1, 6)]
    assert_allclose(means, R["aalen_johansen"], atol=0.007)


@pytest.mark.parametrize("reference", ["exact_times", "csc_breslow"])
def test_rounding_the_times_hardly_moves_the_risks(reference):
    risks = fit().risks(3)
    assert_allclose(risks.mean(), R["means"][reference], atol=0.002)
    assert_allclose(risks[:40], R["first"][reference], atol=0.025)


@pytest.mark.parametrize("default", ["csc", "multi_state"])
def test_rs_defaults_are_farther_from_the_observed_incidence(default):
    observed = np.array(R["aalen_johansen"][2])
    assert (abs(fit().risks(3).mean() - observed) < abs(R["means"][default] - observed) / 5).all()
