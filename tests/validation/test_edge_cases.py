"""Small cases worked by hand, of the kinds that other tools get wrong."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import explorer
from tests.validation.helpers import cohort_of, draw, numbers, report_on, row


def curve(time, event):
    return report_on(time, event, kind="score", r=np.ones(len(time))).survival().groups[0].curve


def test_ties_in_time_and_in_risk():
    table = report_on([2, 4, 4, 4, 7, 9], [1, 1, 1, 0, 1, 0], kind="score", r=[3, 3, 1, 2, 2, 1]).table()
    harrell = row(table, "r", "harrell_c")
    assert (harrell.estimate, (harrell.estimate - harrell.low) / 1.96) == approx((0.75, 0.1531), abs=5e-5)
    assert row(table, "r", "uno_c").estimate == approx(0.7736, abs=5e-5)
    assert table["measure"].tolist() == ["harrell_c", "uno_c", "auc_binary", "aic", "bic"]


def test_a_curve_that_reaches_zero_has_no_interval_there():
    found = curve([1, 2, 3, 4], [0, 1, 1, 1])
    at_two, at_four = found.at(2), found.at(4)
    assert (at_two.value, at_two.low, at_two.high) == approx((0.6667, 0.0541, 0.9452), abs=5e-5)
    assert at_four.value == 0
    assert np.isnan([at_four.low, at_four.high]).all()


def test_a_curve_stops_at_the_last_follow_up():
    found = curve([1, 2, 3, 4], [1, 0, 0, 0])
    assert np.isnan(found.median)
    assert found.at(4).value == 0.75
    assert np.isnan(found.at(4.1).value)
    assert found.at_risk_at([0, 2, 4, 5]).tolist() == [4, 3, 1, 0]


def test_followed_exactly_to_the_horizon_is_event_free():
    for last in (10, 10 - 1e-13, 10 + 1e-13):
        report = report_on([2, 6, last, 10], [1, 1, 0, 0], 10, r=[0.8, 0.6, 0.3, 0.1])
        assert row(report, "r", "brier").estimate == approx(0.075)
        assert row(report, "r", "auc").estimate == 1
        assert report.reclassification("r")["event_free"].sum() == 2


def test_zero_times_are_kept():
    found = curve([0, 0, 2, 5], [1, 0, 1, 0])
    assert (found.at(0).value, found.at(2).value) == (0.75, 0.375)


def test_times_equal_but_for_noise_are_tied():
    noisy, clean = (
        report_on([time, 0.3, 0.5], [1, 1, 0], kind="score", r=[1, 3, 2]) for time in (0.1 + 0.2, 0.3)
    )
    assert noisy.table().equals(clean.table())
    assert row(noisy, "r", "harrell_c").estimate == 0.5


def test_separation_is_said_in_words():
    report = report_on(range(1, 7), [1, 1, 1, 0, 0, 0], 6, x=[0.9, 0.9, 0.9, 0.1, 0.1, 0.1])
    slope = row(report, "x", "slope")
    assert np.isnan(slope.estimate)
    assert "No finite estimate" in slope.note
    assert "no finite estimate" in row(report, "x", "aic").note
    table = report.survival("x").table()
    assert table["hazard_ratio"].isna().tolist() == [True, False]
    assert "No finite estimate" in table["note"][0]


@pytest.mark.parametrize("transform", [lambda score: score, np.log])
def test_the_same_ranking_differs_by_nothing(transform):
    data = draw(np.random.default_rng(1), 80)
    table = report_on(
        data["time"], data["event"], 5, "score", a=data["true"], b=transform(data["true"])
    ).table()
    for measure in ("harrell_c", "uno_c", "auc", "auc_binary"):
        assert numbers(row(table, "b", measure, "a")) == [0, 0, 0, 1]


@pytest.mark.parametrize("resamples", [0, 20])
def test_the_same_model_twice(resamples):
    cohort = explorer.load_example("helsinki_simulated")
    table = explorer.validate(cohort, ["sam", "sam"], horizon=10, resamples=resamples).table()
    paired = table[table["against"] == "sam"].set_index("measure")
    assert set(paired["model"]) == {"sam (2)"}
    assert (paired["estimate"] == 0).all()
    assert (paired["p"].drop(["aic", "bic"]) == 1).all()


def test_nri_allows_for_censoring():
    up = np.repeat([True, False], 4)
    old, new = np.where(up, 0.1, 0.4), np.where(up, 0.4, 0.1)
    report = report_on([1, 2, 3, 6, 1, 4, 6, 7], [1, 0, 1, 0, 0, 1, 0, 0], 5, cuts=[0.2], old=old, new=new)
    found = [row(report, "new", measure, "old").estimate for measure in ("nri", "nri_event", "nri_nonevent")]
    assert found == approx([0.5848, 0.3070, 0.2778], abs=5e-5)
    assert [part.value for part in report.moves("new").papers_nri] == approx([1 / 3 + 1 / 5, 1 / 3, 1 / 5])
    counts = report.reclassification("new")[["events", "event_free", "censored"]]
    assert counts.to_numpy().tolist() == [[0, 0, 0], [2, 1, 1], [1, 2, 1], [0, 0, 0]]


def test_nri_says_when_a_moved_group_is_not_followed_to_the_horizon():
    report = report_on([1, 2, 6, 7], [0, 1, 0, 0], 5, cuts=[0.2], old=[0.1] * 4, new=[0.4, 0.1, 0.1, 0.1])
    assert "No one moved up was followed to the horizon" in row(report, "new", "nri", "old").note


def test_competing_events_tied_with_events():
    (everyone,) = report_on([1, 2, 2, 3, 4], [2, 1, 2, 1, 0], r=[0.5] * 5).incidence()
    assert [everyone.incidence.at(time).value for time in (1, 2, 3)] == approx([0, 0.2, 0.4])


def test_efrons_ties_and_a_bic_that_counts_events():
    report = report_on([1, 1, 1, 2, 2, 3], [1, 1, 1, 1, 0, 1], kind="score", x=[1, 1, 0, 1, 0, 0])
    assert np.log(report.survival("x").groups[1].hazard_ratio.value) == approx(1.4062, abs=5e-5)
    assert [row(report, "x", name).estimate for name in ("aic", "bic")] == approx(
        [12.0458, 11.6553], abs=5e-5
    )


def estimable(report, model):
    table = report.table()
    assert (table["note"][table["estimate"].isna()] != "").all()
    return set(
        table["measure"][table["estimate"].notna() & table["against"].isna() & (table["model"] == model)]
    )


def test_no_events():
    assert estimable(report_on([1, 6, 7], [0, 0, 0], 5, r=[0.1, 0.2, 0.3]), "r") == {"brier", "oe"}


def test_one_patient():
    assert estimable(report_on([6], [0], 5, resamples=10, r=[0.1]), "r") == {"brier", "oe"}


def test_a_constant_score():
    report = report_on([1, 2, 6, 7], [1, 1, 0, 0], 5, r=[0.3] * 4)
    assert set(report.table()["measure"]) - estimable(report, "r") == {"slope"}
    assert row(report, "r", "harrell_c").estimate == 0.5
    assert report.roc("r").best is None


@pytest.mark.parametrize("extreme", [0, 1])
def test_a_risk_of_exactly_zero_or_one(extreme):
    data = draw(np.random.default_rng(2), 60)
    data["true"][0] = extreme
    report = report_on(horizon=5, **data)
    assert set(report.table()["measure"][:11]) - estimable(report, "true") == {"slope", "ici"}
    assert "exactly 0 or 1" in row(report, "true", "slope").note
    assert report.calibration("true").smooth is None


def test_a_horizon_past_all_follow_up_says_where_it_ends():
    report = report_on([1, 2, 3, 4.5], [1, 0, 1, 0], 5, a=[0.5, 0.2, 0.1, 0.3], b=[0.4, 0.2, 0.3, 0.1])
    assert estimable(report, "a") == {"harrell_c", "uno_c", "auc_binary", "aic", "bic"}
    table = report.table()
    assert table["note"][table["estimate"].isna()].str.contains("Follow-up ends at 4.5 years").all()
    with pytest.raises(explorer.InputError, match=r"ends at 4\.5"):
        report.calibration("a")


def test_a_backwards_score_is_not_turned_round():
    report = report_on([1, 2, 6, 7], [1, 1, 0, 0], 5, r=[0.1, 0.2, 0.3, 0.4])
    assert [row(report, "r", name).estimate for name in ("harrell_c", "auc", "auc_binary")] == [0, 0, 0]


def test_an_infinite_score_still_ranks():
    report = report_on([1, 2, 6, 7], [1, 1, 0, 0], kind="score", r=[np.inf, 2, 1, -np.inf])
    assert row(report, "r", "harrell_c").estimate == 1
    assert "infinite" in row(report, "r", "aic").note
    assert report.roc("r").best == (1.5, 1, 1)


risks = st.sampled_from([0, 1e-9, 0.1, 0.2, 0.5, 0.9, 1])
patients = st.tuples(st.integers(0, 7), st.integers(0, 2), risks, risks)


@given(st.lists(patients, min_size=1, max_size=12), st.sampled_from([None, 0.5, 3, 5, 9]), st.booleans())
def test_any_tiny_cohort_gets_a_result_or_a_reason(rows, horizon, anchor):
    time, event, a, b = zip(*rows, strict=True)
    models = [explorer.Column("a", "risk"), explorer.Column("b", "score" if anchor else "risk")]
    report = explorer.validate(
        cohort_of(time, event, a=a, b=b, flag=np.array(a) > 0.3, other=True),
        models,
        horizon,
        resamples=5,
        anchor=anchor,
    )
    for table in (report.table(), report.papers_forms(), report.subgroups("flag")):
        assert (table["note"][table["estimate"].isna()] != "").all()
        assert not np.isinf(table[["estimate", "low", "high", "p"]].to_numpy()).any()
    assert "nan" not in str(report.summary()).split()
    assert report.reclassification("b")["total"].sum() == len(rows)
    assert report.survival("b").table()["patients"].sum() == len(rows)
    assert sum(each.patients for each in report.incidence("a")) == len(rows)
    assert len(report.describe("a")) >= 2
    assert len(report.correlations(["flag", "other"])) == 1
    for result in (report.calibration, report.roc, lambda _: report.decision_curves()):
        with contextlib.suppress(explorer.InputError):
            result("b")
