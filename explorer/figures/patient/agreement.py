"""How far rival models differ on one patient. Only what is comparable is compared."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, comparable_sets
from explorer.figures.html import notice
from explorer.figures.patient import words
from explorer.formats import counted, is_missing, listed, percent, whole

WIDE_GAP = 10
"""Percentage points between two models' figures at which they are said to disagree."""


def agreement(results: Sequence[PatientResult]) -> Markup:
    """The gap between comparable figures, and any difference between groups that have the same names."""
    notices = [_compare(members) for members in comparable_sets(results)]
    with_figures = comparable_sets([result for result in results if result.headline.is_given])
    if len(with_figures) > 1:
        names = listed([members[0].model.title for members in with_figures])
        notices.append(notice(f"{names} predict different things, so their figures are not compared."))
    return Markup().join(notices)


def _compare(results: Sequence[PatientResult]) -> Markup:
    """Among models of one endpoint, outcome kind and time zero."""
    ranked = sorted(
        (result for result in results if not is_missing(result.headline.value)),
        key=lambda result: result.headline.value,
    )
    sentences, gap = [], 0
    if len(ranked) > 1:
        lowest, highest = ranked[0], ranked[-1]
        gap = whole(highest.headline.value) - whole(lowest.headline.value)
        if gap:
            figures = [f"{percent(end.headline.value)} by {end.model.title}" for end in (lowest, highest)]
            sentences.append(f"The figures are {counted(gap, 'point')} apart: {listed(figures)}.")
        else:
            sentences.append(f"{listed([result.model.title for result in ranked])} give the same figure.")
    sentences += _group_differences(results)
    if gap >= WIDE_GAP:
        return notice(Markup("<b>The models disagree.</b> {}").format(" ".join(sentences)), "warning")
    return notice(" ".join(sentences)) if sentences else Markup()


def _group_differences(results: Sequence[PatientResult]) -> list[str]:
    """A group means something only on its own scale, so only models with the same groups are compared."""
    by_scale: dict[tuple[str, ...], list[PatientResult]] = {}
    for result in results:
        if result.group:
            by_scale.setdefault(tuple(result.model.spec.group_names), []).append(result)
    sentences = []
    for members in by_scale.values():
        if len({result.group for result in members}) > 1:
            placings = [f"{words.placing(result)} by {result.model.title}" for result in members]
            sentences.append(f"The groups differ: {listed(placings)}.")
    return sentences
