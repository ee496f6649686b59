"""The cohort picker, to stand alone."""

import traitlets as t

from explorer.cohorts.cohort import Cohort
from explorer.widgets.core import cohort_picker
from explorer.widgets.frame import frame


class CohortPicker(cohort_picker.CohortPicker):
    """Lets the reader choose an example or upload a file, and keep only some of its patients.

    Nothing of an uploaded file enters widget state, so none of it is saved with a notebook.

    Parameters
    ----------
    cohort : Cohort or str, optional
        The cohort to start on, or an example's id. By default the first example.

    Attributes
    ----------
    cohort : Cohort
        Trait. The patients in use, with their restrictions.
    example : str or None
        Trait. The id of the chosen example, or None while other patients are in use.
    value : Cohort
        Trait. `cohort` again, under the name that `live` and `ipywidgets.interact` look for.

    Examples
    --------
    >>> from explorer.widgets import CohortPicker
    >>> picker = CohortPicker("gbsg")
    >>> picker.observe(lambda change: print(change.new.name), "cohort")
    >>> picker.example = "mgus2"
    mgus2
    """

    value = t.Instance(Cohort)

    def __init__(self, cohort: Cohort | str | None = None) -> None:
        super().__init__(cohort)
        t.link((self, "cohort"), (self, "value"))
        self.remove_class("pe-stack").remove_class("pe-cohort")
        frame(self, self.children, "pe-stack pe-cohort")
