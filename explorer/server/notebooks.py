"""The notebooks that ship with the package, and those made for the diseases that a user adds."""

import json
from pathlib import Path
from typing import NamedTuple

from explorer.errors import InputError
from explorer.scoring.catalog_files import entries, read_entry

_PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package, and a clone beside it.
SHIPPED = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


class Copies(NamedTuple):
    copied: list[str]
    kept: list[str]


def notebook_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.ipynb"))


def generated_names() -> list[str]:
    """The notebooks of the catalog's diseases for which none is shipped."""
    names = [f"{id}.ipynb" for id in entries("diseases")]
    return [name for name in names if not (SHIPPED / name).exists()]


def disease_notebook(name: str) -> str:
    """The text of the notebook of this name, which opens a disease's page."""
    id = Path(name).stem
    source = f"import explorer\n\nexplorer.dashboard({id!r})"
    cell = {"cell_type": "code", "id": "page", "source": source, "metadata": {}, "outputs": []}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [cell | {"execution_count": None}],
        "metadata": {"kernelspec": kernel, "title": read_entry("diseases", id).get("name", id)},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1)


def copy_notebooks(folder: Path) -> Copies:
    """Copy the notebooks into `folder`. A file that is already there is never replaced."""
    result = Copies([], [])
    contents = {name: (SHIPPED / name).read_bytes() for name in notebook_names(SHIPPED)}
    contents |= {name: disease_notebook(name).encode() for name in generated_names()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            if (folder / name).exists():
                result.kept.append(name)
            else:
                (folder / name).write_bytes(content)
                result.copied.append(name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error
    return result
