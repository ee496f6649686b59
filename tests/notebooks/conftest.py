import pytest


@pytest.fixture(autouse=True)
def _nothing_downloaded(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path_factory.mktemp("downloads")))
