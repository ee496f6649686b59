"""Drives Chromium over its bare debugging protocol.

Playwright copies every socket message out of the browser, which would slow the stock page most.
"""

import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from websockets.sync.client import ClientConnection, connect

from tests.browser import launch

_FLAGS = [
    *["--headless", "--remote-debugging-port=0", "--no-first-run", "--disable-gpu", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update", *launch.OFFLINE],
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


class Browser:
    def __init__(self, socket: ClientConnection, process: psutil.Process) -> None:
        self.process = process
        self._socket = socket
        self._numbers = itertools.count(1)

    def call(self, method: str, session: str = "", **params: Any) -> Any:
        request = {"id": next(self._numbers), "method": method, "params": params}
        self._socket.send(json.dumps(request | ({"sessionId": session} if session else {})))
        while (reply := json.loads(self._socket.recv(launch.PATIENCE))).get("id") != request["id"]:
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(reply)
        return reply["result"]

    @contextmanager
    def tab(self) -> Iterator["Tab"]:
        """A tab with an empty cache, of a laptop's size, in which probe.js runs."""
        context = self.call("Target.createBrowserContext")
        target = self.call("Target.createTarget", url="about:blank", **context)
        tab = Tab(self, self.call("Target.attachToTarget", flatten=True, **target)["sessionId"])
        tab.call(
            "Emulation.setDeviceMetricsOverride", width=1366, height=768, deviceScaleFactor=1, mobile=False
        )
        tab.call("Page.enable")
        tab.call(
            "Page.addScriptToEvaluateOnNewDocument", source=Path(__file__).with_name("probe.js").read_text()
        )
        yield tab
        self.call("Target.closeTarget", **target)


class Tab:
    def __init__(self, browser: Browser, session: str) -> None:
        self._browser, self._session = browser, session

    def call(self, method: str, **params: Any) -> Any:
        return self._browser.call(method, self._session, **params)

    def go(self, url: str) -> None:
        self.call("Page.navigate", url=url)

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        return reply["result"].get("value")

    def press(self, key: str) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key)

    def mouse(self, kind: str, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=1, clickCount=1)


@contextmanager
def chromium() -> Iterator[Browser]:
    program = launch.find_chromium()
    if not program:
        raise SystemExit("No Chromium was found on PATH or in EXPLORER_CHROMIUM.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *_FLAGS, f"--user-data-dir={profile}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                note = Path(profile, "DevToolsActivePort")
                port, path = launch.wait_until(lambda: note.exists() and note.read_text(), "Chromium").split()
                with connect(f"ws://127.0.0.1:{port}{path}", proxy=None, ping_interval=None) as socket:
                    yield Browser(socket, psutil.Process(process.pid))
            finally:
                process.terminate()
