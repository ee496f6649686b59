"""How a long file's columns are parsed goes by its top rows, which must make no difference."""

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import explorer
from explorer.cohorts.io import csv_columns

ROWS = 6000
ODD = st.sampled_from(["", "NA", "8 cm", "007", "-1", "TRUE", "1.230", '"a,b"', " 3", "deep"])


def outcome(data):
    try:
        cohort = explorer.read_cohort(data, disease="sarcoma")
    except explorer.InputError as error:
        return pd.DataFrame(), str(error)
    return cohort.data.astype(object), (cohort.excluded.to_dict("list"), set(cohort.unclear), cohort.notes)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from([2000, 4000, ROWS - 1]), st.integers(0, 5), ODD), max_size=3))
def test_a_long_file_is_read_as_if_every_cell_were_text(monkeypatch, changes):
    """Each change fills one column from some row to the end, so that the top is no guide."""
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
    parsed, about_parsed = outcome(data)
    with monkeypatch.context() as patch:
        patch.setattr(csv_columns, "SAMPLE_ROWS", 10 * ROWS)
        as_text, about_text = outcome(data)
    assert about_text == about_parsed
    pd.testing.assert_frame_equal(as_text, parsed)
