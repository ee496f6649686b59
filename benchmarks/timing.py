"""Timing and reporting, shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence


def seconds(work: Callable[[], object], repeats: int = 5, budget: float = 5) -> float:
    """The median of up to `repeats` timed calls after a warm-up. Stops repeating after `budget` seconds."""
    work()
    taken: list[float] = []
    while len(taken) < repeats and sum(taken) < budget:
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
