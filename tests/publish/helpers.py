"""Models to publish, and a host of static files."""

import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd

import explorer
from explorer.publish.runtime import missing_files
from tests.conftest import unavailable

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>"


def need_runtime():
    if missing_files():
        unavailable("no runtime is cached: publish a page once, or run scripts/runtime_from_npm.py")


@cache
def fitted_models():
    """One of each kind of outcome, from simulated patients whose ids start with "secret"."""
    random, count = np.random.default_rng(0), 400
    age, stage = random.normal(65, 9, count).round(), random.choice(["early", "late"], count)
    years = random.exponential(6 * np.exp(-0.04 * (age - 65) - 0.6 * (stage == "late"))).round(2) + 0.01
    status = random.choice([0, 1, 2], count, p=[0.2, 0.55, 0.25])
    ids = [f"secret{at}" for at in range(count)]
    frame = pd.DataFrame({"id": ids, "age": age, "stage": stage, "years": years, "status": status})
    frame["died"] = np.where(status > 0, 1, 0)
    frame["early_death"] = np.where((status > 0) & (years < 3), 1, 0)
    timed = {"time": "years", "time_unit": "years", "name": "Simulated"}
    any_death = explorer.read_cohort(frame.drop(columns="status"), event="died", **timed)
    causes = explorer.read_cohort(frame, event="status", event_values=[1], competing_values=[2], **timed)
    binary = explorer.read_cohort(frame, event="early_death", time=False, name="Simulated")
    fits = {
        f"All causes {MARKUP}": explorer.fit_cox(any_death, ["age", "stage"]),
        "Net": explorer.fit_cox(causes, ["age", "stage"]),
        "Two causes": explorer.fit_cause_specific(causes, ["age", "stage"]),
        "Fine and Gray": explorer.fit_fine_gray(causes, ["age", "stage"]),
        "Logistic": explorer.fit_logistic(binary, ["age", "stage"]),
    }
    return [fit.to_model(name=name) for name, fit in fits.items()]


@contextmanager
def static_host(folder):
    """Serves a folder on loopback. Gives its address, and the list of the paths asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
