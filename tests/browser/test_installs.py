"""The sarcoma dashboard, in each of the ways that it can be run."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from explorer.figures.notebook_folder import SHIPPED, notebook_names
from explorer.server.notebooks import copy_notebooks
from tests.browser import launch

CURVES = "JSON.stringify(document.querySelector('.pe-explorer .js-plotly-plot').data)"


def expect_a_live_curve(page):
    expect(page.locator(".pe-explorer .js-plotly-plot .js-line").first).to_be_attached()
    before = page.evaluate(CURVES)
    page.locator(".pe-input-size_cm [role=slider]").first.press("ArrowRight")
    page.wait_for_function(f"before => {CURVES} !== before", arg=before)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_under_binders_configuration_the_index_leads_to_a_live_dashboard(open_page, binder_site):
    page = open_page("index", site=binder_site)
    page.get_by_role("navigation").get_by_role("link", name="Sarcoma").click()
    expect_a_live_curve(page)
    assert launch.PREFIX + "voila/render/notebooks/sarcoma.ipynb" in page.url


def test_a_wheel_works_from_another_folder(open_page, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=launch.ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    target = tmp_path / "installed"
    run(sys.executable, "-m", "zipfile", "--extract", wheel, target)
    assert notebook_names(target / "explorer" / "notebooks") == notebook_names(SHIPPED)
    (target / "explorer" / "notebooks" / "sarcoma.ipynb").rename(
        target / "explorer" / "notebooks" / "moved.ipynb"
    )
    with launch.explorer("--preheat", 0, env={"PYTHONPATH": str(target)}) as site:
        # Only the wheel's copy has a page of this name.
        page = open_page("moved", site=site)
        expect_a_live_curve(page)
        page.close()


@pytest.mark.parametrize("name", ["sarcoma", "lesson-3"])
def test_the_same_notebook_works_in_jupyterlab(new_page, tmp_path, name):
    copy_notebooks(tmp_path)
    with launch.jupyter("--LabApp.expose_app_in_browser=True", root=tmp_path) as site:
        page = new_page(height=4000)  # a chart is drawn only while it is in sight
        page.goto(f"{site.base}lab/tree/{name}.ipynb?token={site.token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect_a_live_curve(page)
        page.close()
