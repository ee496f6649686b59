"""The model file: its fields, checked against each other."""

from typing import Self

from pydantic import model_validator

from explorer.scoring.consistency import check_consistent
from explorer.scoring.inputs import plain
from explorer.scoring.model_fields import ModelFields

FORMAT = 2
UNSTATED_START = "the start of follow-up"
"""The time zero of a model fitted on a cohort that does not say when its follow-up starts."""


class ModelFile(ModelFields):
    """A model file in today's format. docs/model-files.md describes it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_consistent(self)
        return self

    def comparable_with(self, other: "ModelFile") -> bool:
        """Whether the two models' risks are of the same thing, so that they can share an axis."""
        if self.outcome != other.outcome or plain(self.endpoint) != plain(other.endpoint):
            return False
        starts = {plain(self.time_zero), plain(other.time_zero)} - {plain(UNSTATED_START), ""}
        return len(starts) <= 1
