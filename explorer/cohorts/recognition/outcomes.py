"""The proposed time and status, read together."""

from dataclasses import dataclass, field, replace

import numpy as np

from explorer.cohorts.recognition import pairing
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.endpoints import Proposal
from explorer.cohorts.recognition.follow_up import LONGEST_YEARS, Fault, FollowUp, read_follow_up
from explorer.cohorts.recognition.pairing import Endpoint
from explorer.cohorts.recognition.profiles import Mask, Profiles
from explorer.cohorts.recognition.status import CENSORED, EVENT, Status, read_status
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.questions import Answer, Question
from explorer.scoring.inputs import Floats


@dataclass
class Outcome:
    proposal: Proposal
    in_scope: Mask
    """The rows that are about this endpoint."""
    time: FollowUp | None = None
    event_time: FollowUp | None = None
    status: Status | None = None
    years: Floats | None = None
    """Each row's follow-up, from whichever column times it. None while there is a question."""
    faults: list[Fault] = field(default_factory=list)
    untimed_events: int = 0
    """Events with no time of their own, which are put at the end of follow-up."""
    is_crossed: bool = False
    """Whether deaths are timed by a column that is named for recurrence."""

    @property
    def questions(self) -> list[Question]:
        parts = (self.proposal, self.time, self.event_time, self.status)
        return list({part.question.ask: part.question for part in parts if part and part.question}.values())

    @property
    def columns(self) -> list[str]:
        timing = [name for part in (self.time, self.event_time) if part for name in part.columns]
        return [*timing, self.status.column] if self.status else timing

    @property
    def kind(self) -> headers.EventKind | None:
        return self.status.kind if self.status else None

    @property
    def endpoint(self) -> str | None:
        """The endpoint that the columns' names or values state."""
        if self.is_crossed:
            return None
        if self.proposal.chosen and self.proposal.chosen.name:
            return self.proposal.chosen.name
        return "overall survival" if self.time and self.status and self.status.is_any_death else None

    @property
    def usable(self) -> Mask:
        return ~np.logical_or.reduce([~self.in_scope, *(fault.rows for fault in self.faults)])


def read_outcome(profiles: Profiles, proposal: Proposal, choices: Choices) -> Outcome:
    outcome, chosen = Outcome(proposal, np.ones(len(profiles.table.cells), bool)), proposal.chosen
    usual_unit = None
    if chosen and chosen.parameter:
        column, value = chosen.parameter
        outcome.in_scope = (profiles[column].cells == value).to_numpy(bool, na_value=False)
        outcome.faults.append(
            Fault(~outcome.in_scope, "other_endpoint", column, "the row is about another endpoint")
        )
        profiles = _only_rows(profiles, chosen, outcome.in_scope)
    if chosen:
        usual_unit = _unit_by_convention(profiles, outcome.in_scope)
    if proposal.time:
        outcome.time = read_follow_up(profiles, proposal.time, choices, usual_unit)
    if proposal.event:
        outcome.status = read_status(profiles[proposal.event], choices, chosen.meanings if chosen else {})
    if chosen and chosen.event_time and outcome.time:
        outcome.event_time = _read_event_time(profiles, chosen, outcome.time, choices)
    if chosen and chosen.time and outcome.kind == "death":
        outcome.is_crossed = profiles[(chosen.event_time or chosen.time)[-1]].event_kind == "recurrence"
    if chosen and not outcome.questions:
        if outcome.time:
            _combine(outcome)
        if outcome.status and outcome.status.codes is not None:
            outcome.faults.append(
                Fault(np.isnan(outcome.status.codes), "status", chosen.event, "the status is unknown")
            )
    return outcome


def _only_rows(profiles: Profiles, chosen: Endpoint, rows: Mask) -> Profiles:
    """Other endpoints' rows may use the same columns for something else."""
    own = {name: replace(profiles[name], cells=profiles[name].cells.where(rows)) for name in chosen.time}
    return replace(profiles, by_name={**profiles.by_name, **own})


def _unit_by_convention(profiles: Profiles, rows: Mask) -> str | None:
    for name in profiles.convention.matching(profiles.convention.unit, profiles.names):
        units = {
            headers.parse(cells.text(value)).unit for value in profiles[name].cells[rows].dropna().unique()
        }
        if len(units) == 1 and (unit := units.pop()) in words.TIME_UNITS:
            return unit
    return None


def _read_event_time(profiles: Profiles, chosen: Endpoint, time: FollowUp, choices: Choices) -> FollowUp:
    columns, profile = chosen.event_time, profiles[chosen.event_time[-1]]
    if len(columns) == 1 and profile.is_dated:
        starts = chosen.time[:1] if len(chosen.time) > 1 else pairing.start_dates(list(profiles))
        if len(starts) != 1:
            answers = [Answer(f"From “{start}”", {"event_time": (start, profile.name)}) for start in starts]
            ask = f"“{profile.name}” holds dates. From which date does follow-up start?"
            return FollowUp(
                columns, question=Question(ask, "event_time", f"('start date', {profile.name!r})", answers)
            )
        columns = (starts[0], profile.name)
    if (
        profile.header.unit in words.TIME_UNITS
        and profiles[chosen.time[-1]].header.unit != profile.header.unit
    ):
        choices = replace(choices, time_unit=None)
    return read_follow_up(profiles, columns, choices, time.unit)


def _combine(outcome: Outcome) -> None:
    time, event_time, status = outcome.time, outcome.event_time, outcome.status
    assert time is not None and time.years is not None  # noqa: PT018
    assert status is not None and status.codes is not None  # noqa: PT018
    years, faults = time.years, time.faults
    if time.at_least is not None:
        # Alive at ">60" is what being censored at 60 means.
        is_open_ended = (status.codes == CENSORED) & ~np.isnan(time.at_least)
        years = np.where(is_open_ended, time.at_least, years)
        faults = [fault._replace(rows=fault.rows & ~is_open_ended) for fault in faults]
    if event_time and event_time.years is not None:
        is_event = status.codes == EVENT
        # A 0 or -1 stands in for a blank, unless it is all that times a competing event.
        has_other_end = (status.codes == CENSORED) | ~np.isnan(years)
        stands_in = ~is_event & (event_time.years <= 0) & has_other_end
        is_timed = ~np.isnan(event_time.years) & ~stands_in
        # Someone censored at a death from another cause was followed until then.
        is_later = np.isnan(years) | ((event_time.years > years) & (status.kind != "recurrence"))
        uses_event_time = is_timed & np.where(status.codes == CENSORED, is_later, True)
        if status.kind == "recurrence":
            uses_event_time |= is_event  # The end of follow-up does not time a recurrence.
        outcome.untimed_events = int((is_event & ~uses_event_time & ~np.isnan(years)).sum())
        years = np.where(uses_event_time, event_time.years, years)
        faults = [fault._replace(rows=fault.rows & ~uses_event_time) for fault in faults]
        faults += [
            fault._replace(rows=fault.rows & (uses_event_time | is_event)) for fault in event_time.faults
        ]
    negative = "follow-up is negative" if len(time.columns) == 1 else "the end date is before the start"
    column = time.columns[-1]
    outcome.years = years
    outcome.faults += [
        *faults,
        Fault(np.isnan(years), "follow_up", column, "follow-up is missing"),
        Fault(years < 0, "follow_up", column, negative),
        Fault(years > LONGEST_YEARS, "follow_up", column, f"follow-up is over {LONGEST_YEARS} years"),
    ]
