"""A Cox fit with 200 optimism resamples against R's `rms::validate`, and how the other routes scale."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import explorer
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.cohorts.simulate import simulate

COVARIATES = ["size_cm", "necrosis", "vascular_invasion", "grade", "depth", "location"]
LIVER = ["tumour_count", "size_cm", "interval_months", "bilobar", "cea", "node_positive_primary"]
RESAMPLES = 200
TARGET = 2


def simulated(id: str, disease: str, size: int) -> explorer.Cohort:
    return explorer.Cohort(pd.DataFrame(simulate(id, size, seed=5)), disease=disease)


def in_r(cohort: explorer.Cohort, repeats: int) -> list[float]:
    """Seconds, without start-up or reading; then the corrected c and slope."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        cohort.data.to_csv(path, index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), path, str(RESAMPLES), str(repeats)]
        return [float(number) for number in subprocess.check_output(command, text=True).split()]


def against_r(size: int, repeats: int) -> list[str]:
    cohort, found = simulated("helsinki_simulated", "sarcoma", size), []
    ours = seconds(
        lambda: found.append(explorer.fit_cox(cohort, COVARIATES).optimism(RESAMPLES)), repeats, 60
    )
    theirs, c, slope = in_r(cohort, repeats)
    return [
        f"{size:,}",
        duration(ours),
        duration(theirs),
        f"{theirs / ours:.1f}×",
        f"{TARGET}×",
        verdict(theirs / ours >= TARGET),
        f"{found[0].corrected_c:.3f} / {c:.3f}",
        f"{found[0].corrected_slope:.3f} / {slope:.3f}",
    ]


def scaling(size: int) -> list[str]:
    sarcoma = simulated("helsinki_simulated", "sarcoma", size)
    liver = simulated("liver_simulated", "liver", size)
    jobs = [
        lambda: explorer.fit_cox(sarcoma, COVARIATES).to_model(),
        lambda: explorer.fit_fine_gray(sarcoma, COVARIATES).table(),
        lambda: explorer.fit_grades(liver, LIVER, set_aside=["positive_margin", "extrahepatic"]).to_model(),
        lambda: explorer.recalibrate("sam", sarcoma, slope=True).to_model(),
    ]
    return [f"{size:,}", *(duration(seconds(job, 3, budget=2)) for job in jobs)]


def run() -> None:
    print_table(
        f"A Cox fit on six covariates with {RESAMPLES} optimism resamples",
        [
            "Patients",
            "Ours",
            "rms::validate",
            "Ratio",
            "Target",
            "",
            "Corrected c, ours / R",
            "Slope, ours / R",
        ],
        (against_r(size, repeats) for size, repeats in [(300, 5), (10_000, 2)]),
    )
    print_table(
        "Building a model, by cohort size",
        ["Patients", "fit_cox", "fit_fine_gray", "fit_grades", "recalibrate"],
        map(scaling, [1_000, 10_000, 100_000]),
    )
