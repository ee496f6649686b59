"""The widget that shows a view's blocks.

Blocks travel as messages and not as widget state, so a saved notebook holds nothing of a patient,
and a newly opened view always gets the current ones.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import traitlets as t
from anywidget import AnyWidget

from explorer.errors import InputError
from explorer.figures.blocks import Block, plotly_js, serialise
from explorer.widgets.core.download import Download
from explorer.widgets.core.failures import error_text, failure

_TOO_LATE = "That was not taken, because the page had just moved to another model or cohort."


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class Panel(AnyWidget):
    """Shows blocks, carries out their actions, and is Python's way to the browser around them.

    Parameters
    ----------
    blocks : iterable of Block
        What to show at first.

    Attributes
    ----------
    blocks : list of Block
        What is shown now.
    address : str
        The address of the page that shows this panel, once one does.
    query : str or None
        What was last given to `remember`.
    unsaved : bool
        What was last given to `guard`.
    downloads : dict of int to Download
        The files that the browser has yet to fetch in full, oldest first.
    """

    _esm = script("panel.js")
    unsaved = t.Bool(False).tag(sync=True)

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        super().__init__()
        self.blocks = list(blocks)
        self._subject: Callable[[], object] = lambda: None
        self._shown_subject: object = None
        self._edition = 0
        """Counts the subjects shown. It goes out with the blocks, and comes back with their actions."""
        self.address = ""
        self.query: str | None = None
        self.downloads: dict[int, Download] = {}
        self._download_ids = count()
        self._actions: dict[str, Callable[..., object]] = {}
        self._on_open: list[Callable[[str], None]] = []
        self.on_msg(self._receive)

    def show(self, blocks: Iterable[Block]) -> None:
        """Replace what is shown. The browser redraws only the blocks that differ."""
        self.blocks, subject = list(blocks), self._subject()
        if subject != self._shown_subject:
            self._shown_subject, self._edition = subject, self._edition + 1
        self._send_blocks()

    def _send_blocks(self) -> None:
        if self.address:
            self.send({"kind": "show", "blocks": serialise(self.blocks), "edition": self._edition})

    def draw(self, view: Callable[[], Iterable[Block]]) -> None:
        """Show what `view` returns, or else its error: never the numbers from before."""
        try:
            self.show(view())
        except Exception as error:
            self.show([failure(error)])

    def on_action(self, name: str, handler: Callable[..., object]) -> None:
        """Call `handler(**arguments)` for the elements that carry `action(name, **arguments)`.

        If it raises, the reader is told why, and the panel's fields go back to what its blocks say.
        """
        self._actions[name] = handler

    def tie_to(self, subject: Callable[[], object]) -> None:
        """Say what the blocks are about, such as the chosen model. Call this before `show`.

        The browser runs behind the kernel, so an action can come from blocks that were shown when `subject`
        returned something else. Such an action is refused, and the reader is told.
        """
        self._subject = subject

    def act(self, name: str, /, **arguments: Any) -> None:
        """Carry out an action as a click would, except that errors are raised."""
        self._actions[name](**arguments)

    def download(self, name: str, data: bytes | Iterable[bytes]) -> None:
        """Have the browser save a file, which is never written on the server.

        An iterable is read only as fast as the browser asks for pieces, so it must not depend on
        anything that the controls may change meanwhile.
        """
        download_id = next(self._download_ids)
        self.downloads[download_id] = Download(name, data)
        self.send({"kind": "download", "id": download_id, "name": name})

    def copy(self, text: str) -> None:
        """Put text on the clipboard. Browsers allow this only in answer to a click."""
        self.send({"kind": "copy", "text": text})

    def print(self) -> None:
        """Open the browser's print dialog, once the charts of the print-out are drawn."""
        self.send({"kind": "print"})

    def remember(self, query: str | Mapping[str, object]) -> None:
        """Make this the query of the page's address, which `on_open` is given after Reload or Back."""
        query = query.removeprefix("?") if isinstance(query, str) else urlencode(query, doseq=True)
        if query != self.query:
            self.query = query
            self.send({"kind": "remember", "query": query})

    def guard(self, unsaved: bool) -> None:
        """Say whether there is work to lose. While any panel has some, leaving the page asks first."""
        self.unsaved = bool(unsaved)

    def on_open(self, callback: Callable[[str], None]) -> None:
        """Call back with the page's address, before the first blocks are shown."""
        self._on_open.append(callback)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        match message.get("kind"):
            case "open":
                self._open(message["address"])
            case "resume":
                self._resume()
            case "action":
                self._try_action(message["name"], message["arguments"], message.get("edition", 0))
            case "piece" if message["id"] in self.downloads:
                self._send_piece(message["id"], message["at"])
            case "downloaded":
                self.downloads.pop(message["id"], None)
            case "plotly":
                self.send({"kind": "plotly"}, [plotly_js().read_bytes()])

    def _open(self, address: str) -> None:
        is_first, self.address = not self.address, address
        if is_first:
            for callback in self._on_open:
                callback(address)
        self._send_blocks()

    def _resume(self) -> None:
        """Send again whatever may have been lost with the connection. Each view asks for its own blocks."""
        if self.query is not None:
            self.send({"kind": "remember", "query": self.query})
        for download_id, download in self.downloads.items():
            self.send({"kind": "download", "id": download_id, "name": download.name})

    def _try_action(self, name: str, arguments: dict[str, Any], edition: int) -> None:
        try:
            if edition != self._edition or self._subject() != self._shown_subject:
                raise InputError(_TOO_LATE)
            self.act(name, **arguments)
        except Exception as error:
            self.send({"kind": "failed", "text": error_text(error)})
            self._send_blocks()

    def _send_piece(self, download_id: int, at: int) -> None:
        download = self.downloads[download_id]
        try:
            piece, is_last = download.piece(at)
        except Exception as error:
            del self.downloads[download_id]
            text = f"“{download.name}” was not downloaded. {error_text(error)}"
            self.send({"kind": "failed", "id": download_id, "text": text})
        else:
            self.send({"kind": "piece", "id": download_id, "at": download.at, "last": is_last}, [piece])
