"""Formats, encodings, the place of the table, damaged files and limits."""

import io
import struct
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError
from explorer.cohorts.io import limits
from tests.cohorts.damage import old_excel
from tests.cohorts.files import CLEAN, assert_clean, clean_rows, listed, read, reasons, workbook

HEADER, *ROWS = CLEAN.splitlines()
TABLE = pd.read_csv(io.StringIO(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_files(encoding, delimiter, line_end):
    assert_clean(explorer.read_cohort(CLEAN.replace(",", delimiter).replace("\n", line_end).encode(encoding)))


def test_mixed_line_ends():
    assert_clean(read(f"Title\r{HEADER}\r\n{ROWS[0]}\r{ROWS[1]}\n{ROWS[2]}\r\r\n\r\n"))


def test_a_long_file_is_read_as_a_short_one():
    lines = [
        f"{at:05},{at % 40 + 0.5},{['TRUE', 'FALSE', ''][at % 3]},{at % 70},{at % 2}" for at in range(1500)
    ]
    long, short = (
        read("\r\n".join(["id,size_cm,necrosis,months,status", *lines[:n]])).data for n in (1500, 99)
    )
    assert {name: listed(long[name][:99]) for name in long} == {name: listed(short[name]) for name in short}


def test_each_kind_of_source(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_bytes(CLEAN.encode())
    with path.open("rb") as file:
        for source in (path, str(path), file, io.StringIO(CLEAN), TABLE):
            assert_clean(explorer.read_cohort(source))
    assert explorer.read_cohort(path).name == "mine.csv"
    with pytest.raises(InputError, match="cannot be opened"):
        explorer.read_cohort(tmp_path / "other.csv")


def test_a_dataframe_keeps_its_index_and_is_not_changed():
    table = TABLE.set_axis(["a", "b", "c"]).assign(months=[12, -1, 6])
    before = table.copy()
    cohort = explorer.read_cohort(table)
    assert (list(cohort.data.index), list(reasons(cohort))) == (["a", "c"], ["b"])
    pd.testing.assert_frame_equal(table, before)


def test_xlsx_and_ods(tmp_path):
    assert_clean(explorer.read_cohort(workbook(Patients=clean_rows())))
    TABLE.to_excel(tmp_path / "mine.ods", index=False, engine="odf")
    assert_clean(explorer.read_cohort(tmp_path / "mine.ods"))


def test_xls():
    assert_clean(explorer.read_cohort(old_excel(clean_rows())))


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_are_read_by_their_labels(write, tmp_path):
    coded = TABLE.drop(columns="Größe (cm)").assign(size=[85, 7.5, 120], status=[1, 2, 1])
    path = tmp_path / "mine"
    labels = {"status": {1: "Dead", 2: "Alive"}}
    write(coded, str(path), variable_value_labels=labels, column_labels={"size": "Diameter in mm"})
    assert_clean(explorer.read_cohort(path))
    with pytest.raises(InputError, match="damaged or cut off"):
        explorer.read_cohort(path.read_bytes()[:300])


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (["Sarcoma cohort, Lund, 2020", "", HEADER, *ROWS], [4, 5, 6]),
        (["Exported by the registry,,,,,,", ",,,,,,", HEADER, *ROWS, ",,,,,,"], [4, 5, 6]),
        (["# size in cm; see protocol", "sep=,", HEADER, *ROWS], [4, 5, 6]),
        (
            [
                "#Id,Size,Grade,Necrosis,Depth,Months,Status",
                "#STRING,NUMBER,NUMBER,STRING,STRING,NUMBER,STRING",
                "#1,1,1,1,1,1,1",
                HEADER,
                *ROWS,
            ],
            [5, 6, 7],
        ),
        (
            [
                HEADER,
                "code,diameter,tier,dead_tissue,plane,fu,vital",
                "CDE_ID:1,CDE_ID:2,CDE_ID:3,CDE_ID:4,CDE_ID:5,CDE_ID:6,CDE_ID:7",
                *ROWS,
            ],
            [4, 5, 6],
        ),
        (["Patient,Tumour,,,,Outcome,", HEADER, *ROWS], [3, 4, 5]),
        (["id,size,grade,necrosis,depth,follow-up,status", ",cm,-,,,(months),", *ROWS], [3, 4, 5]),
        ([HEADER, "", ROWS[0], "", "", ROWS[1], ",,,,,,", ROWS[2]], [3, 6, 8]),
        ([f",{line.replace(',', ',,', 1)}," for line in (HEADER, *ROWS)], [2, 3, 4]),
        ([HEADER, *(f"{row}," for row in ROWS)], [2, 3, 4]),
        ([HEADER.replace("id", "#"), *ROWS], [2, 3, 4]),
        ([f"{HEADER},note", f'{ROWS[0]},"one, two\nthree"', f"{ROWS[1]},", f'{ROWS[2]},5" scar'], [2, 3, 4]),
        ([f"{HEADER},note", ROWS[0], ROWS[1], f"{ROWS[2]},seen"], [2, 3, 4]),
    ],
)
def test_the_table_is_found(lines, rows):
    cohort = read("\n".join(lines) + "\n")
    assert_clean(cohort)
    assert cohort.rows.tolist() == rows
    assert cohort.excluded.empty


def test_a_table_away_from_the_corner_of_a_sheet():
    cohort = explorer.read_cohort(
        workbook(Data=[[], [None, "Title"], [], *([None, *row] for row in clean_rows())])
    )
    assert_clean(cohort)
    assert cohort.rows.tolist() == [5, 6, 7]


def test_rows_that_are_no_patients_are_named():
    cohort = read(
        "\n".join([HEADER, ROWS[0], HEADER, *ROWS[1:], "Mean,7.1,3,,,16,", "* one was seen abroad,,,,,,"])
    )
    assert_clean(cohort)
    assert reasons(cohort) == {
        3: "the column names again",
        6: "a summary row, not a patient",
        7: "a footnote, not a patient",
    }


def test_a_first_patient_without_numbers_is_not_taken_for_a_header():
    cohort = read("\n".join([HEADER, "P0,large,high,yes,deep,long,dead", *ROWS]))
    assert_clean(cohort)
    assert list(reasons(cohort)) == [2]


@pytest.mark.parametrize("first", ["P0,big,soon,dead", "P0,,soon,0:LIVING", ",,,1:DECEASED"])
def test_a_first_patient_who_is_like_no_other_does_not_vanish(first):
    cohort = read(f"id,size_cm,months,status\n{first}\nP1,2,3,alive\nP2,3,4,alive\n")
    assert list(reasons(cohort)) == [2]


def test_a_row_that_keys_the_codes_is_followed():
    cohort = read("months,status\n,0=dead 1=alive\n3,0\n4,1\n")
    assert (listed(cohort.data["event"]), reasons(cohort)) == ([1, 0], {})


def test_nullable_columns():
    table = pd.DataFrame({"months": [12, None], "event": [True, False], "x": [-999, 1], "y": None})
    cohort = explorer.read_cohort(table.convert_dtypes().astype({"y": "Int64"}))
    assert listed(cohort.data.iloc[0]) == [1, 1, None, None]


@pytest.mark.parametrize(
    "keywords",
    [{"columns": ["id"]}, {"columns": {"time": "grade"}}, {"levels": {"grade": 4}}, {"decimal": ";"}],
)
def test_faulty_keywords_are_named(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        read(CLEAN, **keywords)


def test_rows_whose_cells_have_shifted_are_left_out():
    cohort = read("\n".join([HEADER, "P8,3,5,4,yes,deep,12,dead", "P9,4,yes,deep,12,dead", *ROWS]))
    assert_clean(cohort)
    assert reasons(cohort) == {
        2: "a row of 8 cells under 7 column names",
        3: "a row of 6 cells under 7 column names",
    }


def test_repeated_names_are_kept_apart_and_asked_about():
    cohort = read("size_cm,note,note,size_cm\n3,a,b,5\n4,c,d,6\n", disease="sarcoma")
    assert listed(cohort.data["note.1"]) == ["b", "d"]
    assert "size_cm" not in cohort.data
    assert "Which column" in cohort.unclear["size_cm"]
    assert listed(read("size_cm,size_cm\n3,5\n4,6\n", columns={"size_cm": "size_cm.1"}).data["size_cm"]) == [
        5,
        6,
    ]


def test_the_sheet_of_patients_is_found_among_others():
    notes = [["Variable", "Meaning"], ["grade", "four tiers"], ["status", "at last contact"]]
    assert_clean(
        explorer.read_cohort(workbook(Empty=[], Notes=notes, Extract=clean_rows()[:3], All=clean_rows()))
    )


def test_sheets_with_different_patients_are_asked_about():
    book = workbook(Old=[clean_rows()[0], ["P9", 1, 4, "no", "deep", 3, "alive"]], New=clean_rows())
    with pytest.raises(InputError, match=r"Old.*New.*sheet="):
        explorer.read_cohort(book)
    assert_clean(explorer.read_cohort(book, sheet="New"))
    with pytest.raises(InputError, match="no sheet 'Newer'"):
        explorer.read_cohort(book, sheet="Newer")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"%PDF-1.7\n1 0 obj", "not a table"),
        (f"{HEADER}\n".encode(), "no patients"),
        (b"1,2,3\n4,5,6\n", "No row of column names"),
        (b"P1,8.5,deep,dead\nP2,3,deep,alive\n", "No row of column names"),
        (CLEAN.encode()[:-12], "cut off"),
        (CLEAN.replace("P2", '"P2').encode(), "quotation mark"),
        (CLEAN.replace("P1", '"P1').replace("P3", 'P3"').encode(), "swallows"),
        (b"size,months\n8,5,12\n3,5,30\n", "decimal commas"),
        (
            "\n".join(
                [HEADER, *ROWS, "grade,id,status,months,depth,necrosis,note", "1,P4,dead,3,deep,no,"]
            ).encode(),
            "second table",
        ),
        (workbook(Patients=clean_rows())[:-200], "cut off"),
        (old_excel(clean_rows())[:900], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_get_a_message(data, cause):
    with pytest.raises(InputError, match=cause):
        explorer.read_cohort(data)


def test_a_workbook_with_a_password_gets_a_message():
    plain = old_excel(clean_rows())
    # The FILEPASS record, which marks a workbook as encrypted, takes the place of one of the same length.
    write_access = struct.pack("<HH", 0x5C, 112)
    locked = plain.replace(write_access + b"None", struct.pack("<HHHH", 0x2F, 112, 1, 1), 1)
    with pytest.raises(InputError, match="password"):
        explorer.read_cohort(locked)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: bytes(limits.MAX_BYTES + 1), "100 MB"),
        (lambda: b"age\n" + b"5\n" * (limits.MAX_ROWS + 1), "1,000,000"),
        (lambda: b"age\n" + b"5\n" * (2 * limits.MAX_ROWS), "1,000,000"),
        (lambda: (",".join(f"c{at}" for at in range(2001)) + "\n" + "1," * 2000 + "1").encode(), "2,000"),
        (lambda: workbook(Wide=[[f"c{at}" for at in range(2001)], [1] * 2001]), "2,000"),
        (lambda: pd.DataFrame({"age": range(limits.MAX_ROWS + 1)}), "1,000,000"),
    ],
)
def test_limits_are_named(make, limit):
    with pytest.raises(InputError, match=f"limit of {limit}"):
        explorer.read_cohort(make())


def test_files_at_the_limits_are_read():
    assert len(explorer.read_cohort(b"age\n" + b"5\n" * limits.MAX_ROWS).data) == limits.MAX_ROWS
    wide = ",".join(f"c{at}" for at in range(2000)) + "\n" + "1," * 1999 + "1"
    assert read(wide, outcomes=False).data.shape == (1, 2000)


def test_a_workbook_is_refused_before_it_is_unpacked(monkeypatch):
    book = workbook(Patients=clean_rows())
    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(book)).infolist())
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", unpacked - 1)
    with pytest.raises(InputError, match="unpacks to more than"):
        explorer.read_cohort(book)


def test_a_stray_cell_far_away_is_refused_but_mere_formatting_is_not():
    def saved(**stray):
        book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Patients=clean_rows()))), io.BytesIO()
        for name, value in stray.items():
            setattr(book["Patients"]["BZ900000"], name, value)
        book.save(buffer)
        return buffer.getvalue()

    assert_clean(explorer.read_cohort(saved(number_format="0.00")))
    with pytest.raises(InputError, match="column BZ and row 900,000"):
        explorer.read_cohort(saved(value="x"))


def test_oddities_far_down_a_long_file_are_read_as_at_its_top():
    lines = [
        "days;size_cm;status",
        *(f"{at % 900};{at % 9},5;dead" for at in range(3000)),
        "1.234;2;alive",
        "soon;2;dead",
    ]
    cohort = read("\n".join(lines))
    assert cohort.data["time"].iloc[-1] == 1234 / 365.25
    assert reasons(cohort) == {3003: "follow-up is not a number (event)"}


@given(
    st.lists(
        st.sampled_from(
            [*CLEAN.replace("\n", ",\n,").split(","), ",", ",", ";", '"', "\n", " ", "1.234", "-"]
        ),
        max_size=40,
    )
)
def test_any_text_gives_a_cohort_or_a_message(pieces):
    try:
        cohort = read(f"{HEADER}\n{''.join(pieces)}\n{ROWS[0]}\n")
    except InputError:
        return
    assert len(cohort.data) >= 1
    assert set(cohort.rows).isdisjoint(cohort.excluded["row"])
