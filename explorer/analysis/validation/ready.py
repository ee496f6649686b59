"""Comparisons that need no choices. Each is a file in catalog/comparisons."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError

from explorer.analysis.validation.predictions import Column
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.downloads import download_size
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.model import Model


class _ColumnEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    column: str
    kind: Literal["score", "risk"] = "score"


class ReadyComparison(BaseModel):
    """The fields of a file in catalog/comparisons, which docs/comparing.md describes."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    label: str
    order: int = 1000
    example: str
    stand_in: str | None = None
    also_suits: list[str] = []
    where: dict[str, Any] = {}
    models: list[str | _ColumnEntry] = Field(min_length=1)
    horizon: PositiveFloat | None = None
    competing: Literal["count", "censor"] | None = None
    view: str = "reclassification"

    @property
    def sources(self) -> list[Model | Column]:
        """The models and columns, the reference first."""
        return [
            load_model(each) if isinstance(each, str) else Column(each.column, each.kind)
            for each in self.models
        ]

    @property
    def example_at_hand(self) -> str | None:
        """The example, or its stand-in until it has been downloaded. None if there is neither."""
        return self.stand_in if download_size(self.example) else self.example

    def suits(self, cohort: Cohort) -> bool:
        """Whether the cohort is one of the examples that this comparison is meant for."""
        return cohort.example is not None and cohort.example in (
            self.example,
            self.stand_in,
            *self.also_suits,
        )

    def restrict(self, example: Cohort) -> Cohort:
        """The patients of the example that this comparison is about, whatever it was restricted to before."""
        return example.unrestricted().where(self.where)


def ready_comparisons() -> list[ReadyComparison]:
    """The catalog's comparisons, in the order in which they are offered."""
    return sorted(map(_read, entries("comparisons")), key=lambda ready: ready.order)


def _read(id: str) -> ReadyComparison:
    try:
        return ReadyComparison.model_validate(read_entry("comparisons", id) | {"id": id})
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
        raise InputError(f"The ready comparison {id}.toml needs correcting ({faults}).") from None
