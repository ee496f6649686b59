"""The Python of a published page. It runs in the browser, and once beforehand for the first answer."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urldefrag

from explorer.errors import InputError
from explorer.figures.blocks import Block, serialise
from explorer.figures.html import aside, notice
from explorer.publish.controls import Controls
from explorer.scoring.catalog import load_model, model_from_bytes
from explorer.widgets import links
from explorer.widgets.core.failures import error_text, failure
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case

Message = dict[str, Any]


class Session:
    """Takes what the reader does, and answers with messages for static/start.js and the panel.

    Parameters
    ----------
    content : str
        JSON. Each of its `models` has the `id` of one in the catalog, or the `text` of a model file. Its
        `patient` is the one to start from, or null.
    """

    def __init__(self, content: str) -> None:
        given = json.loads(content)
        models = [
            load_model(model["id"]) if "id" in model else model_from_bytes(model["text"].encode())
            for model in given["models"]
        ]
        self.case = case = Case(models, given["patient"])
        self.controls = Controls(case)
        self._address = ""
        self._refusals: list[Block] = []
        self._effects: list[Message] = []
        self._actions: dict[str, Callable[..., object]] = {
            "preset": case.use_preset,
            "reset": case.reset,
            "ratio": case.type_ratio,
            "pin": case.toggle_pin,
            "download": self._download,
            "copy_link": self._copy_link,
            "print": self._print,
        }

    def receive(self, messages: str) -> str:
        """Carry out a JSON list of messages in order, and answer them all at once."""
        self._refusals, self._effects = [], []
        received = json.loads(messages)
        for message in received:
            match message["kind"]:
                case "open":
                    self._open(message["address"])
                case "control":
                    self._set_control(message["number"], message["value"])
                case "action":
                    self._act(message["name"], message["arguments"])
        answer = [
            {"kind": "controls", **self.controls.state()},
            {"kind": "show", "blocks": serialise([*self._refusals, *self._blocks()])},
        ]
        if received:
            answer.append({"kind": "remember", "query": self._fragment(received[-1])})
        return json.dumps([*answer, *self._effects])

    def link(self) -> str:
        """A link to the case, opening on the view last looked at. No host is sent the part after "#"."""
        settings = self.case.settings() | {"view": self.case.last_view}
        return f"{self._address}#{links.write_query(settings, self.case.disease_id)}"

    def _fragment(self, last: Message) -> str:
        """A link stays in the address until something is changed, so that a faulty one can be mended."""
        if last["kind"] == "open":
            return urldefrag(last["address"]).fragment
        return links.write_query(self.case.lasting_settings(), self.case.disease_id)

    def _blocks(self) -> list[Block]:
        try:
            if self.case.view != "share":
                return case_views.blocks(self.case)
            blocks = case_views.blocks(self.case, self.link())
        except Exception as error:
            return [failure(error)]
        if self._address.startswith("file:"):
            note = "A link to a file opens only on this computer. From # on, it works in any copy."
            return [aside(note), *blocks]
        return blocks

    def _open(self, address: str) -> None:
        case = self.case
        self._address, fragment = urldefrag(address)
        case.reset()
        case.view = case.views[0]
        try:
            case.update(**links.read_query(fragment, case.disease_id, case.inputs))
        except InputError as error:
            cause = str(error).removesuffix(".")
            text = f"This link could not be opened: {cause}. The page started from its own patient."
            self._refusals.append(notice(text, "error"))

    def _set_control(self, number: int, value: str | bool) -> None:
        try:
            self.controls.every[number].write(value)
        except InputError as error:
            self._refusals.append(failure(error))

    def _act(self, name: str, arguments: dict[str, Any]) -> None:
        try:
            self._actions[name](**arguments)
        except InputError as error:
            self._effects.append({"kind": "failed", "text": error_text(error)})

    def _download(self) -> None:
        model = self.case.models[self.case.focus]
        self._effects.append({"kind": "save", "name": f"{model.id}.toml", "text": model.to_toml()})

    def _copy_link(self) -> None:
        self.case.check()
        self._effects.append({"kind": "copy", "text": self.link()})

    def _print(self) -> None:
        self.case.check()
        self._effects.append({"kind": "print"})
