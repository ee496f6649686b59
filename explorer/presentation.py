"""How a result reaches its figures, without the layers below `figures/` importing them.

This is the arrangement of pandas' plotting backend. A result asks for a view by name, as in
`present("validation_report", self)`. The package's `__init__` says which function makes each view, and
that function's module is imported on first use.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

_makers: dict[str, str] = {}


def register(makers: Mapping[str, str]) -> None:
    """Name the function, as "module:function", that makes each view."""
    _makers.update(makers)


def present(view: str, *arguments: Any, **keywords: Any) -> Any:
    """Call the function that makes `view`."""
    return resolve_name(_makers[view])(*arguments, **keywords)
