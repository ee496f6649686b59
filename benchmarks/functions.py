"""Each public function on a small and a large cohort, drawn afresh, to show any that grows too fast."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import explorer
from benchmarks.timing import duration, print_table

SIZES = (500, 50_000)
COVARIATES = ["age", "size_cm", "positive_nodes", "grade", "centre"]


def breast_patients(count: int) -> pd.DataFrame:
    """Made-up women, with two causes of death, and gaps in one marker."""
    rng = np.random.default_rng()
    frame = pd.DataFrame(
        {
            "age": rng.uniform(30, 80, count).round(1),
            "size_cm": rng.lognormal(0.8, 0.5, count).round(1).clip(0.2, 20),
            "positive_nodes": rng.poisson(1.5, count),
            "grade": rng.integers(1, 4, count),
            "er": rng.random(count) < 0.75,
            "centre": rng.choice(["north", "south", "west"], count),
            "marker": np.where(rng.random(count) < 0.2, np.nan, rng.normal(size=count)),
        }
    ).assign(hormone_therapy=False, chemotherapy="none", trastuzumab=False, bisphosphonates=False)
    index = 0.2 * frame["size_cm"] + 0.2 * frame["positive_nodes"] + 0.4 * frame["grade"]
    ends = [rng.uniform(3, 20, count), rng.exponential(100 / np.exp(index)), rng.exponential(50, count)]
    return frame.assign(time=np.ceil(np.min(ends, axis=0) * 365.25) / 365.25, event=np.argmin(ends, axis=0))


def calls(count: int, folder: Path) -> dict[str, Callable[[], object]]:
    frame = breast_patients(count)
    cohort = explorer.Cohort(frame, disease="breast")
    binary = explorer.Cohort(frame.drop(columns="time").assign(event=(frame["event"] == 1).astype(int)))
    frame.to_csv(folder / "patients.csv", index=False)

    def cox() -> object:
        return explorer.fit_cox(cohort, COVARIATES)

    def report(resamples: int = 1000) -> explorer.Report:
        return explorer.validate(cohort, ["npi", "predict21"], 10, resamples=resamples)

    def cross_validated() -> object:
        return explorer.validate(cohort, [cox().to_model()], 10, resamples=0).table()

    return {
        "read_cohort": lambda: explorer.read_cohort(
            folder / "patients.csv", time_unit="years", event_values=[1], competing_values=[2]
        ),
        "score_cohort": lambda: explorer.score_cohort(cohort),
        "kaplan_meier": lambda: explorer.kaplan_meier(frame["time"], frame["event"] == 1),
        "cumulative_incidence": lambda: explorer.cumulative_incidence(frame["time"], frame["event"]),
        "validate, table": lambda: report().table(),
        "validate, cross-validated": cross_validated,
        "validate, binary": lambda: explorer.validate(binary, [explorer.Column("size_cm", "score")]).table(),
        "validate, to_html": lambda: report(0).to_html(folder / "report.html"),
        "validate, calibration plot": lambda: report(0).calibration("predict21").plot(),
        "fit_cox, to_model": lambda: cox().to_model(),
        "fit_cox, strata and an interaction": lambda: explorer.fit_cox(
            cohort, ["age", "grade", ("age", "grade")], strata="centre"
        ).anova(),
        "fit_cox, shrink": lambda: cox().shrink(),
        "fit_cox, to_html": lambda: cox().to_html(folder / "development.html"),
        "fit_fine_gray, to_model": lambda: explorer.fit_fine_gray(cohort, COVARIATES).to_model(),
        "fit_cause_specific, to_model": lambda: explorer.fit_cause_specific(cohort, COVARIATES).to_model(),
        "fit_logistic, to_model": lambda: explorer.fit_logistic(binary, COVARIATES).to_model(),
        "fit_grades": lambda: explorer.fit_grades(cohort, COVARIATES).table(),
        "literature_score": lambda: explorer.literature_score(
            {"size_cm": {"> 2": 2.0}, "er": 0.7}, cohort
        ).auc(),
        "impute, pooled fit_cox": lambda: explorer.fit_cox(cohort.impute(), [*COVARIATES, "marker"]).table(),
        "recalibrate": lambda: explorer.recalibrate("predict21", cohort).to_model(),
        "anchor": lambda: explorer.anchor("npi", cohort),
    }


def once(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        taken = []
        # The first pass only loads the modules.
        for count in (SIZES[0], *SIZES):
            taken.append({name: once(call) for name, call in calls(count, Path(folder)).items()})
    _, small, large = taken
    rows = [
        [name, duration(small[name]), duration(large[name]), f"{large[name] / small[name]:.0f}"]
        for name in small
    ]
    header = ["Call", *(f"{count:,} patients" for count in SIZES), "Growth for 100 times"]
    print_table("One call of each public function", header, rows)
