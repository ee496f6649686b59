"""`answers.R` made the stored answers. Two runs of an imputation agree only within simulation error."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explorer
from explorer.analysis.building.anova import anova
from explorer.stats.estimates import Estimate, Z
from explorer.stats.logrank import ChiSquare
from explorer.stats.pooled_fits import pool_fits
from explorer.stats.pooling import pool, pool_intervals, pool_tests
from tests.imputation.cohorts import PBC, coverage, pbc

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
OURS, THEIRS = 100, 200


@pytest.fixture(scope="module")
def liver():
    return pbc().impute(OURS)


def assert_agrees(table, answers):
    error = np.sqrt(np.array(answers["between"]) * (1 / OURS + 1 / THEIRS))
    assert (np.abs(table["coefficient"] - answers["coefficient"]) < 3.5 * error).all()
    np.testing.assert_allclose(table["se"], answers["se"], rtol=0.08)


def test_rubins_rules_are_those_of_mice():
    rules = ANSWERS["rules"]
    found = pool(rules["estimates"], rules["covariances"])
    ours = [found.estimates, np.sqrt(np.diag(found.covariance)), found.df(495), found.missing_share]
    np.testing.assert_allclose(ours, [rules[key] for key in ("coefficient", "se", "df", "lambda")], rtol=1e-6)


def test_a_pooled_cox_fit_on_pbc(liver):
    fit = explorer.fit_cox(liver, PBC)
    assert (len(fit.sample), len(fit.complete_cases.sample)) == (418, 276)
    assert_agrees(fit.table(), ANSWERS["pbc"])
    patient = dict(zip(PBC, [55, 1, 3.4, 11, 5, 300, 120, 250, True], strict=True))
    found = fit.to_model(times=[5]).predict(patient, 5).iloc[0]
    np.testing.assert_allclose(
        found[["survival", "high", "low"]].astype(float), ANSWERS["pbc"]["survival"], atol=0.02
    )


def test_a_pooled_c_on_pbc(liver):
    c = explorer.validate(liver, explorer.Column("copper"), resamples=0).estimate(
        ("copper", None, "harrell_c")
    )
    np.testing.assert_allclose([c.value, c.low, c.high], ANSWERS["pbc"]["copper_c"], atol=0.006)


def test_a_pooled_logistic_fit_with_a_category():
    data = pd.DataFrame(ANSWERS["binary"]["data"])
    fit = explorer.fit_logistic(explorer.Cohort(data).impute(OURS), ["age", "site", "marker"])
    assert_agrees(fit.table(), ANSWERS["binary"])


@pytest.mark.parametrize("kind", ["cox", "logistic"])
def test_joint_tests_are_the_d1_of_mice(kind):
    """On the imputations that `joint_tests.R` stored: of x, of site, and of their interaction."""
    answers = json.loads(Path(__file__).with_name("joint_tests.json").read_text())
    fit, dropped = (explorer.fit_cox, []) if kind == "cox" else (explorer.fit_logistic, ["time"])
    cohorts = [explorer.Cohort(pd.DataFrame(each).drop(columns=dropped)) for each in answers["completed"]]
    fits = [fit(cohort, [("x", "site")]).fitted for cohort in cohorts]
    pooled = replace(fits[0], fit=pool_fits([each.fit for each in fits]))
    tests = anova(pooled).query("test == 'all'").head(3)
    ratio, df, _, p = np.transpose(answers[kind])
    np.testing.assert_allclose(tests[["statistic", "df", "p"]].T, [ratio * df, df, p], rtol=1e-5)


@pytest.mark.parametrize("m", [2, 5, 50])
@pytest.mark.parametrize("complete", [1, 4, 8, 30])
def test_a_joint_test_has_a_p_however_few_the_events(m, complete):
    estimates = np.random.default_rng(m).normal(1, 1, (m, 2))
    test = pool(estimates, [np.eye(2)] * m).wald([0, 1], complete)
    assert 0 < test.denominator_df <= complete
    assert 0 < test.p < 1


def test_intervals_cover_the_truth_where_complete_cases_do_not():
    found = coverage(60, m=10)
    assert 0.92 <= found.loc["pooled", "coverage"].mean() <= 0.98
    pooled = found.loc["pooled"]
    assert (pooled["bias"].abs() < 4 * pooled["se"] / np.sqrt(60)).all()
    assert found.loc[("complete cases", "z"), "coverage"] < 0.6


def test_pooling_by_hand():
    # Within 1, between 4: the total is 1 + (4/3) 4 = 19/3, on 2 (19/16)² degrees of freedom.
    se, df = np.sqrt(19 / 3), 2 * (19 / 16) ** 2
    found = pool_intervals([Estimate(value, value - Z, value + Z, 0.5) for value in (1, 3, 5)])
    assert (found.value, found.high) == pytest.approx((3, 3 + stats.t.ppf(0.975, df) * se))
    assert found.p == pytest.approx(2 * stats.t.sf(3 / se, df))
    assert pool([[1], [3], [5]], np.ones((3, 1, 1))).wald([0]).p == pytest.approx(found.p)
    assert pool_tests([ChiSquare(7.0, 2)] * 5).p == pytest.approx(ChiSquare(7.0, 2).p)
    # Roots 2, 3 and 4 vary by 1, so the increase is 4/3 and F is (29/3 - 2 (4/3)) / (7/3) = 3.
    found = pool_tests([ChiSquare(value, 1) for value in (4, 9, 16)])
    assert found.p == pytest.approx(stats.f.sf(3, 1, 2 * (7 / 4) ** 2))
