"""The public widgets and results, each alone in a cell, under Voilà and in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

import explorer
from tests.browser import launch
from tests.browser.notebook_pages import run_in_lab, wait_for_outputs

CELLS = [
    """import ipywidgets as w
import explorer
from explorer.widgets import *
sam, cohort = explorer.load_model("sam"), explorer.load_example("lund_simulated")
report = explorer.validate(cohort, ["sin", "sam"], 10, resamples=0)
plain = w.HTML('<h2 id="plain">Not ours</h2>')
plain""",
    """form = PatientForm(sam)
live(lambda patient: [f"Risk **{sam.predict(patient).risk[0]:.3f}**", sam.plot(patient)], form)""",
    """Question("How large is it?", lambda: f"It is {form.value['size_cm']:g} cm.", follows=[form])""",
    """w.VBox([Explorer(["sam", "sin"])])""",
    """Reclassification(cohort, ["sin", "sam"], resamples=0)""",
    """live(lambda cut: report.moves("sam", cuts=[cut]).plot(), cut=(0.1, 0.9, 0.1))""",
    "SampleSize()",
    "CohortPicker()",
    """Compare("gbsg", "rotterdam", resamples=0)""",
    "sam",
    "cohort",
    """report.survival("sam")""",
    """explorer.fit_cox(cohort, ["size_cm", "necrosis"])""",
    "report",
]
STYLE = "node => ['fontFamily', 'fontSize', 'color', 'marginTop'].map((name) => getComputedStyle(node)[name])"
SIDE_BY_SIDE = """() => {
  const parts = [...document.querySelectorAll(".pe-explorer > *")];
  const [form, answers] = parts.map((each) => each.getBoundingClientRect());
  return answers.x > form.x + 300 && answers.width > 450;
}"""


@pytest.fixture
def folder(tmp_path):
    cells = [nbformat.v4.new_code_cell(cell) for cell in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "parts.ipynb")
    return tmp_path


@pytest.fixture(params=["voila", "jupyterlab"])
def page(request, folder, new_page, open_page):
    """Tall enough to hold every cell, since JupyterLab draws only those in sight."""
    if request.param == "voila":
        with launch.explorer("--notebooks", folder, "--preheat", 0) as site:
            page = open_page("parts", site=site, height=9000)
            yield page
            page.close()
        return
    with launch.jupyter("--LabApp.expose_app_in_browser=True", root=folder) as site:
        page = new_page(height=9000)
        run_in_lab(page, site, "parts")
        yield page
        page.close()


def test_each_widget_styles_itself_works_and_leaves_the_rest_alone(page):
    # Cells show in any order, so until they all have, the first of a kind may be another cell's.
    wait_for_outputs(page, CELLS)
    calculator = page.locator(".pe-following").first
    size = calculator.get_by_role("textbox", name="Tumour size")
    size.fill("4,5")
    size.press("Enter")
    sam = explorer.load_model("sam")
    patient = {name: each.default for name, each in sam.spec.inputs.items()} | {"size_cm": 4.5}
    expect(calculator.locator("strong")).to_have_text(f"{sam.predict(patient)['risk'][0]:.3f}")
    expect(calculator.locator(".scatterlayer .trace").first).to_be_attached()

    page.get_by_role("button", name="Show the answer").click()
    expect(page.get_by_text("It is 4.5 cm.")).to_be_visible()
    expect(size).to_have_value("4.5")
    size.fill("6")
    size.press("Enter")
    expect(page.get_by_text("It is 6 cm.")).to_be_visible()

    expect(page.locator(".pe-explorer .scatterlayer .trace").first).to_be_attached()
    page.wait_for_function(SIDE_BY_SIDE)

    cut_off = page.get_by_role("textbox", name="Cut-off 1").first
    cut_off.fill("35")
    cut_off.press("Enter")
    expect(page.locator(".pe-cross").first).to_contain_text("35 to under 60%")
    expect(page.locator(".annotation-text", has_text="With the event")).to_be_attached()
    expect(page.locator(".pe-result")).to_have_count(5)
    expect(page.locator(".pe-error:visible")).to_have_count(0)

    plain = page.locator("#plain")
    with_ours = plain.evaluate(STYLE)
    removed = page.evaluate(
        """[...document.querySelectorAll("style")]
        .filter((each) => each.textContent.includes(".pe-page"))
        .map((each) => each.remove()).length"""
    )
    assert removed > 0
    assert plain.evaluate(STYLE) == with_ours
