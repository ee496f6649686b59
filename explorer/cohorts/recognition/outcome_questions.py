"""The questions that the checks of the outcome put, each with its ready answers."""

from dataclasses import dataclass

from explorer.cohorts.recognition import pairing
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.pairing import Endpoint, as_keyword
from explorer.cohorts.recognition.profiles import Profile
from explorer.cohorts.values.questions import Answer, Question
from explorer.formats import counted


@dataclass(frozen=True)
class OutcomeQuestions:
    chosen: Endpoint
    choices: Choices
    starts: list[str]
    """The columns of dates from which follow-up could start."""

    def ignoring(self, name: str, label: str = "No, it has no bearing on this outcome") -> Answer:
        return Answer(label, {"ignore": (*self.choices.ignore, name)})

    def event_time(self, ask: str, other: Profile, other_unit: str | None = None) -> Question:
        """`other_unit` is one that only the column's values show, and that is not the follow-up's."""
        if other_unit:
            return self._as_follow_up(f"{ask} It seems to be in {other_unit}.", other, other_unit)
        answers = [self.ignoring(other.name)]
        if self.starts or not other.is_dated:
            answers.insert(0, Answer(f"Yes, time the events by “{other.name}”", {"event_time": other.name}))
        return Question(ask, "event_time", f"{other.name!r} if so, else ignore={[other.name]!r}", answers)

    def as_time(self, other: Profile) -> pairing.Columns:
        return (*self.starts[:1], other.name) if other.is_dated else (other.name,)

    def later(self, other: Profile, count: int, other_unit: str | None = None) -> Question:
        ask = (
            f"“{other.name}” is later than the end of follow-up, "
            f"“{self.chosen.time[-1]}”, in {count:,} rows. "
            "Were these patients followed until then?"
        )
        if other_unit:
            return self._as_follow_up(f"{ask} It seems to be in {other_unit}.", other, other_unit)
        return self.follow_to(
            ask, other, [Answer("It is when the event happened", {"event_time": other.name})]
        )

    def _as_follow_up(self, ask: str, other: Profile, unit: str) -> Question:
        keywords = {"time": other.name, "time_unit": unit, "event": self.chosen.event}
        answers = [Answer(f"Yes, time everyone by “{other.name}”", keywords), self.ignoring(other.name)]
        example = f"{other.name!r}, time_unit={unit!r} if so, else ignore={[other.name]!r}"
        return Question(ask, "time", example, answers)

    def follow_to(self, ask: str, other: Profile, alternatives: list[Answer]) -> Question:
        time = as_keyword(self.as_time(other))
        answers = [
            Answer(f"Yes, follow everyone to “{other.name}”", {"time": time, "event": self.chosen.event}),
            *alternatives,
            self.ignoring(other.name),
        ]
        return Question(ask, "time", f"{time!r} if so, else ignore={[other.name]!r}", answers)

    def delayed_entry(self, name: str) -> Question:
        ask = (
            f"“{name}” looks like the time at which each patient came under observation. "
            "Delayed entry is not "
            "supported, and ignoring it makes survival look better than it was. Read the file without it?"
        )
        return Question(
            ask, "ignore", f"{[name]!r} to do so", [self.ignoring(name, "Yes, ignore the entry times")]
        )

    def fallback(self, other: Profile, count: int) -> Question:
        ask = (
            f"“{self.chosen.time[-1]}” is empty for {counted(count, 'patient')} without the event, where "
            f"“{other.name}” is filled. Leaving them out would bias the result. Were they "
            "followed until then?"
        )
        answers = [self.ignoring(other.name, "Leave them out")]
        example = f"a column filled for all, or ignore={[other.name]!r} to leave them out"
        if other.is_dated and len(self.chosen.time) > 1:
            keywords = {"time": (*self.chosen.time, other.name), "event": self.chosen.event}
            answers.insert(0, Answer(f"Yes, follow them to “{other.name}”", keywords))
            example = f"{keywords['time']!r} if so, else ignore={[other.name]!r}"
        return Question(ask, "time", example, answers)
