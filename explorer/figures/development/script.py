"""The lines of Python that repeat a fit."""

from dataclasses import fields

from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.covariate_model import CovariateModel
from explorer.analysis.building.covariates import Covariate

DevelopedFit = CovariateModel | CauseSpecificModel


def to_python(fit: DevelopedFit, name: str, resamples: int, seed: int) -> str:
    """A script that leaves the same `fit` and `model`. Values that could identify patients are left out."""
    recipe = fit.recipe
    covariates = "".join(f"        {_covariate(each)},\n" for each in recipe.covariates)
    arguments = ["cohort", f"[\n{covariates}    ]"]
    if recipe.horizon:
        arguments.append(f"horizon={recipe.horizon!r}")
    if recipe.strata:
        arguments.append(f"strata=[{', '.join(map(_covariate, recipe.strata))}]")
    is_selected_by_cox = recipe.subdistribution and recipe.select
    if recipe.select:
        arguments.append("select=True")
    function = "fit_cox" if is_selected_by_cox else _function(fit)
    lines = [
        "import explorer",
        "",
        fit.sample.cohort.to_python(shareable=True),
        f"fit = explorer.{function}(",
    ]
    lines += [*(f"    {argument}," for argument in arguments), ")"]
    if is_selected_by_cox:
        lines.append("fit = fit.fine_gray()")
    factors = tuple(each.shrinkage for each in causes(fit))
    if any(factor != 1 for factor in factors):
        lines.append(f"fit = fit.shrink(factor={factors if len(factors) > 1 else factors[0]!r})")
    lines += [
        f"optimism = fit.optimism(resamples={resamples}, seed={seed})",
        f"calibration = fit.calibration(resamples={resamples}, seed={seed})",
        f"model = fit.to_model({name!r})",
    ]
    return "\n".join([*lines, ""])


def causes(fit: DevelopedFit) -> list[CovariateModel]:
    """The regression, or one for each cause."""
    return [*fit.causes.values()] if isinstance(fit, CauseSpecificModel) else [fit]


def _function(fit: DevelopedFit) -> str:
    if isinstance(fit, CauseSpecificModel):
        return "fit_cause_specific"
    if fit.sample.is_binary:
        return "fit_logistic"
    return "fit_fine_gray" if fit.recipe.subdistribution else "fit_cox"


def _covariate(covariate: Covariate | tuple[str, str]) -> str:
    if isinstance(covariate, tuple):
        return repr(covariate)
    settings = {each.name: getattr(covariate, each.name) for each in fields(covariate)[1:]}
    given = [f"{setting}={value!r}" for setting, value in settings.items() if value is not None]
    return f"explorer.Covariate({covariate.name!r}, {', '.join(given)})" if given else repr(covariate.name)
