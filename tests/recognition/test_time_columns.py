"""Times as people write them: with a stand-in for a blank, in two units, or open-ended."""

import numpy as np
import pytest

from tests.recognition.drawn import (
    AGE,
    DAYS,
    DAYS_FREE,
    DIED,
    RECURRED,
    VITAL,
    answered,
    assert_outcome,
    dates,
    months,
    question,
    read,
)

SPAN = {"Date of surgery": dates(0), "Last seen": dates(DAYS)}


@pytest.mark.parametrize("stand_in", [0, -1])
def test_a_number_for_no_event(stand_in):
    times = np.where(RECURRED, months(DAYS_FREE), stand_in)
    table = {"fu_months": months(DAYS), "recurrence": 1 * RECURRED}
    assert_outcome(read(table | {"months to recurrence": times}), DAYS_FREE, RECURRED)
    assert_outcome(answered(table | {"uusiutuma": times}), DAYS_FREE, RECURRED)


def test_a_competing_event_is_not_timed_by_the_stand_in():
    status = np.select([RECURRED, DIED], [1, 2], 0)
    table = {"fu_days": DAYS, "days to relapse": np.where(RECURRED, DAYS_FREE, 0), "relapse": status}
    assert_outcome(read(table, event_values=[1], competing_values=[2]), DAYS_FREE, status)


def test_follow_up_of_0_for_one_outcome():
    table = {"fu_days": np.where(DIED, 0, DAYS), "status": VITAL}
    assert_outcome(answered(table | {"tod": np.where(DIED, DAYS, 0)}, time="fu_days"))
    assert "0 or less for every patient with the event" in question(table).ask
    assert_outcome(answered(table), np.where(DIED, 0, DAYS))
    only_deaths = {"t_days": np.where(DIED, DAYS, 0), "status": VITAL}
    assert "every patient without the event" in question(only_deaths, time="t_days").ask


@pytest.mark.parametrize("stand_in", ["01.01.1900", "00.00.0000", "31.12.2099", "31.12.9999", "lever"])
def test_a_date_of_death_that_is_never_empty(stand_in):
    table = SPAN | {"Date of death": dates(DAYS, DIED, stand_in)}
    assert_outcome(answered(table))
    assert len(answered(table, answer=1).data) == DIED.sum()
    assert_outcome(read(table | {"Status": VITAL}))


@pytest.mark.parametrize("blank", [".", "alive"])
def test_a_date_of_death_that_says_there_is_none(blank):
    assert_outcome(read(SPAN | {"Date of death": dates(DAYS, DIED, blank)}))


def test_dates_with_dots_are_no_numbers():
    assert_outcome(read({"Date of diagnosis": dates(0), "Last follow-up": dates(DAYS), "Status": VITAL}))


def test_one_follow_up_in_three_units():
    table = {"OS_years": DAYS // 365, "OS_months": DAYS // 30, "OS_days": DAYS, "OS_status": VITAL}
    assert_outcome(read(table))
    assert_outcome(read(table, time="OS_months"), DAYS // 30 * 30.4375)
    assert "more than one" in question(table | {"OS_months": DAYS_FREE // 30}).ask


@pytest.mark.parametrize("name", ["ttr", "ttr_days"])
def test_a_time_to_recurrence_in_another_unit(name):
    table = {"fu_months": months(DAYS), name: DAYS_FREE, "recurrence": 1 * RECURRED, "weight": AGE}
    assert_outcome(answered(table), DAYS_FREE, RECURRED)


def test_a_date_of_recurrence_or_last_contact():
    table = SPAN | {"Rezidiv/zuletzt": dates(DAYS_FREE), "recurrence": 1 * RECURRED}
    assert_outcome(answered(table), DAYS_FREE, RECURRED)


def test_open_ended_follow_up_is_censored_at_its_bound():
    times = ["12", ">60", "60+", "30", ">24", "<1", "8", "9", "10", "11"]
    status = ["dead", "alive", "alive", "alive", "dead", "alive", *["dead"] * 4]
    cohort = read({"months": times, "status": status})
    assert cohort.data["time"].tolist()[:4] == [1, 5, 5, 2.5]
    assert cohort.excluded["row"].tolist() == [6, 7]


def test_two_start_dates_are_named():
    asked = question(SPAN | {"Date of diagnosis": dates(-20), "Status": VITAL})
    assert "from “Date of surgery”, “Date of diagnosis”" in asked.ask


def test_dead_and_alive_show_a_table_of_patients():
    assert read({"Nr": AGE, "Zeit": DAYS, "Zustand": VITAL}).summary == "90 patients, no outcomes"


@pytest.mark.parametrize("blank", ["", "01.01.1900"])
def test_the_date_of_another_event_does_not_end_follow_up(blank):
    table = {"Start": dates(0), "Date of relapse": dates(DAYS_FREE, RECURRED, blank), "Outcome": 1 * DIED}
    assert f"no time for {(~RECURRED).sum()} of the 90" in question(table).ask
    assert len(answered(table).data) == RECURRED.sum()


def test_a_time_to_another_event_with_0_for_none():
    table = {"days to relapse": np.where(RECURRED, DAYS_FREE, 0), "Outcome": 1 * DIED}
    assert f"no time for {(~RECURRED).sum()} of the 90" in question(table).ask
