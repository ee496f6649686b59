"""The answer in plain words: which model ranks better, whether the risks are right, and the caveats."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from explorer.analysis.validation.caveats import ABOUT_RISKS
from explorer.analysis.validation.glossary import glossary
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.summary import calibration_sentences
from explorer.analysis.validation.verdicts import CalibrationVerdict, PairVerdict
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.validation.components import swatch, title
from explorer.formats import listed, number


class _Answer(NamedTuple):
    parts: list[tuple[str, str]]
    """Each a model or a phrase in large type, and what follows it in small."""
    can_tell: bool = False


class _Card(NamedTuple):
    question: str
    answer: _Answer
    sentences: list[str]
    brief: str = ""
    """Stands for the sentences when there are too many to read at a glance."""
    cautions: Sequence[str] = ()


def summary(report: Report, pending: bool = False) -> list[Block]:
    """The caveats, then a card each for ranking and calibration. `pending` intervals are on their way."""
    warnings = " ".join(caveat.text for caveat in report.caveats if caveat.kind not in ABOUT_RISKS)
    cards = html.template("validation/summary", cards=[_ranking(report), _calibration(report, pending)])
    return [html.notice(warnings, "warning") if warnings else "", cards]


def _phrase(text: str) -> _Answer:
    return _Answer([(text, "")])


def _ranking(report: Report) -> _Card:
    sentences, pairs = report.summary().ranking, report.verdicts().ranking
    measure = report.observation.ranking_measure
    label = glossary(report.has_time)[measure].title
    if pairs:
        brief = _values(report, measure, label, 3) if len(pairs) > 1 else ""
        return _Card("Which ranks patients better?", _winners(report, pairs), sentences, brief)
    c = report.estimate(MeasureKey(report.reference, None, measure))
    answer = f"{label} {number(c.value)}" + (" (apparent)" if c.apparent else "")
    if math.isnan(c.low):
        answer = "Cannot be judged"
    return _Card("How well does it rank patients?", _phrase(answer), sentences)


def _winners(report: Report, pairs: list[PairVerdict]) -> _Answer:
    behind: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.finding == "can tell":
            behind.setdefault(pair.ahead.name, []).append(pair.behind.title)
    if behind:
        parts = [
            (swatch(report, name), f"ahead of {listed(others)}" if len(pairs) > 1 else "")
            for name, others in behind.items()
        ]
        return _Answer([*parts], can_tell=True)
    findings = {pair.finding for pair in pairs}
    if findings & {"cannot tell", "equal"}:
        return _phrase("The data cannot tell")
    return _phrase("No verdict" if "apparent" in findings else "Cannot be compared")


def _calibration(report: Report, pending: bool) -> _Card:
    verdicts, is_alone = report.verdicts(), len(report.predictions) == 1
    question = "Are its risks right?" if is_alone else "Are their risks right?"
    if not verdicts.risks:
        return _Card(question, _phrase("Needs a horizon"), report.summary().calibration)
    sentences = calibration_sentences(verdicts)
    cautions = [caveat.text for caveat in report.caveats if caveat.kind in ABOUT_RISKS]
    if is_alone:
        return _Card(question, _phrase(_fault(verdicts.risks[0]).capitalize()), sentences, "", cautions)
    answer = _Answer([(swatch(report, each.model.name), _fault(each)) for each in verdicts.risks])
    brief = [_values(report, "oe", "Observed / expected", 2)]
    for pair in verdicts.calibration:
        if pair.finding == "can tell":
            brief.append(f"{pair.ahead.title} is better calibrated than {pair.behind.title}.")
    if pending and verdicts.calibration:
        brief.append("Working out the intervals…")
    return _Card(question, answer, sentences, " ".join(brief).strip(), cautions)


def _fault(verdict: CalibrationVerdict) -> str:
    if verdict.faults:
        return listed(verdict.faults)
    words = {"apparent": "no verdict", "not estimable": "cannot be judged"}
    return words.get(verdict.finding, verdict.finding)


def _values(report: Report, measure: str, label: str, digits: int) -> str:
    known = []
    for name in report.predictions:
        found = report.estimate(MeasureKey(name, None, measure))
        if not math.isnan(found.value):
            apparent = " (apparent)" if found.apparent else ""
            known.append(f"{number(found.value, digits)} for {title(report, name)}{apparent}")
    return f"{label}: {', '.join(known)}." if known else ""
