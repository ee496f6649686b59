"""A Report as one page that needs no network, prints well, and holds no patient's row."""

import datetime
import json
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.glossary import GLOSSARY
from explorer.analysis.validation.report import Report
from explorer.errors import InputError
from explorer.figures import html
from explorer.figures.blocks import Block, plotly_js, serialise
from explorer.figures.validation import components, methods, patients
from explorer.figures.validation.calibration import calibration
from explorer.figures.validation.discrimination import discrimination
from explorer.figures.validation.measures import measures
from explorer.figures.validation.published import published
from explorer.figures.validation.reclassified import crossing, improvement, in_the_paper
from explorer.figures.validation.subgroups import subgroups
from explorer.figures.validation.summary import summary
from explorer.figures.validation.survival import survival
from explorer.figures.validation.usefulness import usefulness

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:">
<title>{{ title }}</title><style>{{ style }}
@page { margin: 14mm 12mm; @bottom-right { content: counter(page); font: 10px sans-serif; } }</style></head>
<body><main class="pe-page pe-report"><header><p class="pe-aside">Validation report · {{ date }}</p>
<h1>{{ title }}{{ badges }}</h1><p>{{ overview }}</p><p class="pe-aside">{{ caveat }}</p></header>
{% for heading, blocks in sections.items() %}
<section class="pe-part"><h2 class="pe-part-title">{{ heading }}</h2>
{% for block in blocks recursive %}
{% if block.kind == "html" %}<div class="pe-html">{{ block.html | safe }}</div>
{% elif block.kind == "row" %}<div class="{{ block.style }}">{{ loop(block.blocks) }}</div>
{% else %}<div class="pe-chart" role="img" aria-label="{{ block.text }}"
 data-figure="{{ dumps(block.figure) }}" style="height: {{ block.figure.layout.height }}px"></div>
{% endif %}
{% endfor %}</section>{% endfor %}</main>
"""
_LEFT_TO_AUTHORS = (
    "This report gives the items of the TRIPOD+AI reporting guideline that follow from the data. The authors "
    "must add: the background and aims; the setting, dates and eligibility; treatments; how outcomes and "
    "predictors were assessed, and whether blindly; ethical approval, funding, conflicts of interest, "
    "protocol and registration; patient involvement; data sharing; and the interpretation and limitations."
)
USUAL_SUBGROUPS = ("sex", "age")


def sections(report: Report, by: Sequence[str] = USUAL_SUBGROUPS) -> dict[str, list[Block]]:
    """`by` names the columns for subgroups. Those that the cohort lacks are passed over."""
    columns = [name for name in dict.fromkeys(by) if name in report.subgroup_columns]
    found: dict[str, list[Block]] = {
        "Summary": summary(report),
        "Data and participants": [*methods.data(report), *patients.patients(report)],
        "Models": methods.models(report),
        "Methods": methods.methods(report),
        "Performance": measures(report),
        "Reclassification": _reclassifications(report),
        "Risk groups": survival(report, coarse=True),
        "Discrimination": discrimination(report),
        "Calibration": calibration(report, coarse=True),
        "Clinical usefulness": usefulness(report),
        "Subgroups": [block for name in columns for block in subgroups(report, name)],
        "Beside the papers": published(report) if len(report.published()) else [],
        "Software, and how to repeat this": methods.software(report),
        "Left for the authors": [_LEFT_TO_AUTHORS],
        "What the measures mean": [components.facts(entry[:2] for entry in GLOSSARY.values())],
    }
    return {heading: blocks for heading, blocks in found.items() if blocks}


def _reclassifications(report: Report) -> list[Block]:
    blocks: list[Block] = []
    for name in list(report.predictions)[1:]:
        pair = f"From {components.title(report, report.reference)} to {components.title(report, name)}"
        usual = report.moves(name)
        for moves in [usual, report.moves(name, "group")] if usual.cuts else [usual]:
            blocks.append(html.heading(f"{pair}, by {'risk' if moves.cuts else 'group'}", 3))
            blocks += [*crossing(report, moves), *improvement(report, moves)]
        blocks += in_the_paper(report, usual)
    return blocks


def tables(report: Report, by: Sequence[str] = USUAL_SUBGROUPS) -> dict[str, pd.DataFrame]:
    """The report's tables, by names that are short enough for a workbook's sheets, after a list of them."""
    found = list(components.sheets(sections(report, by).values()))
    names = [f"{at} {sheet.name}"[:31] for at, sheet in enumerate(found, 1)]
    contents = pd.DataFrame({"sheet": names, "table": [sheet.name for sheet in found]})
    return {"Contents": contents} | {name: sheet.frame() for name, sheet in zip(names, found, strict=True)}


def page(report: Report, by: Sequence[str] = USUAL_SUBGROUPS) -> bytes:
    """In UTF-8. The scripts stay as bytes: as text, each copy of plotly.js would take up to 20 MB."""
    names = formats.listed([each.title for each in report.predictions.values()])
    content = html.render(
        _PAGE,
        title=f"{names} on {components.cohort_title(report.cohort)}",
        badges=components.badges(report),
        overview=patients.overview(report),
        caveat=html.CAVEAT,
        date=datetime.date.today().isoformat(),
        sections={heading: _unfolded(serialise(blocks)) for heading, blocks in sections(report, by).items()},
        dumps=lambda figure: json.dumps(figure, separators=(",", ":")),
        style=Markup(html.stylesheet()),
    )
    scripts = plotly_js().read_bytes(), Path(__file__).with_suffix(".js").read_bytes()
    return b"%b<script>%b</script><script>%b</script></body></html>" % (content.encode(), *scripts)


def _unfolded(blocks: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Paper has no clicks, so what a dashboard shows on request is open."""
    for block in blocks:
        if block["kind"] == "html":
            block["html"] = block["html"].replace("<details>", "<details open>")
        _unfolded(block.get("blocks", []))
    return list(blocks)


def write(report: Report, path: str | PathLike[str]) -> None:
    data = page(report)
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
