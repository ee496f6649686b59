"""One small cohort in each format, and seeded ways to damage it."""

import io
import re
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import xlwt

from explorer.cohorts.io.export import to_xlsx

FORMATS = ("csv", "utf-16", "xlsx", "ods", "xls", "sav", "dta")


def table(patients=30):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"P{at}" for at in range(patients)],
            "size_cm": rng.integers(10, 150, patients) / 10,
            "depth": rng.choice(["deep", "superficial"], patients).astype(object),
            "months": rng.integers(1, 120, patients).astype(float),
            "status": rng.choice(["dead", "alive"], patients).astype(object),
        }
    )


def old_excel(rows):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Patients")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    book.save(buffer)
    return buffer.getvalue()


@cache
def sound(kind):
    patients = table()
    if kind in ("csv", "utf-16"):
        return patients.to_csv(index=False).encode("utf-8" if kind == "csv" else kind)
    if kind == "xlsx":
        return _undated(to_xlsx(patients))
    if kind == "xls":
        return old_excel([list(patients), *patients.to_numpy().tolist()])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"patients.{kind}")
        if kind == "ods":
            patients.to_excel(path, index=False, engine="odf")
            return _undated(path.read_bytes())
        write = pyreadstat.write_sav if kind == "sav" else pyreadstat.write_dta
        write(patients, str(path), column_labels={"months": "Follow-up in months"})
        return path.read_bytes()


def _undated(data):
    """The same bytes on every run, so that a seed always damages the same place."""
    return repacked(
        data, lambda name, part: re.sub(rb"\d{4}-\d\d-\d\dT[\d:]{8}", b"2020-01-01T00:00:00", part)
    )


def repacked(data, change):
    """A workbook with right checksums, in which `change(name, bytes)` has replaced each part."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), change(name, old.read(name)), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def flipped(data, rng):
    changed = bytearray(data)
    changed[rng.integers(len(data))] ^= 1 << rng.integers(8)
    return bytes(changed)


def mutated(data, rng):
    """A flipped bit, a cut, or a stretch that is lost, repeated or overwritten."""
    start = rng.integers(len(data))
    stop = start + rng.integers(1, 40)
    before, stretch, after = data[:start], data[start:stop], data[stop:]
    ways = [
        flipped(data, rng),
        before,
        before + after,
        before + stretch * 2 + after,
        before + rng.bytes(len(stretch)) + after,
        before + b"\xff" * len(stretch) + after,
        before + bytes(len(stretch)) + after,
    ]
    return ways[rng.integers(len(ways))]


def damaged(kind, seed):
    """Every other zipped workbook is damaged in one of its parts, where no checksum shows it."""
    rng, data = np.random.default_rng(seed), sound(kind)
    if not data.startswith(b"PK") or seed % 2:
        return mutated(data, rng)
    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    sizes = np.array([part.file_size for part in parts])
    chosen = parts[rng.choice(len(parts), p=sizes / sizes.sum())].filename
    return repacked(data, lambda name, part: mutated(part, rng) if name == chosen else part)
