"""The Download tab. A file holds what was on screen when it was asked for, whatever is chosen next."""

from collections.abc import Callable
from itertools import count
from typing import Literal, NamedTuple

from explorer.analysis.validation.recipe import model_files, to_python
from explorer.analysis.validation.report import Report
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io import export
from explorer.cohorts.scored import scored_pieces
from explorer.figures import compare_page
from explorer.figures import report as written
from explorer.figures.blocks import Block
from explorer.figures.validation.labels import file_name
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.core.jobs import Progress
from explorer.widgets.core.panel import Panel


class _ScoredSetting(NamedTuple):
    """What labels scored rows, in which no unknown input is ever filled."""

    cohort: Cohort
    horizon: float | None
    filled: None = None

    @property
    def imputed_columns(self) -> list[str]:
        return []


class Downloads:
    def __init__(self, state: Analysis, panel: Panel) -> None:
        self._state, self._panel, self._serial = state, panel, count()
        panel.on_action("report", lambda: self._after_bootstrap("report", "html", written.page))
        panel.on_action("tables", lambda: self._after_bootstrap("tables", "xlsx", _workbook))
        panel.on_action("scored", self._scored_rows)
        panel.on_action("python", self._python)
        panel.on_action("model_file", self._model_file)

    def view(self) -> list[Block]:
        state, results = self._state, self._state.results
        report, subgroups = (results.final, results.reported_subgroups(state)) if results else (None, [])
        return compare_page.downloads(state.cohort, report, subgroups, state.scored_models, state.horizon)

    def _after_bootstrap(
        self, what: str, extension: str, write: Callable[[Report, list[str]], bytes]
    ) -> None:
        if (results := self._state.results) is None:
            return
        report, subgroups = results.final, results.reported_subgroups(self._state)

        def work(progress: Progress) -> bytes:
            report.estimates(progress)
            return write(report, subgroups)

        name = f"{file_name(report, 'validation', what)}.{extension}"
        self._state.jobs.run(
            f"download {next(self._serial)}",
            work,
            lambda data: self._panel.download(name, data),
            label=f"Preparing the {what}",
        )

    def _scored_rows(self, kind: Literal["csv", "xlsx"]) -> None:
        state = self._state
        pieces = scored_pieces(state.cohort, state.scored_models, state.horizon, kind)
        name = file_name(_ScoredSetting(state.cohort, state.horizon), "scored rows")
        self._panel.download(f"{name}.{kind}", pieces)

    def _python(self) -> None:
        if results := self._state.results:
            name = file_name(results.final, "repeat validation").replace("-", "_")
            self._panel.download(f"{name}.py", to_python(results.final).encode())

    def _model_file(self, file: str) -> None:
        if self._state.report and (model := model_files(self._state.report).get(file)):
            self._panel.download(file, model.to_toml().encode())


def _workbook(report: Report, subgroups: list[str]) -> bytes:
    return export.to_xlsx(written.tables(report, subgroups))
