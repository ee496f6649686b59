"""Choosing the columns of time and event, and reading them together."""

from dataclasses import dataclass, field

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition import events, follow_up
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.diseases import column_named
from explorer.cohorts.recognition.events import Events
from explorer.cohorts.recognition.follow_up import FollowUp
from explorer.cohorts.recognition.quantities import NumberReader
from explorer.cohorts.values import cells, headers, words
from explorer.errors import InputError


@dataclass
class Outcomes:
    time: FollowUp | None = None
    events: Events | None = None
    asked: list[Question] = field(default_factory=list)
    """Questions about which columns to use."""
    absent: str = ""
    """If the table is read without outcomes, why."""

    @property
    def questions(self) -> list[Question]:
        return self.asked + [part.question for part in (self.time, self.events) if part and part.question]

    @property
    def columns(self) -> list[str]:
        return [*(self.time.columns if self.time else ()), *([self.events.column] if self.events else ())]

    @property
    def endpoint(self) -> str | None:
        """The endpoint that the columns' names or values state."""
        named = {words.ENDPOINTS.get(word) for name in self.columns for word in headers.parse(name).words} - {
            None
        }
        if len(named) == 1:
            return named.pop()
        return "overall survival" if not named and self.events and self.events.is_death else None


def read_outcomes(table: Table, choices: Choices, reader: NumberReader) -> Outcomes:
    if not choices.outcomes:
        return Outcomes(absent="Read without outcomes, as asked.")
    mapped = [column for column in choices.columns.values() if column]
    told_time = _told_time(table, choices)
    if choices.event is None:
        statuses = [name for name in events.candidates(table) if name not in (*mapped, *told_time)]
    else:
        statuses = [column_named(table, choices.event, "event")]
    times = (
        [told_time]
        if told_time
        else follow_up.candidates(
            table, mapped + [name for name in statuses if not cells.holds_dates(table.cells[name])]
        )
    )
    result = Outcomes()
    if (
        not (times and statuses)
        and choices.time is None
        and choices.event is None
        and not choices.event_values
    ):
        lacking = "follow-up or status" if not (times or statuses) else "status" if times else "follow-up"
        result.absent = (
            f"No {lacking} column was recognised, so the patients can be scored but not validated."
        )
        return result
    if len(times) == 1:
        result.time = follow_up.read_follow_up(table, times[0], choices, reader)
    else:
        seen = list(dict.fromkeys(name for columns in times for name in columns))
        result.asked.append(
            _which("the follow-up time", seen, "time", "its name, or ('start date', 'end date')")
        )
    if len(statuses) == 1:
        result.events = events.read_events(table.cells[statuses[0]], choices)
    else:
        result.asked.append(
            _which("the patient's status at the end of follow-up", statuses, "event", "its name")
        )
    if result.time and result.events and not (told_time and choices.event):
        result.asked += _mismatch(result.time.columns[-1], result.events.column)
    return result


def _told_time(table: Table, choices: Choices) -> tuple[str, ...]:
    if choices.time is None:
        return ()
    names = choices.time if isinstance(choices.time, list | tuple) else [choices.time]
    if not names:
        raise InputError("time: give a column of times, or ('start date', 'end date').")
    return tuple(column_named(table, name, "time") for name in names)


def _which(what: str, options: list[str], keyword: str, example: str) -> Question:
    could = f" It could be {cells.quoted(options, 8)}." if options else ""
    return Question(
        f"Which column gives {what}?{could}", keyword, f"{example}; or outcomes=False only to score"
    )


def _mismatch(time: str, event: str) -> list[Question]:
    """Time to recurrence does not go with vital status, nor survival time with recurrence."""
    kinds = [
        {kind for kind in (words.DEATH_WORDS, words.RECURRENCE_WORDS) if headers.parse(name).has(kind)}
        for name in (time, event)
    ]
    if all(kinds) and not kinds[0] & kinds[1]:
        ask = f"“{time}” and “{event}” seem to belong to different endpoints. Which two columns go together?"
        return [Question(ask, "time", "... and event=...")]
    return []
