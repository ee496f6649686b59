"""Fetching the runtime, from a loopback server that stands for jsDelivr and for pip's index."""

import hashlib
import os
import zipfile

import pytest

from explorer.cli import main
from explorer.errors import InputError
from explorer.publish import runtime
from explorer.publish.runtime import PinnedFile, fetch_runtime
from tests.publish.helpers import need_runtime, static_host


def pinned(path, **more):
    return PinnedFile(path.name, hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size, **more)


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """The served script, the served wheel and the paths asked for."""
    script = tmp_path / "served" / "engine@1.0" / "engine.mjs"
    wheel = tmp_path / "served" / "simple" / "tiny" / "tiny-1.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
    for path in (script, wheel):
        path.parent.mkdir(parents=True)
    script.write_bytes(b"x" * 200_000)
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        archive.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setattr(
        runtime, "FILES", {"script": pinned(script, npm="engine@1.0"), "wheel": pinned(wheel)}
    )
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with static_host(tmp_path / "served") as (address, asked):
        monkeypatch.setattr(runtime, "NPM_FILES", address)
        monkeypatch.setenv("PIP_INDEX_URL", f"{address}/simple")
        yield script, wheel, asked


def test_it_is_fetched_once_with_progress_and_again_only_if_damaged(makers):
    script, wheel, asked = makers
    steps, total = [], script.stat().st_size + wheel.stat().st_size
    fetch_runtime(lambda *step: steps.append(step))
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == ((0, total), (total, total))
    assert len(set(steps)) > 3
    assert runtime.FILES["wheel"].path.read_bytes() == wheel.read_bytes()

    asked.clear()
    fetch_runtime()
    assert asked == []
    runtime.FILES["script"].path.write_text("damaged")
    fetch_runtime()
    assert asked == ["/engine@1.0/engine.mjs"]
    assert runtime.missing_files() == []


@pytest.mark.parametrize("which", [0, 1])
def test_a_file_that_differs_from_its_pin_is_not_kept(makers, which):
    makers[which].write_bytes(makers[which].read_bytes() + b" ")
    with pytest.raises(InputError, match=f"{makers[which].name} could not be fetched: .* hash check"):
        fetch_runtime()
    assert not list(runtime.FILES.values())[which].path.exists()


def test_a_wheel_that_the_index_lacks_is_named(makers):
    makers[1].unlink()
    with pytest.raises(InputError, match=r"tiny-1\.0.* pip could not get it"):
        fetch_runtime()


def test_offline_the_command_says_what_is_needed_and_writes_nothing(makers, tmp_path, monkeypatch):
    with static_host(tmp_path) as (closed_soon, _):
        monkeypatch.setattr(runtime, "NPM_FILES", closed_soon)
    with pytest.raises(SystemExit, match=r"downloaded once \(0.2 MB to go\).*offline.*copy") as stop:
        main(["publish", "sarcoma", "-o", str(tmp_path / "page.html")])
    assert str(tmp_path / "cache" / "runtime") in str(stop.value)
    assert not (tmp_path / "page.html").exists()


def test_the_pinned_pydantic_is_for_the_pinned_core():
    need_runtime()
    pydantic, core = runtime.FILES["pydantic"], runtime.FILES["pydantic_core"]
    with zipfile.ZipFile(pydantic.path) as wheel:
        metadata = wheel.read(f"pydantic-{pydantic.release[1]}.dist-info/METADATA").decode()
    assert f"Requires-Dist: pydantic-core=={core.release[1]}\n" in metadata
