"""SPSS and Stata files. Cells keep their codes, and the labels come beside them."""

import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.io import limits
from explorer.cohorts.io.table import Table
from explorer.errors import InputError

Kind = Literal["spss", "stata"]

SPSS_MARKS = (b"$FL2", b"$FL3")
STATA_MARKS = (
    b"<stata_dta>",
    *(bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2)),
)

_DATE_FORMATS = (
    # How a display format starts, the day that its numbers count from, and their numpy unit.
    (r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", "1582-10-14", "s"),
    (r"%-?t?d", "1960-01-01", "D"),
    (r"%-?t[cC]", "1960-01-01", "ms"),
    (r"%-?tm", "1960-01", "M"),
    (r"%-?tq", "1960-01", "3M"),
)
_FIRST_DAY, _LAST_DAY = "1000-01-01", "9999-12-31"
_DAMAGED = "The SPSS or Stata file is damaged or cut off. Save it again, or as CSV."


def read_spss_or_stata(data: bytes, name: str) -> Table:
    decoded = _decode(data, "spss" if data.startswith(SPSS_MARKS) else "stata")
    limits.check_shape(*decoded["shape"])
    if decoded["columns"] is None:
        raise InputError(
            f"The file is damaged, or holds more than the limit of {limits.MAX_CELLS:,} cells. "
            "Save the columns that you need as CSV."
        )
    columns = decoded["columns"]
    if not all(columns) or len({len(values) for values in columns.values()}) > 1:
        raise InputError(_DAMAGED)
    frame = pd.DataFrame(
        {column: _dated(values, decoded["formats"].get(column) or "") for column, values in columns.items()}
    )
    limits.check_frame(frame)
    return Table(
        frame,
        pd.Series(frame.index + 1),
        name,
        labels={column: label for column, label in decoded["labels"].items() if label},
        value_labels=decoded["value_labels"],
    )


def _decode(data: bytes, kind: Kind) -> dict[str, Any]:
    script = Path(__file__).with_name("readstat_process.py")
    # Only compression lets a small file hold very many cells.
    max_cells = max(limits.MAX_CELLS, len(data))
    command = [sys.executable, "-P", str(script), kind, str(limits.MAX_ROWS), str(max_cells)]
    process = subprocess.run(command, input=data, capture_output=True, check=False)
    if process.returncode:
        raise InputError(_DAMAGED) from RuntimeError(process.stderr.decode(errors="replace")[-1000:])
    decoded: dict[str, Any] = pickle.loads(process.stdout)
    return decoded


def _dated(values: NDArray[Any], display_format: str) -> NDArray[Any]:
    """Both programs store a date as a number, and only its display format says that it is one."""
    for pattern, start, unit in _DATE_FORMATS:
        if values.dtype.kind == "f" and re.match(pattern, display_format):
            epoch, step = np.datetime64(start), np.dtype(f"timedelta64[{unit}]")
            first, last = (
                (np.datetime64(day).astype(epoch.dtype) - epoch).astype(step).astype(float)
                for day in (_FIRST_DAY, _LAST_DAY)
            )
            if ((values < first) | (values > last)).any():
                raise InputError(
                    "The SPSS or Stata file is damaged: a column of dates holds a number that is no date. "
                    "Correct it, or save the file as CSV."
                )
            return np.asarray(epoch + np.floor(values).astype(step), dtype="datetime64[s]")
    return values
