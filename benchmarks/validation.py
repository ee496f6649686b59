"""`validate` against R and against lifelines + scikit-survival, its memory, and the Report's other results.

EXPLORER_PEERS names the Python of a venv that has lifelines and scikit-survival. A missing peer is skipped.
`python -m benchmarks.validation` runs only the comparison with the first release, and a new horizon.
"""

import inspect
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import explorer
from benchmarks import released
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.analysis.validation.report import Report
from explorer.cohorts.examples.simulate import simulate

ROOT = Path(__file__).parent.parent
HORIZON = 5
SIZES = (400, 10_000, 100_000)

RESULTS: dict[str, Callable[[Report], object]] = {
    "validate alone": lambda report: None,
    "table, summary, published": lambda report: (report.table(), report.summary(), report.published()),
    "reclassification, both NRIs": lambda report: (
        (moves := report.moves("sam", cuts=[0.15, 0.45])).table(),
        moves.nri,
        moves.papers_nri,
    ),
    "survival": lambda report: report.survival("sam"),
    "predicted_observed": lambda report: report.predicted_observed("sam"),
    "incidence": lambda report: report.incidence("sam"),
    "roc": lambda report: report.roc("sam").best,
    "calibration": lambda report: report.calibration("sam"),
    "decision_curves": lambda report: report.decision_curves(),
    "subgroups": lambda report: report.subgroups("depth"),
    "describe": lambda report: report.describe("sam"),
    "correlations": lambda report: report.correlations(),
    "flow, case_mix": lambda report: (report.flow(), report.case_mix()),
}


def patients(count: int) -> pd.DataFrame:
    """Two models' risks, nearly all distinct, with follow-up in whole days."""
    random = np.random.default_rng(count)
    x, z = random.normal(size=(2, count))
    end, lost = random.exponential(10 / np.exp(0.7 * x + 0.5 * z)), random.exponential(8, count)
    risks = {"old": 0.8 * x, "new": 0.7 * x + 0.4 * z}
    outcomes = {"time": np.ceil(np.minimum(end, lost) * 365.25) / 365.25, "event": (end <= lost) * 1}
    return pd.DataFrame(
        outcomes | {name: 1 / (1 + np.exp(0.4 - 1.3 * index)) for name, index in risks.items()}
    )


def table(data: pd.DataFrame, resamples: int = 0) -> pd.DataFrame:
    models = [explorer.Column("old", "risk"), explorer.Column("new", "risk")]
    return explorer.validate(explorer.Cohort(data), models, HORIZON, [0.25, 0.5], resamples).table()


def printed(command: list[str]) -> dict[str, float]:
    lines = subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def against_peers() -> None:
    peers = {}
    if shutil.which("Rscript"):
        peers["R"] = ["Rscript", "benchmarks/validation.R"], 2
    if python := os.environ.get("EXPLORER_PEERS"):
        peers["lifelines + scikit-survival"] = [python, "-m", "benchmarks.validation_peers"], 5
    if len(peers) < 2:
        print("\nA peer is skipped: R needs Rscript, and lifelines + scikit-survival need EXPLORER_PEERS.")
    rows = []
    for count in SIZES:
        data = patients(count)
        ours, found = seconds(lambda data=data: table(data)), table(data)
        estimates = found[found["model"] == "new"].drop_duplicates("measure").set_index("measure")["estimate"]
        with tempfile.TemporaryDirectory() as folder:
            data.to_csv(path := Path(folder) / "patients.csv", index=False)
            for name, (command, target) in peers.items():
                theirs = printed([*command, str(path), str(HORIZON)])
                taken = theirs.pop("seconds")
                gap = max(abs(value - estimates[measure]) for measure, value in theirs.items())
                times = duration(ours), duration(taken), f"{taken / ours:.1f}"
                rows.append(
                    (f"{count:,}", name, *times, target, verdict(taken >= target * ours), f"{gap:.0e}")
                )
    header = ["Patients", "Peer", "Ours", "Theirs", "Times as fast", "Target", "", "Largest difference"]
    print_table("Validating two risk columns, without the bootstrap", header, rows)


_DEFAULT_TABLE = f"""
import json, sys, time
import numpy as np, pandas as pd, explorer
HORIZON = {HORIZON}
{inspect.getsource(patients)}
{inspect.getsource(table)}
table(patients(100), 20)
data, taken = patients(int(sys.argv[1])), []
for _ in range(int(sys.argv[2])):
    start = time.process_time()
    table(data, 1000)
    taken.append(time.process_time() - start)
print(json.dumps(min(taken)))
"""


def against_first_release() -> None:
    rows = []
    with released.released() as folder:
        for count, repeats, target in ((400, 3, 4), (100_000, 1, 1)):
            before, now = (released.run(_DEFAULT_TABLE, home, count, repeats) for home in (folder, None))
            times = duration(now), duration(before), f"{before / now:.1f}"
            rows.append((f"{count:,}", *times, target, verdict(before >= target * now)))
    header = ["Patients", "Now", released.FIRST_RELEASE, "Times as fast", "Target", ""]
    print_table("The default table, with 1,000 resamples (processor time)", header, rows)


def new_horizon() -> None:
    rows = []
    for count in (400, 100_000):
        cohort = explorer.Cohort(pd.DataFrame(simulate("lund_simulated", count, seed=1)))
        report = explorer.validate(cohort, ["sin", "sam"], 10, resamples=0)
        works = [
            lambda report=report: report.at(5),
            lambda report=report: report.at(5).summary(),
            lambda cohort=cohort: explorer.validate(cohort, ["sin", "sam"], 5, resamples=0).table(),
        ]
        rows.append((f"{count:,}", *(duration(seconds(work, budget=1)) for work in works)))
    print_table("A new horizon", ["Patients", "Report.at", "With its summary", "A new report's table"], rows)


def growth() -> None:
    rows = []
    for count in (400, 100_000, 1_000_000):
        found = printed([sys.executable, "-m", "benchmarks.validation", str(count)])
        times = duration(found["analytic"]), duration(found["default"])
        rows.append(
            (f"{count:,}", *times, f"{found['peak']:.0f} MB", "2,000 MB", verdict(found["peak"] < 2000))
        )
    header = ["Patients", "No bootstrap", "1,000 resamples", "Peak memory of the process", "Target", ""]
    print_table("The whole table, in a new process", header, rows)


def measure_alone(count: int) -> None:
    data = patients(count)
    table(data[:100])
    for name, resamples in (("analytic", 0), ("default", 1000)):
        start = time.perf_counter()
        table(data, resamples)
        print(name, time.perf_counter() - start)
    print(
        "peak",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    )


def other_results() -> None:
    sizes = (400, 20_000, 200_000)
    cohorts = [explorer.Cohort(pd.DataFrame(simulate("lund_simulated", count, seed=1))) for count in sizes]

    def timed(cohort: explorer.Cohort, result: Callable[[Report], object]) -> float:
        return seconds(lambda: result(explorer.validate(cohort, ["sin", "sam"], 10, resamples=0)), budget=1)

    rows = []
    for name, result in RESULTS.items():
        taken = [timed(cohort, result) for cohort in cohorts]
        ratio = taken[2] / taken[1]
        rows.append((name, *map(duration, taken), f"{ratio:.1f}", "under 20", verdict(ratio < 20)))
    header = ["Result", *(f"{count:,} patients" for count in sizes), "Growth for 10 times", "Target", ""]
    print_table("SIN against SAM: validate, then one result", header, rows)


def run() -> None:
    against_first_release()
    new_horizon()
    growth()
    against_peers()
    other_results()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure_alone(int(sys.argv[1]))
    else:
        against_first_release()
        new_horizon()
