import json
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.scoring.diseases import disease_ids
from explorer.widgets import links
from explorer.widgets.explore.disease import DiseasePage
from tests.dashboards.cases import STORED, settings_of
from tests.dashboards.reading import html, text

PAGE = "http://127.0.0.1:8866/voila/render/"
RELEASED = [case for path in sorted(STORED.glob("*/links*.json")) for case in json.loads(path.read_text())]


def opened(link):
    page = DiseasePage(link.partition(".")[0]).explorer
    page.panel._receive(None, {"kind": "open", "address": PAGE + link}, [])
    return page


@pytest.mark.parametrize("disease", disease_ids())
@settings(max_examples=8)
@given(data=st.data())
def test_a_link_and_the_address_restore_their_case(disease, data):
    page = DiseasePage(disease).explorer
    page.case.update(**data.draw(settings_of(page.case)))
    for link in (links.case_link(disease, **page.case.settings()), f"{disease}.ipynb?{page.panel.query}"):
        assert opened(link).case.settings() == page.case.settings()


@pytest.mark.parametrize("stored", RELEASED, ids=lambda stored: stored["link"][:6])
def test_links_made_by_every_release_open_whole(stored):
    page = opened(stored["link"])
    assert "could not be opened" not in text(page.panel)
    for name, wanted in stored["case"].items():
        found = getattr(page.case, name)
        # A page may have gained inputs since.
        assert ({key: found[key] for key in wanted} if isinstance(wanted, dict) else found) == wanted


def test_an_inputs_other_name_is_read():
    assert opened("sarcoma.ipynb?b.diameter=7&b.depth=subcutaneous&v=1").case.patient == {
        **dict.fromkeys(["grade", "necrosis", "vascular_invasion", "location"]),
        "size_cm": 7,
        "depth": "superficial",
    }


def test_an_older_link_passes_through_each_later_migration(monkeypatch):
    def months_to_years(fields, disease):
        return fields | {"horizon": str(float(fields["horizon"]) / 12)}

    monkeypatch.setattr(links, "MIGRATIONS", [*links.MIGRATIONS, months_to_years])
    assert opened("sarcoma.ipynb?horizon=60&v=1").case.horizon == 5
    assert opened(links.case_link("sarcoma", horizon=6)).case.horizon == 6


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("b.size_cm=1", "cut off"),
        ("b.size_cm=3&v=99", "newer release"),
        ("b.size_cm=3&v=1).", "damaged"),
        ("b.size_cm=-3&v=1", "Tumour size cannot be -3"),
        ("b.cea=3&v=1", "no input called cea"),
        ("b.size_cm=3&models=sam,rss1&v=1", "rss1 is not one of"),
        ("b.size_cm=3&horizon=11&v=1", "horizon cannot be 11"),
        ("horizon=soon&v=1", "not a number"),
        ("horizon=nan&v=1", "horizon cannot be"),
        ("view=%3Cimg%3E&v=1", "<img> is not one of"),
        ("b.size_cm=" + "1" * 5000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_link_opens_with_a_message_and_none_of_its_values(query, cause):
    page = opened(f"sarcoma.ipynb?{query}")
    assert cause in text(page.panel).partition("Below is the default patient")[0]
    assert page.case.patient == page.case.defaults


def test_the_servers_token_is_neither_a_case_nor_passed_on():
    page = opened("sarcoma.ipynb?token=secret")
    assert f'value="{PAGE}sarcoma.ipynb?' in html(opened("sarcoma.ipynb?view=share&v=1").panel)
    assert "could not be opened" not in text(page.panel)
    assert page.link().startswith(PAGE + "sarcoma.ipynb?b.size_cm=10&")
    assert "secret" not in page.link()


def test_on_binder_a_link_launches_a_new_session(monkeypatch):
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://binder.example/")
    monkeypatch.setenv("BINDER_REQUEST", "v2/gh/owner/repo/HEAD")
    address = "https://hub.example/user/me/voila/render/notebooks/sarcoma.ipynb?token=secret"
    link = urlsplit(links.shareable(address, "sarcoma", {"patient": {"size_cm": 8.5, "necrosis": None}}))
    assert (link.netloc, link.path) == ("binder.example", "/v2/gh/owner/repo/HEAD")
    assert parse_qs(link.query) == {
        "urlpath": ["voila/render/notebooks/sarcoma.ipynb?b.size_cm=8.5&b.necrosis=&v=1"]
    }
