"""A cohort: patients, their outcomes, and a record of who was left out."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class Cohort:
    data: pd.DataFrame
    """time (years) and event (0 censored, 1 event, 2 competing) if there are outcomes, then the rest."""
    excluded: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"row": [], "reason": []}))
    name: str = "cohort"
    """An example's id, or the file's name."""
    description: str = ""
    disease: str | None = None
    endpoint: str | None = None
    simulated_from: str | None = None
    """The id of the model that the outcomes were drawn from."""
    unclear: dict[str, str] = field(default_factory=dict)
    """Inputs that could not be read without asking, each with its question."""
