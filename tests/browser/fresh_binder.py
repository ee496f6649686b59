"""Builds Binder's environment from the last commit, as far as that is possible without Docker.

The base is the Python packages of repo2docker's own lock file, at its versions, installed with pip.
It installs packages from the network, so it runs only when named: pytest tests/browser/fresh_binder.py
"""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

from explorer.cohorts.examples.downloads import download_size
from tests.browser import launch
from tests.browser.test_installs import expect_a_live_curve, run

REPO2DOCKER = "jupyter-repo2docker==2026.4.0"
LOCK = "repo2docker/buildpacks/conda/environment.py-3.11-linux-64.lock"
BASE = ["notebook", "jupyterhub", "jupyter-resource-usage", "jupyter-offlinenotebook", "ipywidgets"]


def install_repo2dockers_base(python, folder):
    run(python, "-m", "pip", "download", "--no-deps", "--dest", folder, REPO2DOCKER)
    with zipfile.ZipFile(next(folder.glob("*repo2docker*.whl"))) as wheel:
        locked = re.findall(r"/([a-z][\w-]*)-([\d.]+)-[^-/]+$", wheel.read(LOCK).decode(), re.MULTILINE)
    constraints = folder / "constraints.txt"
    constraints.write_text("".join(f"{name}=={version}\n" for name, version in locked))
    run(python, "-m", "pip", "install", "-c", constraints, *BASE)


class Built(NamedTuple):
    clone: Path
    python: Path
    output: str


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binder")
    clone, python = folder / "clone", folder / "env" / "bin" / "python"
    run("git", "clone", launch.ROOT, clone)
    assert (clone / "binder" / "runtime.txt").read_text().strip() == "python-{}.{}".format(*sys.version_info)
    run(sys.executable, "-m", "venv", folder / "env")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        install_repo2dockers_base(python, folder)
        run(python, "-m", "pip", "install", "-r", "binder/requirements.txt", cwd=clone)
        # No cache can be made below a file, so postBuild must do without the TCGA cohort, and asks no host.
        patch.setenv("EXPLORER_DATA", str(folder / "constraints.txt" / "data"))
        patch.setenv("PATH", str(python.parent), prepend=os.pathsep)
        output = run("binder/postBuild", cwd=clone)
        patch.setenv("EXPLORER_DATA", str(folder / "data"))
        yield Built(clone, python, output)


def test_the_pins_are_complete_and_the_build_outlives_a_failed_download(built):
    assert "notebook==7.4.7" in run(built.python, "-m", "pip", "freeze").split()
    assert "No broken requirements" in built.output
    assert "could not be fetched" in built.output


def test_the_pinned_packages_read_the_tcga_cohort(built, shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA", str(shutil.copytree(shared_data / "tcga_thyroid", tmp_path / "data")))
    assert download_size("tcga_thyroid") == 0
    run(built.python, "-c", "import explorer; explorer.load_example('tcga_thyroid')", cwd=tmp_path)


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
