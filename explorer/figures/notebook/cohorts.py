"""A cohort in a notebook. Notebooks are shared, so it shows no patient's values."""

from explorer.cohorts.cohort import Cohort
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.cohort import overview


def cohort(shown: Cohort) -> list[Block]:
    """Who the patients are, how many, and the names of the columns."""
    gaps = shown.data[shown.columns].isna().sum()
    columns = [f"{name} ({gaps[name]:,} unknown)" if gaps[name] else str(name) for name in shown.columns]
    badge = " " + html.badge("simulated") if shown.simulated_from else ""
    return [
        html.heading(shown.label + badge, 3),
        shown.description,
        overview.counts(shown),
        *overview.warnings(shown),
        html.aside(f"Columns of .data: {', '.join(columns)}.") if columns else "",
    ]
