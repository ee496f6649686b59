"""Background work that stands still while the page answers the user, since the two share one interpreter."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from explorer.widgets.core.jobs import Progress

T = TypeVar("T")


class RightOfWay:
    def __init__(self) -> None:
        self._clear = threading.Event()
        self._clear.set()

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._clear.clear()
        try:
            yield
        finally:
            self._clear.set()

    def yielding(self, work: Callable[[Progress], T]) -> Callable[[Progress], T]:
        """`work`, made to wait at each report of its progress for as long as the way is `taken`."""

        def run(progress: Progress) -> T:
            def wait(done: int, total: int) -> None:
                self._clear.wait()
                progress(done, total)

            return work(wait)

        return run
