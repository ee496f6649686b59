"""Widgets for a notebook. Each styles itself, and has traits to set and observe.

Like the names of `explorer` itself, each is imported on first use.
"""

from typing import TYPE_CHECKING

from explorer.lazy import lazy_names

if TYPE_CHECKING:
    from explorer.widgets.compare.dashboard import Compare as Compare
    from explorer.widgets.sample_size import SampleSize as SampleSize
    from explorer.widgets.standalone.cohort import CohortPicker as CohortPicker
    from explorer.widgets.standalone.patient import Explorer as Explorer
    from explorer.widgets.standalone.patient import PatientForm as PatientForm
    from explorer.widgets.standalone.reclassification import Reclassification as Reclassification
    from explorer.widgets.standalone.teaching import Question as Question
    from explorer.widgets.standalone.teaching import live as live

_HOMES = {
    "CohortPicker": "explorer.widgets.standalone.cohort",
    "Compare": "explorer.widgets.compare.dashboard",
    "Explorer": "explorer.widgets.standalone.patient",
    "PatientForm": "explorer.widgets.standalone.patient",
    "Question": "explorer.widgets.standalone.teaching",
    "Reclassification": "explorer.widgets.standalone.reclassification",
    "SampleSize": "explorer.widgets.sample_size",
    "live": "explorer.widgets.standalone.teaching",
}

__all__ = list(_HOMES)

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name
    __getattr__, __dir__ = lazy_names(__name__, _HOMES)
