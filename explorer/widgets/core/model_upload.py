"""Opening a user's model file."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from explorer.scoring.catalog import MAX_BYTES, TOO_LARGE, model_from_bytes, model_from_fields
from explorer.scoring.model import Model
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.upload import Upload


class ModelUpload(w.Box):
    """Calls `opened` with the model. A faulty file, or an InputError from `opened`, is shown as a message."""

    def __init__(self, opened: Callable[[Model], None], label: str = "Open a model file") -> None:
        self._opened = opened
        self.chooser = Upload(
            lambda data, name: self.load(name, data),
            label=label,
            kind="Model file",
            primary=False,
            hint="",
            limit=MAX_BYTES,
            too_large=f"This file is {TOO_LARGE}",
        )
        self.messages = Panel()
        super().__init__([self.chooser, self.messages], _dom_classes=["pe-tools"])

    def load(self, name: str, data: bytes) -> None:
        """Open a model file's content as if the user had chosen it."""

        def attempt() -> list[Any]:
            self._opened(model_from_bytes(data, name))
            return []

        self.messages.draw(attempt)


def set_apart(model: Model, others: Iterable[Model]) -> Model:
    """The model, renamed if need be: a copy that was edited by hand keeps its original's id and name."""
    others = list(others)
    model_id, name = model.id, model.name
    while any(model_id == other.id or name == other.name for other in others):
        model_id, name = f"{model_id[:70]}-copy", f"{name} (your file)"
    if model_id == model.id:
        return model
    renamed = model_from_fields(model.fields() | {"id": model_id, "name": name})
    return renamed.with_origin(model.origin) if model.origin else renamed
