import pytest

from explorer.widgets.compare import analysis
from explorer.widgets.compare.dashboard import Compare


@pytest.fixture(autouse=True)
def _quick_and_offline(monkeypatch, tmp_path):
    monkeypatch.setattr(analysis, "PAUSE", 0)
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))


@pytest.fixture
def page():
    page = Compare(resamples=0)
    yield page
    page.close()
