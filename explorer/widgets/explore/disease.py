"""A disease's page: an explorer of its models, to which the user can add a model file."""

import ipywidgets as w

from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.model import Model
from explorer.widgets.core.model_upload import ModelUpload, set_apart
from explorer.widgets.explore.explorer import Explorer


class DiseasePage(w.Box):
    def __init__(self, id: str) -> None:
        self.disease = load_disease(id)
        self._built_in = [load_model(model) for model in self.disease.models]
        self.upload = ModelUpload(self._add, "Open your own model file")
        self.explorer = Explorer(self._built_in, linked=True, model_tools=[self.upload])
        super().__init__([self.explorer], _dom_classes=["pe-stack"])

    def _add(self, model: Model) -> None:
        """The newest file leads, beside the built-in models. The patients stay."""
        before = self.explorer.case
        models = [set_apart(model, self._built_in), *self._built_in]
        self.explorer = Explorer(models, model_tools=[self.upload])
        case = self.explorer.case
        case.update(patient=case.defaults | before.patient, pinned=before.pinned)
        self.children = [self.explorer]
