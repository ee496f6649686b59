"""How a report was made: its data, models, methods and software."""

import hashlib
import platform
from importlib.metadata import version

from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation import pooled
from explorer.analysis.validation.caveats import texts
from explorer.analysis.validation.development import FOLDS
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.recipe import to_python
from explorer.analysis.validation.report import Report
from explorer.figures import html, missing_data
from explorer.figures.blocks import Block
from explorer.figures.validation import components
from explorer.figures.validation.measures import cut_offs
from explorer.scoring.catalog import is_built_in
from explorer.scoring.model import Model

_PACKAGES = ("prognosis-explorer", "survival", "numpy", "scipy", "pandas")
_WITHOUT_FOLLOW_UP = {
    "Discrimination": "Patients are ranked by each model's score, or else by its groups. The AUC has "
    "DeLong's interval and paired test.",
    "Risk groups": "Shares with Wilson's intervals, and odds ratios by logistic regression.",
    "Calibration": "Observed over mean predicted risk; the intercept and slope of logistic regressions on "
    "the predicted log odds; up to ten equal groups; and a smooth curve from a logistic fit on a three-knot "
    "spline.",
}


def models(report: Report) -> list[Block]:
    """Each model's source, purpose and version."""
    blocks: list[Block] = []
    for name, prediction in report.predictions.items():
        source = prediction.source
        facts = _about_column(source) if isinstance(source, Column) else _about_model(source)
        facts["On these patients"] = " ".join(texts([*prediction.ranking_caveats, *prediction.risk_caveats]))
        known = [(key, text) for key, text in facts.items() if text]
        blocks.append(html.heading(components.swatch(report, name), 3) + components.facts(known))
    return blocks


def _about_column(column: Column) -> dict[str, str]:
    meanings = {"risk": "the risk of the event", "score": "a score, higher being worse"}
    return {"Source": f"A column of the cohort, taken as {meanings[column.kind]}."}


def _about_model(model: Model) -> dict[str, str]:
    spec, digest = model.spec, hashlib.sha256(model.to_toml().encode()).hexdigest()[:12]
    origin = "built in" if is_built_in(model) else "the user's own file"
    return {
        "Source": model.credit,
        "Summary": spec.summary,
        "For": spec.eligible,
        "Predicts": ", from ".join(filter(None, [spec.endpoint, spec.time_zero])),
        "Inputs": ", ".join(input_spec.title for input_spec in spec.inputs.values()),
        "Curve": html.badge(spec.curve.status) + f" {spec.curve.note}" if spec.curve else "",
        "Version": f"{spec.id}, {origin}; SHA-256 of the model file begins {digest}",
    }


def methods(report: Report) -> list[Block]:
    """The statistical methods, as they were applied to this cohort."""
    said = {
        "Sample size": "Every eligible patient of the source was used. No size was calculated in advance.",
        "Missing data": _missing(report),
        **(_with_follow_up(report) if report.has_time else _WITHOUT_FOLLOW_UP),
    }
    estimator = report.observation.estimator
    if report.judges_risks:
        said["Usefulness"] = f"Net benefit by {estimator}, against treating all and treating none."
    if any(each.cross_validated for each in report.predictions.values()):
        said["Cross-validation"] = f"The whole fit was repeated in {FOLDS} folds (seed {report.seed})."
    if len(report.predictions) > 1:
        said["Comparison"] = f"Differences are paired, against {components.title(report, report.reference)}."
        if report.judges_risks:
            said["Comparison"] += f" NRI is by {estimator} in those who move, with {cut_offs(report)}."
    said["Intervals"] = _intervals(report)
    return [components.facts((key, text) for key, text in said.items() if text)]


def _with_follow_up(report: Report) -> dict[str, str]:
    observation = report.observation
    said = {
        "Follow-up": "All follow-up was used.",
        "Competing events": _caveat(report, "competing"),
        "Discrimination": "Patients are ranked by each model's score, or else by its groups; by its risk if "
        "it has strata or two causes. Harrell's and Uno's c have intervals from influence values. The "
        "papers' AUC ignores censoring and has DeLong's interval.",
        "Risk groups": f"{observation.estimator} curves with log-log intervals, the {observation.test} test, "
        f"and {observation.regression} regression with Efron's ties.",
    }
    if report.horizon:
        said["Follow-up"] = f"Censored at {formats.years(report.horizon)}."
        said["Discrimination"] += " The time-dependent AUC and the Brier score are weighted for censoring."
        said["Calibration"] = (
            f"Observed risk ({observation.observed_risk}) over mean predicted risk; the "
            f"{observation.regression} slope on log(−log(1 − risk)); up to ten equal groups; and a smooth "
            f"curve from a {observation.regression} fit on a three-knot spline."
        )
    return said


def _caveat(report: Report, *kinds: str) -> str:
    return " ".join(caveat.text for caveat in report.caveats if caveat.kind in kinds)


def _missing(report: Report) -> str:
    if report.imputed_columns:
        return (
            f"{missing_data.method(report.cohort)} The c statistics, AUC and Brier score are pooled as "
            "log odds, observed / expected as its logarithm, and the rest as they stand."
        )
    return _caveat(report, "sensitivity", "settled") or (
        "Nothing was imputed, unless the description of the data says so. A patient was left out if any "
        "model lacked an input that applies to them, and all models were judged on the same patients."
    )


def _intervals(report: Report) -> str:
    opening = (
        "95%, with no adjustment for multiple comparisons. Measures with no formula for an interval have"
    )
    if not report.resamples:
        return f"{opening} none."
    if imputation := report.is_pooled and report.cohort.imputation:
        each = pooled.resamples_each(report.resamples, imputation.m)
        return f"{opening} pooled ones, from {each:,} resamples of each imputation (seed {report.seed})."
    return (
        f"{opening} percentile intervals from {report.resamples:,} bootstrap resamples (seed {report.seed}); "
        "in a large cohort these are smaller than it, and rescaled."
    )


def software(report: Report) -> list[Block]:
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    return [
        f"Python {platform.python_version()}, {', '.join(versions)}.",
        code(to_python(report, shareable=True)),
    ]


def code(script: str) -> Markup:
    return html.template("validation/code", script=script)
