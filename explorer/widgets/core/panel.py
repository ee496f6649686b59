"""The widget that shows a view's blocks.

Blocks travel as messages and not as widget state, so a saved notebook holds nothing of a patient,
and a newly opened view always gets the current ones.
"""

import logging
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from anywidget import AnyWidget

from explorer.errors import InputError
from explorer.figures.blocks import Block, plotly_js, serialise
from explorer.figures.html import notice


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def failure(error: Exception) -> Block:
    """An error as a page shows it. The log gets a fault's place, but not its message, which may hold data."""
    if isinstance(error, InputError):
        return notice(str(error), "error")
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("explorer").error("%s\n%s", type(error).__name__, where)
    return notice(
        f"Something went wrong, so there is no result here ({type(error).__name__}: {error}).", "error"
    )


class Panel(AnyWidget):
    _esm = script("panel.js")

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        super().__init__()
        self.blocks = list(blocks)
        self.address = ""
        """The address of the page that shows this panel, once one does."""
        self._on_pick: list[Callable[[str], None]] = []
        self._on_open: list[Callable[[str], None]] = []
        self.on_msg(self._receive)

    def show(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        if self.address:
            self.send({"kind": "show", "blocks": serialise(self.blocks)})

    def draw(self, view: Callable[[], Iterable[Block]]) -> None:
        """Show what `view` returns, or else its error: never the numbers from before."""
        try:
            self.show(view())
        except Exception as error:
            self.show([failure(error)])

    def download(self, name: str, data: bytes) -> None:
        """Have the browser save a file. It is never written on the server."""
        self.send({"kind": "download", "name": name}, [data])

    def on_pick(self, callback: Callable[[str], None]) -> None:
        """Call back with the `data-pick` attribute of a clicked element."""
        self._on_pick.append(callback)

    def on_open(self, callback: Callable[[str], None]) -> None:
        """Call back with the page's address, before the first blocks are shown."""
        self._on_open.append(callback)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        match message.get("kind"):
            case "open":
                is_first, self.address = not self.address, message["address"]
                for callback in self._on_open if is_first else []:
                    callback(self.address)
                self.show(self.blocks)
            case "pick":
                for callback in self._on_pick:
                    callback(message["value"])
            case "plotly":
                self.send({"kind": "plotly"}, [plotly_js().read_bytes()])
