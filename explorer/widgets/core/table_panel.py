"""A Panel for the views of a Report, whose tables and pictures can be downloaded."""

from collections.abc import Iterable

from explorer.cohorts.io import export
from explorer.figures.blocks import Block
from explorer.figures.validation.components import sheets
from explorer.widgets.core.panel import Panel


class TablePanel(Panel):
    """Shows the download buttons of its tables and pictures, which a plain Panel hides."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        super().__init__(blocks)
        self.add_class("pe-saves-tables")
        self.on_action("save_table", self.save)

    def save(self, key: str, kind: str) -> None:
        """Download the table with this key, as "csv" or "xlsx", if it is still shown."""
        for sheet in sheets(self.blocks):
            if sheet.key == key:
                write = export.to_xlsx if kind == "xlsx" else export.to_csv
                self.download(f"{sheet.name}.{kind}", write(sheet.frame()))
                return
