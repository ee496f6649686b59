"""What holds for every notebook that is shipped, and for a lesson written by the guide."""

import ast
import re
import sys
from pathlib import Path

import nbformat
import pytest

import explorer
import explorer.widgets
from explorer.cli import main
from explorer.figures.front_page import header, other_notebooks
from explorer.figures.notebook_folder import SHIPPED, notebook_names
from tests.notebooks.own_lesson import follow_the_guide
from tests.notebooks.running import answers, code_cells, inside, run, said

PUBLIC = {"explorer": explorer.__all__, "explorer.widgets": explorer.widgets.__all__}
LIBRARIES = {"IPython", "ipywidgets", "numpy", "pandas", "plotly", *sys.stdlib_module_names}
each_notebook = pytest.mark.parametrize("name", notebook_names(SHIPPED))


def private_names(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                modules = {each.name for each in names} - PUBLIC.keys()
                yield from (module for module in modules if module.split(".")[0] not in LIBRARIES)
            case ast.ImportFrom(module=module, names=names) if module.split(".")[0] not in LIBRARIES:
                yield from (each.name for each in names if each.name not in PUBLIC.get(module, ()))
            case ast.Attribute(value=ast.Name(id="explorer"), attr=name) if name not in explorer.__all__:
                yield name
            case ast.Attribute(attr=name) if name.startswith("_"):
                yield name


@pytest.mark.parametrize(
    "source",
    [
        "import explorer.stats",
        "from explorer.formats import percent",
        "explorer.scoring.model",
        "report._rows",
    ],
)
def test_a_private_name_is_noticed(source):
    assert list(private_names(source))


@each_notebook
def test_it_uses_only_public_names_and_holds_no_output(name):
    notebook = nbformat.read(SHIPPED / name, 4)
    nbformat.validate(notebook)
    assert [found for source in code_cells(SHIPPED / name) for found in private_names(source)] == []
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert "widgets" not in notebook.metadata
    links = re.findall(r"\]\((\S+\.ipynb)\)", " ".join(cell.source for cell in notebook.cells))
    assert set(links) <= set(notebook_names(SHIPPED))


@each_notebook
def test_it_runs_and_answers_its_questions(name):
    shown = run(SHIPPED / name)
    answers(shown)
    said(shown)
    assert shown


def test_a_lesson_written_by_the_guide_works_on_a_model_of_ones_own(tmp_path, monkeypatch):
    lesson = follow_the_guide(tmp_path)
    monkeypatch.chdir(lesson.parent)
    shown = run(lesson)
    form = inside(shown, explorer.widgets.PatientForm)[-1]
    answers(shown)
    form.value = {"age": 40, "size_cm": 5, "positive_nodes": 12}
    mine = explorer.load_model("mine.toml")
    for nodes in (12, 0):
        assert f"risk is {mine.predict(form.value | {'positive_nodes': nodes}).risk[0]:.0%}" in said(shown)
    assert "Our model" in said(shown)
    assert "9. Nodes Why they matter. The papers" in said(explorer.dashboard("lessons"))


@pytest.mark.parametrize("model", ["fong", "ajcc8", "predict21"])
def test_the_template_suits_other_kinds_of_model(tmp_path, model):
    copy = tmp_path / "copy.ipynb"
    copy.write_text(
        (SHIPPED / "template.ipynb").read_text("utf-8").replace('\\"sam\\"', f'\\"{model}\\"'), "utf-8"
    )
    shown = run(copy)
    assert "points" in answers(shown)
    assert explorer.load_model(model).title in said(shown)


def test_the_navigation_lists_the_notebooks_that_are_there(tmp_path, monkeypatch):
    main(["notebooks", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    Path("build.ipynb").unlink()
    Path("lesson-2.ipynb").rename("lesson-10.ipynb")
    Path("half saved.ipynb").write_text("{")
    heading = nbformat.v4.new_markdown_cell("# <b>Ours</b>")
    nbformat.write(nbformat.v4.new_notebook(cells=[heading]), "ours.ipynb")

    links = re.findall(r'href="(.+?)"', header("A page"))
    assert sorted(links) == sorted(name.replace(" ", "%20") for name in notebook_names(tmp_path))
    assert links.index("lesson-10.ipynb") == links.index("lesson-8.ipynb") + 1
    assert "&lt;b&gt;Ours" in header("A page")
    assert other_notebooks(tmp_path)[0].title == "Half saved"
    assert "Build a model" not in said(explorer.dashboard("index"))
    assert "Which model is better?" in said(explorer.dashboard("index"))


def test_away_from_the_notebooks_the_lessons_page_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "explorer notebooks" in said(explorer.dashboard("lessons"))
