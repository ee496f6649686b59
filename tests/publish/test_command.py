"""What `explorer publish` writes, and what it refuses."""

import base64
import json
from datetime import date

import pytest
from bs4 import BeautifulSoup

import explorer
from explorer.cli import main
from explorer.figures.html import CAVEAT
from explorer.publish import bundle
from explorer.publish.page import Page
from explorer.publish.runtime import FILES
from explorer.scoring.catalog import model_from_bytes
from tests.publish.helpers import MARKUP, fitted_models, need_runtime


def soup(*arguments):
    """The page without its runtime."""
    need_runtime()
    return BeautifulSoup(Page(*arguments).html(), "html.parser")


def test_the_largest_page_is_one_file_within_15_mb_that_can_be_written_again(tmp_path, capsys):
    need_runtime()
    path = tmp_path / "new folder" / "Breast.HTML"
    path.parent.mkdir()
    path.write_text(Page("sam").html(), encoding="utf-8")
    main(["publish", "Breast", "-o", str(path)])
    assert list(path.parent.iterdir()) == [path]
    assert 10e6 < path.stat().st_size <= 15e6
    assert str(path) in capsys.readouterr().out
    assert str(bundle.PACKAGE) not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sam", "fong", "-o", "page.html"], "different diseases"),
        (["sarcomma", "-o", "page.html"], "sarcomma is not a built-in model"),
        (["-o", "page.html"], "Name a disease"),
        (["sarcoma", "-o", "site/"], "ends in .html"),
        (["sarcoma", "-o", "index.html"], "index.html is not a page that was published"),
        (["-o", "."], "index.html is not a page that was published"),
        (["sarcoma", "-o", "index.html/page.html"], "cannot be written"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(arguments, message, tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.publish.site.fetch_runtime", lambda progress: None)
    monkeypatch.setattr("explorer.publish.page.fetch_runtime", lambda progress: None)
    monkeypatch.setattr(bundle, "scripts", dict)
    monkeypatch.setattr(bundle, "licences", dict)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "index.html").write_text("My course")
    with pytest.raises(SystemExit, match=message):
        main(["publish", *arguments])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"index.html": "My course"}


def test_it_names_its_sources_and_licences_and_offers_the_model_files():
    page = soup("sarcoma")
    colophon = page.select_one(".pe-colophon")
    assert CAVEAT in page.header.text
    assert date.today().isoformat() in colophon.text
    for id, link in zip(["sam", "sin"], colophon.select("a[download]"), strict=True):
        model = explorer.load_model(id)
        assert model.spec.citation.rstrip(".") in colophon.text
        assert model_from_bytes(base64.b64decode(link["href"].split(",")[1])).fields() == model.fields()
    assert {"published", "derived", "assumed"} <= {badge.text for badge in colophon.select(".pe-badge")}
    licences = {
        each.summary.text.split()[0].lower(): each.pre.text for each in colophon.select("details details")
    }
    embedded = {file.release[0].removesuffix("-basic-dist-min") for file in FILES.values()}
    assert embedded | {"prognosis", "python,"} == set(licences)
    assert min(map(len, licences.values())) > 900


def test_of_a_fitted_model_it_holds_only_the_file_and_text_stays_text():
    model = fitted_models()[0]
    page = soup(model)
    assert page == soup(model_from_bytes(model.to_toml().encode()))
    assert "secret" not in str(page.select_one("#start"))
    assert MARKUP in page.h1.text
    assert not page.select("img")
    assert len(page.select("script")) == 2


def test_an_edited_copy_stands_beside_its_original_and_a_repeat_counts_once():
    fields = explorer.load_model("sam").fields() | {"summary": "Mine"}
    links = soup([explorer.load_model(fields), "sarcoma", "sin"]).select("a[download]")
    assert [link.text for link in links] == ["sam-copy.toml", "sam.toml", "sin.toml"]


def test_it_starts_from_the_patient_given():
    patient = {"size_cm": 3, "necrosis": False}
    start = json.loads(soup("sin", patient).select_one("#start").text)
    assert json.loads(start["content"])["patient"] == patient | {"vascular_invasion": None}
    with pytest.raises(explorer.InputError, match="no input called 'size'"):
        Page("sin", {"size": 3})


def test_of_ones_own_catalog_it_takes_only_what_the_page_shows(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    for id in ("shown", "unpublished"):
        fields = explorer.load_model("sin").fields() | {"id": id, "name": id, "citation": ""}
        (tmp_path / "models" / f"{id}.toml").write_text(
            explorer.load_model(fields).to_toml(), encoding="utf-8"
        )
    monkeypatch.setenv("EXPLORER_CATALOG", str(tmp_path))
    start = soup(["shown", "sam"]).select_one("#start").text
    assert "shown" in start
    assert "unpublished" not in start
