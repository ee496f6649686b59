"""The patients of the chosen cell, and an explorer for one of them. No link is ever made to a patient."""

import ipywidgets as w

from explorer.analysis.validation.cell import Cell
from explorer.figures.blocks import Block
from explorer.figures.validation.reclassified import PAGE, cell_patients, patient_heading
from explorer.widgets.compare.results import Results
from explorer.widgets.core.landmark import Landmark
from explorer.widgets.core.layout import box, dispose, show
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.table_panel import TablePanel
from explorer.widgets.explore.explorer import Explorer


class CellList(w.Box):
    def __init__(self) -> None:
        self.marked: tuple[int, int] | None = None
        self.explorer: Explorer | None = None
        self.panel, self.heading = TablePanel(), Panel()
        self.landmark, self._patient_landmark = Landmark(), Landmark()
        self._opened = box([self._patient_landmark, self.heading], "pe-stack pe-patient pe-hidden")
        self._shown: Results | None = None
        self._page = 0
        self.panel.on_pick(self._picked)
        super().__init__([box([self.landmark, self.panel]), self._opened], _dom_classes=["pe-stack"])

    def mark(self, cell: tuple[int, int] | None) -> None:
        self.marked, self._page = cell, 0
        self._close_patient()

    def display(self, shown: Results | None) -> None:
        """The marked cell's patients follow the cut-offs, for as long as it exists and has any."""
        self._shown = shown
        total = shown.moves.counts.total if shown and shown.moves else None
        if self.marked and (
            total is None or not all(map(int.__lt__, self.marked, total.shape)) or not total[self.marked]
        ):
            self.mark(None)
        if self.marked or self.panel.blocks:
            self.panel.draw(self._list)

    def open_patient(self, position: int) -> None:
        self._close_patient()
        show(self._opened, True)
        self.heading.draw(lambda: self._explore(position))
        self._patient_landmark.reveal()

    def _cell(self) -> Cell | None:
        return (
            Cell(self._shown.moves, *self.marked)
            if self._shown and self._shown.moves and self.marked
            else None
        )

    def _list(self) -> list[Block]:
        if (cell := self._cell()) is None or self._shown is None:
            return []
        self._page = min(self._page, (len(cell) - 1) // PAGE)
        return cell_patients(self._shown.report, cell, self._page)

    def _explore(self, position: int) -> list[Block]:
        if (cell := self._cell()) is None or self._shown is None or position >= len(cell):
            return []
        report = self._shown.report
        self.explorer = Explorer(cell.models, cell.patient(position), views=["result", "why", "what_if"])
        if report.horizon in self.explorer.case.horizons:
            self.explorer.case.horizon = report.horizon
        self._opened.children = [self._patient_landmark, self.heading, self.explorer]
        return [patient_heading(report, cell.row(position))]

    def _close_patient(self) -> None:
        if self.explorer:
            self._opened.children = [self._patient_landmark, self.heading]
            dispose([self.explorer])  # so that no patient's values stay in the page's state
        self.explorer = None
        show(self._opened, False)

    def _picked(self, value: str) -> None:
        match value.split(":"):
            case ["page", page]:
                self._page = int(page)
                self.display(self._shown)
            case ["patient", position]:
                self.open_patient(int(position))
