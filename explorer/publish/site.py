"""Writing what `explorer publish` is asked for: one file, or a folder that is a site."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from explorer.errors import InputError
from explorer.figures.front_page import disease_card, link_cards
from explorer.figures.html import template
from explorer.publish import bundle
from explorer.publish.page import Page, frame, web_page
from explorer.publish.runtime import Progress, fetch_runtime
from explorer.scoring.diseases import disease_ids, diseases

_OUR_MARK = b'<meta name="generator" content="Prognosis Explorer">'


def publish(sources: Sequence[str], output: str, progress: Progress | None = None) -> list[Path]:
    """Write one page if `output` ends in .html, or else a site. Returns the files, the one to open first.

    A page is replaced only if it is one that was published before.
    """
    path = Path(output).expanduser()
    if path.suffix.lower() in (".html", ".htm") and not output.endswith(("/", os.sep)):
        if not sources:
            raise InputError(
                f"Name a disease ({', '.join(disease_ids())}) or some models for {output}, "
                "or give a folder for a site of every disease."
            )
        files = {path: web_page(sources, progress=progress)}
    elif sources:
        raise InputError(
            f"A page of {', '.join(sources)} is one file, so give a name that ends in .html, not {output}. "
            "For a folder with every disease, name no models."
        )
    else:
        files = {path / name: data for name, data in site_files(progress).items()}
    _write(files)
    return list(files)


def site_files(progress: Progress | None = None) -> dict[str, bytes]:
    """An index, a page for each disease, and the scripts that they share, by their place in the folder."""
    pages = {disease.id: Page(disease.id) for disease in diseases()}
    fetch_runtime(progress)
    scripts = bundle.scripts()
    # A script is named by its content, so that no browser pairs a new page with an old one from its cache.
    linked = {
        name: f"runtime/{name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.js"
        for name, text in scripts.items()
    }
    navigation = {disease.id: disease.short_name for disease in diseases()}
    cards = link_cards(map(disease_card, diseases()), extension="html")
    files = {
        "index.html": str(
            template("published/index", **frame("Cancer prognostic models", navigation), cards=cards)
        )
    }
    files |= {f"{id}.html": page.html(linked=linked, navigation=navigation) for id, page in pages.items()}
    files |= {linked[name]: text for name, text in scripts.items()}
    return {name: text.encode() for name, text in files.items()}


def _write(files: dict[Path, bytes]) -> None:
    try:
        for path in files:
            if path.suffix != ".js" and path.exists() and _OUR_MARK not in path.read_bytes():
                raise InputError(
                    f"{path} is not a page that was published from here. Move it, or write elsewhere."
                )
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be written: {error.strerror}.") from None
