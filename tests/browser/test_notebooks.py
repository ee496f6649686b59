"""Every notebook draws under Voilà and in JupyterLab, and so does what a lecturer may put in their own."""

import base64

import nbformat
import pytest
from playwright.sync_api import expect

from explorer.figures.notebook_folder import SHIPPED, notebook_names, pages_in
from tests.browser import launch
from tests.browser.notebook_pages import run_in_lab, wait_for_charts, wait_for_outputs
from tests.notebooks.own_lesson import follow_the_guide
from tests.notebooks.running import code_cells

TROUBLE = ".pe-error:visible, [data-mime-type='application/vnd.jupyter.stderr']"
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
OUTPUTS = [
    "import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1, 2]), {'title': '</script> Bars'})",
    "go.Figure(go.Scatter(y=[1, 2])).show()",
    "from IPython.display import Image, Math\nImage('dot.png')",
    "import pandas as pd\npd.DataFrame({'patients': [686]})",
    r"Math(r'\frac{a}{b}')",
]
INTERACTIVE = [
    """import ipywidgets as w, pandas as pd, plotly.graph_objects as go
from IPython.display import Image, Math, display

@w.interact(bars=(1, 5))
def draw(bars=2):
    display(Image("dot.png"), pd.DataFrame({"patients": [100 * bars]}))
    if bars > 2:
        display(Math(r"\\frac{a}{b}"))
    return go.Figure(go.Bar(y=[1] * bars))""",
    """dots = w.IntSlider(3, 1, 5, description="dots")
drawn = w.interactive_output(lambda dots: go.Figure(go.Scatter(y=[1] * dots)).show(), {"dots": dots})
w.Tab([dots, w.HBox([w.Label("Beside it"), drawn])], titles=["Slider", "Figure"])""",
]
BUSY_OUTPUT = """import ipywidgets
@ipywidgets.interact(lines=4)
def write(lines):
    for line in range(lines):
        display(f"Line {line}" + 5000 * " ")"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The shipped notebooks, a lesson made by the guide, and notebooks of other outputs."""
    folder = follow_the_guide(tmp_path_factory.mktemp("class")).parent
    (folder / "dot.png").write_bytes(base64.b64decode(DOT))
    text = (
        "# Our outputs\n\n![From text](dot.png) $x_1$ $$\\begin{aligned} a &= 1 \\\\ b &< 2 \\end{aligned}$$"
    )
    cells = [nbformat.v4.new_markdown_cell(text), *map(nbformat.v4.new_code_cell, OUTPUTS)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "outputs.ipynb")
    for name, sources in {"interactive": INTERACTIVE, "many-outputs": [BUSY_OUTPUT] * 15}.items():
        cells = [*map(nbformat.v4.new_code_cell, sources)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / f"{name}.ipynb")
    return folder


@pytest.fixture(scope="module")
def voila(folder, server_env):
    with launch.explorer("--notebooks", folder, "--debug", env=server_env) as site:
        yield site


@pytest.fixture(scope="module")
def lab(folder, server_env, tmp_path_factory):
    """It draws every cell, and not only those in sight."""
    settings = tmp_path_factory.mktemp("settings")
    tracker = settings / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    tracker.parent.mkdir(parents=True)
    tracker.write_text('{"windowingMode": "none"}')
    env = server_env | {"JUPYTERLAB_SETTINGS_DIR": str(settings)}
    with launch.jupyter("--LabApp.expose_app_in_browser=True", root=folder, env=env) as site:
        yield site


def expect_drawn(page, notebook):
    """Each cell that ends in an expression shows something, each chart draws, and an answer opens."""
    cells = code_cells(notebook)
    wait_for_outputs(page, cells)
    if any("Question(" in cell for cell in cells):
        page.get_by_role("button", name="Show the answer").first.click()
        expect(page.get_by_role("button", name="Hide the answer")).to_be_visible()
    # The kernel answers in order, so by now the widgets have been sent their charts and any errors.
    wait_for_charts(page)
    expect(page.locator(TROUBLE)).to_have_count(0)


@pytest.mark.parametrize("name", [*pages_in(SHIPPED), "lesson-9"])
def test_it_draws_under_voila(open_page, voila, folder, name):
    page = open_page(name, site=voila)
    expect_drawn(page, folder / f"{name}.ipynb")
    expect(page.get_by_role("navigation", name="Pages")).to_have_count(1)


@pytest.mark.parametrize("name", [*pages_in(SHIPPED), "lesson-9"])
def test_it_draws_in_jupyterlab(new_page, lab, folder, name):
    page = new_page()
    run_in_lab(page, lab, name)
    expect_drawn(page, folder / f"{name}.ipynb")
    problems = list(page.problems)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.close()
    page.problems[:] = problems  # JupyterLab complains of the kernel that has gone.


def test_figures_pictures_tables_and_latex_show_with_nothing_from_outside(open_page, voila):
    page = open_page("outputs", site=voila)
    expect(page.locator(".barlayer .point")).to_have_count(2)
    expect(page.locator(".scatterlayer .point")).to_have_count(2)
    for picture in (page.get_by_alt_text("From text"), page.locator(".jp-RenderedImage img")):
        expect(picture).to_have_js_property("naturalWidth", 1)
    expect(page.get_by_role("cell", name="686")).to_be_visible()
    expect(page.locator("mjx-container:visible")).to_have_count(3)
    expect(page.locator("mjx-merror")).to_have_count(0)


def test_they_show_in_an_output_widget_too_and_follow_its_controls(open_page, voila):
    page = open_page("interactive", site=voila)
    expect(page.locator(".barlayer .point")).to_have_count(2)
    expect(page.get_by_role("slider")).to_have_count(2)
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.locator(".barlayer .point")).to_have_count(3)
    expect(page.get_by_role("cell", name="300")).to_be_visible()
    expect(page.locator(".jp-RenderedImage img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("mjx-container:visible mjx-mfrac")).to_have_count(1)

    page.get_by_role("slider").last.press("ArrowRight")
    page.get_by_role("tab", name="Figure").click()
    expect(page.locator(".scatterlayer .point:visible")).to_have_count(4)


def test_a_page_of_many_output_widgets_finishes_running(open_page, voila):
    expect(open_page("many-outputs", site=voila).get_by_text("Line 3")).to_have_count(15)


def test_the_navigation_leads_to_a_notebook_of_ones_own(open_page, voila, folder):
    page = open_page("sarcoma", site=voila)
    expect(page.locator(".pe-header a")).to_have_count(len(notebook_names(folder)))
    page.get_by_text("Notebooks", exact=True).click()
    page.get_by_role("link", name="9. Nodes").click()
    expect(page).to_have_title("9. Nodes · Prognosis Explorer")
    page.wait_for_selector("body[data-ready]", state="attached")
    page.get_by_role("link", name="Lessons").click()
    expect(page.locator(".pe-link-card", has_text="Our outputs")).to_be_visible()


def test_a_folder_without_a_front_page_opens_on_its_first_notebook(new_page, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# Week 1")])
    nbformat.write(notebook, tmp_path / "week 1.ipynb")
    with launch.explorer("--notebooks", tmp_path, "--preheat", 0) as site:
        page = new_page()
        page.goto(site.base)
        expect(page.get_by_role("heading")).to_have_text("Week 1", use_inner_text=True)
        expect(page.locator(".pe-header a[href]")).to_have_count(1)
        page.close()
