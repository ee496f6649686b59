"""What the written reports share: one self-contained page of blocks under headings."""

import datetime
import json
import platform
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from markupsafe import Markup

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.figures import html
from explorer.figures.blocks import Block, plotly_js, serialise
from explorer.figures.validation.labels import Setting, labels

_PACKAGES = ("prognosis-explorer", "survival", "numpy", "scipy", "pandas")


def document(kind: str, title: str, setting: Setting, overview: str, parts: dict[str, list[Block]]) -> bytes:
    """A page of blocks under headings. Its `title` should name any restriction, as `Cohort.label` does."""
    content = html.template(
        "validation/report",
        kind=kind,
        title=title,
        labels=labels(setting, with_restriction=False),
        overview=overview,
        caveat=html.CAVEAT,
        date=datetime.date.today().isoformat(),
        sections={heading: serialise(blocks) for heading, blocks in parts.items()},
        dumps=lambda figure: json.dumps(figure, separators=(",", ":")),
        style=Markup(html.stylesheet()),
    )
    # The scripts stay as bytes: as text, each copy of plotly.js would take up to 20 MB.
    scripts = plotly_js().read_bytes(), Path(__file__).with_name("report.js").read_bytes()
    return b"%b<script>%b</script><script>%b</script></body></html>" % (content.encode(), *scripts)


def provenance(cohort: Cohort) -> list[Block]:
    """Where the patients come from, and how their file was read."""
    blocks: list[Block] = [cohort.description]
    if cohort.notes:
        blocks += [html.heading("How the file was read", 3), html.bullets(cohort.notes)]
    if cohort.mappings:
        blocks += [html.heading("Mappings that the user confirmed", 3), html.bullets(cohort.mappings)]
    return blocks


def software(script: str) -> list[Block]:
    """The versions in use, and the Python that repeats the work."""
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    return [
        f"Python {platform.python_version()}, {', '.join(versions)}.",
        html.template("validation/code", script=script),
    ]


def save(page: bytes, path: str | PathLike[str]) -> None:
    try:
        Path(path).write_bytes(page)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
