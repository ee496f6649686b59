"""A visitor without a browser: asks for a page, then talks to its kernel as the page's scripts would."""

import json
import re
import uuid
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from websockets.sync.client import connect

from tests.browser.launch import PATIENCE


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()


def fetch(site, path, method="GET", token=True, headers=()):
    """One request to the site, exactly as written, following no redirect."""
    base = urlsplit(site.base)
    credentials = {"Authorization": f"token {site.token}"} if token and site.token else {}
    connection = HTTPConnection(base.hostname, base.port, timeout=PATIENCE)
    try:
        connection.request(method, base.path + path, headers={**credentials, **dict(headers)})
        response = connection.getresponse()
        return Reply(response.status, dict(response.getheaders()), response.read())
    finally:
        connection.close()


def end_kernel(site, kernel_id):
    """What a page does as it is closed."""
    headers = {"Cookie": "_xsrf=00", "X-XSRFToken": "00"}
    assert fetch(site, f"voila/api/shutdown/{kernel_id}", "POST", headers=headers).status == 204


def page_config(html):
    return json.loads(re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', html, re.DOTALL)[1])


def open_socket(site, kernel_id, token=True, **options):
    address = f"ws{site.base.removeprefix('http')}api/kernels/{kernel_id}/channels?session_id={uuid.uuid4()}"
    credentials = {"Authorization": f"token {site.token}"} if token and site.token else {}
    options = {"open_timeout": PATIENCE, "max_size": None, "max_queue": None, "ping_interval": None} | options
    return connect(address, additional_headers=credentials, proxy=None, **options)


class Visitor:
    """Use as a context manager. `widgets` follows the state of each widget, by its id."""

    def __init__(self, site, name="index"):
        self.site = site
        self.page = fetch(site, f"voila/render/{site.folder}{name}.ipynb")
        assert self.page.status == 200, self.page.status
        assert 'explorer-failure"' not in self.page.text, self.page.text[-3000:]
        self.kernel_id = page_config(self.page.text)["kernelId"]
        self.widgets = {}
        self.errors = []

    def __enter__(self):
        self.socket = open_socket(self.site, self.kernel_id).__enter__()
        control = uuid.uuid4().hex
        opening = {"comm_id": control, "target_name": "jupyter.widget.control", "data": {}}
        self.send("comm_open", opening, metadata={"version": "1.0.0"})
        self.ask("comm_msg", {"comm_id": control, "data": {"method": "request_states"}})
        return self

    def __exit__(self, *_):
        self.socket.close()

    def leave(self):
        end_kernel(self.site, self.kernel_id)

    def send(self, kind, content, channel="shell", metadata=None):
        header = {
            "msg_id": uuid.uuid4().hex,
            "msg_type": kind,
            "session": "",
            "username": "",
            "version": "5.3",
        }
        message = {"header": header, "parent_header": {}, "metadata": metadata or {}, "content": content}
        self.socket.send(json.dumps({**message, "channel": channel}))
        return header["msg_id"]

    def ask(self, kind, content, **options):
        """Send a message, and return all that arrives until the kernel has dealt with it."""
        request, answers = self.send(kind, content, **options), []
        while True:
            message = self.receive()
            answers.append(message)
            if (
                message["content"].get("execution_state") == "idle"
                and message["parent_header"]["msg_id"] == request
            ):
                return answers

    def receive(self):
        frame = self.socket.recv(PATIENCE)
        if isinstance(frame, bytes):
            # A count, that many offsets, the message, then its buffers.
            count, start, end = (int.from_bytes(frame[at : at + 4]) for at in (0, 4, 8))
            frame = frame[start : end if count > 1 else None]
        message = json.loads(frame)
        content = message["content"]
        data = content.get("data", {})
        if message["msg_type"] == "error":
            self.errors.append(content)
        elif data.get("method") == "update_states":
            self.widgets = {key: widget["state"] for key, widget in data["states"].items()}
        elif "state" in data:
            self.widgets.setdefault(content["comm_id"], {}).update(data["state"])
        return message

    def find(self, **state):
        """The id of the first widget with this state."""
        return next(key for key, widget in self.widgets.items() if state.items() <= widget.items())

    def change(self, widget, **state):
        data = {"method": "update", "state": state, "buffer_paths": []}
        return self.ask("comm_msg", {"comm_id": widget, "data": data})

    def tell(self, widget, content):
        """Send a widget one of its own messages."""
        return self.ask("comm_msg", {"comm_id": widget, "data": {"method": "custom", "content": content}})
