"""The pinned files that let a browser run Python, and fetching them into the cache."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pooch
import requests

from explorer.cohorts.examples.downloads import Meter, cache_folder
from explorer.errors import InputError

Progress = Callable[[int, int], object]
"""Takes the bytes fetched so far, and those to fetch in all."""

NPM_FILES = "https://cdn.jsdelivr.net/npm"
_PINS = tomllib.loads(Path(__file__).with_name("runtime.toml").read_text(encoding="utf-8"))
PYTHON_VERSION: str = _PINS["python"]
BYTECODE_MAGIC: str = _PINS["bytecode_magic"]


@dataclass(frozen=True)
class PinnedFile:
    """One entry of runtime.toml."""

    name: str
    sha256: str
    size: int
    npm: str = ""
    leave_out: list[str] = field(default_factory=list)

    @property
    def path(self) -> Path:
        """Its place in the cache."""
        return runtime_folder() / (self.npm or "wheels") / self.name

    @property
    def release(self) -> list[str]:
        """The name and version of its package."""
        return self.npm.split("@") if self.npm else self.name.split("-")[:2]

    def is_cached(self) -> bool:
        return self.path.is_file() and pooch.file_hash(str(self.path)) == self.sha256


FILES = {key: PinnedFile(**fields) for key, fields in _PINS["files"].items()}


def runtime_folder() -> Path:
    return cache_folder() / "runtime"


def missing_files() -> list[PinnedFile]:
    """Those that are not in the cache, or fail their hash there."""
    return [file for file in FILES.values() if not file.is_cached()]


def fetch_runtime(progress: Progress | None = None) -> None:
    """Put whatever is missing into the cache. With nothing missing, the network is not used."""
    missing = missing_files()
    total, before = sum(file.size for file in missing), 0

    def report(share: float) -> None:
        if progress:
            progress(round(share * total), total)

    for file in missing:
        report(before / total)
        if cause := _fetch(file, Meter(report, before, file.size, total)):
            raise InputError(
                f"A web page carries its own Python, which is downloaded once ({total / 1e6:.1f} MB to go). "
                f"{file.name} could not be fetched: {cause}. To work without the internet, copy the "
                f"“runtime” folder from the cache of a computer that has published, to {runtime_folder()}."
            )
        before += file.size
        report(before / total)


def _fetch(file: PinnedFile, meter: Meter) -> str:
    """Why the file could not be fetched, or nothing if it was."""
    pooch.get_logger().setLevel("WARNING")
    if file.npm:
        source = f"{NPM_FILES}/{file.npm}/{file.name}"
        downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=2**16, timeout=20)
    else:
        source, downloader = file.name, _download_wheel
    try:
        pooch.retrieve(source, file.sha256, file.name, file.path.parent, downloader=downloader)
    except requests.HTTPError:
        return "the server did not supply it. Try again later"
    except requests.RequestException:
        return "this computer seems to be offline. Connect and try again"
    except subprocess.CalledProcessError:
        return "pip could not get it from its package index. Connect and try again"
    except ValueError:
        return "what arrived failed its hash check, and was discarded. Try again"
    except OSError:
        return "the cache folder cannot be written to. Set EXPLORER_DATA to another folder"
    return ""


def _download_wheel(name: str, output: str, _: object) -> None:
    """A downloader for pooch. pip knows the user's index, which in a hospital is often a mirror."""
    package, version, *_tags, platform = name.removesuffix(".whl").split("-")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", f"{package}=={version}", f"--dest={folder}"]
        options = ["--no-deps", "--only-binary=:all:", "--no-input", "--retries=1"]
        target = [f"--platform={platform}", f"--python-version={PYTHON_VERSION}"]
        subprocess.run([*command, *options, *target], check=True, capture_output=True)
        shutil.copyfile(next(Path(folder).iterdir()), output)
