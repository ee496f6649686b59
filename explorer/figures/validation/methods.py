"""How a report was made: its data, models, methods and software."""

import hashlib
import platform
from importlib.metadata import version

from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.ids import without_ids
from explorer.analysis.validation.predictions import Column, Prediction
from explorer.analysis.validation.recipe import is_anchored, to_python
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.validation import components
from explorer.figures.validation.measures import cut_offs
from explorer.scoring.catalog import is_built_in

_PACKAGES = ("prognosis-explorer", "survival", "numpy", "scipy", "pandas")


def data(report: Report) -> list[Block]:
    cohort = report.cohort
    return [
        cohort.description,
        *([html.heading("How the file was read", 3), html.bullets(cohort.notes)] if cohort.notes else []),
        *(
            [html.heading("Mappings that the user confirmed", 3), html.bullets(cohort.mappings)]
            if cohort.mappings
            else []
        ),
    ]


def models(report: Report) -> list[Block]:
    return [
        html.heading(components.swatch(report, name), 3) + components.facts(_about(each).items())
        for name, each in report.predictions.items()
    ]


def _about(prediction: Prediction) -> dict[str, str]:
    source = prediction.source
    anchored = (
        {"Risks": "From a Cox fit on this cohort, so they are flattered."} if is_anchored(prediction) else {}
    )
    if isinstance(source, Column):
        meaning = (
            "the risk of the event by the horizon" if source.kind == "risk" else "a score, higher being worse"
        )
        return {"Source": f"A column of the cohort, taken as {meaning}."} | anchored
    spec, digest = source.spec, hashlib.sha256(source.to_toml().encode()).hexdigest()[:12]
    origin = "built in" if is_built_in(source) else "the user's own file"
    about = {
        "Source": spec.citation,
        "Summary": spec.summary,
        "For": spec.eligible,
        "Predicts": f"{spec.endpoint}, from {spec.time_zero}",
        "Inputs": ", ".join(known.title for known in spec.inputs.values()),
        "Curve": html.badge(spec.curve.status) + f" {spec.curve.note}" if spec.curve else "None.",
        "Version": f"{spec.id}, {origin}; SHA-256 of the model file begins {digest}",
    }
    return {key: text for key, text in about.items() if text} | anchored


def methods(report: Report) -> list[Block]:
    said = {
        "Sample size": "Every eligible patient of the source was used. No size was calculated in advance.",
        "Missing data": _missing(report),
        "Follow-up": (
            f"Censored at {formats.years(report.horizon)}." if report.horizon else "All follow-up was used."
        )
        + " Competing events, if any, count as censored, and the Aalen-Johansen incidence is given beside.",
        "Discrimination": "Patients are ranked by each model's score, or else by its groups. Harrell's "
        "and Uno's c have intervals from influence values. The papers' AUC ignores censoring and has "
        "DeLong's interval.",
        "Risk groups": "Kaplan-Meier with log-log intervals, the log-rank test, and Cox regression "
        "with Efron's ties.",
    }
    if report.horizon:
        said["Discrimination"] += (
            " The time-dependent AUC and the Brier score are weighted for censoring by Kaplan-Meier."
        )
        said["Calibration"] = (
            "Observed (1 − Kaplan-Meier) over mean predicted risk; the Cox slope on log(−log(1 − risk)); "
            "up to ten equal groups; and a smooth curve from a Cox fit on a three-knot spline."
        )
        said["Usefulness"] = "Net benefit by Kaplan-Meier, against treating all and treating none."
    if len(report.predictions) > 1:
        said["Comparison"] = (
            f"Differences are paired, against {components.title(report, report.reference)}."
            + (
                f" NRI is by Kaplan-Meier within those who move, with {cut_offs(report)}."
                if report.horizon
                else ""
            )
        )
    resampled = f"percentile intervals from {report.resamples:,} bootstrap resamples (seed {report.seed})"
    said["Intervals"] = (
        "95%, with no adjustment for multiple comparisons. Measures with no formula for an interval have "
        + (
            f"{resampled}; in a large cohort these are smaller than it, and rescaled."
            if report.resamples
            else "none."
        )
    )
    return [components.facts(said.items())]


def _missing(report: Report) -> str:
    if report.filled is not None:
        return next(caveat.text for caveat in report.caveats if caveat.kind == "sensitivity")
    return (
        "Nothing was imputed, unless the description of the data says so. A patient was left out if an "
        "unknown input left a model's result open, and all models were judged on the same patients."
    )


def software(report: Report) -> list[Block]:
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    return [
        f"Python {platform.python_version()}, {', '.join(versions)}.",
        code(without_ids(to_python(report), report.cohort)),
    ]


def code(script: str) -> Markup:
    return Markup('<pre class="pe-code" tabindex="0">{}</pre>').format(script)
