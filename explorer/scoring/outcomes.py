"""The kinds of outcome that a model can predict, and what each means for its risks."""

from dataclasses import dataclass
from typing import Literal

OutcomeId = Literal["all_cause", "net", "real_world", "binary"]

USUAL_YEARS = 5
"""The horizon where neither the user nor a model gives one."""


@dataclass(frozen=True)
class OutcomeKind:
    """What a predicted risk is the probability of, and so which observed risk it should match."""

    id: OutcomeId
    title: str
    has_time: bool = True
    """Whether the risk is by a horizon, from censored follow-up."""
    counts_competing: bool = False
    """Whether the observed risk is the Aalen-Johansen incidence, and not 1 - Kaplan-Meier."""
    assumption: str = ""
    """The sentence that must go with a figure of this kind."""


ALL_CAUSE = OutcomeKind("all_cause", "risk with no competing event")
NET = OutcomeKind(
    "net",
    "net risk",
    assumption="This supposes that nobody dies of anything else first. In real life some do.",
)
REAL_WORLD = OutcomeKind(
    "real_world",
    "real-world risk",
    counts_competing=True,
    assumption="Those without the event include people who died of something else first.",
)
BINARY = OutcomeKind("binary", "risk with no time limit", has_time=False)


def kind_of_endpoint(endpoint: str | None) -> OutcomeKind:
    """The kind of a survival that is known only by its name, where no competing event was recorded.

    An endpoint that leaves some deaths out can only have been measured by censoring them.
    """
    name = (endpoint or "").casefold()
    if "specific" in name or name.startswith(("freedom from", "time to")) or name.endswith("interval"):
        return NET
    return ALL_CAUSE


KINDS: dict[OutcomeId, OutcomeKind] = {kind.id: kind for kind in (ALL_CAUSE, NET, REAL_WORLD, BINARY)}
