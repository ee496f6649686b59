"""The notebooks that a folder offers as pages, and what each is called."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from explorer.scoring.catalog_files import entries

_PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package, and a clone beside it.
SHIPPED = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"

_HEADING = re.compile(r"\s*# +(.+)\n*")


class Notebook(NamedTuple):
    page: str
    """The file's name, without its suffix."""
    title: str
    opening: str = ""
    """Its first paragraph, in Markdown."""


def notebook_names(folder: Path) -> list[str]:
    """Those of the files, with lesson-10 after lesson-9. Hidden files are no pages."""
    names = [path.name for path in folder.glob("[!.]*.ipynb")]
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))


def generated_names() -> list[str]:
    """The notebooks of the catalog's diseases for which none is shipped."""
    names = [f"{id}.ipynb" for id in entries("diseases")]
    return [name for name in names if not (SHIPPED / name).exists()]


def pages_in(folder: Path) -> list[str]:
    """The name of every page that is served from this folder."""
    return [name.removesuffix(".ipynb") for name in dict.fromkeys(notebook_names(folder) + generated_names())]


def describe(folder: Path, page: str) -> Notebook:
    """Its title is `title` in its metadata, else the heading that opens its text, else its name."""
    title = text = ""
    try:
        content = json.loads((folder / f"{page}.ipynb").read_bytes())
        title = str(content["metadata"].get("title") or "")
        text = next(
            ("".join(cell["source"]) for cell in content["cells"] if cell["cell_type"] == "markdown"), ""
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass  # One damaged notebook must not take the navigation from the others.
    if heading := _HEADING.match(text):
        title, text = title or heading[1].strip(), text[heading.end() :]
    return Notebook(page, title or page.replace("-", " ").capitalize(), text.partition("\n\n")[0])
