"""The checks on the data, under names that the reader cannot know wherever a kind allows it."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import InputError
from explorer.cohorts.values.codes import suspected_codes
from explorer.cohorts.values.questions import Question
from tests.cohorts.files import column, listed, read

DIED = np.arange(40) % 5 < 2
DAYS = 200 + 61 * np.arange(40)
START = pd.Timestamp("2005-03-17") + pd.to_timedelta(np.arange(40) * 23, "D")


def table(**columns):
    return pd.DataFrame({"status": np.where(DIED, "dead", "alive"), **columns})


def dates(days, filled=True):
    return pd.Series(START + pd.to_timedelta(days, "D")).where(np.broadcast_to(filled, 40))


def question(source, **keywords):
    with pytest.raises(Question) as asked:
        explorer.read_cohort(source, **keywords)
    return asked.value


def agreed(source, **keywords):
    """The cohort after the first ready answer."""
    return explorer.read_cohort(source, **keywords | question(source, **keywords).answers[0].keywords)


def assert_whole(cohort):
    np.testing.assert_allclose(cohort.data["time"] * 365.25, DAYS)
    assert cohort.data["event"].tolist() == DIED.tolist()


def test_follow_up_split_over_two_columns():
    last, death = np.where(DIED, np.nan, DAYS), np.where(DIED, DAYS, np.nan)
    assert_whole(explorer.read_cohort(table(last_contact_days=last, days_to_death=death)))
    assert_whole(agreed(table(followup_days=last, x7=death)))
    assert_whole(agreed(table(followup_days=death, x7=last), time_unit="days"))


def test_a_later_date_that_only_the_dead_have():
    frame = table(surgery=dates(0 * DAYS), last_seen=dates(DAYS - 90 * DIED), kuollut=dates(DAYS, DIED))
    assert_whole(agreed(frame))
    ignored = explorer.read_cohort(frame, ignore="kuollut")
    np.testing.assert_allclose(ignored.data["time"] * 365.25, DAYS - 90 * DIED)


def test_a_recurrence_is_not_timed_by_the_whole_follow_up():
    frame = pd.DataFrame(
        {
            "followup_days": DAYS + 150 * DIED,
            "relapse": DIED,
            "surgery": dates(0 * DAYS),
            "uusi": dates(DAYS, DIED),
        }
    )
    assert_whole(agreed(frame))


def test_those_who_died_free_of_recurrence_are_not_lost():
    died_first = np.arange(40) % 5 == 4
    frame = pd.DataFrame(
        {
            "surgery": dates(0 * DAYS),
            "last seen": dates(DAYS, ~died_first),
            "relapse": DIED,
            "relapse date": dates(DAYS, DIED),
            "kuollut": dates(DAYS, died_first),
        }
    )
    assert_whole(agreed(frame))


@pytest.mark.parametrize("name", ["DFS (days)", "days to relapse"])
def test_a_time_to_recurrence_does_not_time_a_death(name):
    assert "different endpoints" in question(table(**{name: DAYS})).ask


def test_a_crossed_pair_that_is_insisted_on_is_not_called_overall_survival():
    cohort = explorer.read_cohort(table(dfs_days=DAYS), time="dfs_days", event="status")
    assert (cohort.endpoint, [each.kind for each in cohort.warnings]) == (None, ["crossed_endpoints"])


def test_a_second_time_that_is_filled_for_everyone():
    relapsed = np.arange(40) % 3 == 0
    assert_whole(agreed(table(days=DAYS - 100 * relapsed, x7=DAYS), time_unit="days"))
    assert_whole(explorer.read_cohort(table(days=DAYS, x7=DAYS - 100 * relapsed)))
    assert_whole(agreed(pd.DataFrame({"days": DAYS + 100 * DIED, "relapse": DIED, "x7": DAYS})))


def test_a_frame_may_hold_lists():
    assert_whole(explorer.read_cohort(table(days=DAYS, drugs=[["a", "b"]] * 40)))


def test_rows_lost_by_outcome_are_a_warning_in_the_summary():
    days = np.where(DIED & (np.arange(40) < 28), np.nan, DAYS)
    assert "12 of the 16" in question(table(days=days)).ask
    cohort = agreed(table(days=days))
    (warning,) = cohort.warnings
    assert (warning.kind, len(cohort.data)) == ("uneven_exclusions", 28)
    assert "12 of 16 with the event and 0 of 24" in warning.text
    assert "better" in warning.text
    assert not explorer.read_cohort(table(days=np.where(np.arange(40) % 8 == 0, np.nan, DAYS))).warnings


@pytest.mark.parametrize("id_name", ["Patient", "tunnus", None])
def test_several_rows_for_a_patient(id_name):
    frame = table(days=DAYS, weight=60 + DAYS % 17)
    if id_name:
        frame.insert(0, id_name, [f"K-{at}" for at in range(40)])
    frame = frame.loc[frame.index.repeat(1 + np.arange(40) % 3)].reset_index(drop=True)
    assert "40 patients" in question(frame).ask
    first = explorer.read_cohort(frame, repeats="first")
    assert_whole(first)
    assert (set(first.exclusions["kind"]), len(first.excluded), first.warnings) == ({"repeat"}, 39, ())
    kept = explorer.read_cohort(frame, repeats="keep")
    assert (len(kept.data), [warning.kind for warning in kept.warnings]) == (79, ["repeats"])


def test_patients_who_merely_look_alike_are_not_repeats():
    rng = np.random.default_rng(1)
    coarse = {
        "years": rng.integers(1, 6, 500),
        "status": rng.integers(0, 2, 500),
        "arm": rng.integers(0, 2, 500),
    }
    assert len(explorer.read_cohort(pd.DataFrame(coarse)).data) == 500


def test_delayed_entry_is_asked_about_and_stays_a_warning():
    frame = table(days=DAYS, entry_days=DAYS // 3)
    assert "Delayed entry" in question(frame).ask
    assert [warning.kind for warning in agreed(frame).warnings] == ["delayed_entry"]


@pytest.mark.parametrize("codes", [[999], [99], [990, 998, 999], [97, 98, 99], [-99], [-1]])
def test_codes_are_asked_about_before_a_column_is_used(codes):
    values = 20.0 + DAYS % 13
    values[:6] = np.resize(codes, 6)
    frame = table(days=DAYS, paino=values)
    with pytest.raises(InputError, match="stand for unknown"):
        explorer.fit_cox(explorer.read_cohort(frame), ["paino"])
    assert explorer.read_cohort(frame, unknown={"paino": codes}).column("paino").count() == 34
    assert explorer.read_cohort(frame, unknown={"paino": []}).column("paino").tolist() == values.tolist()


def test_a_lone_long_survivor_is_not_a_code():
    days = np.append(10 + 15 * np.arange(39), 999)
    assert len(explorer.read_cohort(table(days=days)).data) == 40
    assert question(table(days=np.append(days[:-2], [999, 999]))).keyword == "unknown"


def test_real_measurements_are_seldom_taken_for_codes():
    rng = np.random.default_rng(2)
    draws = [
        lambda size: rng.normal(70, 12, size).round().clip(20, 99),
        lambda size: rng.poisson(3, size),
        lambda size: rng.lognormal(3, 1, size).round(),
        lambda size: rng.normal(0, 1, size).round(1),
    ]
    asked = [bool(suspected_codes(draw(size).astype(float))) for draw in draws for size in [30, 300] * 50]
    assert np.mean(asked) < 0.02


def test_an_input_answers_to_both_its_names():
    values = [12, 30, 999, 45, 21, 18]
    for name in ("size_cm", "Size (mm)"):
        cohort = column("Size (mm)", values, disease="sarcoma", unknown={name: [999]})
        assert listed(cohort.column("Size (mm)")) == [1.2, 3, None, 4.5, 2.1, 1.8]
    assert len(cohort.where({"Size (mm)": {"above": 25}}).data) == 2
    sexes = column("Gender", [1, 2, 2], levels={"Gender": {1: "male", 2: "female"}})
    assert len(sexes.where(Gender=2).data) == len(sexes.where(sex="female").data) == 2


def test_bounds_score_the_models_that_they_settle():
    rest = "node positive,interval (months),size (cm)"
    text = f"cea,multiple metastases,{rest}\n<5,no,no,30,2\n>900,yes,no,30,2\n>100,no,no,30,2\n"
    cohort = read(text)
    assert listed(explorer.load_model("fong").predict(cohort.data)["score"]) == [0, 2, None]
    ages = column("age", [">89", "60-64", 41], disease="thyroid")
    assert len(ages.where(age={"at_least": 55}).data) == 2
    sizes = column("Size > 50 mm", ["yes", "no"], disease="liver").data
    assert sizes["size_cm (at least)"][0] > sizes["size_cm (at most)"][1] == 5


@pytest.mark.parametrize(
    "text",
    [
        "age,N stage,size (cm),PR\n50,N1,2,pos\n60,N0,3,neg",
        "size (cm),grade,necrosis,side,T,Fuhrman,ECOG\n5,2,yes,left,T1,2,0",
        "sex,size (cm),grade,positive nodes\nm,3,2,0\nm,4,3,5\nf,2,1,12",
    ],
)
def test_no_disease_on_weak_evidence(text):
    assert read(text).disease is None


def test_a_table_that_is_not_patients():
    assert "table of patients" in question(b"item,price\ntea,3\nrye,2\nsalt,1\n").ask


@pytest.mark.parametrize("disease", ["breast", None])
def test_a_column_that_only_shares_an_inputs_name_stays_as_it_is(disease):
    cohort = read("age,er,chemotherapy\n50,0,yes\n61,140,no\n44,1,no\n", disease=disease)
    assert listed(cohort.column("er")) == [0, 140, 1]
    assert listed(cohort.column("chemotherapy")) == ["yes", "no", "no"]
    assert (cohort.not_inputs, cohort.unclear) == ({"er", "chemotherapy"}, {})


def test_an_outcome_with_no_follow_up():
    frame = pd.DataFrame({"died": [1, 0, None, 1], "age": [70, 50, 60, 81], "time": [9, 14, 8, 22]})
    cohort = explorer.read_cohort(frame, event="died", time=False, name="Leeds")
    assert (cohort.name, cohort.has_time, listed(cohort.data["event"])) == ("Leeds", False, [1, 0, 1])
    assert cohort.exclusions["kind"].tolist() == ["status"]
    assert "time=False" in cohort.to_python()
    with pytest.raises(InputError):
        explorer.fit_cox(cohort, ["age"])


def test_a_column_of_diagnoses_is_no_rival_to_the_status():
    frame = table(days=DAYS, disease=np.resize(["GN", "AN", "PKD"], 40))
    assert explorer.read_cohort(frame).data["event"].sum() == DIED.sum()
    assert "more than one" in question(frame.assign(disease=np.resize(["yes", "no"], 40))).ask


def test_a_recurrence_is_not_timed_by_death_though_a_few_were_last_examined_earlier():
    examined = np.where(DIED | (np.arange(40) == 2), DAYS - 90, DAYS)
    frame = pd.DataFrame({"recur": 1 * DIED, "t1": examined, "t2": DAYS})
    assert "“t1” is shorter" in question(frame, time="t2", event="recur", time_unit="days").ask


@pytest.mark.parametrize("scores", [[0, 1, 2], [0, 1, 2, 3]])
def test_a_her2_score_is_an_ordinary_column_until_it_is_mapped(scores):
    frame = table(days=DAYS, her2=np.resize(scores, 40))
    cohort = explorer.read_cohort(frame, disease="breast")
    assert (cohort.column("her2").max(), cohort.unclear, cohort.inputs) == (scores[-1], {}, {})
    assert any("ordinary column" in note for note in cohort.notes)
    levels = {"her2": {score: score == scores[-1] for score in scores}}
    assert "her2" in explorer.read_cohort(frame, disease="breast", levels=levels).inputs


def test_time_and_status_answer_to_their_names_in_the_files_own_units_and_codes():
    frame = pd.DataFrame({"days": DAYS, "status": 1 + DIED, "x": np.arange(40) % 7})
    cohort = explorer.read_cohort(frame, event_values=[2])
    assert len(cohort.where(days={"at_most": DAYS[9]}).data) == 10
    assert cohort.where(x=[1, 2]).where(status=2).data["event"].unique().tolist() == [1]
    for name in ("days", "status"):
        with pytest.raises(InputError, match="is the outcome"):
            explorer.fit_cox(cohort, [name])


def test_a_restriction_to_one_row_of_each_patient_ends_the_warning_of_repeats():
    rows = [table(id=np.arange(40), days=DAYS + kind, etype=kind) for kind in (1, 2)]
    cohort = explorer.read_cohort(pd.concat(rows), repeats="keep")
    assert cohort.where(id={"below": 20}).warnings
    assert not cohort.where(etype=2).warnings


@pytest.mark.parametrize("code", [666, 9999.9, 99_999_999, -2, -4, 0])
def test_a_code_of_any_size(code):
    bmi = np.random.default_rng(0).normal(26, 3, 100).round(1)
    assert suspected_codes(np.append(bmi, [code] * 5)) == [code]


def test_ages_that_stop_well_short_of_many_at_99():
    ages = np.repeat(np.arange(30.0, 85), 4)
    assert suspected_codes(np.append(ages, [99] * 9)) == [99]
    assert suspected_codes(np.append(ages, [99] * 2)) == []


def test_real_zeros_and_losses_are_no_codes():
    rng = np.random.default_rng(0)
    dose = np.append(rng.integers(45, 66, 60), np.zeros(40))
    for values in (dose, rng.poisson(6, 500), rng.integers(-4, 30, 200), rng.gamma(0.7, 20, 200).round()):
        assert suspected_codes(values.astype(float)) == []
