"""The notebooks that ship with the package, and those made for the diseases that a user adds."""

import json
from pathlib import Path
from typing import NamedTuple

from explorer.errors import InputError
from explorer.figures.notebook_folder import SHIPPED, generated_names, notebook_names
from explorer.scoring.catalog_files import read_entry


class Copies(NamedTuple):
    copied: list[str]
    kept: list[str]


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
