"""A long file is parsed in pieces, which must make no difference."""

import os

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import explorer
from explorer.cohorts.io import parsing

ROWS = 6000
ODD = st.sampled_from(["", "NA", "8 cm", "007", "-1", "TRUE", "1.230", '"a,b"', " 3", "deep"])


def outcome(data):
    try:
        cohort = explorer.read_cohort(data, disease="sarcoma")
    except explorer.InputError as error:
        return pd.DataFrame(), str(error)
    return cohort.data.astype(object), (cohort.excluded.to_dict("list"), cohort.unclear, cohort.notes)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from([2000, 4000, ROWS - 1]), st.integers(0, 5), ODD), max_size=3))
def test_pieces_give_what_the_whole_gives(monkeypatch, changes):
    """Each change fills one column from some row to the end, so that whole pieces differ in kind."""
    rows = [
        [
            f"P{at}",
            f"{1 + at % 90 / 10}",
            ["deep", "superficial"][at % 2],
            f"{at % 50}",
            f"{at % 2}",
            f"{at % 7}",
        ]
        for at in range(ROWS)
    ]
    for start, column, cell in changes:
        for row in rows[start:]:
            row[column] = cell
    data = "\r\n".join(["Our patients", "id,size_cm,depth,months,dead,ward", *map(",".join, rows)]).encode()
    whole, about_whole = outcome(data)
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "_PIECE", 30_000)
        patch.setattr(os, "cpu_count", lambda: 4)
        pieces, about_pieces = outcome(data)
    assert about_pieces == about_whole
    pd.testing.assert_frame_equal(pieces, whole)
