"""The way in for a user's file and for their answers about it.

Both travel as messages, never as widget state, so a saved notebook holds nothing of them. A file comes in
pieces, each asked for after the last, so its size is not bound by the socket's.
"""

import io
import json
from collections.abc import Callable
from typing import Any

import traitlets as t
from anywidget import AnyWidget

from explorer.cohorts.io import limits
from explorer.widgets.core.panel import script


class Upload(AnyWidget):
    """Its traits describe a cohort file unless others are given."""

    _esm = script("upload.js")
    label = t.Unicode("Upload a file…").tag(sync=True)
    kind = t.Unicode("Cohort file").tag(sync=True)
    primary = t.Bool(True).tag(sync=True)
    limit = t.Int(limits.MAX_BYTES).tag(sync=True)
    too_large = t.Unicode(limits.TOO_LARGE).tag(sync=True)
    hint = t.Unicode(
        f"or drop it here: Excel, CSV, ods, SPSS or Stata, up to {limits.MAX_BYTES // limits.MEGABYTE} MB"
    ).tag(sync=True)

    def __init__(
        self,
        on_file: Callable[[bytes, str], None],
        on_control: Callable[..., None] | None = None,
        **traits: Any,
    ) -> None:
        """`on_file` gets the bytes and the name; `on_control` an action, the new value and its arguments."""
        super().__init__(**traits)
        self._on_file, self._on_control = on_file, on_control
        self._id, self._received = "", io.BytesIO()
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if message.get("kind") == "control" and self._on_control:
            action, *arguments = json.loads(message["address"])
            self._on_control(action, message["value"], *arguments)
        elif message.get("kind") == "piece":
            self._take(message, buffers[0] if buffers else b"")

    def _take(self, message: dict[str, Any], piece: memoryview | bytes) -> None:
        if message["at"] == 0:
            self._id, self._received = message["id"], io.BytesIO()
        if (message["id"], message["at"]) != (self._id, self._received.tell()):
            return
        self._received.write(piece)
        # A file past the limit is cut short here, and then refused for its size like any other.
        if not message["last"] and self._received.tell() <= self.limit:
            self.send({"kind": "next", "id": self._id, "at": self._received.tell()})
            return
        data, self._received = self._received.getvalue(), io.BytesIO()
        try:
            self._on_file(data, message["name"])
        finally:
            self.send({"kind": "done", "id": self._id})
