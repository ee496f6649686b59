"""The public names: editors see them, each is documented, and the reference is current."""

import ast
import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import explorer
import explorer.widgets

ROOT = Path(__file__).parents[2]
PACKAGES = [explorer, explorer.widgets]
NAMES = [(package, name) for package in PACKAGES for name in package.__all__]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.__name__)
def test_editors_see_the_names_that_python_gives(package):
    tree = ast.parse(inspect.getsource(package))
    [for_editors] = (
        node for node in tree.body if isinstance(node, ast.If) and isinstance(node.test, ast.Name)
    )
    seen = {alias.asname: node.module for node in for_editors.body for alias in node.names}
    assert seen == {name: getattr(package, name).__module__ for name in dir(package)}
    with pytest.raises(AttributeError, match="no_such_name"):
        _ = package.no_such_name


@pytest.mark.parametrize(("package", "name"), NAMES, ids=[name for _, name in NAMES])
def test_a_public_name_documents_its_arguments(package, name):
    thing = getattr(package, name)
    assert thing.__doc__
    assert not thing.__doc__.startswith(f"{name}(")
    if inspect.isfunction(thing):
        assert [each for each in inspect.signature(thing).parameters if each not in thing.__doc__] == []


@pytest.mark.parametrize("name", explorer.widgets.__all__)
def test_a_widgets_example_runs_as_written(name):
    [test] = doctest.DocTestFinder(recurse=False).find(getattr(explorer.widgets, name), name, globs={})
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried > 0
    assert failed == 0


def test_importing_the_packages_loads_nothing_heavy():
    code = "import sys, explorer.widgets; print({'numpy', 'ipywidgets'} & set(sys.modules))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "set()"


def test_the_reference_is_current():
    """In a process of its own, since other tests may have loaded further kinds of result."""
    code = "import runpy; made = runpy.run_path('docs/make_reference.py'); "
    code += "assert made['reference']() == made['PATH'].read_text(encoding='utf-8')"
    checked = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, f"Run python docs/make_reference.py\n{checked.stderr}"
