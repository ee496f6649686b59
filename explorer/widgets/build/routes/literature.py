"""A score from odds ratios that the user types from a paper's table."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from explorer.analysis.building.literature import literature_score
from explorer.analysis.building.odds_ratios import Finding
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import scores
from explorer.formats import listed
from explorer.scoring.inputs import Input
from explorer.widgets.build import suggestions
from explorer.widgets.build.forms import UnfinishedForm, read_number
from explorer.widgets.build.route import Built, Context, Job, Route, default_name, optimism_view, views
from explorer.widgets.core.jobs import Progress

_COMBINATIONS = {"sum": "the ratios", "log": "their logarithms"}
_VIEWS = {"Cut-off": scores.cut_off, "Points": scores.points}
_TRAILING_INTERVAL = re.compile(r"\s*(\(.*\)|\[.*\]|\s[\d.,]+\s*(–|-|to)\s*[\d.,]+)\s*$")
"""As in "2.69 (2.06–3.50)", or in two cells pasted from a paper's table."""


@dataclass(frozen=True)
class FindingRow:
    column: str
    cut: str = ""
    """For a number, such as "> 2"."""
    ticked: dict[str, bool] = field(default_factory=dict)
    """For anything else, by the keys of `_levels`."""
    ratio: str = ""


@dataclass(frozen=True)
class LiteratureForm:
    findings: dict[str, FindingRow]
    """By a running number, since a column can have several findings."""
    combine: str = "sum"
    cut_off: str = ""


class LiteratureRoute(Route[LiteratureForm]):
    id = "literature"
    title = "Score from odds ratios"
    about = (
        "Type in published odds ratios. For each, tick the levels that it is for, or type a cut such as > 2. "
        "Everyone else counts as 1."
    )

    def subject(self, context: Context) -> Hashable:
        """A paper's ratios are the same whichever patients they are tried on."""
        return None

    def suggest(self, context: Context) -> LiteratureForm:
        findings = {}
        for number, (column, finding, ratio) in enumerate(
            suggestions.odds_ratios(context.cohort, context.usable)
        ):
            if isinstance(finding, str):
                findings[str(number)] = FindingRow(column, cut=finding, ratio=ratio)
            else:
                ticked = dict.fromkeys(map(_level_key, finding), True)
                findings[str(number)] = FindingRow(column, ticked=ticked, ratio=ratio)
        return LiteratureForm(findings)

    def columns(self, form: LiteratureForm) -> list[str]:
        return _columns(form)

    def add_row(self, form: LiteratureForm, rows: str, column: str) -> LiteratureForm:
        number = max(map(int, form.findings), default=-1) + 1
        return replace(form, findings=form.findings | {str(number): FindingRow(column)})

    def fields(self, form: LiteratureForm, context: Context) -> list[Block]:
        return [
            build_page.section(_finding_row(key, form, context) for key in form.findings),
            build_page.adder("Add a finding", "findings", context.columns_except()),
            build_page.labelled(
                "Add up", build_page.select("Add up", ("combine",), _COMBINATIONS, form.combine)
            ),
            build_page.labelled(
                "High risk from",
                build_page.text_box("High risk from", ("cut_off",), form.cut_off, "the best cut-off by ROC"),
            ),
            build_page.button("Clear the table", "set", path=["findings"], value={}),
        ]

    def job(self, form: LiteratureForm, context: Context) -> Job:
        ratios = _read_ratios(form, context)
        cut_off = read_number(form.cut_off, "High risk from") if form.cut_off.strip() else None

        def work(_: Progress) -> Built:
            score = literature_score(
                ratios, context.cohort, context.horizon, combine=form.combine, cut=cut_off
            )
            fate = "chosen afresh" if score.searched else "kept"
            repeated = f"These figures are for the two risk groups. The cut-off was {fate}"
            shown = views(score, _VIEWS) | optimism_view(score, repeated)
            name = default_name("My score", context.cohort)
            return Built(score.to_model, name, scores.score_headline(score), shown)

        return work


def _level_key(value: object) -> str:
    """The same in every cohort, so that a tick keeps its meaning when the cohort changes."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _levels(input_spec: Input, row: FindingRow) -> dict[str, str]:
    """The titles of the levels to tick, with any ticked one that this cohort lacks."""
    levels = {_level_key(value): input_spec.show(value) for value in input_spec.choices}
    lacking = [key for key in _ticked(row) if key not in levels]
    return levels | {key: f"{key.replace('_', ' ')} (not in this cohort)" for key in lacking}


def _ticked(row: FindingRow) -> list[str]:
    return [key for key, is_ticked in row.ticked.items() if is_ticked]


def _finding_row(key: str, form: LiteratureForm, context: Context) -> Block:
    row, path = form.findings[key], ("findings", key)
    label, input_spec = context.label(row.column), context.usable.get(row.column)
    ratio = build_page.text_box(f"Odds ratio of {label}", (*path, "ratio"), row.ratio, "ratio", "pe-ratio")
    if input_spec is None:
        controls = [build_page.remark("" if context.has(row.column) else "not in this cohort"), ratio]
    elif input_spec.kind == "number":
        controls = [build_page.text_box(f"Finding of {label}", (*path, "cut"), row.cut, "such as > 2"), ratio]
    else:
        levels = _levels(input_spec, row)
        controls = [ratio, build_page.ticks(f"Levels of {label}", (*path, "ticked"), levels, _ticked(row))]
    return build_page.row(context.title(row.column), label, controls, "findings", key)


def _read_ratios(form: LiteratureForm, context: Context) -> dict[str, dict[Finding, float]]:
    if not form.findings:
        raise UnfinishedForm("Add a finding and its odds ratio to begin.")
    if lacking := [context.label(name) for name in _columns(form) if name not in context.usable]:
        raise InputError(
            f"These patients have no usable column for {listed(lacking)}. Your odds ratios are kept: "
            "remove those findings, or change the cohort."
        )
    ratios: dict[str, dict[Finding, float]] = {}
    for row in form.findings.values():
        input_spec = context.usable[row.column]
        finding = _read_finding(row, input_spec)
        if not row.ratio.strip():
            raise UnfinishedForm(f"Type the odds ratio for {input_spec.label}, and press Enter.")
        of_column = ratios.setdefault(row.column, {})
        if finding in of_column:
            raise InputError(f"{input_spec.label} has the same finding twice. Change or remove one.")
        of_column[finding] = read_number(_TRAILING_INTERVAL.sub("", row.ratio), input_spec.label)
    return ratios


def _columns(form: LiteratureForm) -> list[str]:
    return list(dict.fromkeys(row.column for row in form.findings.values()))


def _read_finding(row: FindingRow, input_spec: Input) -> Finding:
    if input_spec.kind == "number":
        if not row.cut.strip():
            raise UnfinishedForm(f"Type where the odds ratio for {input_spec.label} applies, such as > 2.")
        return row.cut.strip()
    if not _ticked(row):
        raise UnfinishedForm(f"Tick the levels of {input_spec.label} that the odds ratio is for.")
    return tuple(key for key in _levels(input_spec, row) if key in _ticked(row))
