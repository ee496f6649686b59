"""The way in for a user's file.

It travels as messages, never as widget state, so a saved notebook holds nothing of it. It comes in
pieces, each asked for after the last, so its size is not bound by the socket's.
"""

import io
from collections.abc import Callable
from typing import Any

import traitlets as t
from anywidget import AnyWidget

from explorer.cohorts.io import limits
from explorer.widgets.core.panel import script


class Upload(AnyWidget):
    """A button that takes a file, which may also be dropped on the enclosing `pe-cohort` box.

    Parameters
    ----------
    on_file : callable
        Given the file's bytes and its name.
    **traits
        The wording, and the limit in bytes. By default they describe a cohort file.
    """

    _esm = script("upload.js")
    label = t.Unicode("Upload a file…").tag(sync=True)
    kind = t.Unicode("Cohort file").tag(sync=True)
    primary = t.Bool(True).tag(sync=True)
    limit = t.Int(limits.MAX_BYTES).tag(sync=True)
    too_large = t.Unicode(limits.TOO_LARGE).tag(sync=True)
    hint = t.Unicode(
        f"or drop it here: Excel, CSV, ods, SPSS or Stata, up to {limits.MAX_BYTES // limits.MEGABYTE} MB"
    ).tag(sync=True)

    def __init__(self, on_file: Callable[[bytes, str], None], **traits: Any) -> None:
        super().__init__(**traits)
        self._on_file = on_file
        # The browser can set any synced trait, so the limit that counts is kept apart.
        self._limit, self._too_large = self.limit, self.too_large
        self._id = ""
        self._received: io.BytesIO | None = None
        """The file so far, or None once it has been dealt with."""
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if message.get("kind") == "piece":
            self._take(message, buffers[0] if buffers else b"")
        elif message.get("kind") == "resume":
            self._resume(message["id"])

    def _resume(self, id: str) -> None:
        """Say where to carry on after an outage."""
        if id != self._id:
            self.send({"kind": "next", "id": id, "at": 0})
        elif self._received is None:
            self.send({"kind": "done", "id": id})
        else:
            self.send({"kind": "next", "id": id, "at": self._received.tell()})

    def _take(self, message: dict[str, Any], piece: memoryview | bytes) -> None:
        if message["at"] == 0 and message["id"] != self._id:
            self._id, self._received = message["id"], io.BytesIO()
        if self._received is None or (message["id"], message["at"]) != (self._id, self._received.tell()):
            return
        self._received.write(piece)
        if self._received.tell() > self._limit:
            self._received = None
            self.send({"kind": "refused", "id": self._id, "text": self._too_large})
        elif not message["last"]:
            self.send({"kind": "next", "id": self._id, "at": self._received.tell()})
        else:
            data, self._received = self._received.getvalue(), None
            try:
                self._on_file(data, message["name"])
            finally:
                self.send({"kind": "done", "id": self._id})
