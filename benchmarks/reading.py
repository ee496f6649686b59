"""Reading and recognising cohort files, against bare pandas; and what is then done with a cohort."""

import io
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import explorer
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.cohorts.examples.simulate import simulate
from explorer.cohorts.io.export import to_xlsx
from explorer.cohorts.scored import scored_file, scored_pieces

SIZES = (1_000, 100_000, 1_000_000)
TARGET = 5
LINEAR = 1.5
"""How much more a row may cost at the largest size than at the one before."""


def hospital_table(rows: int) -> pd.DataFrame:
    """Simulated sarcoma patients as a hospital would list them, with 2% of necrosis unknown."""
    drawn, rng = simulate("lund_simulated", rows, seed=1), np.random.default_rng(1)
    return pd.DataFrame(
        {
            "Patient ID": [f"P{number:07}" for number in rng.permutation(rows)],
            "Age": rng.integers(18, 90, rows),
            "Tumour size (mm)": np.round(drawn["size_cm"] * 10).astype(int),
            "Grade": np.array(["I", "II", "III", "IV"])[drawn["grade"].astype(int) - 1],
            "Necrosis": np.where(
                rng.random(rows) < 0.02, "unknown", np.where(drawn["necrosis"], "Yes", "No")
            ),
            "Vascular invasion": np.where(drawn["vascular_invasion"], "present", "absent"),
            "Depth": drawn["depth"],
            "Site": drawn["location"],
            "Follow-up (months)": np.round(drawn["time"] * 12, 1),
            "Status": np.where(drawn["event"] == 1, "Dead", "Alive"),
            "Marker": rng.lognormal(size=rows).round(5),
        }
    )


def coded_table(rows: int) -> pd.DataFrame:
    """The same patients in nothing but short numbers, which is what pandas reads fastest."""
    drawn = pd.DataFrame(simulate("lund_simulated", rows, seed=1))
    coded = drawn[["grade", "necrosis", "vascular_invasion"]].astype(int)
    outcomes = {"months": (drawn["time"] * 12).round(1), "status": (drawn["event"] == 1).astype(int)}
    return coded.assign(id=np.arange(rows), size_cm=drawn["size_cm"].round(1), **outcomes)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def _csv(folder: Path, make: Callable[[int], pd.DataFrame], about: str) -> None:
    rows, costs = [], []
    for size in SIZES:
        path = folder / f"{size}.csv"
        make(size).to_csv(path, index=False)
        ours, bare = (seconds(partial(read, path), budget=3) for read in (explorer.read_cohort, pd.read_csv))
        memory = peak_megabytes(partial(explorer.read_cohort, path))
        costs.append((ours / size, memory / size))
        goal = ("none", "") if size == SIZES[0] else (f"at most {TARGET}", verdict(ours / bare <= TARGET))
        megabytes = f"{path.stat().st_size / 2**20:.1f}"
        rows.append(
            [
                f"{size:,}",
                megabytes,
                duration(ours),
                duration(bare),
                f"{ours / bare:.1f}",
                *goal,
                f"{memory:.0f}",
            ]
        )
    header = ["Rows", "File (MB)", "read_cohort", "pandas.read_csv", "Ratio", "Target", "", "Peak (MB)"]
    print_table(f"Reading and recognising a CSV file of {about}", header, rows)
    growth = zip(["time", "memory"], np.divide(costs[-1], costs[-2]), strict=True)
    print_table(
        f"Cost of a row at {SIZES[-1]:,} rows, over that at {SIZES[-2]:,}",
        ["Cost", "Ratio", "Target", ""],
        [[name, f"{ratio:.2f}", f"at most {LINEAR}", verdict(ratio <= LINEAR)] for name, ratio in growth],
    )


def _others(folder: Path) -> None:
    from survival import datasets

    workbook = to_xlsx(hospital_table(20_000))
    small, large = explorer.read_cohort(folder / "1000.csv"), explorer.read_cohort(folder / "100000.csv")
    data, few, many = large.data, explorer.score_cohort(small), explorer.score_cohort(large)
    pairs: dict[tuple[str, str], tuple[Callable[[], object], Callable[[], object]]] = {
        ("read_cohort, xlsx of 20,000 rows", "pandas.read_excel with calamine"): (
            lambda: explorer.read_cohort(workbook),
            lambda: pd.read_excel(io.BytesIO(workbook), engine="calamine"),
        ),
        ("where, 100,000 rows", "a pandas mask, with no record of exclusions"): (
            lambda: large.where(depth="deep"),
            lambda: data[data["depth"] == "deep"],
        ),
        ("load_example('rotterdam')", "the data set as a DataFrame"): (
            lambda: explorer.load_example("rotterdam"),
            lambda: pd.DataFrame(datasets.load_rotterdam()),
        ),
        ("scoring and CSV export, 100,000 rows", "DataFrame.to_csv of the result"): (
            lambda: sum(map(len, scored_pieces(large))),
            lambda: many.to_csv(index=False),
        ),
        ("scoring and xlsx export, 1,000 rows", "DataFrame.to_excel of the result"): (
            lambda: scored_file(explorer.score_cohort(small), "xlsx"),
            lambda: few.to_excel(io.BytesIO(), index=False, engine="xlsxwriter"),
        ),
    }
    rows = []
    for (task, baseline), works in pairs.items():
        ours, bare = (seconds(work, budget=2) for work in works)
        rows.append([task, duration(ours), baseline, duration(bare), f"{ours / bare:.1f}"])
    print_table("Other work on cohorts (no targets)", ["Task", "Time", "Baseline", "Its time", "Ratio"], rows)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _csv(Path(folder), coded_table, "7 columns of short numbers")
        _csv(Path(folder), hospital_table, "11 columns of ids, words and numbers")
        _others(Path(folder))
