"""A Report as one page that needs no network, prints well, and holds no patient's row."""

from collections.abc import Sequence
from os import PathLike

import pandas as pd

from explorer import formats
from explorer.analysis.validation.glossary import terms_used
from explorer.analysis.validation.recipe import to_python
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.document import document, provenance, save, software
from explorer.figures.validation import components, methods, patients
from explorer.figures.validation.calibration import calibration
from explorer.figures.validation.discrimination import discrimination
from explorer.figures.validation.labels import source
from explorer.figures.validation.measures import measures
from explorer.figures.validation.published import published
from explorer.figures.validation.reclassified import crossing, improvement, in_the_paper
from explorer.figures.validation.subgroups import subgroups
from explorer.figures.validation.summary import summary
from explorer.figures.validation.survival import survival
from explorer.figures.validation.usefulness import usefulness

_LEFT_TO_AUTHORS = (
    "This report gives the items of the TRIPOD+AI reporting guideline that follow from the data. The authors "
    "must add: the background and aims; the setting, dates and eligibility; treatments; how outcomes and "
    "predictors were assessed, and whether blindly; ethical approval, funding, conflicts of interest, "
    "protocol and registration; patient involvement; data sharing; and the interpretation and limitations."
)
_USUAL_SUBGROUPS = ("sex", "age")


def usual_subgroups(report: Report) -> list[str]:
    """Sex and age, as far as the cohort has them."""
    return [name for name in report.subgroup_columns if str(name).casefold() in _USUAL_SUBGROUPS]


def sections(report: Report, by: Sequence[str] | None = None) -> dict[str, list[Block]]:
    """The report's blocks under their headings. `by` names the columns for subgroups."""
    columns = usual_subgroups(report) if by is None else dict.fromkeys([by] if isinstance(by, str) else by)
    found: dict[str, list[Block]] = {
        "Summary": summary(report),
        "Data and participants": [*provenance(report.cohort), *patients.patients(report)],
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
        "Software, and how to repeat this": software(to_python(report, shareable=True)),
        "Left for the authors": [_LEFT_TO_AUTHORS],
        "What the measures mean": [components.facts(entry[:2] for entry in terms_used(report.has_time))],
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


def tables(report: Report, by: Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
    """The report's tables, by names that are short enough for a workbook's sheets, after a list of them."""
    found = list(components.sheets(sections(report, by).values()))
    names = [f"{at} {sheet.name}"[:31] for at, sheet in enumerate(found, 1)]
    contents = pd.DataFrame({"sheet": names, "table": [sheet.name for sheet in found]})
    contents["source"] = source(report)
    return {"Contents": contents} | {name: sheet.frame() for name, sheet in zip(names, found, strict=True)}


def page(report: Report, by: Sequence[str] | None = None) -> bytes:
    """The whole report, in UTF-8."""
    names = formats.listed([each.title for each in report.predictions.values()])
    title = f"{names} on {report.cohort.label}"
    return document("Validation report", title, report, patients.overview(report), sections(report, by))


def write(report: Report, path: str | PathLike[str], by: Sequence[str] | None = None) -> None:
    save(page(report, by), path)
