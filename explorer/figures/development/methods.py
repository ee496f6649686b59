"""How a model was developed, in the words of a paper's methods section."""

from explorer import formats
from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.selection import REMOVAL_P
from explorer.figures import missing_data
from explorer.figures.blocks import Block
from explorer.figures.development.script import DevelopedFit, causes
from explorer.figures.validation import components
from explorer.scoring.conditions import lower_first


def regression_name(fit: DevelopedFit) -> str:
    if isinstance(fit, CauseSpecificModel):
        return "Cause-specific Cox"
    if fit.sample.is_binary:
        return "Logistic"
    return "Fine-Gray" if fit.recipe.subdistribution else "Cox"


def methods(fit: DevelopedFit, resamples: int, seed: int) -> list[Block]:
    """What was done, as it was applied to these patients."""
    recipe, sample = fit.recipe, fit.sample
    pairs = [lower_first(sample.label(" × ".join(pair))) for pair in recipe.interactions]
    said = {
        "Regression": _regression(fit),
        "Follow-up": _follow_up(sample),
        "Candidate predictors": "; ".join(_form(each, sample) for each in recipe.main_effects) + ".",
        "Interactions": f"{formats.listed(pairs)}." if pairs else "None.",
        "Strata": f"A baseline for each: {'; '.join(each.label for each in sample.strata)}."
        if sample.strata
        else "",
        "Missing data": _missing(sample),
        "Selection": _selection(fit),
        "Shrinkage": _shrinkage(fit),
        "Internal validation": f"Harrell's bootstrap, with {resamples:,} resamples (seed {seed}). Each "
        "repeats whatever the patients decided: knots, caps, cut-points and selection.",
        "Class imbalance": "No correction was made.",
    }
    return [components.facts((key, text) for key, text in said.items() if text)]


def _regression(fit: DevelopedFit) -> str:
    said = f"{regression_name(fit)} regression"
    if fit.sample.is_binary:
        return f"{said}, by maximum likelihood."
    said += ", with Efron's rule for ties."
    if isinstance(fit, CauseSpecificModel):
        return f"{said} A fit for the event and one for the competing event together give real-world risks."
    if fit.recipe.subdistribution:
        return f"{said} Errors are robust, and risks are real-world."
    return f"{said} Competing events are censored, so risks are net." if fit.sample.competing.any() else said


def _follow_up(sample: Sample) -> str:
    if sample.is_binary:
        return "None: the outcome is yes or no."
    return f"Censored at {formats.years(sample.horizon)}." if sample.horizon else "All follow-up was used."


def _form(covariate: Covariate, sample: Sample) -> str:
    is_number = sample.inputs[covariate.name].kind == "number"
    forms = {
        "linear": "linear",
        "log": "as its logarithm",
        "capped": "linear up to a cap",
        "spline": "as a restricted cubic spline",
        "threshold": "cut where the data suggested" if covariate.adapts else "in the bands given",
        "category": "by its levels",
    }
    return (
        f"{sample.label(covariate.name)}, {forms[covariate.form or ('linear' if is_number else 'category')]}"
    )


def _missing(sample: Sample) -> str:
    if sample.imputed:
        return (
            f"{missing_data.method(sample.cohort)} Knots, caps and cut-points are placed on all the "
            "imputations together. Each bootstrap resample is drawn from one, and judged on another."
        )
    if sample.left_out:
        return "Complete cases: a patient with any candidate predictor unknown was left out."
    return "No patient was left out for an unknown predictor."


def _selection(fit: DevelopedFit) -> str:
    if not fit.recipe.select:
        return "None: every candidate is in the model."
    test = "pooled Wald" if fit.sample.imputed else "likelihood-ratio"
    return f"Backward, removing the weakest while its {test} P was {REMOVAL_P} or more."


def _shrinkage(fit: DevelopedFit) -> str:
    factors = [each.shrinkage for each in causes(fit)]
    if all(factor == 1 for factor in factors):
        return "None."
    by = formats.listed([formats.number(factor, 3) for factor in factors])
    level = "intercept" if fit.sample.is_binary else "baseline"
    return f"The coefficients were multiplied by {by}, and the {level} was then estimated again."
