"""Bytecode goes into a page only from a Python that writes Pyodide's kind."""

import marshal
import tempfile
from importlib.util import MAGIC_NUMBER

from explorer.publish import bytecode

FILES = {"package/module.py": b"answer = 6 * 7", "package/data.toml": b"a = 1"}


def test_a_module_becomes_bytecode_that_names_no_folder_of_the_publisher(monkeypatch):
    monkeypatch.setattr(bytecode, "BYTECODE_MAGIC", MAGIC_NUMBER.hex())
    found, names = bytecode.compiled(FILES), {}
    assert sorted(found) == ["package/data.toml", "package/module.pyc"]
    exec(marshal.loads(found["package/module.pyc"][16:]), names)
    assert names["answer"] == 42
    assert tempfile.gettempdir().encode() not in found["package/module.pyc"]


def test_no_other_python_compiles(monkeypatch):
    monkeypatch.setattr(bytecode, "BYTECODE_MAGIC", "00000d0a")
    assert bytecode.compiled(FILES) == FILES
