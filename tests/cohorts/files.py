"""Small cohort files, made as the tests need them."""

import io

import openpyxl
import pandas as pd

import explorer

CLEAN = """\
id,Größe (cm),grade,necrosis,depth,months,status
P1,8.5,4,yes,deep,12,dead
P2,0.75,2,no,superficial,30,alive
P3,12,3,yes,deep,6,dead
"""


def read(text, **keywords):
    return explorer.read_cohort(text.encode(), **keywords)


def column(name, values, **keywords):
    """A cohort of one column, read from a tab-separated file."""
    return read(
        "\n".join([f"id\t{name}", *(f"P{at}\t{value}" for at, value in enumerate(values))]), **keywords
    )


def listed(series):
    return [None if pd.isna(value) else value for value in series.tolist()]


def reasons(cohort):
    return dict(zip(cohort.excluded["row"], cohort.excluded["reason"], strict=True))


def clean_rows():
    table = pd.read_csv(io.StringIO(CLEAN))
    return [list(table.columns), *table.to_numpy().tolist()]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def assert_clean(cohort):
    data = cohort.data
    assert data["time"].tolist() == [1, 2.5, 0.5]
    assert data["event"].tolist() == [1, 0, 1]
    assert data["size_cm"].tolist() == [8.5, 0.75, 12]
    assert data["grade"].tolist() == [4, 2, 3]
    assert data["necrosis"].tolist() == [True, False, True]
    assert data["depth"].tolist() == ["deep", "superficial", "deep"]
    assert (cohort.disease, cohort.unclear) == ("sarcoma", {})
