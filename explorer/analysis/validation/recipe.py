"""The lines of Python that repeat a report."""

import re

from explorer.analysis.validation.predictions import Column, Prediction
from explorer.analysis.validation.reclassification import checked_cuts
from explorer.analysis.validation.report import Report
from explorer.scoring.catalog import is_built_in
from explorer.scoring.model import Model


def is_anchored(prediction: Prediction) -> bool:
    """Whether its risks come from a fit on the cohort that is being judged."""
    source = prediction.source
    if isinstance(source, Column):
        return source.kind == "score" and prediction.risk is not None
    return prediction.model is not source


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


def to_python(report: Report) -> str:
    """A script that leaves the same `report`, given the files that it names."""
    predictions = report.predictions.values()
    arguments = ["cohort", f"[{', '.join(map(_source, predictions))}]", f"horizon={report.horizon!r}"]
    if report.horizon and report.cuts == checked_cuts(report.cuts.risks):
        arguments.append(f"cuts={list(report.cuts.risks)!r}")
    arguments += [f"resamples={report.resamples}", f"seed={report.seed}"]
    arguments += ["missing='favourable'"] * (report.filled is not None)
    arguments += ["anchor=True"] * any(map(is_anchored, predictions))
    call = "".join(f"    {argument},\n" for argument in arguments)
    return (
        f"import explorer\n\n{report.cohort.to_python()}\nreport = explorer.validate(\n{call})\n"
        "print(report.table().to_string())\n"
    )
