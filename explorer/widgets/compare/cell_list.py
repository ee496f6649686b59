"""The patients of the chosen cell, and an explorer for one of them. No link is ever made to a patient."""

import ipywidgets as w

from explorer.analysis.validation.cell import Cell
from explorer.figures.blocks import Block
from explorer.figures.validation.reclassified import PAGE, cell_patients, patient_heading
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.landmark import Landmark
from explorer.widgets.core.layout import box, dispose, show
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.table_panel import TablePanel
from explorer.widgets.explore.explorer import Explorer


class CellList(w.Box):
    def __init__(self, state: Analysis) -> None:
        self._state, self._page = state, 0
        self.explorer: Explorer | None = None
        self.panel, self.heading = TablePanel(), Panel()
        self.landmark, self._patient_landmark = Landmark(), Landmark()
        self._opened = box([self._patient_landmark, self.heading], "pe-stack pe-patient pe-hidden")
        self.panel.on_action("page", self._turn_to)
        self.panel.on_action("patient", self.open_patient)
        self.panel.on_action("close", lambda: state.update(cell=None))
        super().__init__([box([self.landmark, self.panel]), self._opened], _dom_classes=["pe-stack"])
        state.on_change(self._follow, ["cell", "cuts", "view", "cohort", "models", "horizon"])
        self._follow({})

    def toggle(self, row: int, column: int) -> None:
        """List this cell's patients, or put the list away if it is theirs."""
        self._state.cell = None if self._state.cell == (row, column) else (row, column)
        if self._state.cell:
            self.landmark.reveal()

    def open_patient(self, position: int) -> None:
        """Show the cell's patient at this position in the list, with sliders."""
        self._close_patient()
        show(self._opened, True)
        self.heading.draw(lambda: self._explore(position))
        self._patient_landmark.reveal()

    def _follow(self, changes: Changes) -> None:
        """The list follows the cut-offs, and an opened patient outlives them."""
        if changes.keys() - {"cuts", "view", "results", "report"}:
            self._page = 0
            self._close_patient()
        show(self, self._state.view == "reclassification")
        if self._state.cell or self.panel.blocks:
            self.panel.draw(self._list)

    def _turn_to(self, number: int) -> None:
        self._page = number
        self.panel.draw(self._list)

    def _cell(self) -> Cell | None:
        return Cell(self._state.results.moves, *self._state.cell) if self._state.cell else None

    def _list(self) -> list[Block]:
        if (cell := self._cell()) is None:
            return []
        self._page = min(self._page, (len(cell) - 1) // PAGE)
        return cell_patients(self._state.report, cell, self._page)

    def _explore(self, position: int) -> list[Block]:
        if (cell := self._cell()) is None or position >= len(cell):
            return []
        report = self._state.report
        self.explorer = Explorer(cell.models, cell.patient(position), views=["result", "why", "what_if"])
        if report.horizon and report.horizon <= self.explorer.case.horizon_limit:
            self.explorer.case.horizon = report.horizon
        self._opened.children = [self._patient_landmark, self.heading, self.explorer]
        return [patient_heading(report, cell.row(position))]

    def _close_patient(self) -> None:
        if self.explorer:
            self._opened.children = [self._patient_landmark, self.heading]
            dispose([self.explorer])  # so that no patient's values stay in the page's state
        self.explorer = None
        show(self._opened, False)
