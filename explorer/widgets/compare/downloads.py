"""Making the files of the Download tab. Those that need the bootstrap are made in the background."""

from functools import partial

from explorer.analysis.validation.recipe import model_files, to_python
from explorer.analysis.validation.report import Report
from explorer.cohorts.io import export
from explorer.figures import report as written
from explorer.figures.validation.components import file_name
from explorer.widgets.core.jobs import Background, Progress
from explorer.widgets.core.panel import Panel


class Downloads(Background):
    def __init__(self, panel: Panel) -> None:
        super().__init__("Preparing the file")
        self._panel = panel

    def start(self, what: str, report: Report, subgroup: str | None) -> None:
        """`what` is report, tables, python, or the name of one of `model_files`."""
        self.run(partial(_file, what, report, subgroup), lambda file: self._panel.download(*file))


def _file(what: str, report: Report, subgroup: str | None, progress: Progress) -> tuple[str, bytes]:
    if what == "python":
        return "repeat_validation.py", to_python(report).encode()
    if model := model_files(report).get(what):
        return what, model.to_toml().encode()
    report.estimates(progress)
    by = [*written.USUAL_SUBGROUPS, *filter(None, [subgroup])]
    if what == "tables":
        return file_name(report, "validation tables") + ".xlsx", export.to_xlsx(written.tables(report, by))
    return file_name(report, "validation report") + ".html", written.page(report, by)
