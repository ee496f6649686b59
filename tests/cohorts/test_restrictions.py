"""Restricting a cohort, and what the restriction's label may say."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError
from explorer.cohorts.privacy import SMALLEST_GROUP, is_identifying, shareable_range
from explorer.cohorts.scored import scored_pieces
from tests.cohorts.files import CLEAN, read, reasons

PATIENTS = 50
RNG = np.random.default_rng(0)
IDENTIFIERS = {
    "surnames": [f"Zq{a}{b}sen" for a in "abcdefghij" for b in "klmno"],
    "surnames that families share": [f"Zq{a}{b}sen" for a in "abcde" for b in "klmno"] * 2,
    "initials": [f"{a}.Q.{b}." for a in "ABCDEFGHIJ" for b in "VWXYZ"],
    "hospital numbers": (4_810_007 + 131 * RNG.permutation(PATIENTS)).tolist(),
    "numbers with a repeat": [7301, *range(7301, 7300 + PATIENTS)],
    "dates of birth": [f"19{40 + at}-03-{10 + at % 19}" for at in range(PATIENTS)],
    "postcodes": [f"LS{at} 7QZ" for at in range(PATIENTS)],
}


def cohort_with(values, header="Field 7"):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            header: values,
            "size_cm": rng.integers(10, 150, PATIENTS) / 10,
            "depth": rng.choice(["deep", "superficial"], PATIENTS),
            "months": rng.integers(1, 120, PATIENTS),
            "dead": rng.integers(0, 2, PATIENTS),
        }
    )
    return read(table.to_csv(index=False), disease="sarcoma", time="months", event="dead", repeats="keep")


def test_restrictions_join_the_exclusions():
    whole = read(CLEAN + "P4,,4,,deep,-1,dead\nP5,,4,,deep,1,dead\n")
    cohort = whole.where(necrosis="Yes").where({"size_cm": {"above": 8.5}}, depth=["deep"])
    assert cohort.rows.tolist() == [4]
    assert reasons(cohort) == {
        5: "follow-up is negative (event)",
        3: "restricted to necrosis = yes",
        6: "restricted to necrosis = yes; value unknown",
        2: "restricted to tumour size > 8.5 cm",
    }
    assert len(whole.data) == 4


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"ward": 1}, "no column"),
        ({"id": "P9"}, "No patient"),
        ({"depth": "shallow"}, "cannot be"),
        ({"depth": {"above": 1}}, "not hold numbers"),
        ({"grade": {"over": 1}}, "at_least"),
    ],
)
def test_faulty_restrictions(test, cause):
    with pytest.raises(InputError, match=cause):
        read(CLEAN).where(test)


@pytest.mark.parametrize("header", ["Field 7", "Ward"])
@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_nothing_for_sharing_holds_an_identifier(kind, header):
    values = IDENTIFIERS[kind]
    whole = cohort_with(values, header)
    assert whole.is_identifying(header)
    for test in (values[2:], {"not": values[:1]}, values[3]):
        cohort = whole.where({header: test})
        texts = [cohort.label, repr(cohort), cohort.to_python(shareable=True), *cohort.excluded["reason"]]
        assert not [value for value in values if str(value) in " ".join([*texts, *cohort.notes])]
        assert cohort.script_reveals
        assert "could identify patients" in cohort.to_python()


def test_a_column_stays_identifying_however_few_are_left():
    values = IDENTIFIERS["surnames that families share"]
    family = cohort_with(values).where({"Field 7": values[:2]})
    assert values[0] not in family.where({"Field 7": values[0]}).label


@pytest.mark.parametrize("header", ["Name", "Hospital no", "Field 7"])
def test_levels_that_patients_share_are_named_whatever_the_header(header):
    cohort = cohort_with(["Leeds", "York"] * (PATIENTS // 2), header).where({header: "York"})
    assert cohort.label.endswith(f"restricted to {header} = York")
    assert not cohort.script_reveals


@pytest.mark.parametrize("patients", [30, 300, 3000])
def test_measurements_are_not_taken_for_identifiers(patients):
    rng = np.random.default_rng(patients)
    measurements = {
        "age": rng.normal(60, 12, patients).round(),
        "nodes": rng.poisson(3, patients),
        "albumin": rng.normal(3.5, 0.4, patients).round(2),
        "year": rng.integers(1995, 2015, patients),
    }
    assert not [name for name, values in measurements.items() if is_identifying(pd.Series(values))]


@pytest.mark.parametrize(
    ("side", "pick"), [("at_least", min), ("at_most", max), ("above", min), ("below", max)]
)
def test_a_bound_at_one_patients_extreme_is_not_printed(side, pick):
    weights = (np.random.default_rng(2).normal(75, 12, PATIENTS) + 0.003).round(3).tolist()
    whole = cohort_with(weights, "weight")
    cohort = whole.where(weight={side: pick(weights)})
    assert str(pick(weights))[:4] not in cohort.label + cohort.to_python(shareable=True)
    assert whole.where(weight={side: 70}).label.endswith(" 70")


@given(st.lists(st.integers(-2000, 9000), min_size=1, max_size=30), st.sampled_from([1, 10, 1000]))
def test_a_shareable_range_holds_everyone_and_ends_at_nobody(numbers, scale):
    values = np.array(numbers) / scale
    low, high = shareable_range(values)
    assert low <= values.min() <= values.max() <= high
    for end in (low, high):
        assert end == 0 or not 0 < (values == end).sum() < SMALLEST_GROUP


def test_a_script_without_its_identifiers_stops_with_a_reason():
    with pytest.raises(InputError, match="Put them in place"):
        cohort_with(IDENTIFIERS["surnames"]).where({"Field 7": ...})


def test_scored_rows_name_the_restriction_the_models_and_the_horizon():
    cohort = explorer.load_example("lund_simulated").where(depth="deep")
    header, first = b"".join(scored_pieces(cohort, ["sam"], 5)).decode("utf-8-sig").splitlines()[:2]
    assert "sam_survival_5y" in header
    assert "sin_" not in header
    assert "(simulated), restricted to depth = deep" in first


def test_a_column_named_as_in_the_file_is_tested_in_the_files_unit():
    whole = read(
        "id,Size (mm),depth\nP1,23,deep\nP2,50,deep\nP3,70,deep\nP4,120,superficial\n", disease="sarcoma"
    )
    assert whole.where({"Size (mm)": {"above": 50}}).data["size_cm"].tolist() == [7, 12]
    assert whole.where({"Size (mm)": [23, 70]}).data["size_cm"].tolist() == [2.3, 7]
    assert whole.where({"Size (mm)": {"above": 50}}).label.endswith("tumour size > 5 cm")
