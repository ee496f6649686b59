"""Decoding an SPSS or Stata file: a script, which `spss_stata` runs as a process of its own.

ReadStat crashes on some damaged files. In the user's kernel, that would take all their work with it.
The file comes on standard input, and plain data leave on standard output. Nothing of ours is imported.
"""

import io
import pickle
import sys
from typing import Any

import numpy as np
import pyreadstat


def decode(data: bytes, kind: str, max_rows: int, max_cells: int) -> dict[str, Any]:
    """The file's shape, and if that is within the limits, its columns and what it says about them."""
    read: Any = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    about = read(io.BytesIO(data), metadataonly=True, output_format="dict")[1]
    rows, width = about.number_rows or 0, about.number_columns
    if rows > max_rows or rows * width > max_cells:
        return {"shape": (rows, width), "columns": None}
    columns, about = read(
        io.BytesIO(data), output_format="dict", disable_datetime_conversion=True, row_limit=max_rows + 1
    )
    types = about.readstat_variable_types
    return {
        "shape": (rows, width),
        "columns": {
            name: np.array(values, dtype=object if types[name] == "string" else float)
            for name, values in columns.items()
        },
        "formats": about.original_variable_types,
        "labels": about.column_names_to_labels,
        "value_labels": about.variable_value_labels,
    }


if __name__ == "__main__":
    pickle.dump(decode(sys.stdin.buffer.read(), sys.argv[1], *map(int, sys.argv[2:])), sys.stdout.buffer)
