"""Each fast estimator against a slow one written straight from its definition."""

from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from explorer.stats.calibration import equal_groups
from tests.validation.helpers import draw, report_on, row

HORIZON = 5
risks = st.integers(1, 9).map(lambda tenths: tenths / 10)
patients = st.tuples(st.integers(0, 7), st.sampled_from([0, 1, 1, 2]), risks, risks)
# One event and one survivor keep every measure defined.
with_competing = st.lists(patients, max_size=40).map(lambda rows: [*rows, (2, 1, 0.5, 0.3), (6, 0, 0.2, 0.4)])
cohorts = with_competing | with_competing.map(lambda rows: [(t, e % 2, *rest) for t, e, *rest in rows])


def report_for(rows, **options):
    time, event, old, new = zip(*rows, strict=True)
    return report_on(time, event, HORIZON, old=old, new=new, **options)


def had_event(patient):
    return patient[1] == 1 and patient[0] <= HORIZON


def had_competing(patient):
    return patient[1] == 2 and patient[0] <= HORIZON


def event_free(patient):
    return patient[0] >= HORIZON and not had_event(patient) and not had_competing(patient)


def observed_risk(rows):
    """Aalen-Johansen."""
    unharmed, risk = 1, 0
    for time in sorted({t for t, e, *_ in rows if e and t <= HORIZON}):
        causes = [e for t, e, *_ in rows if t == time]
        at_risk = sum(t >= time for t, *_ in rows)
        risk += unharmed * causes.count(1) / at_risk
        unharmed *= 1 - (causes.count(1) + causes.count(2)) / at_risk
    return risk


def uncensored_before(rows, moment):
    chance = 1
    for time in {t for t, e, *_ in rows if e == 0 and t < moment}:
        lost = sum(t == time and e == 0 for t, e, *_ in rows)
        chance *= 1 - lost / (lost + sum(t > time for t, *_ in rows))
    return chance


def weight(rows, patient):
    return 1 / uncensored_before(rows, min(patient[0], HORIZON))


def ordered(worse, better):
    return (worse > better) + (worse == better) / 2


@given(cohorts)
def test_concordance_over_all_pairs(rows):
    table = report_for(rows).table()
    pairs = [
        (i, j)
        for (i, a), (j, b) in permutations(enumerate(rows), 2)
        if had_event(a) and (b[0] > a[0] or (b[0] == a[0] and b[1] != 1) or had_competing(b))
    ]
    right = np.array([ordered(rows[i][3], rows[j][3]) for i, j in pairs])
    uno = np.array([weight(rows, rows[i]) * weight(rows, min(rows[i], rows[j])) for i, j in pairs])
    for measure, weights in (("harrell_c", np.ones(len(pairs))), ("uno_c", uno)):
        c = np.average(right, weights=weights)
        influence = np.bincount(np.ravel(pairs), np.repeat(weights * (right - c), 2)) / weights.sum()
        found = row(table, "new", measure)
        assert found.estimate == approx(c)
        if len({each[3] for each in rows}) == 1:
            continue
        assert found.low == approx(max(c - 1.959964 * np.linalg.norm(influence), 0), abs=1e-6)


@given(cohorts)
def test_the_measures_weighted_for_censoring(rows):
    table = report_for(rows).table()
    cases, controls = (
        list(filter(had_event, rows)),
        [each for each in rows if event_free(each) or had_competing(each)],
    )
    control_weights = [weight(rows, each) for each in controls]
    weights = [weight(rows, each) for each in cases]
    caught = [
        np.average([ordered(case[3], other[3]) for other in controls], weights=control_weights)
        for case in cases
    ]
    assert row(table, "new", "auc").estimate == approx(np.average(caught, weights=weights))

    def brier(risk):
        return sum(
            weight(rows, each) * (had_event(each) - risk(each)) ** 2 for each in cases + controls
        ) / len(rows)

    ours, null = brier(lambda each: each[3]), brier(lambda _: observed_risk(rows))
    assert row(table, "new", "brier").estimate == approx(ours)
    assert row(table, "new", "scaled_brier").estimate == approx(1 - ours / null)
    assert row(table, "new", "oe").estimate == approx(
        observed_risk(rows) / np.mean([each[3] for each in rows])
    )

    def slope(at):
        return np.average([each[at] for each in cases], weights=weights) - np.average(
            [each[at] for each in controls], weights=control_weights
        )

    assert row(table, "new", "idi", "old").estimate == approx(slope(3) - slope(2))


@given(cohorts, st.lists(risks, min_size=1, max_size=3, unique=True))
def test_reclassification_and_nri(rows, cuts):
    def classes(patient):
        return tuple(sum(risk >= cut for cut in cuts) for risk in patient[2:])

    moves = report_for(rows).moves("new", cuts=cuts)
    for cell in np.ndindex(moves.counts.total.shape):
        inside = [at for at, each in enumerate(rows) if classes(each) == cell]
        assert moves.patients(*cell).index.tolist() == inside
        assert moves.counts.total[cell] == len(inside)
        assert moves.counts.events[cell] == sum(had_event(rows[at]) for at in inside)
        assert moves.counts.event_free[cell] == sum(event_free(rows[at]) for at in inside)
    up, down = ([each for each in rows if sign * np.diff(classes(each))[0] > 0] for sign in (1, -1))
    events = (observed_risk(up) * len(up) - observed_risk(down) * len(down)) / (
        observed_risk(rows) * len(rows)
    )
    free = ((1 - observed_risk(down)) * len(down) - (1 - observed_risk(up)) * len(up)) / (
        (1 - observed_risk(rows)) * len(rows)
    )
    assert [part.value for part in moves.nri] == approx([events + free, events, free])
    assert row(report_for(rows, cuts=cuts), "new", "nri", "old").estimate == moves.nri.nri.value


@given(cohorts, st.lists(risks, min_size=1, max_size=5))
def test_net_benefit(rows, thresholds):
    def benefit(treated, threshold):
        risk = observed_risk(treated)
        last = max((each[0] for each in treated), default=0)
        if any(t == last and e == 0 for t, e, *_ in treated) and not any(map(event_free, treated)):
            return np.nan
        return (risk - (1 - risk) * threshold / (1 - threshold)) * len(treated) / len(rows)

    found = report_for(rows).decision_curves(thresholds)
    expected = [benefit([each for each in rows if each[3] >= cut], cut) for cut in thresholds]
    assert found.models["new"] == approx(expected, nan_ok=True)
    assert found.treat_all == approx([benefit(rows, cut) for cut in thresholds])


@given(cohorts, st.booleans())
def test_the_roc_curve_encloses_its_auc(rows, censored):
    report = report_for(rows)
    roc = report.roc("new", censored)
    area = np.trapezoid(roc.sensitivity, roc.specificity)
    assert area == approx(row(report, "new", "auc" if censored else "auc_binary").estimate)
    if not censored:
        cases = [each[3] for each in rows if had_event(each)]
        assert roc.sensitivity == approx([np.mean(np.array(cases) > cut) for cut in roc.threshold])


@given(cohorts, st.randoms())
def test_neither_the_order_of_patients_nor_what_follows_the_horizon_matters(rows, random):
    changed = [(t + 3, random.randrange(3), *rest) if t > HORIZON else (t, e, *rest) for t, e, *rest in rows]
    random.shuffle(changed)
    first, second = (
        report_for(each).table()[["estimate", "low", "high"]].to_numpy() for each in (rows, changed)
    )
    assert second == approx(first, nan_ok=True, abs=1e-5, rel=1e-5)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=200))
def test_equal_groups_are_ordered_and_keep_ties_together(values):
    values = np.array(values, float)
    group = equal_groups(values)
    assume(group.max() > 0)
    parts = [values[group == at] for at in range(group.max() + 1)]
    assert len(parts) <= 10
    assert all(lower.max() < upper.min() for lower, upper in pairwise(parts))


@pytest.mark.parametrize("count", [200, 600])
def test_calibration_in_ten_groups_and_its_tests(count):
    data = draw(np.random.default_rng(count), count)
    rows = sorted(zip(data["time"], data["event"], data["true"], strict=True), key=lambda each: each[2])
    tenths = [rows[at : at + count // 10] for at in range(0, count, count // 10)]
    found = report_on(horizon=HORIZON, **data).calibration("true")

    def mean_risk(part):
        return np.mean([each[2] for each in part])

    assert found.groups["predicted"].tolist() == approx([*map(mean_risk, tenths)])
    assert found.groups["observed"].tolist() == approx([*map(observed_risk, tenths)])
    seen, expected = np.array([(sum(map(had_event, part)), mean_risk(part) * len(part)) for part in tenths]).T
    classic = stats.chisquare([*seen, *(count / 10 - seen)], [*expected, *(count / 10 - expected)]).statistic
    assert (found.hosmer_lemeshow.statistic, found.hosmer_lemeshow.df) == (approx(classic), 8)

    joined = [[]]
    for part in tenths:
        joined[-1] += part
        if sum(map(had_event, joined[-1])) >= 5 and any(map(event_free, joined[-1])):
            joined.append([])
    rest = joined.pop()
    joined[-1] += rest
    statistic = 0
    for part in joined:
        at_risk = [sum(other[0] >= each[0] for other in part) for each in part if had_event(each)]
        variance = (1 - observed_risk(part)) ** 2 * sum(1 / (n * (n - 1)) for n in at_risk)
        statistic += (observed_risk(part) - mean_risk(part)) ** 2 / variance
    assert found.greenwood_nam_dagostino.p == approx(stats.chi2.sf(statistic, len(joined) - 1))
