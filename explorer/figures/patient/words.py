"""A patient's result in words."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, Survival, by_endpoint
from explorer.figures.html import notice
from explorer.formats import is_missing, listed, number, percent, whole, years
from explorer.scoring.conditions import Bounds, lower_first
from explorer.scoring.model import Model

RANGES = {
    "confidence": "95% confidence interval",
    "plausible": "plausible range",
    "extremes": "plausible range",
}
_ENDS = ["towards the low-risk end", "in the middle", "towards the high-risk end"]
_WIDE_GAP = 10
"""Percentage points between two models' figures at which they are said to disagree."""


def range_name(model: Model) -> str:
    curve = model.spec.curve
    return RANGES[curve.range.kind] if curve and curve.range else "range"


def _count(probability: float) -> str:
    return percent(probability).rstrip("%").replace(">", "more than ").replace("<", "fewer than ")


def with_range(estimate: Survival) -> str:
    spread = "" if is_missing(estimate.low) else f"{percent(estimate.low)} to {percent(estimate.high)}"
    if is_missing(estimate.survival):
        return spread or percent(None)
    return percent(estimate.survival) + (f" ({spread})" if spread else "")


def group_title(model: Model, groups: Sequence[str | None]) -> str:
    """ "high risk" for the group `high` of a model whose word is "risk group"; but "stage II"."""
    word, names = model.spec.group_word, " to ".join(name or "open" for name in groups)
    return f"{names} {word.split()[0]}" if names.islower() and names[0].isalpha() else f"{word} {names}"


def score_text(model: Model, score: float) -> str:
    """With as many digits as it takes to see on which side of a cut-off the score lies."""
    tests = [when.get("score") for group in model.spec.groups for when in group.when]
    cuts = [cut for test in tests if isinstance(test, Bounds) for cut in test.cuts.values()]
    digits = model.spec.score_digits
    while digits < 10 and any(
        (round(score, digits) - cut) * (score - cut) <= 0 != score - cut for cut in cuts
    ):
        digits += 1
    return number(score, digits)


def unknowns(reading: PatientResult) -> str:
    labels = [lower_first(reading.model.spec.inputs[name].label) for name in reading.open_inputs]
    return f"{listed(labels)} {'is' if len(labels) == 1 else 'are'} unknown"


def no_figure(reading: PatientResult) -> str:
    """Why there is no survival figure at the horizon."""
    curve = reading.model.spec.curve
    if reading.withheld:
        return reading.remarks[0]
    if curve is None:
        return "It has no survival curve."
    if reading.horizon > curve.end:
        return f"Its curve ends at {years(curve.end)}."
    if reading.horizon < curve.anchored_from:
        return f"Nothing anchors its curve before {years(curve.anchored_from)}, so no figure is quoted."
    return f"It gives no figure while {unknowns(reading)}."


def sentence(reading: PatientResult) -> Markup:
    model, found = reading.model, reading.headline
    outcome = f"{model.spec.event_free} {years(reading.horizon)} after {model.spec.time_zero}"
    if not is_missing(found.survival):
        answer = Markup("Of 100 people like this, <b>{}</b> {}.").format(_count(found.survival), outcome)
        spread = f"; {range_name(model)} {_count(found.low)} to {_count(found.high)}"
        detail = f"By {model.name}{'' if is_missing(found.low) else spread}."
    elif not is_missing(found.low):
        counts = f"between {whole(found.low)} and {whole(found.high)}"
        answer = Markup("Of 100 people like this, <b>{}</b> {}.").format(counts, outcome)
        detail = f"By {model.name}. There is no single figure, because {unknowns(reading)}."
    else:
        place = group_title(model, reading.groups) if reading.groups else "score open"
        if not reading.groups and not is_missing(reading.score):
            place = f"score {score_text(model, reading.score)}"
        answer, detail = Markup("{}: <b>{}</b>.").format(model.name, place), no_figure(reading)
    return Markup('<p class="pe-answer">{} <span>{}</span></p>').format(answer, detail)


def agreement(readings: Sequence[PatientResult]) -> Markup:
    """Whether the models agree: on the third of their own scales, and on survival where it is comparable."""
    ends: dict[int, list[str]] = {}
    for reading in readings:
        if reading.group:
            names = reading.model.spec.group_names
            place = 3 * names.index(reading.group) / (len(names) - 1)
            ends.setdefault((place >= 1) + (place > 2), []).append(reading.model.name)
    parts, gap = [], 0
    if len(ends) > 1:
        places = [f"{_ENDS[end]} for {listed(ends[end])}" for end in sorted(ends, reverse=True)]
        parts.append(f"On each model's own scale, this patient is {'; '.join(places)}.")
    elif sum(map(len, ends.values())) > 1:
        ((end, names),) = ends.items()
        parts.append(f"This patient is {_ENDS[end]} for {listed(names)}.")
    for same in by_endpoint(readings).values():
        figures = sorted(r.headline.survival for r in same if not is_missing(r.headline.survival))
        if len(figures) > 1:
            apart = whole(figures[-1]) - whole(figures[0])
            gap = max(gap, apart)
            parts.append(f"Their survival figures are {apart} point{'s' * (apart != 1)} apart.")
    if not parts:
        return Markup()
    disagree = len(ends) > 1 or gap >= _WIDE_GAP
    verdict = Markup("<b>The models {}.</b> {}").format("disagree" if disagree else "agree", " ".join(parts))
    return notice(verdict, "warning" if disagree else "info")
