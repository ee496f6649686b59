"""A faulty network between a browser and one of our loopback servers."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit


class FaultyLine:
    """Use as a context manager, and open pages at its `site`.

    While "down" (to the browser) or "up" (to the server) is in `swallowing`, those bytes vanish.
    """

    def __init__(self, site):
        self._target = ("127.0.0.1", urlsplit(site.base).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.swallowing = set()
        self.swallowed = b""
        port = self._listener.getsockname()[1]
        self.site = replace(site, base=site.base.replace(f":{self._target[1]}/", f":{port}/"))

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _close(self._listener)
        self.drop()

    def drop(self):
        """End every connection. New ones work."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            _close(each)
        self.swallowing, self.swallowed = set(), b""

    def _accept(self):
        with suppress(OSError):
            while True:
                browser, _ = self._listener.accept()
                server = socket.create_connection(self._target)
                self._sockets += [browser, server]
                for route in [(browser, server, "up"), (server, browser, "down")]:
                    threading.Thread(target=self._carry, args=route, daemon=True).start()

    def _carry(self, source, destination, direction):
        with suppress(OSError):
            while data := source.recv(2**16):
                if direction in self.swallowing:
                    self.swallowed += data
                else:
                    destination.sendall(data)
        _close(destination)


def _close(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
