"""Starts, counts and ends the kernels: one for each open page, and a few kept ready."""

import asyncio
import os
import subprocess
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_core.utils import ensure_async
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from jupyter_server.utils import ApiPath

from explorer.server.kernel import FOR_COHORTS
from explorer.server.page import ONE_THREAD, PLOTLY_AS_DATA
from explorer.server.room import Room
from explorer.server.settings import Settings

# A replacement for a ready kernel starts this much later, so that it does not slow the page that is loading.
_REFILL_SECONDS = 2
# ZeroMQ's own limit, 1023, would be reached at about a hundred pages.
_MAX_SOCKETS = 10_000

VISITOR: ContextVar[str] = ContextVar("visitor")
"""Who asks for the page being served. Voilà passes nothing of the kind to `start_kernel`."""
ANALYSES_COHORTS: ContextVar[bool] = ContextVar("analyses_cohorts", default=False)
"""Whether that page is likely to need pandas and scipy, which a disease's page does without."""


class ThisPython(KernelSpecManager):
    """Knows one kernel, run by the Python that runs the server, whatever kernels the user has installed."""

    def find_kernel_specs(self) -> dict[str, str]:
        return {"python3": ""}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        detail = "Plain" if self.parent.settings.debug else "Minimal"  # type: ignore[union-attr]
        program = [sys.executable, "-P", "-m", "explorer.server.kernel"]
        return KernelSpec(
            argv=[*program, "-f", "{connection_file}", f"--InteractiveShell.xmode={detail}"],
            display_name="Python 3",
            language="python",
        )


class Kernels(AsyncMappingKernelManager):
    """Voilà's own pools are filled notebook by notebook. A ready kernel here can serve any page.

    Half of them have also imported what cohorts need. That takes memory, so other pages get those last.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings: Settings = kwargs["parent"].settings
        self.allowed_message_types = [
            name for name in self.allowed_message_types if name != "shutdown_request"
        ]
        self._ready: dict[str, bool] = {}
        """For each ready kernel, oldest first, whether it is prepared for cohorts."""
        self.context.MAX_SOCKETS = _MAX_SOCKETS
        self._room = Room(self.settings.max_pages)
        self._visitors: dict[str, str] = {}
        """The visitor of each kernel that serves a page."""
        self._refill: asyncio.Task[None] | None = None

    async def start_kernel(self, **_: Any) -> str:  # type: ignore[override]
        """A kernel for a new page, or RoomFull. Nothing of the request reaches the kernel."""
        for ended in self._visitors.keys() - set(self.list_kernel_ids()):
            self._room.leave(self._visitors.pop(ended))
        visitor = VISITOR.get()
        self._room.enter(visitor)
        self.preheat(after=_REFILL_SECONDS)
        try:
            kernel_id = await self._take_ready(ANALYSES_COHORTS.get()) or await self._launch()
        except BaseException:
            self._room.leave(visitor)
            raise
        self._visitors[kernel_id] = visitor
        self._touch(kernel_id)
        return kernel_id

    def preheat(self, after: float = 0) -> None:
        if self._refill is None or self._refill.done():
            self._refill = asyncio.create_task(self._fill(after))

    async def _fill(self, after: float) -> None:
        await asyncio.sleep(after)
        while len(self._ready) < self.settings.preheat:
            for_cohorts = sum(self._ready.values()) < self.settings.preheat // 2
            kernel_id = await self._launch(for_cohorts)
            self._ready[kernel_id] = for_cohorts

    async def _take_ready(self, for_cohorts: bool) -> str | None:
        while self._ready:
            kernel_id = min(self._ready, key=lambda id: self._ready[id] != for_cohorts)
            del self._ready[kernel_id]
            if kernel_id in self and await ensure_async(self.get_kernel(kernel_id).is_alive()):
                return kernel_id
        return None

    async def _launch(self, for_cohorts: bool = False) -> str:
        # The user's own IPython start-up files do not run, and nothing that a kernel prints reaches the log.
        environment = ONE_THREAD | dict(os.environ) | PLOTLY_AS_DATA | {"IPYTHONDIR": self.connection_dir}
        if for_cohorts:
            environment[FOR_COHORTS] = "1"
        output = None if self.settings.debug else subprocess.DEVNULL
        return await super().start_kernel(path=ApiPath(""), env=environment, stdout=output, stderr=output)

    def _touch(self, kernel_id: str) -> None:
        self.get_kernel(kernel_id).last_activity = datetime.now(UTC)  # type: ignore[attr-defined]

    def notify_disconnect(self, kernel_id: str) -> None:
        """A page has the whole lingering time to reconnect, however long it had been idle."""
        super().notify_disconnect(kernel_id)
        if kernel_id in self:
            self._touch(kernel_id)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id in self and kernel_id not in self._ready:
            await super().cull_kernel_if_idle(kernel_id)

    async def shutdown_kernel(self, kernel_id: str, **_: Any) -> None:  # type: ignore[override]
        """A page's kernel has nothing to save, so its place is freed at once."""
        await super().shutdown_kernel(kernel_id, now=True)

    async def close(self) -> None:
        if self._refill:
            self._refill.cancel()
        await self.shutdown_all(now=True)
