"""Checks of the outcome against the rest of the table. They go by the data, whatever a column is called."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.cohorts.recognition import pairing
from explorer.cohorts.recognition.biases import entry_columns, is_uneven
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.durations import A_YEAR, restates, rounding
from explorer.cohorts.recognition.follow_up import FollowUp
from explorer.cohorts.recognition.gaps import gap_questions
from explorer.cohorts.recognition.outcome_questions import OutcomeQuestions
from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.pairing import Endpoint, as_keyword
from explorer.cohorts.recognition.profiles import Mask, Profile, Profiles
from explorer.cohorts.recognition.status import CENSORED, EVENT
from explorer.cohorts.recognition.status_checks import status_questions
from explorer.cohorts.recognition.twins import Twin, twin_of_dates, twin_of_numbers
from explorer.cohorts.values import headers, words
from explorer.cohorts.values.questions import Answer, Question
from explorer.scoring.inputs import Floats


def check_outcome(profiles: Profiles, outcome: Outcome, choices: Choices, rows: Mask) -> Question | None:
    """The first doubt that the table raises about the outcome of these rows."""
    chosen, time, status = outcome.proposal.chosen, outcome.time, outcome.status
    if not (chosen and time and status) or outcome.years is None or status.codes is None:
        return None
    events, censored = rows & (status.codes == EVENT), rows & (status.codes == CENSORED)
    check = _Check(profiles, outcome, choices, chosen, time, outcome.years, events, censored)
    return next(check.questions(), None)


@dataclass
class _Check:
    profiles: Profiles
    outcome: Outcome
    choices: Choices
    chosen: Endpoint
    time: FollowUp
    years: Floats
    events: Mask
    censored: Mask

    def questions(self) -> Iterator[Question]:
        ignored = self.profiles.all_named(list(self.choices.ignore), "ignore")
        for name in entry_columns(self.profiles, self.outcome):
            if name not in ignored:
                yield self._ask.delayed_entry(name)
        convention = self.profiles.convention
        passed_over = {
            *self.outcome.columns,
            *ignored,
            *convention.matching(convention.bookkeeping, self.profiles.names),
        }
        is_standard = bool(convention.endpoints) and self.chosen in self.outcome.proposal.offered
        if not is_standard:
            yield from self._against_other_columns(ignored, passed_over)
        last = self.profiles[self.chosen.time[-1]]
        yield from gap_questions(last, self.chosen, self.choices, self.years, self.events, self.censored)

    def _against_other_columns(self, ignored: tuple[str, ...], passed_over: set[str]) -> Iterator[Question]:
        if self.choices.event_values is None:
            yield from status_questions(self.profiles, self.outcome, self.events | self.censored, ignored)
        end = self.profiles[self.chosen.time[-1]]
        for other in self.profiles:
            if other.name in passed_over or restates(other, end) or restates(end, other):
                continue
            if self._could_time_it(other):
                yield from self._compare(other)
            yield from self._compare_twin(other)
        if self._kind == "recurrence":
            yield from self._lost_at_death(passed_over)

    @cached_property
    def _ask(self) -> OutcomeQuestions:
        return OutcomeQuestions(self.chosen, self.choices, self._starts)

    @cached_property
    def _lost(self) -> Mask:
        return np.isnan(self.years) & (self.events | self.censored)

    @cached_property
    def _kind(self) -> headers.EventKind | None:
        return self.outcome.kind or self.profiles[self.chosen.time[-1]].event_kind

    def _could_time_it(self, other: Profile) -> bool:
        """Whether a column holds dates or durations that are not plainly about something else."""
        if other.event_kind and self._kind and other.event_kind != self._kind:
            # The time of a death does end the follow-up of those who had no recurrence.
            return False
        if other.endpoint and self.profiles[self.chosen.time[-1]].endpoint:
            return False
        if other.is_dated:
            return True
        if not other.holds_numbers or other.header.unit not in (None, *A_YEAR):
            return False
        if pairing.is_time(other):
            return True
        return headers.role_of(other.header) is None and not other.timed.all()

    def _compare(self, other: Profile) -> Iterator[Question]:
        name, filled = other.name, other.timed
        is_duration = other.is_dated or pairing.is_time(other) or other.header.unit in A_YEAR
        kept = (self.events | self.censored) & ~self._lost
        fills_gaps = bool(self._lost.any() and filled[self._lost].mean() >= 0.8)
        marks_events = _mainly_for(filled, self.events, self.censored)
        marks_censored = _mainly_for(filled, self.censored, self.events)
        if not is_duration and not (
            (fills_gaps or marks_events) and self._varies_like_follow_up(other, fills_gaps)
        ):
            return
        if fills_gaps and self._is_lost_unevenly:
            is_for_events = self._lost[self.events].mean() > self._lost[self.censored].mean()
            is_complement = marks_events or marks_censored or filled[kept].mean() < 0.5
            if is_complement or pairing.is_time(other) or other.header.has(words.END_WORDS):
                yield self._split(other, is_for_events)
        difference = self._difference(other)
        if marks_events and not self.chosen.event_time:
            differs = difference is not None and (np.abs(difference[self.events]) > self._rounding).any()
            # With no start, a date of death cannot be checked; nor does the follow-up to death need it.
            is_date_of_death = other.is_dated and (self._kind or other.event_kind) == "death"
            if differs or (difference is None and not is_date_of_death):
                ask = (
                    f"“{name}” is filled mainly for the patients with the event. Is it when "
                    "the event happened?"
                )
                yield self._ask.event_time(ask, other)
        elif difference is not None and self._must_end_last(other):
            is_later = difference > self._rounding
            is_varied = other.cells[is_later].nunique() > 1
            shares = [
                is_later[rows & filled].mean()
                for rows in (self.events, self.censored)
                if (rows & filled).any()
            ]
            if is_varied and max(shares, default=0) >= 0.2:
                yield self._ask.later(other, int((is_later & kept).sum()))

    def _twin(self, other: Profile) -> Twin | None:
        if other.endpoint or self.chosen.event_time or headers.role_of(other.header) not in (None, "time"):
            return None
        if not other.is_dated:
            return twin_of_numbers(other, self.years, self.time.unit) if other.holds_numbers else None
        # Those who died were last treated or seen some time before, and the others may be on the last day.
        if self._kind != "recurrence" or (difference := self._difference(other)) is None:
            return None
        return twin_of_dates(difference, self.years, self._rounding)

    def _compare_twin(self, other: Profile) -> Iterator[Question]:
        if (twin := self._twin(other)) is None:
            return
        is_earlier, is_later = twin.is_earlier, twin.is_later
        if is_later.sum() >= 2 and not is_earlier.any() and self._is_whole_follow_up:
            yield self._ask.later(other, int(is_later.sum()), twin.unit)
        # A few without the event were last examined for it before they were last heard of.
        is_only = not (is_earlier & self.censored).any()
        is_for_events = is_only or _mainly_for(is_earlier, self.events, self.censored)
        if is_for_events and is_earlier.sum() >= 2 and not is_later.any() and self._kind != "death":
            ask = (
                f"“{other.name}” is shorter than the follow-up {'only' if is_only else 'mainly'} "
                "for those with the event. "
                "Does it time them?"
            )
            yield self._ask.event_time(ask, other, twin.unit)

    def _varies_like_follow_up(self, other: Profile, fills_gaps: bool) -> bool:
        """For a column whose name says nothing: many positive values, which rise with the follow-up."""
        try:
            values = np.where(other.timed, other.numbers.values, np.nan)
        except Question:
            return False
        known = values[~np.isnan(values)]
        if len(known) < 2 or known.min() < 0 or len(np.unique(known)) < min(10, 0.6 * len(known) + 0.5):
            return False
        both = ~np.isnan(values + self.years)
        if fills_gaps or both.sum() < 3:
            return fills_gaps
        if (self.years[both] <= 0).all():
            return True  # It fills gaps in the follow-up that are written as 0.
        ranks = pd.DataFrame({"other": values[both], "time": self.years[both]}).iloc[:5000].rank()
        # An event comes before the end of follow-up, in whatever unit the column is.
        bounded = (values[both] / A_YEAR[self.time.unit or "days"] <= self.years[both] + 1e-9).all()
        return bool(bounded or ranks.corr().to_numpy()[0, 1] > 0.5)

    def _must_end_last(self, other: Profile) -> bool:
        """Whether a later value in this column would show that the chosen end is not the end."""
        return (other.is_dated or pairing.is_time(other)) and self._is_whole_follow_up

    @property
    def _is_whole_follow_up(self) -> bool:
        return self._kind == "death" or (self._kind is None and self.choices.time is None)

    @cached_property
    def _rounding(self) -> float:
        return rounding(self.years, self.time.unit or "days")

    @cached_property
    def _starts(self) -> list[str]:
        return (
            list(self.chosen.time[:1])
            if len(self.chosen.time) > 1
            else pairing.start_dates(list(self.profiles))
        )

    def _difference(self, other: Profile) -> Floats | None:
        """By how many years another column runs past the follow-up. None if they cannot be compared."""
        if not other.is_dated:
            unit = other.header.unit or self.time.unit
            try:
                values = np.where(other.timed, other.numbers.values, np.nan)
                return values / A_YEAR[unit] - self.years if unit in A_YEAR else None
            except Question:
                return None
        # With several starts, or an open order of day and month, the reading that agrees best counts.
        orders = [self.time.day_first] if self.time.day_first is not None else [True, False]
        spans = [
            (other.dates(order).days - self.profiles[start].dates(order).days) / A_YEAR["days"]
            for start in self._starts
            for order in orders
        ]
        differences = [span - self.years for span in spans if not np.isnan(span - self.years).all()]
        return min(
            differences, key=lambda each: (np.isnan(each).sum(), np.nanmean(np.abs(each))), default=None
        )

    @cached_property
    def _is_lost_unevenly(self) -> bool:
        """With another column at hand that fills the gaps, it is enough that they are all on one side."""
        if not (self.events.any() and self.censored.any()):
            return False
        is_one_sided = not (self._lost[self.events].any() and self._lost[self.censored].any())
        return is_one_sided or is_uneven(self._lost, self.events, self.censored)

    def _split(self, other: Profile, is_for_events: bool) -> Question:
        end, rows = self.chosen.time[-1], self.events if is_for_events else self.censored
        ask = (
            f"“{end}” is empty for {self._lost[rows].sum():,} of the {rows.sum():,} patients "
            f"{'with' if is_for_events else 'without'} the event, where “{other.name}” is filled. "
            "Does that column time them?"
        )
        if is_for_events:
            return self._ask.event_time(ask, other)
        if self.outcome.is_crossed:
            return self._ask.follow_to(ask, other, [])
        time, event_time = as_keyword(self._ask.as_time(other)), as_keyword(self.chosen.time)
        keywords = {"time": time, "event_time": event_time, "event": self.chosen.event}
        answers = [Answer(f"Yes, follow them to “{other.name}”", keywords), self._ask.ignoring(other.name)]
        return Question(
            ask, "time", f"{time!r}, event_time={event_time!r} if so, else ignore={[other.name]!r}", answers
        )

    def _lost_at_death(self, passed_over: set[str]) -> Iterator[Question]:
        """Those who died with no recurrence may have a time of death in place of a last contact."""
        lost = self._lost & self.censored
        if not lost.any():
            return
        for other in self.profiles:
            is_timing = other.name not in passed_over and (other.is_dated or pairing.is_time(other))
            is_for_some = is_timing and other.timed[self.censored].mean() < 1
            if is_for_some and other.event_kind != "recurrence" and other.timed[lost].mean() >= 0.8:
                yield self._ask.fallback(other, int(lost.sum()))


def _mainly_for(filled: Mask, these: Mask, others: Mask) -> bool:
    """Whether a column is filled for most of these rows, and for hardly any of the others."""
    if not (these.any() and others.any()):
        return False
    return bool(filled[these].mean() >= 0.5 and filled[others].mean() <= 0.1)
