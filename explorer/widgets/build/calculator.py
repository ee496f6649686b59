"""The second step: the model with sliders."""

import ipywidgets as w

from explorer.scoring.model import Model
from explorer.widgets.core.layout import dispose
from explorer.widgets.explore.case import Case
from explorer.widgets.explore.explorer import Explorer
from explorer.widgets.explore.line_up import alike


class Calculator(w.Box):
    """Shows one model at a time. The patient stays when it is renamed or fitted again."""

    def __init__(self) -> None:
        self.explorer: Explorer | None = None
        self._model: Model | None = None
        super().__init__(_dom_classes=["pe-stack"])

    def show(self, model: Model) -> None:
        if model is self._model:
            return
        before, self.explorer, self._model = self.explorer, Explorer([model]), model
        if before:
            _carry_over(before.case, self.explorer.case)
        self.children = [self.explorer]
        dispose([before] if before else [])


def _carry_over(before: Case, case: Case) -> None:
    """The values that the user changed, for the inputs that still mean the same, and the view."""
    shared = [name for name in case.inputs if name in before.inputs]
    kept = [name for name in shared if alike(case.inputs[name], before.inputs[name])]
    values = before.possible_values()
    changed = {name: values[name] for name in kept if values[name] != before.defaults[name]}
    case.update(patient=case.patient | changed, view=before.view)
