"""predict on a million patients, and each call on one."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import explorer
from benchmarks import released
from benchmarks.timing import duration, print_table, seconds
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
        times, memory = [seconds(calls[0], 3), seconds(calls[1], 1)], peak_megabytes(calls[1])
        yield model.id, *map(duration, times), f"{memory:.0f} MB"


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


_THIRTY_INPUTS = """
import json, statistics, time
import numpy as np, pandas as pd
from explorer.scoring.catalog import model_from_fields

rng, rows, assumed = np.random.default_rng(), 10_000, {"status": "assumed"}
inputs, terms, columns = {}, [], {}
for at in range(30):
    name, weight = f"x{at}", {"label": "", "coefficient": rng.normal(0, 0.2)} | assumed
    if at % 3 == 0:
        inputs[name] = {"kind": "number", "label": name, "possible": [0, 3]}
        terms.append(weight | {"input": name})
        columns[name] = rng.uniform(0, 3, rows)
    elif at % 6 == 1:
        inputs[name] = {"kind": "category", "label": name, "levels": [{"value": v} for v in "abc"]}
        terms += [weight | {"when": {name: [level]}} for level in "bc"]
        columns[name] = rng.choice(list("abc"), rows)
    else:
        inputs[name] = {"kind": "boolean", "label": name}
        terms.append(weight | {"when": {name: True}})
        columns[name] = rng.integers(2, size=rows).astype(float)
root = rng.normal(0, 0.02, (len(terms), len(terms)))
limits = {"covariance": (root @ root.T).tolist(), "variance": [0.01], "centres": [[0.5] * len(terms)]}
curve = {"times": [5], "baseline": [0.7], "range": {"kind": "confidence"} | limits | assumed} | assumed
about = {"format": 1, "id": "m", "name": "m", "endpoint": "e", "time_zero": "", "eligible": "", "horizon": 5}
model = model_from_fields(about | {"inputs": inputs, "sums": {"score": terms}, "curve": curve})
complete = pd.DataFrame(columns)
blanks = complete.mask(rng.random(complete.shape) < 0.1)

def seconds(work):
    taken = []
    while len(taken) < 9 and sum(taken) < 3:
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)

found = [seconds(lambda: model.predict(complete)), seconds(lambda: model.predict(blanks))]
if hasattr(model, "scored"):
    scored = model.scored(blanks)
    found.append(seconds(lambda: scored.at(3).risk))
else:
    found.append(found[-1])
print(json.dumps(found))
"""


def thirty_inputs():
    with released.released() as folder:
        for name, home in (("Today", None), (released.FIRST_RELEASE, folder)):
            complete, blanks, again = released.run(_THIRTY_INPUTS, home)
            yield name, duration(complete), duration(blanks), f"{blanks / complete:.1f}", duration(again)


def run() -> None:
    header = ["Model", "All known", "10% unknown", "Peak memory"]
    print_table("`predict` on a million patients", header, million_rows())
    header = ["Version", "All known", "10% unknown", "Ratio", "Risks at a new horizon"]
    print_table("`predict` with 30 inputs on 10,000 patients", header, thirty_inputs())
    print_table("Single calls (SAM)", ["Call", "Time"], single_calls())
