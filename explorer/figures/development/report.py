"""A fit as one page that needs no network, prints well, and identifies no patient."""

import base64
from collections.abc import Callable
from os import PathLike

from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.regression import CoxModel
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.figures import html, missing_data
from explorer.figures.blocks import Block
from explorer.figures.building import cause_specific, checks, common
from explorer.figures.building.imputed import imputed_fit
from explorer.figures.charts import Chart
from explorer.figures.development import participants, tripod
from explorer.figures.development.methods import methods, regression_name
from explorer.figures.development.script import DevelopedFit, causes, to_python
from explorer.figures.document import document, provenance, save, software
from explorer.figures.nomogram import nomogram
from explorer.figures.patient.about import about
from explorer.figures.validation.components import attempt
from explorer.figures.validation.labels import stamped
from explorer.scoring.inputs import defaults
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress

RESAMPLES, SEED = 200, 0
_NOT_TESTED = "It has not been tested on other patients, and must be before anyone relies on it."


def sections(
    fit: DevelopedFit, model: Model, resamples: int = RESAMPLES, progress: Progress | None = None
) -> dict[str, list[Block]]:
    """The report's blocks under their headings. `model` is the fit's own."""
    sample, columns = fit.sample, fit.recipe.columns
    return {
        "Summary": _summary(fit),
        "Data and participants": [
            *provenance(sample.cohort),
            *participants.flow(sample),
            *participants.characteristics(sample, columns),
        ],
        "Missing data": [*missing_data.gaps(sample.cohort, columns), *imputed_fit(fit)],
        "Sample size": participants.sample_size(sample, fit.parameters),
        "Methods": methods(fit, resamples, SEED),
        "Coefficients": _coefficients(fit),
        "The full model": [*about(model), _model_file(model)],
        "Checks": _checks(fit),
        "Internal validation": _internal_validation(fit, resamples, progress),
        "Nomogram": _nomogram(fit, model),
        "Software, and how to repeat this": software(to_python(fit, model.name, resamples, SEED)),
        "Reporting checklist": tripod.checklist(),
    }


def _summary(fit: DevelopedFit) -> list[Block]:
    fitted = causes(fit)[0].fitted
    answer = (
        f"{regression_name(fit)} regression on {common.covariates_named(fitted)}{common.fit_details(fitted)}"
    )
    net = common.net_risks(fit.sample) if isinstance(fit, CoxModel) else ""
    return [*common.headline(fit.sample, answer, *fit.warnings, net, *_failed_checks(fit)), _NOT_TESTED]


def _failed_checks(fit: DevelopedFit) -> list[str]:
    """A reader of the summary alone should know what the checks found."""
    whose = ["", " for the competing event"]
    return [
        f"The checks{cause} find that {', and that '.join(failed)}."
        for cause, own in zip(whose, causes(fit), strict=False)
        if (failed := checks.failed(own))
    ]


def _coefficients(fit: DevelopedFit) -> list[Block]:
    if isinstance(fit, CauseSpecificModel):
        return cause_specific.ratios(fit)
    meaning = "These are subdistribution hazard ratios." if fit.recipe.subdistribution else ""
    return checks.ratios(fit, meaning)


def _model_file(model: Model) -> Block:
    content = base64.b64encode(model.to_toml().encode()).decode()
    return html.template("development/model_file", name=model.id, content=content)


def _checks(fit: DevelopedFit) -> list[Block]:
    suffixes = [f", {cause}" for cause in fit.causes] if isinstance(fit, CauseSpecificModel) else [""]
    blocks: list[Block] = []
    for suffix, own in zip(suffixes, causes(fit), strict=True):
        if not own.fitted.effects:
            continue
        blocks += [html.heading(f"Joint tests{suffix}"), *attempt(checks.joint_tests, own, suffix)]
        blocks.append(html.heading(f"Linearity{suffix}"))
        if len(own.sample) < 10 * SMALLEST_GROUP:
            blocks.append(
                "The patients are too few to plot by tenths without showing single patients' values."
            )
        else:
            blocks += attempt(checks.linearity, own, suffix)
        if isinstance(own, CoxModel):
            blocks.append(html.heading(f"Proportional hazards{suffix}"))
            blocks += attempt(checks.proportional_hazards, own, suffix, True)
    return blocks


def _internal_validation(fit: DevelopedFit, resamples: int, progress: Progress | None) -> list[Block]:
    def half(number: int) -> Callable[[int, int], object] | None:
        """One bar for the two bootstraps."""
        return (lambda done, total: progress(number * total + done, 2 * total)) if progress else None

    def optimism() -> list[Block]:
        found = fit.optimism(resamples, SEED, half(0))
        return checks.optimism(fit.sample, found, "The whole fit was repeated")

    def calibration() -> list[Block]:
        return checks.calibration(fit.calibration(resamples=resamples, seed=SEED, progress=half(1)))

    return [*attempt(optimism), *attempt(calibration)]


def _nomogram(fit: DevelopedFit, model: Model) -> list[Block]:
    blocks = nomogram(model, defaults(model.spec.inputs))
    if not any(isinstance(block, Chart) for block in blocks):
        return blocks
    blocks = [
        stamped(fit.sample, block, "top right") if isinstance(block, Chart) else block for block in blocks
    ]
    return [*blocks, html.aside("The marks are a worked example with typical values, and no real patient.")]


def development_report(
    fit: DevelopedFit, name: str | None = None, progress: Progress | None = None, resamples: int = RESAMPLES
) -> str:
    """The whole page.

    Parameters
    ----------
    fit
        From `fit_cox`, `fit_fine_gray`, `fit_cause_specific` or `fit_logistic`.
    name
        Of the model.
    progress
        Called with the resamples done and their total. It stops the work by raising.
    resamples
        Of each of the two bootstraps.
    """
    model, sample = fit.to_model(name) if name else fit.to_model(), fit.sample
    title, parts = (
        f"{model.title}, developed on {sample.cohort.label}",
        sections(fit, model, resamples, progress),
    )
    return document("Development report", title, sample, participants.overview(sample), parts).decode()


def write(fit: DevelopedFit, path: str | PathLike[str]) -> None:
    save(development_report(fit).encode(), path)
