"""Voilà, set up to serve the dashboards to one person or to a room."""

import asyncio
import errno
import logging
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from dataclasses import replace

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application
from traitlets.config import Config
from voila.app import Voila
from voila.voila_identity_provider import VoilaIdentityProvider

from explorer.errors import InputError
from explorer.server.contents import Contents
from explorer.server.handlers import routes
from explorer.server.kernels import Kernels, ThisPython
from explorer.server.page import MAX_MESSAGE_BYTES, configure_pages
from explorer.server.room import pages_within, raise_file_limit
from explorer.server.settings import FIRST_PORT, Settings

# The browser itself refuses to fetch from, or send to, any other site.
_CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _CONTENT_POLICY,
    "Referrer-Policy": "same-origin",
    # A browser would keep six connections open, each taking one of our files, so it is asked to close them.
    # If we did so after a few idle seconds, a busy browser would lose the scripts that it was asking for.
    "Connection": "close",
}
# Tornado would otherwise hold 100 MB for any request, before anyone is asked for a token.
_MAX_REQUEST_BYTES = 2**16
# For a connection that asks for nothing. It is longer than a browser keeps one for later use.
_IDLE_SECONDS = 90


class Server(Voila):
    """Has no sockets of its own: `run` is given them."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(config=_config(settings))
        places = pages_within(raise_file_limit(), settings.preheat)
        self.settings = replace(settings, max_pages=min(settings.max_pages, places))
        self._is_capped = places < settings.max_pages
        self.token = secrets.token_hex(8) if settings.is_room else ""

    async def run(self, sockets: list[socket.socket]) -> None:
        """Serve until told to stop, then end every kernel."""
        self.initialize([])
        # Tornado's complaints quote the address, with its token and a patient's values.
        logging.getLogger("tornado").setLevel(self.log_level)
        stopped = _stop_signal()
        # The path of a Unix socket is short, and the usual temporary folder of macOS too long.
        root = "/tmp" if os.name == "posix" else None
        with tempfile.TemporaryDirectory(prefix="explorer-", dir=root, ignore_cleanup_errors=True) as folder:
            self.connection_dir = folder
            server = HTTPServer(
                self._application(), max_body_size=_MAX_REQUEST_BYTES, idle_connection_timeout=_IDLE_SECONDS
            )
            server.add_sockets(sockets)
            self.kernel_manager.preheat()
            self._announce(sockets[0].getsockname()[1])
            try:
                await stopped.wait()
            finally:
                server.stop()
                await self.kernel_manager.close()

    def _application(self) -> Application:
        settings = self.init_settings() | {
            "contents_manager": Contents(parent=self),
            # Without a token, a request must name this computer, so that no web site can pose as it.
            "allow_remote_access": self.settings.is_room,
            "headers": _HEADERS,
            "websocket_max_message_size": MAX_MESSAGE_BYTES,
            # Addresses hold the token and patients' values, so requests are not logged.
            "log_function": lambda handler: None,
        }
        return Application(routes(self), **settings)

    def _announce(self, port: int) -> None:
        host = self.settings.host
        everywhere = host in ("0.0.0.0", "::")
        local = self._address("localhost" if everywhere else host, port)
        print(
            f"Prognosis Explorer is at {self._address(socket.gethostname(), port) if everywhere else local}"
        )
        if everywhere:
            print(
                "If the room cannot reach it by that name, put this computer's network address in its place."
            )
        if self.settings.is_room:
            print(f"Anyone with this address can open it, up to {self.settings.max_pages} pages at once.")
        if self._is_capped:
            print(f"This computer's limit on open files allows no more than {self.settings.max_pages} pages.")
        print("Press Ctrl+C to stop.", flush=True)
        if self.settings.browser:
            threading.Thread(target=webbrowser.open, args=[local], daemon=True).start()

    def _address(self, host: str, port: int) -> str:
        name = f"[{host}]" if ":" in host else host
        return f"http://{name}:{port}/" + (f"?token={self.token}" if self.token else "")


def serve(settings: Settings) -> None:
    sockets = listen(settings.host, settings.port)
    server = Server(settings)
    # ZeroMQ needs a selector loop, which is not the default on Windows.
    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(server.run(sockets))


def listen(host: str, port: int | None) -> list[socket.socket]:
    """Sockets on the port asked for, or else on the first free one."""
    for candidate in range(FIRST_PORT, FIRST_PORT + 100) if port is None else [port]:
        try:
            return bind_sockets(candidate, host)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot listen on {host}, port {candidate}: {error.strerror}. Check --host and --port."
                ) from error
    raise InputError(f"Port {candidate} is in use. Choose another with --port.")


def _config(settings: Settings) -> Config:
    config = Config()
    configure_pages(config)
    # Voilà would run any voila.py in the current folder, and obey the user's other Jupyter settings.
    config.Voila.config_file_paths = []
    config.Voila.root_dir = str(settings.notebooks)
    config.Voila.log_level = logging.INFO if settings.debug else logging.CRITICAL
    config.Voila.identity_provider_class = VoilaIdentityProvider
    config.VoilaConfiguration.show_tracebacks = settings.debug
    config.VoilaConfiguration.kernel_spec_manager_class = ThisPython
    config.VoilaConfiguration.multi_kernel_manager_class = Kernels
    config.MappingKernelManager.cull_idle_timeout = settings.linger
    config.MappingKernelManager.cull_interval = max(1, settings.linger // 10)
    config.MappingKernelManager.cull_busy = True
    config.NotebookNotary.db_file = ":memory:"
    config.NotebookNotary.secret = secrets.token_bytes()
    if os.name == "posix":
        # Other users of this computer could listen to a TCP port, but not to a socket in a private folder.
        config.KernelManager.transport = "ipc"
    return config


def _stop_signal() -> asyncio.Event:
    """An event that is set when the process is told to end, or its terminal closes."""
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    return stopped
