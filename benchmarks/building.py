"""The bootstrap against R's `rms::validate`, selection against the first release, and each route by size."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import survival

import explorer
from benchmarks import released
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.analysis.building.logistic import fit_logistic
from explorer.cohorts.examples.simulate import simulate
from explorer.stats.cox import cox

COVARIATES = ["size_cm", "necrosis", "vascular_invasion", "grade", "depth", "location"]
LIVER = ["tumour_count", "size_cm", "interval_months", "bilobar", "cea", "node_positive_primary"]
RESAMPLES = 200
TARGETS = {"Cox": 2, "logistic": 3, "selection": 5}
SELECTION = """
import json, sys, time
import numpy as np, pandas as pd
import explorer

random, size = np.random.default_rng(0), int(sys.argv[1])
x = random.normal(size=(size, 50))
event, censored = random.exponential(5 * np.exp(-0.4 * x[:, :5].sum(axis=1))), random.uniform(1, 12, size)
data = pd.DataFrame(x).add_prefix("x").assign(time=np.minimum(event, censored), event=(event <= censored) * 1)
taken = []
for _ in range(3):
    start = time.process_time()
    terms = explorer.fit_cox(explorer.Cohort(data), list(data)[:50], select=True).table()["term"]
    taken.append(time.process_time() - start)
print(json.dumps([min(taken), list(terms)]))
"""


def simulated(id: str, disease: str, size: int) -> explorer.Cohort:
    return explorer.Cohort(pd.DataFrame(simulate(id, size, seed=5)), disease=disease)


def in_r(cohort: explorer.Cohort, repeats: int) -> list[float]:
    """Seconds, without start-up or reading; then the corrected c and slope."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        cohort.data.to_csv(path, index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), path, str(RESAMPLES), str(repeats)]
        return [float(number) for number in subprocess.check_output(command, text=True).split()]


def against_r(kind: str, size: int, repeats: int) -> list[str]:
    cohort, fit, found = simulated("helsinki_simulated", "sarcoma", size), explorer.fit_cox, []
    if kind == "logistic":
        data = cohort.data.drop(columns="time").assign(event=(cohort.data["event"] == 1).astype(int))
        cohort, fit = explorer.Cohort(data, disease="sarcoma"), fit_logistic
    ours = seconds(lambda: found.append(fit(cohort, COVARIATES).optimism(RESAMPLES)), repeats, 60)
    theirs, c, slope = in_r(cohort, repeats)
    return [
        f"{kind}, {size:,}",
        duration(ours),
        duration(theirs),
        f"{theirs / ours:.1f}×",
        f"{TARGETS[kind]}×",
        verdict(theirs / ours >= TARGETS[kind]),
        f"{found[0].corrected_c:.3f} / {c:.3f}",
        f"{found[0].corrected_slope:.3f} / {slope:.3f}",
    ]


def selection(size: int, first_release: Path) -> list[str]:
    (now, kept), (then, kept_then) = (
        released.run(SELECTION, folder, size) for folder in (None, first_release)
    )
    target = TARGETS["selection"]
    times = [duration(now), duration(then), f"{then / now:.1f}×", f"{target}×", verdict(then / now >= target)]
    return [f"{size:,}", *times, "yes" if kept == kept_then else "NO"]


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
        f"A fit on six covariates with {RESAMPLES} optimism resamples",
        [
            "Fit, patients",
            "Ours",
            "rms::validate",
            "Ratio",
            "Target",
            "",
            "Corrected c, ours / R",
            "Slope, ours / R",
        ],
        (
            against_r(kind, size, repeats)
            for kind in ("Cox", "logistic")
            for size, repeats in [(400, 3), (10_000, 1)]
        ),
    )
    with released.released() as folder:
        print_table(
            "Backward selection on 50 covariates",
            ["Patients", "Now", released.FIRST_RELEASE, "Ratio", "Target", "", "Same terms"],
            (selection(size, folder) for size in (400, 1_000)),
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
