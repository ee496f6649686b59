"""A fifth disease, given as data alone."""

import json

import pytest
from playwright.sync_api import expect

from explorer.cli import main
from explorer.figures.charts import PALETTE, colours
from tests.browser import launch

DISEASE = """
name = "A made-up tumour"
short_name = "Made-up"
order = 0
summary = "Nobody has it."
models = ["toy"]

[inputs.size_cm]
kind = "number"
label = "Tumour size"
unit = "cm"
possible = [0, 40]
slider = [1, 10]
step = 1
default = 3
"""
MODEL = """
format = 2
id = "toy"
name = "Toy"
disease = "made_up"
endpoint = "overall survival"
outcome = "all_cause"
time_zero = "diagnosis"
eligible = "Nobody."
horizon = 5
citation = "Made up for a test"
summary = "Size alone."
inputs = ["size_cm"]
sums.score = [{ label = "Size", input = "size_cm", coefficient = 0.1, status = "assumed", note = "Made up" }]
curve = { status = "assumed", note = "Made up", times = [1, 5], baseline = [0.95, 0.8] }
"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalog")
    for path, text in {"diseases/made_up.toml": DISEASE, "models/toy.toml": MODEL}.items():
        (folder / path).parent.mkdir()
        (folder / path).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("serve", [launch.explorer, launch.binder])
def test_it_has_a_card_a_link_a_page_and_a_colour(catalog, open_page, serve):
    with serve(env={"EXPLORER_CATALOG": str(catalog)}) as site:
        page = open_page("index", site=site)
        expect(page.get_by_role("navigation").get_by_role("link").first).to_have_text("Made-up")
        page.get_by_role("link", name="Nobody has it. Toy").click()
        expect(page).to_have_title("A made-up tumour · Prognosis Explorer")
        expect(page.locator("[aria-current=page]")).to_have_text("Made-up")
        expect(page.locator(".js-plotly-plot .js-line").last).to_have_css("stroke", "rgb(0, 114, 178)")
        page.close()


def test_its_patients_are_recognised_and_validated_on_the_compare_page(catalog, open_page):
    rows = "".join(f"{1 + at % 9},{1 + at % 70},{at % 3 // 2}\n" for at in range(90))
    file = {"name": "toy.csv", "mimeType": "text/csv", "buffer": f"size_cm,months,died\n{rows}".encode()}
    with launch.explorer("--preheat", 0, env={"EXPLORER_CATALOG": str(catalog)}) as site:
        page = open_page("compare", site=site)
        page.get_by_role("button", name="Change cohort or upload").click()
        expect(page.locator(".pe-templates").get_by_role("button", name="made")).to_be_visible()
        page.get_by_label("Cohort file").set_input_files(file)
        page.get_by_label("Disease", exact=True).select_option("made_up")
        page.get_by_role("button", name="Use these patients").click()
        expect(page.get_by_role("checkbox", name="Toy")).to_be_checked()
        page.close()


def test_it_keeps_its_colour_and_is_among_the_notebooks_to_edit(catalog, tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_CATALOG", str(catalog))
    assert colours(["mine", "toy"]) == {"toy": PALETTE[0], "mine": PALETTE[1]}
    main(["notebooks", str(tmp_path)])
    assert (
        "dashboard('made_up')" in json.loads((tmp_path / "made_up.ipynb").read_text())["cells"][0]["source"]
    )
