"""Which value of a status is the event, where its name or another column speaks against the custom."""

import numpy as np
import pytest

from explorer.cohorts.recognition.draft import Draft
from tests.recognition.drawn import (
    DAYS,
    DAYS_FREE,
    DIED,
    RECURRED,
    SIZE,
    VITAL,
    answered,
    assert_outcome,
    dates,
    question,
    read,
    written,
)

WITNESSES = {
    "Date of death": dates(DAYS, DIED),
    "Kuolinpäivä": dates(DAYS, DIED),
    "days_to_death": np.where(DIED, DAYS, np.nan),
    "Cause of death": np.where(DIED, "tumour", ""),
    "Zustand": VITAL,
}


@pytest.mark.parametrize("name", WITNESSES)
def test_another_column_shows_that_0_is_the_event(name):
    table = {"fu_days": DAYS, name: WITNESSES[name]}
    assert_outcome(answered(table | {"vital status": 1 - DIED}))
    assert_outcome(read(table | {"vital status": 1 * DIED}))


def test_the_page_takes_the_answer():
    draft = Draft(written({"fu_days": DAYS, "status": 1 - DIED, "Date of death": dates(DAYS, DIED)}), "a.csv")
    (asked,) = draft.reading.questions
    draft.answer("ready", asked.answers[0].label, asked.ask)
    assert_outcome(draft.cohort)
    assert {each.text: each.code for each in draft.coding} == {"0": 1, "1": 0}


def test_a_last_contact_for_the_living_is_no_witness():
    assert_outcome(read({"fu_days": DAYS, "status": 1 * DIED, "Last seen": dates(DAYS, ~DIED)}))


@pytest.mark.parametrize("name", ["status (1-alive, 0-dead)", "Status [1 alive / 0 dead]"])
def test_a_key_without_equals_signs(name):
    assert_outcome(read({"fu_days": DAYS, name: 1 - DIED}))


@pytest.mark.parametrize("name", ["Status (dead/alive)", "status_1alive_0dead", "Not dead", "No relapse"])
def test_a_name_that_may_reverse_the_codes(name):
    assert question({"fu_days": DAYS, name: 1 - DIED}, event=name).keyword == "event_values"


def test_a_date_of_death_beside_alive():
    is_stale = DIED & (np.arange(SIZE) % 4 == 0)
    table = {
        "Date of surgery": dates(0),
        "Last seen": dates(DAYS - 30 * DIED),
        "Date of death": dates(DAYS, DIED),
        "Status": np.where(is_stale, "Alive", VITAL),
    }
    assert f"filled for {is_stale.sum()} patients" in question(table).ask
    by_date, by_status = answered(table), answered(table, answer=1)
    assert_outcome(by_date)
    assert by_date.warnings == ()
    assert by_status.data["event"].tolist() == (DIED & ~is_stale).tolist()
    assert [note.kind for note in by_status.warnings] == ["conflicting_status"]


def test_other_causes_of_death_have_dates_too():
    is_other = DIED & (np.arange(SIZE) % 4 == 0)
    table = {"fu_days": DAYS, "Date of death": dates(DAYS, DIED)}
    status = np.where(is_other, "DOOC", np.where(DIED, "DOD", "alive"))
    cohort = read(table | {"Vital status": status}, event_values=["DOD"])
    assert cohort.warnings == ()
    assert_outcome(read(table | {"DSS": 1 * (DIED & ~is_other)}), events=DIED & ~is_other)


def test_a_time_to_recurrence_that_holds_the_last_contact_is_no_conflict():
    free = np.where(~RECURRED & (np.arange(SIZE) % 3 == 0), np.nan, DAYS_FREE)
    cohort = read({"fu_days": DAYS, "days to recurrence": free, "recurrence": 1 * RECURRED})
    assert_outcome(cohort, DAYS_FREE, RECURRED)
    assert cohort.warnings == ()
