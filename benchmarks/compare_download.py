"""The memory of kernel and server while 950,000 rows are uploaded, compared and downloaded scored."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.timing import duration, print_table, verdict
from explorer.cohorts.examples.simulate import simulate
from tests.browser import launch
from tests.browser.test_compare_page import upload

ROWS = 950_000
BINDER_MEGABYTES = 2000


@contextmanager
def _measured(step: str, processes: list[psutil.Process], rows: list[list[object]]) -> Iterator[None]:
    """Adds a row with the time that the block took, and the most memory that each process held in it."""
    peaks, finished, start = [0.0] * len(processes), threading.Event(), time.perf_counter()

    def watch() -> None:
        while not finished.wait(0.02):
            peaks[:] = map(max, peaks, (each.memory_info().rss / 1e6 for each in processes))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    megabytes = [f"{peak:,.0f} MB" for peak in peaks]
    rows.append(
        [step, duration(time.perf_counter() - start), *megabytes, verdict(sum(peaks) < BINDER_MEGABYTES)]
    )


def run() -> None:
    table = pd.DataFrame(simulate("lund_simulated", ROWS, seed=1)).rename(columns={"time": "follow-up years"})
    table["event"] = (table["event"] == 1).astype(int)
    table.insert(0, "patient_id", range(ROWS))
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder, launch.binder() as site, launch.chromium() as browser:
        table.round(3).to_csv(Path(folder, "registry.csv"), index=False)
        page = browser.new_page()
        page.set_default_timeout(240_000)
        page.goto(site.url("compare"))
        page.wait_for_selector(".pe-count")
        kernel = page.evaluate("JSON.parse(document.getElementById('jupyter-config-data').text).kernelId")
        processes = [site.kernel(kernel), site.process]
        with _measured("Upload and compare", processes, rows):
            upload(page, Path(folder, "registry.csv"))
            page.get_by_role("radio", name="Download", exact=True).check()
            page.get_by_role("button", name="Download the report").wait_for()
        with _measured("Download scored rows, during the bootstrap", processes, rows):
            with page.expect_download() as download:
                page.get_by_role("button", name="Scored rows, CSV").click()
            saved = download.value.path()
        with saved.open("rb") as lines:
            assert sum(1 for _ in lines) == ROWS + 1
        title = f"{ROWS:,} rows under Binder's settings ({saved.stat().st_size / 1e6:.0f} MB downloaded)"
    print_table(title, ["Step", "Time", "Kernel, peak", "Server, peak", "Together within 2 GB"], rows)


if __name__ == "__main__":
    run()
