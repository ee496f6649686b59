"""The examples' catalog files: what each example is, and where its patients come from."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from explorer.errors import InputError
from explorer.scoring.catalog_files import entries, read_entry

Level = bool | int | float | str
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Quantiles = Annotated[list[tuple[Share, float]], Field(min_length=2)]
"""Pairs of a cumulative share and the value there, joined by straight lines."""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def _require_one_of(self, *names: str) -> None:
        if sum(getattr(self, name) is not None for name in names) != 1:
            raise ValueError(f"give exactly one of {', '.join(names)}")


class Marginal(_Section):
    """How one input is distributed. Its values rise with the latent `factor`, by default its own name."""

    factor: str | None = None
    share: Share | None = None
    levels: list[tuple[Level, Positive]] | None = None
    """Each level with its count or weight."""
    quantiles: Quantiles | None = None
    normal: tuple[float, Positive] | None = None
    """The mean and standard deviation."""
    log_normal: tuple[Positive, Positive] | None = None
    """The median, and the standard deviation of the logarithm."""
    constant: Level | None = None
    decimals: int = 1
    limits: tuple[float, float] = (float("-inf"), float("inf"))
    only_where: dict[str, list[Level]] = {}
    """Levels of earlier inputs. Patients with any other have this input's first level."""

    @model_validator(mode="after")
    def _has_one_distribution(self) -> Self:
        self._require_one_of("share", "levels", "quantiles", "normal", "log_normal", "constant")
        if self.only_where and not self.levels:
            raise ValueError("only_where needs levels")
        return self


class Censoring(_Section):
    """The follow-up on offer to a patient who has no event."""

    quantiles_years: Quantiles | None = None
    gamma_months: tuple[Positive, Positive] | None = None
    """The mean and standard deviation."""

    @model_validator(mode="after")
    def _has_one_distribution(self) -> Self:
        self._require_one_of("quantiles_years", "gamma_months")
        return self


class Simulation(_Section):
    """A case mix drawn through a Gaussian copula, with outcomes drawn from a model."""

    model: str
    patients: Annotated[int, Field(gt=0, le=1_000_000)]
    seed: Annotated[int, Field(ge=0)]
    follow_up: Censoring
    competing_rate: Annotated[float, Field(ge=0)] = 0
    """Competing events a year."""
    withheld_median_years: Positive | None = None
    """The median time to the event in a group to which the model gives no curve."""
    factors: list[str]
    correlations: list[tuple[str, str, Annotated[float, Field(gt=-1, lt=1)]]] = []
    inputs: dict[str, Marginal]

    @model_validator(mode="after")
    def _names_are_declared(self) -> Self:
        used = {name for first, second, _ in self.correlations for name in (first, second)}
        earlier: set[str] = set()
        for name, marginal in self.inputs.items():
            if marginal.constant is None:
                used.add(marginal.factor or name)
            if not earlier.issuperset(marginal.only_where):
                raise ValueError(f"{name}: only_where may name only inputs above it")
            earlier.add(name)
        if undeclared := sorted(used - set(self.factors)):
            raise ValueError(f"factors lacks {', '.join(undeclared)}")
        return self


class Download(_Section):
    """A public file, pinned by its hash."""

    name: Annotated[str, Field(pattern=r"^\w[\w. -]*$")]
    url: Annotated[str, Field(pattern=r"^https?://")]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    size: Annotated[int, Field(gt=0)]


class CohortFile(_Section):
    """A file of patients, read as a user's own would be."""

    name: str
    """One of the downloads, or a file beside the catalog entry."""
    read: dict[str, Any] = {}
    """Keywords of `read_cohort`."""
    require: list[str] = []
    """Columns that must be known."""
    where: dict[str, Any] = {}
    """The study's inclusion rules, as tests of `Cohort.where`."""
    exclude: dict[str, list[Level]] = {}
    """Values that rule a patient out. An unknown value does not."""
    assume: dict[str, Level] = {}
    """Inputs that the file lacks, with the value taken for everyone."""
    keep: list[str] | None = None
    """The columns to offer, if not all."""


class Example(_Section):
    """One file of `catalog/examples`."""

    id: str
    folder: Path
    title: str
    description: str
    disease: str | None = None
    endpoint: str | None = None
    order: int = 100
    simulation: Simulation | None = None
    file: CohortFile | None = None
    recipe: Literal["tcga_thyroid", "rotterdam", "gbsg", "mgus2"] | None = None
    """For data that take more than reading one file, the function in `loading.RECIPES` that prepares them."""
    downloads: list[Download] = []
    stand_in: str | None = None
    """An example to offer while this one has not been downloaded."""
    variant_of: str | None = None
    """The example that gives whatever this file does not."""
    competing_as_event: bool = False
    """Count the competing events as events."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self._require_one_of("simulation", "file", "recipe")
        return self

    @property
    def simulated(self) -> bool:
        return self.simulation is not None


def examples() -> dict[str, Example]:
    """Every example by id, in the order that menus show them."""
    found = [_read(path, path.stat().st_mtime_ns) for path in entries("examples").values()]
    return {example.id: example for example in sorted(found, key=lambda example: example.order)}


def find_example(id: str) -> Example:
    offered = examples()
    if not isinstance(id, str) or id not in offered:
        raise InputError(f"There is no example {id!r}. Choose from: {', '.join(offered)}.")
    return offered[id]


@cache
def _read(path: Path, modified: int) -> Example:
    fields = read_entry("examples", path.stem)
    if "variant_of" in fields:
        fields = read_entry("examples", fields["variant_of"]) | fields
    try:
        return Example(**fields | {"id": path.stem, "folder": path.parent})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"The example {path.name} cannot be used. In {place}: {message}.") from None
