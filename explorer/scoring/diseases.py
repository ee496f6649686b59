"""A disease: the inputs that its models share, its example patients, and what its papers reported."""

from functools import cache

from pydantic import ValidationError

from explorer.errors import InputError
from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.faults import described
from explorer.scoring.inputs import Input, Value
from explorer.scoring.provenance import Part, Sourced


class Preset(Part):
    """An example patient."""

    name: str
    values: dict[str, Value]
    """Inputs that are left out take their defaults."""
    show: list[str] = []
    """Models that are otherwise shown only on request, and that this patient is about."""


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
    """One file of catalog/diseases. Its page, and its place in every list, follow from it."""

    id: str
    name: str
    short_name: str
    """For the navigation."""
    order: int = 100
    """Its place in lists, lowest first."""
    summary: str
    models: list[str]
    """The first leads the dashboard."""
    on_request: list[str] = []
    """Those of `models` that are shown only when asked for."""
    example: str | None = None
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
    """In alphabetical order."""
    return list(entries("diseases"))


def diseases() -> list[Disease]:
    """In the order in which pages list them."""
    return sorted(map(load_disease, disease_ids()), key=lambda disease: disease.order)


@cache
def load_disease(id: str) -> Disease:
    """A disease of the catalog, by its id."""
    if id not in disease_ids():
        raise InputError(f"There is no disease {id!r}. Choose from: {', '.join(disease_ids())}.")
    fields = read_entry("diseases", id)
    try:
        return Disease.model_validate({"id": id, "short_name": fields.get("name")} | fields)
    except ValidationError as error:
        raise InputError(f"{id}.toml needs correcting. {described(error)}.") from None
