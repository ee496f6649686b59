"""The notebooks that ship with the package."""

from pathlib import Path
from typing import NamedTuple

from explorer.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package, and a clone beside it.
SHIPPED = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


class Copies(NamedTuple):
    copied: list[str]
    kept: list[str]


def notebook_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.ipynb"))


def copy_notebooks(folder: Path) -> Copies:
    """Copy the notebooks into `folder`. A file that is already there is never replaced."""
    result = Copies([], [])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in notebook_names(SHIPPED):
            if (folder / name).exists():
                result.kept.append(name)
            else:
                (folder / name).write_bytes((SHIPPED / name).read_bytes())
                result.copied.append(name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error
    return result
