"""The job runner of a page: long work off the controls' thread, with a progress bar.

Only `work` runs in the worker thread. Everything else, `done` included, runs on the thread that handles
the controls, between two of their messages. So a page needs no lock.
"""

import asyncio
import contextvars
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import ipywidgets as w

from explorer.figures.blocks import Block
from explorer.widgets.core.layout import make, show
from explorer.widgets.core.panel import Panel, failure

T = TypeVar("T")
Progress = Callable[[int, int], None]

_SECONDS_BETWEEN_BAR_UPDATES = 0.15


class _Superseded(BaseException):
    """Raised inside a job, from its progress callback, to stop it. No `except Exception` can swallow it."""


@dataclass(eq=False)
class _Job:
    key: str
    label: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    delay: float
    stopped: threading.Event = field(default_factory=threading.Event)


class Jobs(w.Box):
    """Runs a page's long work, one job at a time, and shows its progress and its errors.

    In a kernel, results are delivered as they come. A script or a test, which has no event loop, gets
    them by calling `wait`.

    Attributes
    ----------
    bar : ipywidgets.FloatProgress
        The progress of the running job. Hidden when there is none.
    errors : Panel
        Why jobs failed. An error stays until its key is run again or cancelled.

    Examples
    --------
    >>> jobs, answers = Jobs(), []
    >>> jobs.run("sum", lambda progress: 1 + 1, answers.append)
    >>> jobs.wait()
    >>> answers
    [2]
    """

    def __init__(self) -> None:
        self.bar = make(w.FloatProgress, "pe-progress pe-hidden", description="Working", max=1)
        self.errors = Panel()
        self._failures: dict[str, Block] = {}
        self._waiting: dict[str, _Job] = {}
        self._running: _Job | None = None
        self._from_worker: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        super().__init__([self.bar, self.errors], _dom_classes=["pe-stack", "pe-background"])

    def run(
        self,
        key: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        label: str = "Working",
        failed: Callable[[Exception], object] | None = None,
        delay: float = 0,
    ) -> None:
        """Queue a job, in place of any earlier one with the same key.

        Parameters
        ----------
        key : str
            What the job is for. Jobs with other keys are left alone, and run in the order given.
        work : callable
            Called in the worker thread with `progress(finished, total)`, which it should call often: that
            is where a superseded job stops. It must not touch widgets, or read state that may change.
        done : callable
            Called with the result, unless the job was superseded or cancelled.
        label : str
            Shown beside the progress bar.
        failed : callable, optional
            Called with the exception if `work` raises one. By default it is shown in `errors`.
        delay : float
            Seconds to wait before starting, so that a drag starts no work at each of its steps.
        """
        self._stop(key)
        self._waiting[key] = _Job(key, label, work, done, failed or partial(self._show_failure, key), delay)
        self._advance()

    def cancel(self, key: str | None = None) -> None:
        """Drop the job with this key, or every job. Its `done` is never called."""
        running = [self._running.key] if self._running else []
        for each in [*running, *self._waiting, *self._failures] if key is None else [key]:
            self._stop(each)
        self._advance()

    def pending(self, key: str | None = None) -> bool:
        """Whether the job with this key, or any job, has yet to be delivered."""
        keys = set(self._waiting)
        if self._running and not self._running.stopped.is_set():
            keys.add(self._running.key)
        return bool(keys) if key is None else key in keys

    def wait(self) -> None:
        """Block until every job, and any that those start, has been delivered."""
        while self._running:
            self._from_worker.get()()

    def close(self) -> None:
        if self._running:
            self._running.stopped.set()
        self._waiting.clear()
        super().close()

    def _stop(self, key: str) -> None:
        self._waiting.pop(key, None)
        if self._running and self._running.key == key:
            self._running.stopped.set()
        if self._failures.pop(key, None) is not None:
            self.errors.show(self._failures.values())

    def _advance(self) -> None:
        if self._running is None and self._waiting:
            self._running = job = self._waiting.pop(next(iter(self._waiting)))
            self.bar.value, self.bar.description = 0, job.label
            threading.Thread(target=self._work, args=(job, self._postman()), daemon=True).start()
        show(self.bar, self.pending())

    def _postman(self) -> Callable[[Callable[[], None]], None]:
        """A function by which the worker has a call made on the present thread."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return self._from_worker.put
        context = contextvars.copy_context()

        def post(call: Callable[[], None]) -> None:
            self._from_worker.put(call)
            with suppress(RuntimeError):  # the loop has closed with the kernel
                loop.call_soon_threadsafe(self._take_post, context=context)

        return post

    def _take_post(self) -> None:
        if not self._from_worker.empty():  # else `wait` has taken it
            self._from_worker.get()()

    def _work(self, job: _Job, post: Callable[[Callable[[], None]], None]) -> None:
        last_update = time.monotonic()

        def progress(finished: int, total: int) -> None:
            nonlocal last_update
            if job.stopped.is_set():
                raise _Superseded
            if time.monotonic() - last_update > _SECONDS_BETWEEN_BAR_UPDATES:
                last_update = time.monotonic()
                post(partial(self.bar.set_trait, "value", finished / max(total, 1)))

        deliver = None
        try:
            if not job.stopped.wait(job.delay):
                deliver = partial(job.done, job.work(progress))
        except _Superseded:
            pass
        except Exception as error:
            deliver = partial(job.failed, error)
        finally:
            post(partial(self._finish, job, deliver))

    def _finish(self, job: _Job, deliver: Callable[[], object] | None) -> None:
        self._running = None
        try:
            if deliver and not job.stopped.is_set():
                deliver()
        except Exception as error:
            self._show_failure(job.key, error)
        self._advance()

    def _show_failure(self, key: str, error: Exception) -> None:
        self._failures[key] = failure(error)
        self.errors.show(self._failures.values())
