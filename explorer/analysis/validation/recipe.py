"""The lines of Python that repeat a report."""

import re

from explorer.analysis.validation.predictions import Column, Prediction
from explorer.analysis.validation.reclassification import checked_cuts
from explorer.analysis.validation.report import Report
from explorer.scoring.catalog import is_built_in
from explorer.scoring.model import Model


def model_files(report: Report) -> dict[str, Model]:
    """The user's own models, by the names of the files that the script expects."""
    return {
        _file(each): each.source
        for each in report.predictions.values()
        if isinstance(each.source, Model) and not is_built_in(each.source)
    }


def _file(prediction: Prediction) -> str:
    return re.sub(r"[^\w.-]+", "_", prediction.name) + ".toml"


def _source(prediction: Prediction) -> str:
    source = prediction.source
    if isinstance(source, Column):
        return f"explorer.Column({source.name!r}, kind={source.kind!r})"
    return repr(source.id if is_built_in(source) else _file(prediction))


def to_python(report: Report, shareable: bool = False) -> str:
    """A script that leaves the same `report`, given the files that it names.

    To repeat a restriction by names or numbers that identify patients, it needs them, and its first line
    then says so. With `shareable`, they are left out.
    """
    predictions, options = report.predictions.values(), report.options
    arguments = ["cohort", f"[{', '.join(map(_source, predictions))}]", f"horizon={report.horizon!r}"]
    if report.judges_risks and report.cuts == checked_cuts(report.cuts.risks):
        arguments.append(f"cuts={list(report.cuts.risks)!r}")
    arguments += [f"resamples={report.resamples}", f"seed={report.seed}"]
    if report.has_competing:
        arguments.append(f"competing={options.competing!r}")
    if options.missing != "exclude":
        arguments.append(f"missing={options.missing!r}")
    if not options.cross_validate:
        arguments.append("cross_validate=False")
    if any(each.anchored for each in predictions):
        arguments.append("anchor=True")
    lines = ["import explorer", "", report.cohort.to_python(shareable=shareable)]
    if report.cohort.script_reveals and not shareable:
        lines.insert(0, "# This script holds values that identify patients. Do not share it.")
    if any(each.cross_validated for each in predictions):
        lines.append("# A saved model cannot be refitted, so this gives its apparent figures. For the")
        lines.append("# cross-validated ones, fit it here and give validate the fit's to_model().")
    lines += ["report = explorer.validate(", *(f"    {argument}," for argument in arguments), ")"]
    return "\n".join([*lines, "print(report.table().to_string())", ""])
