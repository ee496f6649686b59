import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from explorer.stats.bootstrap import Bootstrap
from explorer.stats.followup import follow_up
from tests.validation.coverage import coverage
from tests.validation.helpers import draw, numbers, report_on, row

DATA = draw(np.random.default_rng(5), 200)


def test_the_intervals_cover_about_95_percent():
    """With 80 resamples a percentile interval is due to cover 92.7%, and each share has an error of 3%."""
    shares = coverage(cohorts=70, patients=300, resamples=80)
    assert len(shares) == 14
    assert shares.min() > 0.927 - 3 * 0.031
    assert 0.90 < shares.mean() < 0.97


def test_no_resamples_skips_only_the_bootstraps_intervals():
    quick, full = (report_on(horizon=5, resamples=count, **DATA).table() for count in (0, 40))
    assert quick["estimate"].equals(full["estimate"])
    assert set(full["measure"][full["low"].isna()]) == {"aic", "bic"}
    assert set(quick["measure"][quick["low"].notna()]) == {
        "harrell_c",
        "uno_c",
        "auc",
        "auc_binary",
        "brier",
        "slope",
    }
    assert quick[quick["low"].notna()].equals(full[quick["low"].notna()])


def test_the_seed_decides_the_intervals():
    first, again, other = (
        report_on(horizon=5, resamples=20, seed=seed, **DATA).table() for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_a_paired_interval_excludes_zero_when_its_p_is_small():
    table = report_on(horizon=5, resamples=200, **DATA).table().dropna(subset="p")
    excludes = (table["low"] > 0) | (table["high"] < 0)
    assert set(excludes) == {True, False}
    assert excludes[table["p"] < 0.045].all()
    assert not excludes[table["p"] > 0.055].any()


def test_progress_is_reported_and_can_cancel_without_leaving_a_partial_result():
    def cancel(done, _):
        if done == 7:
            raise KeyboardInterrupt

    report, calls = report_on(horizon=5, resamples=20, **DATA), []
    with pytest.raises(KeyboardInterrupt):
        report.table(cancel)
    assert report.table(lambda *call: calls.append(call)).equals(
        report_on(horizon=5, resamples=20, **DATA).table()
    )
    assert calls == [(done, 20) for done in range(1, 21)]


def test_new_cut_offs_give_what_a_fresh_report_gives():
    report = report_on(horizon=5, resamples=20, cuts=[0.2], **DATA)
    before = report.table()
    after = report.using(cuts=[0.6, 0.3]).table()
    assert after.equals(report_on(horizon=5, resamples=20, cuts=[0.3, 0.6], **DATA).table())
    assert not after.equals(before)
    assert report.table().equals(before)


def test_an_interval_is_withheld_when_many_resamples_fail():
    report = report_on([1, 6, 7, 8], [1, 0, 0, 0], 5, resamples=50, r=[0.3, 0.2, 0.4, 0.1])
    found = row(report, "r", "scaled_brier")
    assert np.isnan(numbers(found)).tolist() == [False, True, True, True]
    assert "No interval" in found.note


def test_smaller_resamples_of_a_large_cohort_give_the_analytic_width():
    data = draw(np.random.default_rng(6), 40_000, censoring=0)
    assert Bootstrap(follow_up(data["time"], data["event"], 5), 1, 0).size == 4000
    table = report_on(horizon=5, resamples=300, **data).table()
    ours, analytic = (
        row(table, "true", "idi", "rough"),
        row(report_on(horizon=5, **data).papers_forms(), "true", "idi", "rough"),
    )
    assert ours.estimate == approx(analytic.estimate)
    assert ours.high - ours.low == approx(analytic.high - analytic.low, rel=0.15)
    assert row(table, "true", "ici").low == 0
