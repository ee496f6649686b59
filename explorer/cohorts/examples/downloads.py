"""Fetching an example's public files into a cache. Each is pinned by its hash."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from explorer.cohorts.examples.catalog import Download, Example, find_example
from explorer.errors import InputError

Progress = Callable[[float], object]


def cache_folder() -> Path:
    """`EXPLORER_DATA` if that is set, or else the user's cache folder."""
    import pooch

    return Path(os.environ.get("EXPLORER_DATA") or pooch.os_cache("prognosis-explorer")).expanduser()


def download_size(id: str) -> int:
    """The bytes that must be fetched before an example can be loaded: 0 if it is bundled or cached."""
    return sum(download.size for download in _missing(find_example(id)))


def fetch(example: Example, progress: Progress | None = None) -> Path:
    """The folder that holds the example's downloads, after fetching any that is missing or fails its hash."""
    missing = _missing(example)
    total, before = sum(download.size for download in missing), 0
    for download in missing:
        _download(example, download, Meter(progress or (lambda share: None), before, download.size, total))
        before += download.size
    return cache_folder()


def _missing(example: Example) -> list[Download]:
    return [download for download in example.downloads if not _is_cached(download)]


def _is_cached(download: Download) -> bool:
    import pooch

    path = cache_folder() / download.name
    return path.is_file() and pooch.file_hash(str(path)) == download.sha256


@dataclass
class Meter:
    """The progress bar that pooch expects for one file, reporting the share done of all the files."""

    report: Progress
    before: int
    size: int
    size_of_all: int
    done: int = 0
    total: int = 0
    """Set by pooch."""

    def update(self, count: int) -> None:
        self.done = min(self.done + count, self.size)
        self.report((self.before + self.done) / self.size_of_all)

    def reset(self) -> None:
        """The share never goes back."""

    def close(self) -> None:
        """There is nothing to put away."""


def _download(example: Example, download: Download, meter: Meter) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=2**16, timeout=20)
    try:
        pooch.retrieve(download.url, download.sha256, download.name, cache_folder(), downloader=downloader)
        return
    except requests.exceptions.ChunkedEncodingError:
        cause = "the download was cut off. Try again"
    except requests.HTTPError:
        cause = "the server did not supply it. Try again later"
    except requests.RequestException:
        cause = "this computer seems to be offline. Connect and try again"
    except ValueError:
        cause = "what arrived failed its hash check, and was discarded. Try again"
    except OSError:
        cause = "the cache folder cannot be written to. Set EXPLORER_DATA to another folder"
    message = f"The file {download.name}, for {example.title}, could not be downloaded: {cause}"
    if example.stand_in:
        stand_in = find_example(example.stand_in)
        message += f", or use {stand_in.title}, the example {stand_in.id}, which needs no download"
    if (cache_folder() / download.name).exists():
        message += ". The copy in the cache folder failed its hash check"
    raise InputError(f"{message}.")
