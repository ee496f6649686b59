"""Damaged files, and workbooks that would fill the memory."""

import contextlib
import io
from importlib.resources import files

import numpy as np
import openpyxl
import pandas as pd
import pytest

import explorer
from explorer import InputError
from explorer.cohorts.io import limits, workbooks
from tests.cohorts import damage
from tests.cohorts.files import clean_rows, workbook


@pytest.fixture
def never_expanded(monkeypatch):
    def expand(_):
        raise SystemExit("The workbook was handed to the library, which would expand it.")

    monkeypatch.setattr(workbooks.CalamineWorkbook, "from_filelike", expand)


@pytest.mark.parametrize("kind", damage.FORMATS)
def test_a_damaged_file_gives_a_cohort_or_a_message(kind):
    assert len(explorer.read_cohort(damage.sound(kind)).data) == 30
    refused = 0
    # Each SPSS or Stata file takes a process.
    for seed in range(6 if kind in ("sav", "dta") else 60):
        try:
            explorer.read_cohort(damage.damaged(kind, seed))
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("id", ["sam", "ajcc8", "pittsburgh"])
def test_a_damaged_model_file_gives_a_model_or_a_message(id, tmp_path):
    sound = files("explorer").joinpath(f"catalog/models/{id}.toml").read_bytes()
    refused = 0
    for seed in range(40):
        path = tmp_path / f"{seed}.toml"
        path.write_bytes(damage.mutated(sound, np.random.default_rng(seed)))
        try:
            explorer.load_model(path)
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_no_flipped_bit_changes_a_workbooks_values(kind):
    sound, rng = damage.sound(kind), np.random.default_rng(0)
    right = explorer.read_cohort(sound).data
    for _ in range(200):
        with contextlib.suppress(InputError):
            pd.testing.assert_frame_equal(explorer.read_cohort(damage.flipped(sound, rng)).data, right)


def ods_with(rows):
    end = b"</table:table>"
    return damage.repacked(damage.sound("ods"), lambda name, part: part.replace(end, rows.encode() + end))


def ods_row(repeated, *cells):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def ods_cells(repeated, value=None):
    held = "" if value is None else f'office:value-type="float" office:value="{value}"'
    return f'<table:table-cell table:number-columns-repeated="{repeated}" {held}/>'


def test_the_empty_rest_of_an_ods_sheet_is_no_obstacle():
    assert len(explorer.read_cohort(ods_with(ods_row(1_048_000, ods_cells(1024)))).data) == 30


@pytest.mark.parametrize(
    "rows",
    [
        ods_row(900_000, ods_cells(1)) + ods_row(1, ods_cells(200), ods_cells(1, 7)),
        ods_row(500_000, ods_cells(1)) + ods_row(1, ods_cells(9), ods_cells(1, 7)),
        ods_row(900_000, ods_cells(100, 7)),
    ],
    ids=["far stray cell", "nearer stray cell", "repeated values"],
)
def test_an_ods_file_is_refused_before_it_is_expanded(rows, never_expanded):
    with pytest.raises(InputError, match="past the limit"):
        explorer.read_cohort(ods_with(rows))


def test_a_stray_cell_on_another_sheet_is_named(never_expanded):
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Patients=clean_rows(), Notes=[]))), io.BytesIO()
    book["Notes"]["Z500000"] = "x"
    book.save(buffer)
    with pytest.raises(InputError, match="sheet 2 reaches column Z and row 500,000"):
        explorer.read_cohort(buffer.getvalue())


def test_a_stray_cell_in_an_xls_file_is_named(never_expanded):
    rows = [*clean_rows(), *[[]] * 60_000, [""] * 200 + ["x"]]
    with pytest.raises(InputError, match="row 60,005"):
        explorer.read_cohort(damage.old_excel(rows))


def test_the_cell_limit_is_for_all_the_sheets_together(monkeypatch, never_expanded):
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    with pytest.raises(InputError, match="limit of 50 cells"):
        explorer.read_cohort(workbook(First=clean_rows(), Second=clean_rows()))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad_checksum.xlsx", "damaged"),
        ("bad_deflate.xlsx", "damaged"),
        ("damaged.sav", "damaged"),
        ("stray_cell.ods", "stray cells"),
    ],
)
def test_files_that_were_reported(shared_data, name, cause):
    with pytest.raises(InputError, match=cause):
        explorer.read_cohort(shared_data.parent / "cases" / name)


def test_hidden_rows_are_read_and_noted():
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Patients=clean_rows()))), io.BytesIO()
    book["Patients"].row_dimensions[3].hidden = True
    book.save(buffer)
    cohort = explorer.read_cohort(buffer.getvalue())
    assert len(cohort.data) == 3
    assert [note.kind for note in cohort.remarks if "hides 1 row" in note.text] == ["hidden_rows"]
