"""Follow-up that is missing for one outcome or for many, where no other column could fill the gaps."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from explorer.cohorts.recognition.biases import is_uneven
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.pairing import Endpoint, as_keyword, times_only_events
from explorer.cohorts.recognition.profiles import Mask, Profile
from explorer.cohorts.values.questions import Answer, Question
from explorer.scoring.inputs import Floats

_FEWEST_PATIENTS = 5
_REMEDY = "a column filled for all, or add event_time= for the column that times the events"


def gap_questions(
    last: Profile, chosen: Endpoint, choices: Choices, years: Floats, events: Mask, censored: Mask
) -> Iterator[Question]:
    """Naming the column of follow-up confirms it, unless it cannot be right. `last` ends the follow-up."""
    end, is_confirmed = last.name, choices.time is not None
    confirming = {"time": as_keyword(chosen.time), "event": chosen.event}
    is_lost = np.isnan(years) & (events | censored)
    for rows, who in ((censored, "without the event"), (events, "with the event")):
        count, lost = int(rows.sum()), int((rows & is_lost).sum())
        if lost == count >= _FEWEST_PATIENTS:
            ask = (
                f"“{end}” is empty for every patient {who}. Follow-up must run to the event for those who "
                "had it, and to the last contact for the rest. Which columns give that?"
            )
            yield Question(ask, "time", _REMEDY)
        if not is_confirmed and lost > max(2, count / 2) and is_uneven(is_lost, events, censored):
            ask = (
                f"“{end}” is empty for {lost:,} of the {count:,} patients {who}, so leaving them out would "
                "bias every result. Is it the right column?"
            )
            yield _leave_out(ask, confirming)
        if count - lost >= _FEWEST_PATIENTS and not (rows & (years > 0)).any():
            ask = (
                f"Follow-up by “{end}” is 0 or less for every patient {who}. Which columns give their times?"
            )
            if rows is censored:
                yield Question(ask, "time", _REMEDY)
            elif not is_confirmed:
                # In whole years, every event may truly be at 0.
                example = f"{confirming['time']!r} if these times are right, or {_REMEDY}"
                yield Question(ask, "time", example, [Answer("These times are right", confirming)])
    count, lost = int((events | censored).sum()), int(is_lost.sum())
    if times_only_events(last):
        lost += int(((events | censored) & ~last.timed & (years <= 0)).sum())
    # A column that is named for an event is empty for those who never had it, whatever their status says.
    allowed = max(2, count / 10) if times_only_events(last) else max(_FEWEST_PATIENTS, count / 2)
    if not is_confirmed and lost > allowed:
        ask = f"“{end}” gives no time for {lost:,} of the {count:,} patients. Is it the end of follow-up?"
        yield _leave_out(ask, confirming)


def _leave_out(ask: str, confirming: dict[str, Any]) -> Question:
    answers = [Answer("Yes, leave those patients out", confirming)]
    return Question(ask, "time", f"{confirming['time']!r} to leave them out, or {_REMEDY}", answers)
