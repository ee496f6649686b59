import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import InputError
from explorer.analysis.gaps import patterns
from explorer.stats.chained import nearest_donors
from tests.imputation.cohorts import patients, pbc, thyroid, with_gaps


@pytest.mark.parametrize("seed", range(12))
def test_recorded_values_stay_and_gaps_take_values_that_occurred(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(30, 120))
    data = patients(seed, size).assign(
        level=pd.Categorical(random.choice(list("pqrst"), size, p=[0.5, 0.3, 0.15, 0.04, 0.01])),
        flag=pd.array(random.random(size) < 0.2, dtype="boolean"),
        count=pd.array(random.poisson(2, size), dtype="Int64"),
        twin=lambda data: 10 * data["x"],
    )
    for name in data.columns[2:]:
        data[name] = data[name].mask(random.random(size) < random.uniform(0, 0.5))
    data.index = random.permutation(size) + 1000
    filled = explorer.Cohort(data).impute(3, seed)
    assert filled.data is data
    for each in filled.completed():
        assert each.imputation is None
        pd.testing.assert_frame_equal(each.data.mask(data.isna()), data)
        for name in filled.imputation.counts:
            assert each.data[name].isin(data[name].dropna()).all()


def test_the_seed_decides_and_progress_can_stop_it():
    cohort, steps = with_gaps(0), []
    first, same, other = (
        cohort.impute(3, seed, progress=lambda *step: steps.append(step)).completed() for seed in (1, 1, 2)
    )
    assert first[2].data.equals(same[2].data)
    assert not first[2].data.equals(other[2].data)
    assert not first[0].data.equals(first[1].data)
    assert steps[:3] == [(1, 3), (2, 3), (3, 3)]
    with pytest.raises(ZeroDivisionError):
        cohort.impute(progress=lambda *_: 1 / 0)


def test_identifiers_dates_and_what_nobody_has_are_neither_used_nor_filled():
    data = with_gaps(0).data
    known = np.arange(300) % 7 > 0
    odd = {
        "record": pd.Series(100_000.0 + np.arange(300)).where(known),
        "name": pd.Series([f"Patient {at}" for at in range(300)]).where(known),
        "seen": pd.Series(pd.date_range("2020-01-01", periods=300)).where(known),
        "empty": np.nan,
        "rare": data["z"].where(np.arange(300) < 4),
        "same": np.where(known, 1.0, np.nan),
    }
    filled = explorer.Cohort(data.assign(**odd)).impute(2)
    assert filled.imputation.skipped.keys() == odd.keys()
    assert filled.imputable(["x", "z", *odd]) == ["x"]
    plain = explorer.Cohort(data).impute(2).completed()[1].data
    pd.testing.assert_frame_equal(filled.completed()[1].data, plain.assign(**odd))


def test_an_input_is_filled_only_where_it_applies():
    cohort = thyroid("nodes", "node_burden")
    cohort.data.loc[cohort.data["nodes"] != "n1a", "node_burden"] = None
    for each in cohort.impute(3).completed():
        assert each.data["nodes"].notna().all()
        assert each.data["node_burden"].isna().equals(each.data["nodes"] == "n0")
    lacking = patterns(cohort, ["node_burden"], [explorer.load_model("ata2015")]).unknown["node_burden"]
    assert lacking == (cohort.data["node_burden"].isna() & (cohort.data["nodes"] != "n0")).sum()


def test_a_value_known_by_a_bound_is_no_gap():
    data = with_gaps(0).data
    bounded = data["x"].isna() & (np.arange(300) % 2 == 0)
    filled = explorer.Cohort(data.assign(**{"x (at most)": np.where(bounded, -3, np.nan)})).impute(2)
    assert filled.completed()[0].data["x"].isna().equals(bounded.rename("x"))


def test_a_restriction_keeps_the_imputation_and_the_script_repeats_both():
    filled = explorer.load_example("mgus2").where(age={"at_least": 50}).impute(3, 7)
    part = filled.where(sex="female")
    assert part.completed()[2].data.equals(filled.completed()[2].data.loc[part.data.index])
    assert (
        part.identity.token == part.without_imputation().identity.token == part.completed()[0].identity.token
    )
    names = {"explorer": explorer}
    exec(part.to_python(), names)
    assert names["cohort"].completed()[2].data.equals(part.completed()[2].data)


def test_a_column_that_nobody_in_a_restriction_has_is_not_filled_there():
    cohort = pbc()
    lacking = cohort.impute(2).take(cohort.data["copper"].isna())
    assert lacking.completed()[0].data["copper"].isna().all()
    with pytest.raises(InputError, match="copper is unknown for every patient"):
        explorer.fit_cox(lacking, ["age", "copper"])


def test_two_columns_that_say_the_same_are_still_drawn_from_the_rest():
    data = patients(0, 2000)
    data["x"] = data["x"].mask(np.arange(2000) % 2 == 0)
    filled = explorer.Cohort(data.assign(twin=10 * data["x"])).impute(2).completed()[0].data[::2]
    assert filled["x"].corr(filled["z"]) == pytest.approx(data["x"].corr(data["z"]), abs=0.1)


def test_donors_are_the_five_nearest_and_ties_are_shared():
    random = np.random.default_rng(0)
    donors, wanted = random.normal(size=50), 2 * random.normal(size=400)
    nearest = np.argsort(np.abs(donors - wanted[:, None]))[:, :5]
    assert (nearest == nearest_donors(donors, wanted, random)[:, None]).any(axis=1).all()
    tied = nearest_donors(np.repeat([0.0, 1.0], 100), np.full(1000, 0.1), random)
    assert tied.max() < 100
    assert len(set(tied)) > 70


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"m": 1}, "m must be"),
        ({"m": 101}, "m must be"),
        ({"m": 2.5}, "m must be"),
        ({"seed": -1}, "seed must be"),
        ({"columns": ["nothing"]}, "no column 'nothing'"),
    ],
)
def test_bad_arguments_are_named(arguments, said):
    with pytest.raises(InputError, match=said):
        with_gaps(0).impute(**arguments)


def test_limits():
    with pytest.raises(InputError, match="has no outcomes"):
        explorer.Cohort(with_gaps(0).data[["x", "z"]]).impute()
    with pytest.raises(InputError, match="more than 2,000,000 rows"):
        with_gaps(0, 20_001).impute(100)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 200))).add_prefix("gene")
    wide = explorer.Cohort(with_gaps(0).data.join(noise))
    with pytest.raises(InputError, match="Give columns="):
        wide.impute()
    confined = wide.impute(2, columns=["x", "z"])
    assert len(explorer.fit_cox(confined, ["x", "z"]).sample) == 300
    with pytest.raises(InputError, match="made without site"):
        explorer.fit_cox(confined, ["x", "site"])


def test_the_pattern_of_gaps_counts_everyone_once_and_shows_no_rare_pattern():
    found = patterns(pbc(), ["age", "chol", "copper", "trig", "platelet"])
    assert found.unknown == {"trig": 136, "chol": 134, "copper": 108, "platelet": 11}
    assert [(each.lacking, each.patients) for each in found.patterns] == [
        (set(), 276),
        ({"trig", "chol", "copper"}, 99),
        ({"trig", "chol"}, 28),
        ({"trig", "chol", "copper", "platelet"}, 7),
        (None, 8),
    ]
    assert sum(each.events for each in found.patterns) == 161
