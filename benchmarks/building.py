"""A Cox fit with 200 optimism resamples against R's `rms::validate`, and how the other routes scale."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import survival

import explorer
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.cohorts.examples.simulate import simulate
from explorer.stats.cox import cox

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
        lambda: explorer.anchor("fong", liver),
    ]
    return [f"{size:,}", *(duration(seconds(job, 3, budget=2)) for job in jobs)]


def against_survival(size: int) -> list[str]:
    data, numbers = simulated("helsinki_simulated", "sarcoma", size).data, COVARIATES[:4]
    columns = {name: data[name].to_numpy(float) for name in ["time", *numbers]} | {
        "event": data["event"].to_numpy() == 1
    }
    x = data[numbers].to_numpy(float)
    ours = seconds(lambda: cox(columns["time"], columns["event"], x))
    theirs = seconds(lambda: survival.coxph("Surv(time, event) ~ " + " + ".join(numbers), columns))
    return [f"{size:,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"]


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
        ["Patients", "fit_cox", "fit_fine_gray", "fit_grades", "recalibrate", "anchor"],
        map(scaling, [1_000, 10_000, 100_000]),
    )
    print_table(
        "The bare Cox fit, against PyPI's `survival`",
        ["Patients", "Ours", "survival.coxph", "Ratio"],
        map(against_survival, [300, 10_000, 100_000]),
    )
    calls = {
        "edit_model": lambda: explorer.edit_model("sam", {"sums.score[1].ratio": 1.12}),
        "model_figures": lambda: explorer.model_figures("rss1"),
    }
    print_table(
        "Without a cohort",
        ["Call", "Time"],
        [[name, duration(seconds(call))] for name, call in calls.items()],
    )
