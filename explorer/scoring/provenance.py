"""Where each number of a model file comes from, and the base of every part of the format."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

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


class Development(Part):
    """The patients that a model was fitted on. Its figures on them are apparent, and decide nothing."""

    cohort: str
    """The cohort's name, for readers. It identifies nothing: two files can share one."""
    example: str = ""
    """The id of the example cohort, if it was one."""
    identity: str = ""
    """`Cohort.identity.token`, which tells those patients from others and reveals none of them."""
    identity_inputs: list[str] = []
    """The inputs that `identity` digests, for a fit that kept no follow-up times."""
    fitted: Literal["curve", "ranking"] = "curve"
    """With "ranking", the weights were fitted too, so that discrimination is apparent as well."""
    parameters: int = Field(default=0, ge=0)
    simulated: bool = False
    earlier: "Development | None" = None
    """Where it was fitted before, if it has since been recalibrated or anchored on other patients."""


class Change(Part):
    """Something that a user did to a model, for which its authors do not answer."""

    kind: Literal["recalibrated", "anchored", "edited"]
    text: str
