"""The kernel's side of Panel and Upload, driven by the messages that a browser sends."""

import json
from itertools import count

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.figures.actions import action
from explorer.widgets.core import download
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.upload import Upload


def browser_of(widget):
    """A function that sends the widget a message, and returns its answers with their bytes."""
    answers = []
    widget.send = lambda message, buffers=(): answers.append(message | {"bytes": b"".join(buffers)})

    def tell(buffers=(), **message):
        answers.clear()
        widget._handle_custom_msg(message, list(buffers))
        return list(answers)

    return tell


@given(st.text(), st.integers())
def test_an_actions_arguments_reach_its_handler_whatever_they_hold(name, row):
    page = BeautifulSoup(f"<button {action('rename', name=name, row=row)}></button>", "html.parser")
    (button,) = page.find_all()
    assert set(button.attrs) == {"data-action", "data-arguments"}
    panel, calls = Panel(), []
    panel.on_action("rename", lambda **arguments: calls.append(arguments))
    browser_of(panel)(
        kind="action", name=button["data-action"], arguments=json.loads(button["data-arguments"])
    )
    assert calls == [{"name": name, "row": row}]


@given(st.lists(st.binary(max_size=20), max_size=8))
def test_a_download_is_whole_however_it_is_cut_and_though_pieces_are_asked_for_twice(chunks):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(download, "PIECE_BYTES", 5)
        panel, received = Panel(), b""
        tell = browser_of(panel)
        panel.download("a.csv", iter(chunks))
        for at in count():
            (piece,) = tell(kind="piece", id=0, at=at)
            assert tell(kind="piece", id=0, at=at) == [piece]
            assert len(piece["bytes"]) <= 5
            received += piece["bytes"]
            if piece["last"]:
                break
    assert received == b"".join(chunks)
    tell(kind="downloaded", id=0)
    assert not panel.downloads


def test_a_download_that_fails_part_way_says_so_and_saves_nothing():
    def rows():
        yield bytes(download.PIECE_BYTES)
        raise InputError("Too many rows for Excel.")

    panel = Panel()
    tell = browser_of(panel)
    panel.download("a.xlsx", rows())
    assert not tell(kind="piece", id=0, at=0)[0]["last"]
    (answer,) = tell(kind="piece", id=0, at=1)
    assert (answer["kind"], answer["text"]) == (
        "failed",
        "“a.xlsx” was not downloaded. Too many rows for Excel.",
    )
    assert not panel.downloads


@pytest.mark.parametrize("last", [True, False])
def test_the_browser_cannot_raise_the_upload_limit(last):
    files = []
    upload = Upload(lambda data, name: files.append(data), limit=10, too_large="Too large.")
    tell = browser_of(upload)
    upload.set_state({"limit": 10**9})
    assert tell([b"x" * 6], kind="piece", id="a", name="a", at=0, last=False)[0]["kind"] == "next"
    assert tell([b"x" * 5], kind="piece", id="a", name="a", at=6, last=last)[0]["text"] == "Too large."
    assert tell([b"x"], kind="piece", id="a", name="a", at=11, last=True) == []
    tell([b"x" * 10], kind="piece", id="b", name="b", at=0, last=True)
    assert files == [b"x" * 10]
