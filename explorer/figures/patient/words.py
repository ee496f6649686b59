"""A patient's result in words."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import Chance, PatientResult, quotes_risk
from explorer.figures.html import template
from explorer.formats import is_missing, listed, number, percent, whole, years
from explorer.scoring.conditions import Bounds, lower_first
from explorer.scoring.inputs import plain
from explorer.scoring.model import Model
from explorer.scoring.outcomes import NET

_RANGE_NAMES = {
    "confidence": "95% confidence interval",
    "plausible": "plausible range",
    "extremes": "plausible range",
}
_SINGULAR_VERBS = {"are": "is", "have": "has", "were": "was", "do": "does"}


def range_name(model: Model) -> str:
    curve = model.spec.curve
    if model.spec.probability and model.spec.has_range:
        return _RANGE_NAMES["confidence"]
    return _RANGE_NAMES[curve.range.kind] if curve and curve.range else "range"


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted_outcome(model: Model) -> str:
    """What the people whom a page counts have done: "have not died of sarcoma"."""
    return model.spec.event if quotes_risk(model) else model.spec.event_free


def quantity(model: Model) -> str:
    """The name of the quoted probability, for a caption or an axis: "overall survival"."""
    return f"share who {model.spec.event}" if quotes_risk(model) else model.spec.endpoint


def proviso(model: Model) -> str:
    """The model's assumption as a clause, for captions and axes. Empty if it makes none."""
    if model.spec.assumes:
        return lower_first(model.spec.assumes).removesuffix(".")
    kind = model.spec.outcome_kind
    if kind is NET:
        return "if nobody died of anything else"
    return "allowing for other deaths" if kind.counts_competing else ""


def with_proviso(text: str, model: Model) -> str:
    return f"{text} ({proviso(model)})" if proviso(model) else text


def people(probability: float, count: int | None = None) -> str:
    """So many of 100, never claiming a certainty that the model does not have.

    `count` is the probability's whole number, where that was rounded so that several add up.
    """
    count = whole(probability) if count is None else count
    if count == 0 and probability > 0:
        return "fewer than 1"
    if count == 100 and probability < 1:
        return "more than 99"
    return str(count)


def _are_deaths(model: Model) -> bool:
    """Whether a model's two causes are between them all the ways to die."""
    competing = model.spec.competing
    return competing is not None and plain(competing.either_endpoint) == "overallsurvival"


def event_free(model: Model) -> str:
    """What those have done who have had no event that the model predicts: "are alive"."""
    if model.spec.competing is None:
        return model.spec.event_free
    return "are alive" if _are_deaths(model) else "have had neither event"


def competing_event(model: Model) -> str:
    assert model.spec.competing
    event = model.spec.competing.event
    return event if _are_deaths(model) else f"{event.removesuffix(' first')} first"


def these_treatments(count: int) -> str:
    """Never plain "treatment": a model's patients may all have had others, such as surgery."""
    return "this treatment" if count == 1 else "these treatments"


def as_label(phrase: str) -> str:
    """A model file's plural phrase ("are alive") as a heading ("Alive")."""
    verb, _, rest = phrase.partition(" ")
    return upper_first(rest if verb in ("are", "have", "were") else phrase)


def at_horizon(result: PatientResult) -> str:
    """As in " at 5 years". Empty for an outcome with no time axis."""
    return f" at {years(result.horizon)}" if result.model.spec.outcome_kind.has_time else ""


def agreeing(phrase: str, count: int | str) -> str:
    """A model file's plural phrase ("are alive") made to agree with its count ("1 is alive")."""
    if str(count) not in ("1", "fewer than 1"):
        return phrase
    verb, space, rest = phrase.partition(" ")
    return _SINGULAR_VERBS.get(verb, verb) + space + rest


def from_to(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def percent_range(low: float, high: float) -> str:
    return "" if is_missing(low) else from_to(percent(low), percent(high))


def with_range(chance: Chance) -> str:
    """As in "52% (28% to 72%)"; the range alone if there is no single figure."""
    spread = percent_range(chance.low, chance.high)
    if is_missing(chance.value):
        return spread or "no figure"
    figure = percent(chance.value)
    return figure if spread in ("", figure) else f"{figure} ({spread})"


def group_title(model: Model, groups: Sequence[str | None]) -> str:
    """As in "high risk" for the group `high` of a model whose word is "risk group"; but "stage II"."""
    word, names = model.spec.group_word, " to ".join(name or "open" for name in groups)
    return f"{names} {word.split()[0]}" if names.islower() and names[0].isalpha() else f"{word} {names}"


def score_text(model: Model, score: float) -> str:
    """With as many digits as it takes to see on which side of a cut-off the score lies."""
    tests = [when.get("score") for group in model.spec.groups for when in group.when]
    cuts = [cut for test in tests if isinstance(test, Bounds) for cut in test.cuts.values()]

    def hides_a_side(rounded: float) -> bool:
        return any(rounded <= cut < score or score < cut <= rounded for cut in cuts)

    digits = model.spec.score_digits
    while digits < 10 and hides_a_side(round(score, digits)):
        digits += 1
    return number(score, digits)


def placing(result: PatientResult) -> str:
    """The patient's group, or else their score."""
    if result.groups:
        return group_title(result.model, result.groups)
    return "score open" if is_missing(result.score) else f"score {score_text(result.model, result.score)}"


def unknowns(result: PatientResult) -> str:
    labels = [lower_first(result.model.spec.inputs[name].label) for name in result.open_inputs]
    return f"{listed(labels)} {'is' if len(labels) == 1 else 'are'} unknown"


def why_no_figure(result: PatientResult, time: float | None = None) -> tuple[str, str]:
    """Why no probability is quoted at `time` (the horizon): for a table's cell, and as a sentence."""
    curve, time = result.model.spec.curve, result.horizon if time is None else time
    if result.withheld:
        return "none for this group", result.remarks[0]
    if not result.model.spec.gives_risk:
        if result.model.spec.outcome_kind.has_time:
            return "no curve", "It has no survival curve."
        return "no probability", "It gives no probability."
    if curve and time > result.end.years:
        return "past the curve", f"Its {result.end.text}."
    if curve and time < curve.anchored_from:
        start = years(curve.anchored_from)
        return "not anchored", f"Nothing anchors its curve before {start}, so no figure is quoted."
    return "open", f"It gives no figure while {unknowns(result)}."


def _count(chance: Chance) -> str:
    """How many of 100: a number, or the span that unknown inputs leave."""
    if not is_missing(chance.value):
        return people(chance.value)
    if people(chance.low) == people(chance.high):
        return people(chance.low)
    return f"between {whole(chance.low)} and {whole(chance.high)}"


def sentence(result: PatientResult) -> Markup:
    """The answer: of 100 people like this, how many, what outcome, by when, and on what assumption."""
    model, chance = result.model, result.headline
    spec = model.spec
    if not chance.is_given:
        reason = why_no_figure(result)[1]
        return template("patient/placing", title=model.title, placing=placing(result), reason=reason)

    count = _count(chance)
    others = []
    if spec.competing and not is_missing(chance.value):
        shares = result.shares()
        for share, outcome in [
            (shares.competing, competing_event(model)),
            (shares.event_free, event_free(model)),
        ]:
            how_many = people(share.probability, share.people)
            others.append(f"{how_many} {agreeing(outcome, how_many)}")
    spread = "" if is_missing(chance.low) else from_to(people(chance.low), people(chance.high))
    return template(
        "patient/sentence",
        count=count,
        outcome=agreeing(quoted_outcome(model), count),
        when=f" {years(result.horizon)} after {spec.time_zero}" if spec.outcome_kind.has_time else "",
        others=others,
        title=model.title,
        unknowns=unknowns(result) if is_missing(chance.value) else "",
        range_name=range_name(model),
        spread="" if spread == count else spread,
        assumption=spec.assumes if others else spec.assumption,
    )


def glance(result: PatientResult) -> Markup:
    """The answer in one line, which a narrow screen keeps in sight beside the controls."""
    model, chance = result.model, result.headline
    if not chance.is_given:
        return template("patient/glance", figure=placing(result), detail=model.title)
    count = _count(chance)
    outcome = with_proviso(f"{agreeing(quoted_outcome(model), count)}{at_horizon(result)}", model)
    return template("patient/glance", figure=f"{count} of 100", detail=f"{outcome}. By {model.title}.")
