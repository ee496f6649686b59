"""The papers' notebooks run, label simulated figures, and say in words only what their cells show."""

import ast
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import plotly.graph_objects as go
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(autouse=True)
def _nothing_downloaded(monkeypatch, tmp_path):
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))


def run(paper):
    """The notebook's variables, and what its cells show."""
    names, shown = {}, []
    for cell in nbformat.read(FOLDER / f"paper-{paper}.ipynb", 4).cells:
        if cell.cell_type == "code":
            *steps, last = ast.parse(cell.source).body
            if not isinstance(last, ast.Expr):
                exec(cell.source, names)
                continue
            exec(compile(ast.Module(steps, []), cell.id, "exec"), names)
            shown.append(eval(compile(ast.Expression(last.value), cell.id, "eval"), names))
    return names, shown


def as_text(output):
    if isinstance(output, go.Figure):
        return " ".join(note.text for note in output.layout.annotations)
    if hasattr(output, "_repr_markdown_"):
        return output.data
    return output._repr_html_().rpartition("</style>")[2]


@pytest.mark.parametrize("paper", ["sarcoma", "liver", "thyroid"])
def test_every_output_about_simulated_patients_says_so(paper):
    _, shown = run(paper)
    assert sum(isinstance(each, pd.DataFrame) and "published" in each.to_csv() for each in shown) >= 4
    unlabelled = [each for each in shown if "simulated" not in as_text(each).lower()]
    # One patient's curve in the sarcoma notebook, and the thyroid paper's odds ratios, use no cohort.
    kinds = {"sarcoma": [go.Figure], "liver": [], "thyroid": [pd.DataFrame]}
    assert [type(each) for each in unlabelled] == kinds[paper]


def test_the_sarcoma_notebooks_ratios_line_up_and_its_shortcut_is_pessimistic():
    names, _ = run("sarcoma")
    weights = [term.ratio.value for term in names["sam"].spec.sums["score"]]
    assert names["ratios"]["published"].tolist() == weights
    assert [term.split(":")[0] for term in names["ratios"].index] == names["FINDINGS"]
    assert names["survival"].mean() == pytest.approx(0.71, abs=0.015)
    assert names["shortcut"].predict(names["helsinki"].data, 10)["survival"].mean() < 0.66
    assert names["unrelated"].sum() == 6


def test_the_liver_notebook_counts_243_and_its_limits_average_the_models_weight():
    names, _ = run("liver")
    assert names["counts"] == [305, 62, 243]
    assert names["screened"]["covariate"].tolist() == list(names["PUBLISHED"])
    assert names["fit"].table().set_index("term").filter(like="interval", axis=0)["ratio"].item() < 1
    assert names["implied"][:3] == ["0.63", "0.47", "0.39"]


def test_on_the_real_patients_the_thyroid_notebook_shows_what_its_text_says(shared_data, tmp_path):
    shutil.copytree(shared_data / "tcga_thyroid", tmp_path / "cache")
    names, shown = run("thyroid")
    assert not any("simulated" in as_text(each).lower() for each in shown)
    arithmetic, c = names["arithmetic"], names["beside"].loc["harrell_c"].droplevel("against")
    assert arithmetic["ours"].tolist() == pytest.approx(arithmetic["published"].tolist(), abs=0.005)
    assert names["patients"].loc["Patients"].tolist() == [364, 365]
    assert c.loc[["rss2", "ata2015"], ["ours", "published"]].round(2).values.tolist() == [
        [0.72, 0.56],
        [0.66, 0.59],
    ]
    assert names["cut_offs"].loc["RSS1", "ours"] == pytest.approx(13.93, abs=0.15)
    assert names["cut_offs"].loc["RSS2", "ours"] > 3
