"""A disease: the inputs that its models share, its example patients, and what its papers reported."""

import tomllib
from functools import cache
from pathlib import Path

from explorer.errors import InputError
from explorer.scoring.inputs import Input, Value
from explorer.scoring.provenance import Part, Sourced

CATALOG = Path(__file__).parent.parent / "catalog"


class Preset(Part):
    name: str
    values: dict[str, Value]
    """Inputs that are left out take their defaults."""


class Cuts(Sourced):
    """Risks of the event by `horizon` that divide patients into classes."""

    risks: list[float]
    horizon: float


class PublishedTable(Sourced):
    """Patients counted by one model's groups (rows) and another's (columns), both best first."""

    rows: str
    columns: str
    row_labels: list[str]
    column_labels: list[str]
    counts: list[list[int]]


class PublishedResult(Sourced):
    """A measure of `validate`, as a paper gave it."""

    series: str
    """The paper's own patients."""
    beside: list[str]
    """The example cohorts that stand for them."""
    model: str
    against: str | None = None
    measure: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


class Disease(Part):
    id: str
    name: str
    summary: str
    models: list[str]
    """The first leads the dashboard."""
    on_request: list[str] = []
    """Those of `models` that are shown only when asked for."""
    example: str
    cuts: Cuts | None = None
    inputs: dict[str, Input]
    presets: list[Preset] = []
    tables: list[PublishedTable] = []
    reclassified: str = ""
    """What a paper said of reclassification where its table is not available."""
    results: list[PublishedResult] = []

    def table(self, rows: str, columns: str) -> PublishedTable | None:
        """A paper's table of these two models, turned if it had them the other way round."""
        for table in self.tables:
            if (table.rows, table.columns) == (rows, columns):
                return table
            if (table.rows, table.columns) == (columns, rows):
                labels = {"row_labels": table.column_labels, "column_labels": table.row_labels}
                turned = [list(column) for column in zip(*table.counts, strict=True)]
                return table.model_copy(update={"rows": rows, "columns": columns, "counts": turned} | labels)
        return None


def disease_ids() -> list[str]:
    return sorted(path.stem for path in (CATALOG / "diseases").glob("*.toml"))


@cache
def load_disease(id: str) -> Disease:
    if id not in disease_ids():
        raise InputError(f"There is no disease {id!r}. Choose from: {', '.join(disease_ids())}.")
    fields = tomllib.loads((CATALOG / "diseases" / f"{id}.toml").read_text(encoding="utf-8"))
    return Disease(id=id, **fields)
