"""Starts servers and browsers on loopback, for the browser tests and the benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PREFIX = "/user/someone-explorer-1a2b/"
PATIENCE = 120
# Under this name a page is no secure origin, as in a real room.
ROOM_HOST = "classroom.test"
# Chromium reaches nothing but loopback, whatever a page asks for.
OFFLINE = [
    "--disable-quic",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {ROOM_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# The settings of a room, on a loopback socket. The name is never looked up.
_ROOM = """
import asyncio, sys
from pathlib import Path
from explorer.server.app import Server, listen
from explorer.server.settings import Settings

server = Server(Settings(host="classroom.invalid", browser=False, notebooks=Path(sys.argv[1])))
sockets = listen("127.0.0.1", 0)
print(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={server.token}", flush=True)
asyncio.run(server.run(sockets))
"""


@dataclass
class Site:
    """A running server."""

    base: str
    token: str
    process: psutil.Process
    log_file: Path
    folder: str = ""

    def url(self, name, query=""):
        """The address of a page, with the token if there is one."""
        query = "&".join(filter(None, [query.lstrip("?"), self.token and f"token={self.token}"]))
        return f"{self.base}voila/render/{self.folder}{name}.ipynb?{query}".rstrip("?")

    def log(self):
        return self.log_file.read_text(errors="replace")

    def kernels(self, kernel_id=""):
        """The live kernel processes, oldest first."""
        found = []
        for child in self.process.children():
            with suppress(psutil.Error):
                if f"kernel-{kernel_id}" in " ".join(child.cmdline()):
                    found.append(child)
        return sorted(found, key=lambda child: (child.create_time(), child.pid))

    def kernel(self, kernel_id):
        return self.kernels(kernel_id)[0]


def wait_until(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.05)
    return result


def catch_up(page):
    """Wait until a page has all that its kernel had to say. An answer is sent before what else follows."""
    page.evaluate("""async () => {
        await window.explorerSettled;
        await jupyterapp.widgetManager.kernel.requestKernelInfo();
    }""")


def settle(*processes):
    """Wait until these processes and their children have stopped working."""

    def used():
        total = 0
        for process in [member for one in processes for member in [one, *one.children(recursive=True)]]:
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:2])
        return total

    def is_idle():
        before = used()
        time.sleep(0.4)
        return abs(used() - before) < 0.035

    wait_until(is_idle, "the processes to be idle")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, env=None, cwd=None, folder=""):
    """Run a server until the block ends, in an empty folder and with none of the user's Jupyter settings."""
    with tempfile.TemporaryDirectory(prefix="site-") as scratch:
        names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        env = {**os.environ, **dict.fromkeys(names, scratch), **(env or {})}
        log = Path(scratch, "server.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                list(map(str, command)), cwd=cwd or scratch, env=env, stdout=output, stderr=subprocess.STDOUT
            )

        def printed_address():
            assert process.poll() is None, log.read_text()
            return re.search(r"(http://(?:127\.0\.0\.1|localhost):\d+\S*)\s", log.read_text())

        try:
            address = urlsplit(wait_until(printed_address, "the server's address")[1])
            wait_until(lambda: _answers(address.port), "the server")
            base = f"http://127.0.0.1:{address.port}{address.path.removesuffix('lab')}"
            yield Site(base, address.query.removeprefix("token="), psutil.Process(process.pid), log, folder)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def explorer(*options, python=sys.executable, **how):
    """The `explorer` command."""
    return running([python, "-m", "explorer", "--no-browser", "--port", "0", *options], **how)


def room(notebooks):
    """The server as `--host` sets it up, but listening on loopback."""
    return running([sys.executable, "-c", _ROOM, notebooks])


def jupyter(*options, python=sys.executable, root=ROOT, folder="notebooks/", **how):
    """JupyterLab's server as Binder starts it: in the repository, under a URL prefix and with a token."""
    command = [
        *[
            python,
            "-m",
            "jupyterlab",
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={free_port()}",
        ],
        *[f"--ServerApp.base_url={PREFIX}", f"--ServerApp.root_dir={root}"],
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    return running([*command, *options], folder=folder, **how)


def binder(*options, **how):
    return jupyter(f"--config={ROOT / 'binder' / 'jupyter_server_config.py'}", *options, **how)


def find_chromium():
    """The browser named by EXPLORER_CHROMIUM, or else one on PATH, or None."""
    names = [os.getenv("EXPLORER_CHROMIUM"), "chromium", "chromium-browser", "google-chrome", "chrome"]
    return next(filter(None, (name and shutil.which(name) for name in names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")
