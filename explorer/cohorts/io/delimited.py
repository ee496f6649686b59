"""CSV and its relatives."""

import csv
import io
import re
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from clevercsv import Detector

from explorer.cohorts.io import layout, limits
from explorer.cohorts.io.csv_columns import SAMPLE_ROWS, parse_body
from explorer.cohorts.io.layout import Layout
from explorer.cohorts.io.patient_rows import assemble
from explorer.cohorts.io.table import Table
from explorer.errors import InputError

_NOT_A_TABLE = (
    "This is not a table: it holds binary data, null characters or a page. Save it as CSV, xlsx, "
    "xls, ods, SPSS or Stata."
)


def read_delimited(data: bytes, name: str) -> Table:
    data = _utf8(data)
    lines = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    limits.check_shape(rows=int(lines) - limits.ROWS_AROUND)
    delimiter = _delimiter(data)
    try:
        head = list(islice(_records(data, delimiter), SAMPLE_ROWS))
        limits.check_shape(columns=max(map(len, head), default=0))
        if _has_row_names(head, delimiter):
            data, head[0] = delimiter.encode() + data, ["", *head[0]]
        found = layout.find_layout(head[: layout.HEAD_ROWS])
        found = found._replace(names=found.names[: _width(head, found)])
        faults = {} if _is_regular(data, delimiter, found) else _faulty_rows(data, delimiter, found)
        body = parse_body(data, delimiter, found, head)
    except csv.Error:
        raise InputError(
            f"A cell is longer than {csv.field_size_limit():,} characters, perhaps because a quotation "
            'mark (") is never closed. Correct it, or save the table as xlsx.'
        ) from None
    except pd.errors.ParserError:
        raise InputError(
            'The file is cut off, or a quotation mark (") in it is never closed. Save it again from '
            "the original."
        ) from None
    return assemble(body, found, faults, name=name, delimiter=delimiter)


def _utf8(data: bytes) -> bytes:
    """The text in UTF-8, with no blank lines at the bottom."""
    if not data:
        return data
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup
    if (
        text is None
        or "\0" in text
        or re.search(r"[\x01-\x08\x0e-\x19]|\A(%PDF|\s*<[!?h]|\{\\rtf)", text[:65536])
    ):
        raise InputError(_NOT_A_TABLE)
    if decoded.contains_replacement_characters:
        raise InputError("The file is damaged or cut off: some of its bytes are no text. Save it again.")
    if not (text.isascii() and len(text) == len(data)):
        data = text.encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")
    return data.rstrip(b"\r\n") + b"\n" if data.endswith((b"\n\n", b"\n\r\n", b"\r")) else data


def _delimiter(data: bytes) -> str:
    # The detector's time goes with the cells it sees, and the top of a table tells as much as the rest.
    lines = re.sub(rb'[^;,\t|"\n]{100,}', b"text", data[:65536]).decode(errors="ignore").splitlines()[:30]
    sample = "\n".join(line for line in lines if line.strip() and not line.startswith("sep="))
    dialect = (
        Detector().detect(sample, delimiters=[";", ",", "\t", "|"], method="consistency") if sample else None
    )
    return (dialect and dialect.delimiter) or next((mark for mark in "\t;|" if mark in sample), ",")


def _records(data: bytes, delimiter: str) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _has_row_names(head: list[list[str]], delimiter: str) -> bool:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    if delimiter == "," or len(head) < 3 or len(head[0]) < 2:
        return False  # With commas, a decimal comma is as likely to have made the extra cell.
    header, *rows = head
    is_one_longer = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    return is_one_longer and len({row[0] for row in rows if row[0].isdigit()}) == len(rows)


def _width(head: list[list[str]], found: Layout) -> int:
    width = len(head[found.header])
    rows = [row for row in head[found.first :] if any(row)]
    if sum(any(row[width:]) for row in rows) > len(rows) / 2:
        raise InputError(
            f"Most rows have more cells than the {width} column names in row {found.header + 1}. A "
            "name may be missing, or decimal commas may have split the numbers. Save the file as xlsx, or "
            "with semicolons."
        )
    return width


def _is_regular(data: bytes, delimiter: str, found: Layout) -> bool:
    """Whether each line from the header on has the same number of cells. It spares most files a slow look."""
    mark = delimiter.encode()
    skeleton = data.translate(None, bytes(set(range(256)) - set(mark + b'"\n')))
    skeleton = skeleton.split(b"\n", found.header)[-1]
    if not data.endswith(b"\n"):
        skeleton += b"\n"
    if b'"' in skeleton:
        skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton.replace(b'""', b""))
    line = mark * (len(found.names) - 1) + b"\n"
    return skeleton == line * (len(skeleton) // len(line))


def _faulty_rows(data: bytes, delimiter: str, found: Layout) -> dict[int, str]:
    """Rows with too many or too few cells, whose values may stand under the wrong names."""
    width = len(found.names)
    records = _records(data, delimiter)
    for _ in islice(records, found.first):
        pass
    lengths, overflows, ends_blank, line = [], set(), False, records.line_num
    for at, row in enumerate(records):
        lengths.append(len(row))
        ends_blank = ends_blank or (len(row) == width and not row[-1] and any(row))
        if len(row) > width and any(row[width:]):
            overflows.add(at)
        if records.line_num > line + 1 and any(
            "\n" in cell and cell.count(delimiter) >= width - 1 for cell in row
        ):
            raise InputError(
                f'A quotation mark (") in row {at + found.first + 1} swallows the rows after it. '
                "Remove or close it."
            )
        line = records.line_num
    counts = np.array(lengths, int)
    usual = max(width, np.bincount(counts[counts > 1], minlength=1).argmax())
    short = np.flatnonzero((counts > 0) & (counts < width)).tolist()
    if short == [len(counts) - 1] and counts[-1] > 1 and not data.endswith(b"\n"):
        raise InputError(
            f"The file seems to be cut off: its last row, {len(counts) + found.first}, has {counts[-1]} of "
            f"{width} cells. Save or copy it again."
        )
    # Some programs leave out the empty cells at the end of a row. They do so in every such row.
    trimmed = len(short) > 1 and not ends_blank
    faulty = {*overflows, *np.flatnonzero(counts > usual).tolist(), *([] if trimmed else short)}
    return {at: f"a row of {counts[at]} cells under {width} column names" for at in faulty}
