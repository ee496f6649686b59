"""Several rows for a patient, where no column is named or shaped like an id."""

import numpy as np
import pandas as pd
import pytest

import explorer
from tests.recognition.drawn import AGE, DAYS, SIZE, VITAL, answered, assert_outcome, months, question, read

NUMBERS = np.random.default_rng(0).permutation(900)[:SIZE] + 1000
PATIENTS = pd.DataFrame({"alder": AGE, "fu_days": DAYS, "status": VITAL})


def by_treatment(patients):
    rows = patients.loc[patients.index.repeat(1 + np.arange(SIZE) % 3)].reset_index(drop=True)
    return rows.assign(drug=np.random.default_rng(1).choice(list("abcdef"), len(rows)))


@pytest.mark.parametrize("shape", ["{}", "H.{}.05", "PT {}"])
def test_an_id_of_any_shape_in_any_place(shape):
    table = by_treatment(PATIENTS.assign(lopnr=[shape.format(number) for number in NUMBERS]))
    assert question(table).ask.startswith("“lopnr” repeats")
    assert_outcome(answered(table))


@pytest.mark.parametrize("first", [None, "", "sample"])
def test_no_id_of_a_patient(first):
    table = by_treatment(PATIENTS)
    if first is not None:
        table.insert(0, first, [f"{first[:1]}{row + 1}" for row in table.index])
    assert "hold 90 patients" in question(table).ask
    assert_outcome(answered(table))


def test_an_id_after_row_numbers_in_shuffled_rows():
    table = by_treatment(PATIENTS).sample(frac=1, random_state=0)
    table.insert(0, "lopnr", NUMBERS[pd.Index(DAYS).get_indexer(table["fu_days"])])
    assert sorted(answered(table.reset_index(names="")).data["time"] * 365.25) == pytest.approx(sorted(DAYS))


def test_the_case_of_a_matched_set_is_not_the_patient():
    case = np.where(np.arange(SIZE) < 87, NUMBERS[np.arange(SIZE) // 3 * 3].astype(str), "NA")
    assert_outcome(read(PATIENTS.assign(id=NUMBERS, case_id=case)))
    by_record = PATIENTS.assign(id=np.arange(SIZE), case_id=np.arange(SIZE) // 3)
    assert question(by_record).keyword == "repeats"


def test_a_row_for_each_endpoint_can_be_chosen_by_its_column():
    table = pd.concat([PATIENTS.assign(kind=1, fu_days=DAYS // 2), PATIENTS.assign(kind=2)])
    table = table.assign(id=np.tile(NUMBERS, 2))
    assert "Their outcomes differ" in question(table).ask
    cohort = read(table, repeats="keep").where(kind=2)
    assert_outcome(cohort)
    assert cohort.warnings == ()


@pytest.mark.parametrize("seed", range(12))
def test_tied_times_are_not_repeats(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([20, 100, 600])
    days = np.minimum(rng.exponential(900, size).round() + 1, rng.choice([700, 1826, 9999]))
    table = pd.DataFrame({f"x{at}": rng.integers(0, rng.choice([2, 5, 60]), size) for at in range(12)})
    table = table.assign(months=months(days).round(), status=rng.integers(0, 2, size), span=days // 30)
    assert len(read(table.sort_values(["months", "status"])).data) == size


def test_row_names_with_no_name_above_them():
    data = b'"months"\t"status"\t"age"\n"1"\t12\t1\t61\n"2"\t30\t0\t55\n"7"\t6\t1\t70\n'
    cohort = explorer.read_cohort(data)
    assert cohort.data[["time", "event", "age"]].to_numpy().tolist() == [
        [1, 1, 61],
        [2.5, 0, 55],
        [0.5, 1, 70],
    ]
    assert cohort.rows.tolist() == [2, 3, 4]
