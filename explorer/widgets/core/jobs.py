"""Long work off the controls' thread, with a progress bar. Only the newest job's result is delivered."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import ipywidgets as w

from explorer.widgets.core.layout import make, show
from explorer.widgets.core.panel import Panel, failure

T = TypeVar("T")
Progress = Callable[[int, int], None]


class _Superseded(BaseException):
    """Raised inside a job, from its progress callback, to stop it. No `except Exception` can swallow it."""


class Background(w.Box):
    def __init__(self, label: str = "Working") -> None:
        self.bar = make(w.FloatProgress, "pe-progress pe-hidden", description=label, max=1)
        self.errors = Panel()
        self._lock = threading.RLock()
        self._job: threading.Thread | None = None
        super().__init__([self.bar, self.errors], _dom_classes=["pe-stack", "pe-background"])

    def run(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Call `work(progress)` in a thread, then `done(result)` unless `run` or `cancel` came since."""
        with self._lock:
            self.cancel()
            self.bar.value = 0
            show(self.bar, True)
            self._job = threading.Thread(target=self._work, args=(work, done), daemon=True)
            self._job.start()

    def cancel(self) -> None:
        with self._lock:
            self._job = None
            show(self.bar, False)
            if self.errors.blocks:
                self.errors.show([])

    def wait(self) -> None:
        """Block until the current job, and any that it starts, has been delivered."""
        while (job := self._job) and job.is_alive():
            job.join()

    def _work(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        job, shown = threading.current_thread(), time.monotonic()

        def progress(finished: int, total: int) -> None:
            nonlocal shown
            if self._job is not job:
                raise _Superseded
            if time.monotonic() - shown > 0.15:
                shown, self.bar.value = time.monotonic(), finished / max(total, 1)

        try:
            result = work(progress)
            with self._lock:
                if self._job is job:
                    show(self.bar, False)
                    done(result)
        except _Superseded:
            pass
        except Exception as error:
            with self._lock:
                if self._job is job:
                    show(self.bar, False)
                    self.errors.show([failure(error)])
