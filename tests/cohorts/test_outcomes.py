"""Follow-up, dates, status and ids."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError
from tests.cohorts.files import listed, read, reasons, workbook


def status(values, name="status", **keywords):
    return read(
        "\n".join([f"months\t{name}", *(f"{5 + at}\t{value}" for at, value in enumerate(values))]), **keywords
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("status", ["Dead", "Alive"]),
        ("OS_STATUS", ["1:DECEASED", "0:LIVING"]),
        ("DFS_STATUS", ["1:Recurred/Progressed", "0:DiseaseFree"]),
        ("Recurrence", ["yes", "no"]),
        ("event", [1, 0]),
        ("Death", ["TRUE", "false"]),
        ("Status (0=dead, 1=alive)", [0, 1]),
        ("Status (alive=1, dead=2)", [2, 1]),
        ("Alive", ["dead", "alive"]),
    ],
)
def test_plain_statuses_are_read(name, values):
    assert listed(status(values, name).data["event"]) == [1, 0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("status", [1, 2]),
        ("status", [0, 1, 2]),
        ("status", ["DOD", "DOOC", "AWD", "NED"]),
        ("status", ["dead", "alive", "deda"]),
        ("status", ["recurrence", "dead", "alive"]),
        ("Alive", ["yes", "no"]),
        ("censored", [0, 1]),
        ("Disease free", ["yes", "no"]),
        ("Survival", [0, 1]),
        ("Disease-free status", ["yes", "no"]),
        ("DFS", ["yes", "no"]),
        ("Death", ["yes", ""]),
    ],
)
def test_doubtful_statuses_are_asked_about(name, values):
    with pytest.raises(InputError, match="Pass event_values="):
        status(values, name)


def test_statuses_as_told():
    values = ["DOD", "d.o.d.", "DOOC", "AWD", "NED", "unknown", "9"]
    cohort = status(values, event_values=["DOD"], competing_values=["DOOC"])
    assert listed(cohort.data["event"]) == [1, 1, 2, 0, 0]
    assert reasons(cohort) == {7: "the status is unknown", 8: "the status is unknown"}
    assert listed(status([1, 2], event_values=[2]).data["event"]) == [0, 1]
    assert listed(status([0, 1, 2], event_values=1, competing_values="2").data["event"]) == [0, 1, 2]
    assert listed(status(["yes", ""], event_values=["yes"], censored_values=[""]).data["event"]) == [1, 0]
    with pytest.raises(InputError, match="no patient has “DOC”"):
        status(values, event_values=["DOC"])
    with pytest.raises(InputError, match="two meanings"):
        status(values, event_values=["DOD"], competing_values=["dod"])


@pytest.mark.parametrize(
    ("name", "value"),
    [("OS_MONTHS", 24), ("Follow-up (days)", 730.5), ("time_years", 2), ("time", "24 months")],
)
def test_time_in_the_unit_that_the_file_names(name, value):
    assert listed(read(f"{name},status\n{value},dead\n").data["time"]) == [2]


def test_a_time_without_a_unit_is_asked_about():
    with pytest.raises(InputError, match="Pass time_unit="):
        read("time,status\n24,dead\n")
    assert listed(read("time,status\n24,dead\n", time_unit="months").data["time"]) == [2]
    with pytest.raises(InputError, match="over 100 years"):
        read("time,status\n240,dead\n900,dead\n", time_unit="years")
    with pytest.raises(InputError, match="time_unit cannot be"):
        read("time,status\n24,dead\n", time_unit="cm")


def test_several_endpoints_are_asked_about_and_never_crossed():
    text = "OS_MONTHS,OS_STATUS,DFS_MONTHS,DFS_STATUS\n24,0,12,1\n"
    with pytest.raises(InputError, match=r"OS_MONTHS.*DFS_MONTHS.*time="):
        read(text)
    cohort = read(text, time="DFS_MONTHS", event="DFS_STATUS")
    assert (cohort.data["time"][0], cohort.data["event"][0], cohort.endpoint) == (
        1,
        1,
        "disease-free survival",
    )
    assert not read(text, outcomes=False).has_outcomes
    with pytest.raises(InputError, match="different endpoints"):
        read("Time to recurrence (months),Vital status\n12,dead\n")


def test_other_durations_are_not_follow_up():
    names = "Operation time (days),Age (years),Year,DFI (months),Duration (months),status"
    assert not read(f"{names}\n3,50,2019,12,4,dead\n").has_outcomes


def test_follow_up_that_only_one_outcome_has_is_refused():
    rows = "".join(f"{at},dead\n,alive\n" for at in range(6))
    with pytest.raises(InputError, match="empty for every patient without the event"):
        read(f"days to death,status\n{rows}")


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2016-06-25", "2018-02-01 00:00:00"),
        ("25/06/2016", "01/02/2018"),
        ("6/25/2016", "2/1/18"),
        ("25.6.2016", "1.2.2018"),
        ("25-Jun-16", '"February 1, 2018"'),
        ("42546", "43132"),
        ("20160625", "20180201"),
    ],
)
def test_two_dates(start, end):
    text = f"Date of surgery,Last follow-up date,status\n{start},{end},dead\n"
    for cohort in (read(text), read(text, time=("Date of surgery", "Last follow-up date"))):
        assert listed(cohort.data["time"]) == [586 / 365.25]


def dated(*pairs, **keywords):
    rows = [["start", "end", "status"], *([*pair, "dead"] for pair in pairs)]
    return explorer.read_cohort(workbook(Data=rows), **keywords)


def test_excel_dates():
    assert listed(dated((dt.date(2016, 6, 25), dt.datetime(2018, 2, 1, 9))).data["time"]) == [586 / 365.25]


def test_the_order_of_day_and_month_is_asked_when_it_cannot_be_told():
    with pytest.raises(InputError, match="Pass day_first="):
        dated(("01/02/2016", "01/03/2016"))
    assert dated(("01/02/2016", "01/03/2016"), day_first=True).data["time"][0] == 29 / 365.25
    assert dated(("01/02/2016", "01/03/2016"), day_first=False).data["time"][0] == 1 / 365.25
    with pytest.raises(InputError, match="both ways"):
        dated(("25/06/2016", "06/26/2017"))
    by_another_column = read("born,start,end,status\n30/01/1950,01/02/2016,01/03/2016,dead\n")
    assert by_another_column.data["time"][0] == 29 / 365.25


def test_dates_that_excel_half_converted_are_refused():
    with pytest.raises(InputError, match="swapped"):
        dated((dt.date(2016, 2, 1), "25/06/2017"), (dt.date(2015, 3, 4), dt.date(2019, 11, 5)))


def test_the_first_filled_end_date_counts_and_a_date_can_mark_the_event():
    text = "surgery,died,seen\n2016-01-01,2016-01-11,2016-01-05\n2016-01-01,,2016-01-21\n"
    data = read(text, time=("surgery", "died", "seen"), event="died").data
    assert (listed(data["time"]), listed(data["event"])) == ([10 / 365.25, 20 / 365.25], [1, 0])


def test_unusable_follow_up_is_excluded_and_named():
    cohort = read("Title\nmonths,status\n0,dead\n-3,dead\n,alive\nsoon,dead\n-999,alive\n5,\n")
    assert listed(cohort.data["time"]) == [0]
    assert reasons(cohort) == {
        4: "follow-up is negative (event)",
        5: "follow-up is missing (censored)",
        6: "follow-up is not a number (event)",
        7: "follow-up is missing (censored)",
        8: "the status is unknown",
    }
    cohort = dated(("2016-01-01", "2017-01-01"), ("2016-01-01", "2015-01-01"), ("2016-01-01", "2017-02-30"))
    assert reasons(cohort) == {
        3: "the end date is before the start (event)",
        4: "the end is not a date (event)",
    }


def test_a_repeated_id_is_pointed_out_but_not_quoted():
    cohort = read("Patient ID,age\nab12,50\n,51\n,52\nAB12 ,53\n", repeats="keep")
    (note,) = [warning.text for warning in cohort.warnings]
    assert "1 row (5)" in note
    assert "ab12" not in note.casefold()
    assert len(cohort.data) == 4


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["3", "0", "-1", "", "x"]),
            st.sampled_from(["dead", "alive", "?"]),
            st.sampled_from(["2", "", "big"]),
        ),
        max_size=8,
    )
)
def test_every_row_is_kept_or_excluded(rows):
    text = "\n".join(["months,status,size_cm", "1,dead,1.5", "2,alive,2", *map(",".join, rows)])
    cohort = read(text, time="months", repeats="first")
    assert sorted([*cohort.rows, *cohort.excluded["row"]]) == list(range(2, len(rows) + 4))


@given(
    st.dates(dt.date(1960, 1, 13), dt.date(2010, 1, 1)).filter(lambda day: day.day > 12),
    st.integers(0, 5000),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
)
def test_any_style_of_date_gives_the_days_between(start, days, style):
    end = start + dt.timedelta(days)
    assert read(f"start,end,status\n{start:{style}},{end:{style}},1\n").data["time"][0] == days / 365.25
