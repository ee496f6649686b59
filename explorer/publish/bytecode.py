"""Compiling a page's modules beforehand, which spares every reader's browser most of its start."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from explorer.publish.runtime import BYTECODE_MAGIC, PYTHON_VERSION


def compiler() -> str | None:
    """A Python whose bytecode Pyodide can run: this one, or else one on PATH."""
    ask = "import importlib.util; print(importlib.util.MAGIC_NUMBER.hex())"
    for python in filter(None, [sys.executable, shutil.which(f"python{PYTHON_VERSION}")]):
        answer = subprocess.run([python, "-I", "-S", "-c", ask], capture_output=True, text=True)
        if answer.stdout.strip() == BYTECODE_MAGIC:
            return python
    return None


def compiled(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files with bytecode in place of each module. With no `compiler`, they stay as they are."""
    python = compiler()
    if python is None:
        return dict(files)
    modules = [name for name in files if name.endswith(".py")]
    with tempfile.TemporaryDirectory() as folder:
        for name in modules:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(files[name])
        # Without docstrings and column numbers, bytecode packs nearly as small as its source.
        command = [python, "-I", "-S", "-OO", "-Xno_debug_ranges", "-m", "compileall", "-q", "-b"]
        options = ["--invalidation-mode=unchecked-hash", "-s", folder]
        subprocess.run([*command, *options, folder], check=True, capture_output=True)
        bytecode = {f"{name}c": Path(folder, f"{name}c").read_bytes() for name in modules}
    return {name: data for name, data in files.items() if not name.endswith(".py")} | bytecode
