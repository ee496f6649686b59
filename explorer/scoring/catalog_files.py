"""Where the catalog's files are: in the package, and in a folder of the user's own."""

import os
import tomllib
from pathlib import Path
from typing import Any

from explorer.errors import InputError

BUILT_IN = Path(__file__).parent.parent / "catalog"


def entries(kind: str) -> dict[str, Path]:
    """The files of one kind ("models", "diseases", "examples", ...) by id, in alphabetical order.

    `EXPLORER_CATALOG` may name a second folder laid out like the built-in one. Its files are added, and
    never replace a built-in one, whose id stands in links and reports.
    """
    found = {path.stem: path for path in (BUILT_IN / kind).glob("*.toml")}
    if own := os.environ.get("EXPLORER_CATALOG"):
        for path in Path(own, kind).glob("*.toml"):
            if path.stem in found:
                raise InputError(f"{path} has the id of a built-in entry. Give the file another name.")
            found[path.stem] = path
    return dict(sorted(found.items()))


def read_entry(kind: str, id: str) -> dict[str, Any]:
    """The fields of one catalog file."""
    path = entries(kind)[id]
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path.name} is not valid TOML in UTF-8: {error}.") from None
