"""A class on one server: socket clients on loopback, each doing what a page's scripts do."""

import itertools
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from benchmarks.timing import duration, print_table, verdict
from explorer.scoring.diseases import disease_ids
from explorer.server.settings import Settings
from tests.browser import launch
from tests.browser.launch import Site
from tests.server.visitor import Visitor

USERS, MOVES_EACH, LONG_SESSION = 30, 20, 2000
FLAT_MB = 3


class Seat(NamedTuple):
    opening: float
    moves: list[float]
    kernel_mb: float
    errors: int


def _kernel_mb(visitor: Visitor) -> float:
    return visitor.site.kernel(visitor.kernel_id).memory_info().rss / 1e6


def _styled(visitor: Visitor, style: str) -> list[str]:
    return [key for key, state in visitor.widgets.items() if style in state.get("_dom_classes", ())]


def _show_panels(visitor: Visitor) -> None:
    for key, state in list(visitor.widgets.items()):
        if state.get("_anywidget_id", "").endswith(".Panel"):
            visitor.tell(key, {"kind": "open", "address": visitor.site.base})


def _move(visitor: Visitor, count: int) -> float:
    """Seconds from setting the first slider until the kernel has sent its new results."""
    slider = visitor.find(_model_name="FloatSliderModel")
    state = visitor.widgets[slider]
    steps = round((state["max"] - state["min"]) / state["step"])
    value = state["min"] + state["step"] * (count % steps)
    if abs(value - state["value"]) < state["step"] / 2:
        value = state["max"]
    start = time.perf_counter()
    answers = visitor.change(slider, value=value)
    taken = time.perf_counter() - start
    if not any("blocks" in answer["content"].get("data", {}).get("content", {}) for answer in answers):
        raise RuntimeError("A slider moved and no result followed.")
    return taken


def _unseen(widgets: list[str], seen: set[str]) -> list[str]:
    new = [widget for widget in widgets if widget not in seen]
    seen.update(new)
    return new


def _tour(visitor: Visitor, seen: set[str]) -> None:
    """Open every tab, nested ones too, and press each main button that appears."""
    _show_panels(visitor)
    launch.settle(visitor.site.kernel(visitor.kernel_id))
    for button in _unseen(_styled(visitor, "pe-primary"), seen):
        visitor.tell(button, {"event": "click"})
    # Tabs that have no choices yet get them later, once there is a result to show.
    filled = [tabs for tabs in _styled(visitor, "pe-tabs") if visitor.widgets[tabs]["_options_labels"]]
    for tabs in _unseen(filled, seen):
        for index in range(len(visitor.widgets[tabs]["_options_labels"])):
            visitor.change(tabs, index=index)
            _tour(visitor, seen)


def _attend(site: Site, name: str, together: threading.Barrier) -> Seat:
    start = time.perf_counter()
    with Visitor(site, name) as visitor:
        _show_panels(visitor)
        opening = time.perf_counter() - start
        together.wait(launch.PATIENCE)
        moves = []
        for count in range(MOVES_EACH):
            moves.append(_move(visitor, count))
            time.sleep(0.25)
        together.wait(launch.PATIENCE)
        seat = Seat(opening, moves, _kernel_mb(visitor), len(visitor.errors))
        visitor.leave()
    return seat


def _class(site: Site) -> None:
    names = itertools.islice(itertools.cycle(disease_ids()), USERS)
    together = threading.Barrier(USERS)
    with ThreadPoolExecutor(USERS) as pool:
        seats = list(pool.map(lambda name: _attend(site, name, together), names))
    launch.settle(site.process)
    left = len(site.kernels()) - Settings.preheat
    openings, moves = [seat.opening for seat in seats], [move for seat in seats for move in seat.moves]
    errors, memory = sum(seat.errors for seat in seats), max(seat.kernel_mb for seat in seats)
    slow = statistics.quantiles(moves, n=20)[-1]
    rows = [
        ["Served", len(seats), USERS, verdict(len(seats) == USERS)],
        ["Errors", errors, 0, verdict(errors == 0)],
        ["Largest kernel", f"{memory:.0f} MB", "150 MB", verdict(memory <= 150)],
        [f"Kernels left, besides the {Settings.preheat} kept ready", left, 0, verdict(left <= 0)],
        [
            "Wait for the page, median and longest",
            f"{duration(statistics.median(openings))}, {duration(max(openings))}",
            "",
            "",
        ],
        [
            "Slider to answer, median and 95th percentile",
            f"{duration(statistics.median(moves))}, {duration(slow)}",
            "",
            "",
        ],
    ]
    title = (
        f"{USERS} users who open the disease pages at the same moment, then each make up to 4 moves a second"
    )
    print_table(title, ["", "Measured", "Target", ""], rows)


def _after_use(site: Site) -> None:
    rows = []
    for name, most in [*((name, 150) for name in disease_ids()), ("compare", 250), ("build", 250)]:
        with Visitor(site, name) as visitor:
            _tour(visitor, set())
            memory, errors = _kernel_mb(visitor), len(visitor.errors)
            rows.append(
                [name, f"{memory:.0f} MB", errors, f"{most} MB", verdict(memory <= most and not errors)]
            )
            visitor.leave()
    print_table(
        "A kernel after every tab and main button is used", ["Page", "Memory", "Errors", "Target", ""], rows
    )


def _long_session(site: Site) -> None:
    with Visitor(site, "sarcoma") as visitor:
        _show_panels(visitor)
        sizes = []
        for moves in (100, LONG_SESSION):
            for count in range(moves):
                _move(visitor, count)
            sizes.append([_kernel_mb(visitor), site.process.memory_info().rss / 1e6])
        visitor.leave()
    rows = [
        [
            name,
            f"{before:.1f} MB",
            f"{after:.1f} MB",
            f"under {FLAT_MB} MB more",
            verdict(after - before < FLAT_MB),
        ]
        for name, before, after in zip(["Kernel", "Server"], *sizes, strict=True)
    ]
    print_table(f"Memory over {LONG_SESSION:,} slider moves", ["", "Before", "After", "Target", ""], rows)


def run() -> None:
    with launch.explorer() as site:
        launch.settle(site.process)
        _class(site)
        _after_use(site)
        _long_session(site)
