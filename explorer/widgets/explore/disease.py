"""A disease's page: an explorer of its models, to which the user can add a model file."""

import ipywidgets as w

from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.model import Model
from explorer.widgets.core.model_upload import ModelUpload, set_apart
from explorer.widgets.core.web_page import WebPageButton
from explorer.widgets.explore.explorer import Explorer


class DiseasePage(w.Box):
    """The page of the catalog's disease with this id. Its address holds the case."""

    def __init__(self, disease_id: str) -> None:
        self.disease = load_disease(disease_id)
        self._built_in = [load_model(model) for model in self.disease.models]
        self.upload = ModelUpload(self._open_model, "Open your own model file")
        self.web_page = WebPageButton(lambda: list(self.explorer.case.models.values()), disease_id)
        self.explorer: Explorer = Explorer(
            self._built_in, linked=True, model_tools=[self.upload], sharing_tools=[self.web_page]
        )
        super().__init__([self.explorer], _dom_classes=["pe-stack"])

    def _open_model(self, model: Model) -> None:
        self.explorer.case.open_model(set_apart(model, self._built_in))
