"""Builds Binder's environment from the last commit, as far as that is possible without Docker.

It installs packages from the network, so it runs only when named: pytest tests/browser/fresh_binder.py
"""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from explorer.cohorts.examples import tcga
from tests.browser import launch
from tests.browser.test_installs import expect_a_live_curve, run


class Built(NamedTuple):
    clone: Path
    python: Path
    output: str


@pytest.fixture(scope="module")
def built(tmp_path_factory, shared_data):
    folder = tmp_path_factory.mktemp("binder")
    clone, python = folder / "clone", folder / "env" / "bin" / "python"
    run("git", "clone", launch.ROOT, clone)
    assert (clone / "binder" / "runtime.txt").read_text().strip() == "python-{}.{}".format(*sys.version_info)
    run(sys.executable, "-m", "venv", folder / "env")
    run(python, "-m", "pip", "install", "--no-deps", "-r", "binder/requirements.txt", cwd=clone)
    with pytest.MonkeyPatch.context() as patch:
        # With the files already in the cache, postBuild downloads nothing.
        patch.setenv("EXPLORER_DATA", str(shutil.copytree(shared_data / "tcga_thyroid", folder / "data")))
        assert tcga.is_cached()
        patch.setenv("PATH", str(python.parent), prepend=os.pathsep)
        yield Built(clone, python, run("binder/postBuild", cwd=clone))


def test_the_pins_are_complete_and_the_cohort_loads(built):
    assert "No broken requirements" in built.output
    assert "could not be fetched" not in built.output


def test_a_dashboard_opens_under_a_prefix(built, open_page):
    with launch.jupyter(python=built.python, root=built.clone, cwd=built.clone) as site:
        page = open_page("sarcoma", site=site)
        expect_a_live_curve(page)
        page.close()


def test_the_command_works_when_installed_from_a_git_address(built, open_page):
    run(built.python, "-m", "pip", "install", "--no-deps", "--force-reinstall", f"git+{built.clone.as_uri()}")
    with launch.running([built.python.with_name("explorer"), "--no-browser"]) as site:
        page = open_page("sarcoma", site=site)
        expect_a_live_curve(page)
        page.close()
