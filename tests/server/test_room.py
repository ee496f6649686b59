"""What a visitor can and cannot do. Every server here listens on loopback only."""

import gzip
import signal
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from explorer.figures.blocks import plotly_js
from explorer.server.page import MAX_MESSAGE_BYTES
from tests.browser import launch
from tests.browser.launch import wait_until
from tests.server.scratch import write_notebooks
from tests.server.visitor import Visitor, end_kernel, fetch, open_socket, page_config

INDEX = "voila/render/index.ipynb"


@pytest.fixture(scope="module")
def notebooks(tmp_path_factory):
    folder = write_notebooks(tmp_path_factory.mktemp("notebooks"))
    for name in ("patients.csv", "scan.png", "../above.ipynb"):
        (folder / name).write_text("confidential")
    return folder


@pytest.fixture(scope="module")
def room(notebooks):
    with launch.room(notebooks) as site:
        yield site


@pytest.fixture(scope="module")
def visitor(room):
    with Visitor(room) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def local(notebooks):
    with launch.explorer("--notebooks", notebooks, "--max-pages", 2, "--preheat", 0) as site:
        yield site


def doubled(visitor, number):
    visitor.change(visitor.find(description="number"), value=number)
    return visitor.widgets[visitor.find(_model_name="LabelModel", tooltip=None)]["value"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_room_prints_its_address_with_a_token_and_its_cap(room):
    wait_until(lambda: "Ctrl+C" in room.log(), "the announcement")
    assert len(room.token) >= 16
    assert f"http://classroom.invalid:{room.base.split(':')[2]}?token={room.token}" in room.log()
    assert "up to 50 pages" in room.log()


@pytest.mark.parametrize("query", ["", "?token=", "?token=0123456789abcdef"])
def test_a_page_needs_the_token(room, query):
    refused = fetch(room, INDEX + query, token=False)
    assert refused.status == 302
    advice = fetch(room, refused.headers["Location"].lstrip("/"), token=False)
    assert advice.status == 403
    assert "needs the full address" in advice.text


def test_a_kernel_needs_the_token(room, visitor):
    with pytest.raises(InvalidStatus, match="403"), open_socket(room, visitor.kernel_id, token=False):
        pass
    for method, path in [("GET", "api/kernels"), ("DELETE", "api/kernels"), ("POST", "voila/api/shutdown")]:
        assert fetch(room, f"{path}/{visitor.kernel_id}", method, token=False).status == 403
    assert doubled(visitor, 3) == "twice is 6"


def test_the_first_address_leads_to_the_index_with_its_token(room):
    assert fetch(room, f"?token={room.token}").headers["Location"] == f"/{INDEX}?token={room.token}"


@pytest.mark.parametrize("channel", ["shell", "control"])
def test_a_visitor_cannot_run_code(visitor, tmp_path, channel):
    mark = tmp_path / "ran"
    code = f"open({str(mark)!r}, 'w')"
    visitor.send("execute_request", {"code": code, "silent": False}, channel)
    others = ["inspect_request", "complete_request", "debug_request", "shutdown_request", "history_request"]
    sent = {visitor.send(kind, {"code": code, "cursor_pos": 1, "restart": False}, channel) for kind in others}
    answers = visitor.ask("kernel_info_request", {}, channel=channel) + visitor.ask("kernel_info_request", {})
    assert not sent & {answer["parent_header"].get("msg_id") for answer in answers}
    assert not mark.exists()


def test_a_visitor_cannot_create_widgets(visitor):
    state = {
        key: value
        for key, value in visitor.widgets[visitor.find(description="text")].items()
        if key[0] == "_"
    }
    opening = {"comm_id": "mine", "target_name": "jupyter.widget", "data": {"state": state}}
    answers = visitor.ask("comm_open", opening, metadata={"version": "2.1.0"})
    assert "comm_close" in [answer["msg_type"] for answer in answers]


@pytest.mark.parametrize(
    "path",
    [
        "voila/files/scan.png",
        "voila/files/patients.csv",
        "voila/render/patients.csv",
        "voila/render/../above.ipynb",
        "voila/render/%2e%2e%2fabove.ipynb",
        "voila/api/contents/",
        "voila/tree",
        "files/patients.csv",
        "api/contents/patients.csv",
        "api/kernels",
        "api/sessions",
        "api/terminals",
        f"api/kernels/{uuid.UUID(int=0)}",
    ],
)
def test_a_visitor_can_neither_read_files_nor_list_kernels(room, visitor, path):
    reply = fetch(room, path)
    assert reply.status == 404
    assert "confidential" not in reply.text
    assert visitor.kernel_id not in reply.text


def test_visitors_have_kernels_of_their_own(room, visitor):
    with Visitor(room) as other:
        assert (doubled(visitor, 1), doubled(other, 2)) == ("twice is 2", "twice is 4")
        assert not visitor.widgets.keys() & other.widgets.keys()
        assert visitor.kernel_id not in other.page.text
        other.leave()


def test_nothing_a_visitor_sends_reaches_the_log(room):
    with Visitor(room) as visitor:
        visitor.change(visitor.find(description="text"), value="Jane Doe, 54")
        assert visitor.errors[0]["evalue"] == "Jane Doe, 54"
        visitor.socket.send('{"Jane": "not a message"}')
        with pytest.raises(ConnectionClosed):
            visitor.ask("kernel_info_request", {})
        visitor.leave()
    assert fetch(room, "voila/render/missing.ipynb?name=Jane").status == 404
    assert "Jane" not in room.log()
    assert visitor.kernel_id not in room.log()


def test_a_faulty_notebook_shows_a_message_and_no_traceback(room):
    page = fetch(room, "voila/render/faulty.ipynb").text
    assert "could not be prepared" in page
    assert "private detail" not in page


def test_messages_pass_up_to_the_limit(room):
    with Visitor(room) as visitor:
        text = visitor.find(description="text")
        visitor.change(text, value="x" * 12 * 2**20)
        assert visitor.find(value=f"length {12 * 2**20}")
        with pytest.raises(ConnectionClosed):
            visitor.change(text, value="x" * MAX_MESSAGE_BYTES)
        visitor.leave()


@pytest.mark.parametrize("protocols", [None, ["v1.kernel.websocket.jupyter.org"]])
def test_a_garbled_message_closes_only_its_own_socket(room, visitor, protocols):
    with open_socket(room, visitor.kernel_id, subprotocols=protocols) as socket:
        socket.send((20_000).to_bytes(8, "little") if protocols else (20_000).to_bytes(4))
        with pytest.raises(ConnectionClosed, match="1002"):
            list(socket)
    assert doubled(visitor, 5) == "twice is 10"


def test_scripts_are_cached_and_compressed_for_other_computers(room, visitor):
    path = page_config(visitor.page.text)["plotlyUrl"].lstrip("/")
    near = fetch(room, path, headers={"Accept-Encoding": "gzip"})
    far = fetch(room, path, headers={"Accept-Encoding": "gzip", "Host": "classroom.invalid"})
    assert near.body == plotly_js().read_bytes()
    assert "immutable" in near.headers["Cache-Control"]
    assert gzip.decompress(far.body) == near.body
    assert fetch(room, path.replace("plotly.min.js", "voila/../conf.json")).status == 404


def test_every_answer_asks_the_browser_to_close_its_connection(room, visitor):
    script = fetch(room, page_config(visitor.page.text)["plotlyUrl"].lstrip("/"))
    for reply in (visitor.page, script, fetch(room, "nowhere")):
        assert reply.headers["Connection"] == "close"


def test_the_default_is_loopback_alone_with_no_token(local):
    with Visitor(local) as visitor:
        processes = [local.process, *local.kernels()]
        listening = [each for p in processes for each in p.net_connections() if each.status == "LISTEN"]
        visitor.leave()
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert local.token == ""


def test_other_web_sites_cannot_use_a_local_server(local):
    assert fetch(local, INDEX, headers={"Host": "elsewhere.invalid"}).status == 403
    assert fetch(local, INDEX, headers={"Sec-Fetch-Dest": "image"}).status == 403
    assert local.kernels() == []
    with Visitor(local) as visitor:
        with (
            pytest.raises(InvalidStatus, match="403"),
            open_socket(local, visitor.kernel_id, origin="http://x.invalid"),
        ):
            pass
        assert fetch(local, f"voila/api/shutdown/{visitor.kernel_id}", "POST").status == 403
        visitor.leave()


def test_past_the_cap_a_newcomer_is_asked_to_wait(local):
    with ThreadPoolExecutor(5) as pool:
        replies = sorted(pool.map(lambda _: fetch(local, INDEX), range(5)), key=lambda reply: reply.status)
    assert [reply.status for reply in replies] == [200, 200, 503, 503, 503]
    assert "the room is full" in replies[-1].text
    for reply in replies[:2]:
        end_kernel(local, page_config(reply.text)["kernelId"])
    Visitor(local).leave()


def test_a_closed_page_is_culled_and_an_idle_one_is_not(notebooks):
    with (
        launch.explorer("--notebooks", notebooks, "--linger", 12, "--preheat", 1) as site,
        Visitor(site) as idle,
    ):
        with Visitor(site) as closed:
            kernel = site.kernel(closed.kernel_id)
        # The idle page was last heard from before the closed one, so it has been idle for longer.
        wait_until(lambda: has_ended(kernel), "the closed page's kernel to end")
        assert doubled(idle, 4) == "twice is 8"
        wait_until(lambda: len(site.kernels()) == 2, "the idle page's kernel and a ready one")


def test_a_page_gets_a_ready_kernel_unless_that_has_died(notebooks):
    with launch.explorer("--notebooks", notebooks) as site:
        first, second = wait_until(lambda: len(site.kernels()) == 2 and site.kernels(), "the ready kernels")
        first.kill()
        wait_until(lambda: has_ended(first), "the kernel to end")
        with Visitor(site) as visitor:
            assert site.kernel(visitor.kernel_id) == second


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_kernels_end_with_the_server(notebooks, name, request):
    # A test run in the background ignores Ctrl+C, and the server would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with launch.explorer("--notebooks", notebooks, "--preheat", 1) as site, Visitor(site):
        kernels = site.kernels()
        assert kernels
        site.process.send_signal(getattr(signal, name))
        wait_until(lambda: all(map(has_ended, [site.process, *kernels])), "the server and its kernels to end")
        assert "Traceback" not in site.log()
