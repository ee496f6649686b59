"""predict on a million patients, and each call on one."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import explorer
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.scoring.catalog import model_ids

MILLION = 1_000_000


def patients(model: explorer.Model, size: int, unknown: float) -> pd.DataFrame:
    """Uniform over each slider or list of levels, with no rounding for the scoring to profit from."""
    rng, columns = np.random.default_rng(), {}
    for name, known in model.spec.inputs.items():
        if known.kind == "number":
            drawn = pd.Series(rng.uniform(*known.span, size)).round(0 if known.integer else 12)
        else:
            drawn = pd.Series(known.choices).take(rng.integers(len(known.choices), size=size))
        columns[name] = drawn.reset_index(drop=True).mask(rng.random(size) < unknown)
    return pd.DataFrame(columns)


def peak_megabytes(work) -> float:
    """The process as it stands, with its table, and the most that the call adds."""
    before = psutil.Process().memory_info().rss
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (before + peak) / 1e6


def million_rows():
    for model in map(explorer.load_model, model_ids()):
        calls = [partial(model.predict, patients(model, MILLION, unknown)) for unknown in (0, 0.1)]
        times, memory = [seconds(call, 3) for call in calls], peak_megabytes(calls[1])
        yield model.id, *map(duration, times), f"{memory:.0f} MB", verdict(max(times) < 1.2 and memory < 1000)


def single_calls():
    sam = explorer.load_model("sam")
    patient = patients(sam, 1, 0).iloc[0].to_dict()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mine.toml")
        calls = {
            "predict, one patient": partial(sam.predict, patient),
            "predict, one patient, all unknown": partial(sam.predict, {}),
            "predict, 1,000 patients, 10% unknown": partial(sam.predict, patients(sam, 1000, 0.1)),
            "curve": partial(sam.curve, patient),
            "explain": partial(sam.explain, patient),
            "save": partial(sam.save, path),
            "load_model, from a file": partial(explorer.load_model, path),
            "list_models": explorer.list_models,
            "dashboard('thyroid')": partial(explorer.dashboard, "thyroid"),
        }
        for name, call in calls.items():
            yield name, duration(seconds(call, 20))


def run() -> None:
    header = ["Model", "All known", "10% unknown", "Peak memory", "About 1 s, under 1 GB"]
    print_table("`predict` on a million patients", header, million_rows())
    print_table("Single calls (SAM)", ["Call", "Time"], single_calls())
