"""The confirm form's first step: the follow-up, the status, and what the checks on the data ask."""

from collections.abc import Iterator

from markupsafe import Markup

from explorer.cohorts.recognition.draft import UNKNOWN, Draft
from explorer.cohorts.recognition.durations import A_YEAR
from explorer.cohorts.values import words
from explorer.figures.blocks import Block
from explorer.figures.confirm_form.fields import asking, field, line, option_of, select
from explorer.figures.html import notice, table, template
from explorer.scoring.catalog import load_model, model_ids

_KINDS = {
    "yes": "a status and a follow-up time",
    "binary": "a yes or no, with no follow-up time",
    "no": "none: only score the patients",
}
_MEANINGS = {
    "1": "the event",
    "0": "no event (censored)",
    "2": "a competing event",
    UNKNOWN: "unknown: leave the row out",
}
_REPEATS = {"first": "use one row of each", "keep": "keep every row"}


def controls(draft: Draft) -> Iterator[Block]:
    choices, reading = draft.choices, draft.reading
    kind = "binary" if choices.time is False else "yes"
    yield line(field("Outcome", _KINDS, kind if choices.outcomes else "no", field="outcomes"))
    if choices.outcomes:
        yield from _outcome(draft)
    yield asking(reading.doubt)
    if reading.repeats and (choices.repeats or reading.repeats.is_routine):
        yield line(field("Several rows for a patient", _REPEATS, choices.repeats or "first", field="repeats"))
    for column in choices.ignore:
        text = f"“{column}” has no bearing on the outcome."
        yield template("confirm/answered", text=text, keyword="ignore", column=column)


def _outcome(draft: Draft) -> Iterator[Block]:
    outcome, columns = draft.reading.outcome, draft.reading.profiles.names
    proposal, status = outcome.proposal, outcome.status
    if proposal.absent and not draft.reading.doubt:
        yield notice(f"{proposal.absent} Choose the columns here if the file has them.")
    yield asking(proposal.question)
    if proposal.chosen and len(proposal.offered) > 1:
        pairs = {each.answer.label: each.answer.label for each in proposal.offered}
        chosen = proposal.chosen.answer.label
        pairs.setdefault(chosen, "as chosen below")
        yield line(field("Ready pair", pairs, chosen, field="pair"))
    if draft.choices.time is not False:
        yield line(*_follow_up(draft, columns))
        timing = [part.question for part in (outcome.time, outcome.event_time) if part and part.question]
        if timing:
            yield asking(timing[0], with_answers=timing[0].keyword != "time_unit")
    yield line(field("Status", columns, proposal.event, field="event")) + asking(
        status.question if status else None
    )
    yield _coding(draft)
    if proposal.chosen and not proposal.chosen.parameter:
        endpoint = draft.choices.endpoint or outcome.endpoint
        known = {*words.ENDPOINTS, *(load_model(id).spec.endpoint for id in model_ids()), endpoint}
        options = {"": "not stated"} | {name: name for name in sorted(filter(None, known))}
        yield line(field("Endpoint", options, endpoint or "", field="endpoint"))


def _follow_up(draft: Draft, columns: list[str]) -> Iterator[Markup]:
    outcome = draft.reading.outcome
    time, event_time = outcome.time, outcome.event_time
    start, end, other_end, *_ = *outcome.proposal.time, None, None, None
    if start is None or not (end or draft.reading.profiles[start].is_dated):
        yield field("Follow-up, or start date", columns, start, field="time", name="0")
        if time:
            is_asked = time.question is not None and time.question.keyword == "time_unit"
            yield field("Time unit", list(A_YEAR), None if is_asked else time.unit, field="time_unit")
    else:
        yield field("Start date", columns, start, field="time", name="0")
        yield field("End date", columns, end, field="time", name="1")
        if end:
            options = {"": "no other date"} | {name: name for name in columns}
            yield field("Or, where that is empty", options, other_end or "", field="time", name="2")
    if time:
        options = {name: name for name in columns}
        if event_time is None or draft.choices.event_time:
            options = {"": "the end of follow-up"} | options
        yield field(
            "Events are timed by", options, event_time.columns[-1] if event_time else "", field="event_time"
        )
    for part in filter(None, (time, event_time)):
        if part.day_first is not None or (part.question and part.question.keyword == "day_first"):
            order = {True: "yes", False: "no", None: None}[part.day_first]
            yield field("Date order", {"yes": "day, month", "no": "month, day"}, order, field="day_first")
            break


def _coding(draft: Draft) -> Markup:
    status, rows = draft.reading.outcome.status, []
    for each in draft.coding:
        shown, option = each.text or "(blank)", option_of(each)
        if status and status.is_dated:
            control: str = _MEANINGS[option or UNKNOWN]
        else:
            control = select(f"Status {shown} means", _MEANINGS, option, field="coding", spelling=each.text)
        rows.append([shown, f"{each.rows:,}", control])
    return table(["Status in the file", "Rows", "Means"], rows) if rows else Markup()
