"""Noticing a model whose numbers were changed by hand, and that still cites a built-in model's authors."""

from collections.abc import Iterable
from typing import Any

from explorer.scoring.provenance import Change
from explorer.scoring.schema import ModelFile

_ARITHMETIC = {"sums", "groups", "curve", "competing", "probability", "outcomes"}
_WORDING = {"label", "note", "status", "withholds"}


def with_unrecorded_changes(spec: ModelFile, same_source: Iterable[ModelFile]) -> ModelFile:
    """`same_source` are the built-in models that have this one's citation."""
    originals = list(same_source)
    if spec.changes or not originals:
        return spec
    if any(_numbers(spec) == _numbers(original) for original in originals):
        return spec
    text = "Its numbers are not those of the built-in model with this source."
    return spec.model_copy(update={"changes": [Change(kind="edited", text=text)]})


def _numbers(spec: ModelFile) -> Any:
    return _without_wording(spec.model_dump(include=_ARITHMETIC))


def _without_wording(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _without_wording(value) for key, value in part.items() if key not in _WORDING}
    if isinstance(part, list):
        return [_without_wording(item) for item in part]
    return part
