"""Which patients a cohort holds is told from its rows, never from its name."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.cohorts.io.export import to_xlsx

SEEDS = st.integers(0, 10_000)


def patients(seed, n=120):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "months": rng.integers(1, 150, n),
            "dead": rng.integers(0, 2, n),
            "weight": rng.normal(75, 12, n).round(1),
            "ward": rng.choice(["north", "south"], n),
        }
    )


def read(table, **keywords):
    return explorer.read_cohort(table, **{"time": "months", "event": "dead", "repeats": "keep"} | keywords)


@settings(max_examples=25)
@given(SEEDS, st.sampled_from([12, 120, 1200]))
def test_different_patients_under_one_name_are_different(seed, n):
    ours, theirs = read(patients(seed, n)), read(patients(seed + 1, n))
    assert ours.name == theirs.name
    assert not ours.shared_with(theirs).any()
    assert ours.seen_by(theirs.identity.token) is None


RESAVED = {
    "reordered": lambda table: read(table.sample(frac=1, random_state=0).reset_index(drop=True)),
    "columns reordered": lambda table: read(table.iloc[:, ::-1]),
    "csv": lambda table: read(table.to_csv(index=False, sep=";", decimal=",").encode()),
    "xlsx": lambda table: read(to_xlsx(table)),
    "in years": lambda table: read(table.assign(years=(table["months"] / 12).round(6)), time="years"),
    "a further column": lambda table: read(table.assign(height=table["weight"] + 100)),
    "renamed": lambda table: read(table.rename(columns={"weight": "kg"})),
    "upper case": lambda table: read(table.assign(ward=table["ward"].str.upper())),
}


@pytest.mark.parametrize("how", RESAVED)
def test_the_same_patients_saved_again_are_the_same(how):
    table = patients(3)
    first, again = read(table), RESAVED[how](table)
    assert again.identity.token == first.identity.token
    assert again.shared_with(first).all()


@settings(max_examples=20)
@given(SEEDS, st.integers(20, 60), st.integers(60, 100))
def test_an_overlap_is_found_patient_by_patient(seed, start, stop):
    table = patients(seed)
    earlier, later = read(table.iloc[: stop + 10]), read(table.iloc[start:])
    assert later.shared_with(earlier).tolist() == [at < stop + 10 for at in range(start, len(table))]


def test_a_token_says_which_rows_of_a_reordered_file_were_seen():
    table = patients(4)
    token = read(table).where(ward="north").identity.token
    again = RESAVED["reordered"](table)
    assert again.seen_by(token).tolist() == (again.data["ward"] == "north").tolist()
    assert not again.where(ward="south").seen_by(token).any()


def test_coarse_rows_that_agree_by_chance_are_not_the_same_patients():
    def coarse(seed):
        table = patients(seed, 400)
        return read(table.drop(columns="weight").assign(months=table["months"] // 30 * 12 + 12))

    assert not any(coarse(seed).shared_with(coarse(seed + 100)).any() for seed in range(10))


def test_the_same_patients_with_another_endpoint_are_the_same():
    table = patients(5).assign(height=np.random.default_rng(0).normal(170, 9, 120).round(1))
    other = table.assign(months=table["months"] + 7, dead=1 - table["dead"])
    assert read(other).shared_with(read(table)).all()


def test_a_later_export_with_longer_follow_up_of_the_survivors_is_the_same():
    table = patients(6).assign(height=np.random.default_rng(0).normal(170, 9, 120).round(1))
    later = table.assign(months=table["months"] + 12 * (1 - table["dead"]))
    assert read(later).shared_with(read(table)).all()
