"""Every use, in Python, of what other projects do not document. Check these after an upgrade.

The page template's `internals.html` is the same for the browser.
"""

import sys
from typing import Any


def skip_unused_imports() -> None:
    """Make two optional packages look absent, so that starting up does not pay for them.

    jsonschema compiles rfc3987_syntax's grammar, and ipykernel loads its debugger.
    """
    for name in ("rfc3987_syntax", "debugpy"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def forbid_new_widgets(kernel: Any) -> None:
    """A visitor may use the page's widgets, but not create others."""
    kernel.comm_manager.targets.pop("jupyter.widget", None)


def claimed_parts(message: bytes, has_subprotocol: bool) -> int:
    """How many parts a binary socket message says that it has, in either of Jupyter's protocols."""
    return int.from_bytes(message[:8], "little") if has_subprotocol else int.from_bytes(message[:4])
