"""A step of a slider, from the key to the redrawn curve, on several pages and in the first release."""

import statistics

from benchmarks.released import released
from benchmarks.timing import duration, print_table, verdict
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import defaults
from explorer.widgets.links import write_query
from tests.browser import launch

ROUNDS, STEPS = 8, 6
STEP = """async (key) => {
  await new Promise((resolve) => setTimeout(resolve, 50));
  const plot = document.querySelector(".js-plotly-plot");
  const handle = document.querySelector(".pe-input-size_cm [role=slider]");
  const drawn = new Promise((resolve) => plot.once("plotly_react", resolve));
  const start = performance.now();
  handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
  await drawn;
  return (performance.now() - start) / 1000;
}"""


def _treated() -> str:
    patient = defaults(load_disease("breast").inputs) | {"hormone_therapy": True, "chemotherapy": "third"}
    return write_query({"patient": patient}, "breast")


def run() -> None:
    with (
        released() as folder,
        launch.explorer(env={"PYTHONPATH": str(folder)}) as first,
        launch.explorer() as ours,
        launch.chromium() as browser,
    ):
        addresses = [
            first.url("sarcoma"),
            ours.url("sarcoma"),
            ours.url("breast"),
            ours.url("breast", _treated()),
        ]
        pages = [browser.new_page(viewport={"width": 1366, "height": 768}) for _ in addresses]
        for page, address in zip(pages, addresses, strict=True):
            page.goto(address)
            page.wait_for_selector(".js-plotly-plot .main-svg", timeout=120_000)
        taken: list[list[float]] = [[] for _ in pages]
        # In turns, so that whatever else the machine does falls on all alike.
        for key in ["ArrowRight", "ArrowLeft"] * (ROUNDS // 2):
            for page, times in zip(pages, taken, strict=True):
                times += [page.evaluate(STEP, key) for _ in range(STEPS)]
    before, sarcoma, breast, treated = map(statistics.median, taken)

    def row(name: str, time: float, against: float, target: float) -> list[str]:
        return [
            name,
            duration(time),
            f"{time / against:.2f}",
            f"{target:g}: {verdict(time <= target * against)}",
        ]

    rows = [
        ["Sarcoma, first release", duration(before), "", ""],
        row("Sarcoma, against the first release", sarcoma, before, 1),
        row("Breast, against sarcoma", breast, sarcoma, 1.25),
        row("Breast with two treatments, against sarcoma", treated, sarcoma, 1.25),
    ]
    print_table("One step of a slider (median)", ["Page", "Time", "Ratio", "At most"], rows)


if __name__ == "__main__":
    run()
