"""Where each number of a model file comes from, and the base of every part of the format."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["published", "derived", "assumed", "user"]

MEANINGS: dict[Status, str] = {
    "published": "printed in the cited source",
    "derived": "computed from published figures or from data, by the stated method",
    "assumed": "a stand-in for a figure that is not available",
    "user": "entered by the user",
}


class Part(BaseModel):
    """A table of a model file. A misspelt field is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Sourced(Part):
    """A part whose numbers share one status. `note` gives the source or the method."""

    status: Status
    note: str = ""


class Number(Sourced):
    value: float
