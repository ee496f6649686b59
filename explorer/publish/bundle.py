"""The runtime and this package, trimmed and packed as scripts; and the licences of all that they hold.

A script is the one kind of file that a page opened from disk may load, so a single page and a site carry the
same ones. Each hands its content to static/start.js.
"""

import ast
import base64
import gzip
import json
import zipfile
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from importlib.metadata import distribution
from pathlib import Path

from explorer.publish.bytecode import compiled
from explorer.publish.runtime import FILES, PinnedFile

PACKAGE = Path(__file__).parents[1]
_NEVER_IMPORTED = ["*/", "*.pyi", "*.dist-info/*"]
_OWN_DATA = ["catalog/diseases/*.toml", "catalog/examples/*.toml", "catalog/models/*.toml", "figures/**/*.j2"]


def static(name: str) -> str:
    return (PACKAGE / "publish" / "static" / name).read_text(encoding="utf-8")


def scripts() -> dict[str, str]:
    """By name, in the order in which a page needs them. The runtime must have been fetched."""
    libraries = {name: data for wheel in _wheels() for name, data in _members(wheel).items()}
    contents = {
        **{name: FILES[name].path.read_bytes() for name in ("loader", "lock", "module", "wasm")},
        "standard_library": _archive(compiled(_members(FILES["standard_library"]))),
        "packages": _archive(compiled(libraries | own_files())),
    }
    # plotly.js is left as it is, so that the first curve waits for no unpacking.
    plotly = FILES["plotly"].path.read_text(encoding="utf-8")
    return {"plotly": f"{plotly}\nexplorerFiles.plotly.resolve(Plotly);"} | {
        name: f'explorerFiles.{name}.resolve("{_packed(data)}");' for name, data in contents.items()
    }


def licences() -> dict[str, str]:
    """The text of each licence, by the name and version of what it covers."""
    own, kept = distribution("prognosis-explorer"), PACKAGE / "publish" / "licences"
    version = FILES["wasm"].release[1]
    source = f"Its source code is at https://github.com/pyodide/pyodide/tree/{version}\n\n"
    found = {
        f"Prognosis Explorer {own.version}": own.read_text("licenses/LICENSE") or "",
        f"Pyodide {version}": source + (kept / "pyodide.txt").read_text(encoding="utf-8"),
        "Python, less some of its standard library": (kept / "python.txt").read_text(encoding="utf-8"),
        f"plotly.js {FILES['plotly'].release[1]}": FILES["plotly_licence"].path.read_text(encoding="utf-8"),
    }
    for wheel in _wheels():
        with zipfile.ZipFile(wheel.path) as archive:
            names = [
                name for name in archive.namelist() if fnmatchcase(name.upper(), "*.DIST-INFO/LICEN*[!/]")
            ]
            found[" ".join(wheel.release)] = "\n\n".join(archive.read(name).decode() for name in names)
    return found


def _wheels() -> list[PinnedFile]:
    return [file for file in FILES.values() if not file.npm]


def _members(file: PinnedFile) -> dict[str, bytes]:
    patterns = [*_NEVER_IMPORTED, *file.leave_out]
    with zipfile.ZipFile(file.path) as archive:
        names = [name for name in archive.namelist() if not any(fnmatchcase(name, each) for each in patterns)]
        return {name: archive.read(name) for name in names}


def own_files() -> dict[str, bytes]:
    """Of this package, the modules that a page's session can come to import, and the data that they read."""
    paths = {path for pattern in _OWN_DATA for path in PACKAGE.glob(pattern)}
    waiting = ["explorer.publish.session"]
    while waiting:
        name = waiting.pop()
        place = PACKAGE.parent.joinpath(*name.split("."))
        path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        # Some of what is imported is no module, and on some disks "Model" would find model.py.
        if name.split(".")[0] == PACKAGE.name and name.islower() and path.is_file() and path not in paths:
            paths.add(path)
            waiting += [name.rpartition(".")[0], *_imported(ast.parse(path.read_bytes()))]
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in sorted(paths)}


def _imported(node: ast.AST) -> Iterator[str]:
    """The full name of all that is imported within a node, except for type checkers."""
    match node:
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(str(module), names):
            yield from (module, *(f"{module}.{each.name}" for each in names))
        case ast.If(ast.Name("TYPE_CHECKING")):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imported(child)


def _archive(members: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's name and size, then the files.

    Python loads a module twice to import it from a zip, so static/worker.js writes each out as a file.
    """
    sizes = [(name, len(data)) for name, data in members.items()]
    return b"".join([json.dumps(sizes).encode(), b"\n", *members.values()])


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()
