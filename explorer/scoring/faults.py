"""What is wrong with a file's fields, in words."""

import re
from typing import Any

from pydantic import ValidationError

_MOST_FAULTS = 5
_REWORDED = {"missing": "this field is required", "extra_forbidden": "there is no such field"}
_PATH = re.compile(r"([\w.\[\]/-]+): (.*)", re.DOTALL)


def described(error: ValidationError) -> str:
    """For someone who edits the file, each fault with its field: `sums.score[2].ratio: ...`."""
    faults = map(_fault, error.errors()[:_MOST_FAULTS])
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults)


def described_by_label(error: ValidationError, fields: Any) -> str:
    """For someone who fills in a form and never sees the file, each fault with its row's label."""
    faults = []
    for field, message in map(_fault, error.errors()[:_MOST_FAULTS]):
        label = _label(fields, field)
        faults.append(f"{label}: {message}" if label else message)
    return "; ".join(dict.fromkeys(faults))


def _fault(error: Any) -> tuple[str, str]:
    """The field, counting entries from 1, and the message. A check across fields names its own."""
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    message = _REWORDED.get(error["type"], error["msg"].removeprefix("Value error, "))
    if not field and (named := _PATH.fullmatch(message)):
        return named[1], named[2]
    return field[1:], message


def _label(fields: Any, field: str) -> str:
    """The label or name of the innermost part on the way to a field, else the field's first word."""
    steps = re.findall(r"[^.\[\]]+", field)
    label, part = steps[0].replace("_", " ").capitalize() if steps else "", fields
    for step in steps:
        if isinstance(part, list) and step.isdigit() and int(step) <= len(part):
            part = part[int(step) - 1]
        elif isinstance(part, dict) and step in part:
            part = part[step]
        else:
            break
        if isinstance(part, dict) and (name := part.get("label") or part.get("name")):
            label = f"“{name}”"
    return label
