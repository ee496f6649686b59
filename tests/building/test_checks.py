"""The checks of a fit find what is wrong, and seldom fault a model that is right."""

import math

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.figures.building import checks
from explorer.figures.development.report import sections
from explorer.stats.multiplicity import holm
from tests.compare.helpers import words

NAMES = [f"x{at}" for at in range(8)]


def fitted(seed, bend=0.0, shape=1.0, patients=300):
    """The model is right, unless x0 has a `bend`, or those with a high x1 a hazard of another `shape`."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(patients, len(NAMES))), columns=NAMES)
    index = 0.2 * data.sum(axis=1) + bend * data["x0"] ** 2
    end = 5 * random.exponential(np.exp(-index)) ** np.where(data["x1"] > 0, shape, 1)
    return explorer.fit_cox(explorer.Cohort(data.assign(time=end.clip(0, 6), event=1 * (end < 6))), NAMES)


def test_a_right_model_of_eight_covariates_seldom_fails_either_check():
    found = [" ".join(checks.failed(fitted(seed))) for seed in range(60)]
    assert np.mean(["form" in each for each in found]) <= 0.1
    assert np.mean(["proportional" in each for each in found]) <= 0.1


def test_the_reports_summary_names_the_checks_that_fail():
    fit = fitted(0, bend=0.4, shape=0.4, patients=600)
    summary = words(sections(fit, fit.to_model(), 5)["Summary"])
    assert "the form is wrong for X0" in summary
    assert "hazards are not proportional for X1" in summary


def test_every_small_p_is_named_as_a_change_or_as_chance():
    hints = 0
    for seed in range(8):
        fit = fitted(seed)
        verdict = checks.proportional_hazards(fit)[0]
        small = fit.proportional_hazards().set_index("covariate")["p"][NAMES] < 0.05
        assert [name.upper() in verdict for name in NAMES] == small.tolist()
        hints += "could be chance" in verdict
    assert hints


@given(st.lists(st.floats(0, 0.08), max_size=6))
def test_holm_steps_down_from_the_smallest_p(p_values):
    passing = np.array(sorted(p_values)) < 0.05 / np.arange(len(p_values), 0, -1)
    found = holm({str(at): p for at, p in enumerate(sorted(p_values))} | {"untested": math.nan})
    assert found == {str(at) for at in range(int(passing.cumprod().sum()))}
