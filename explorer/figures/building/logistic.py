"""A logistic model: its odds ratios and its equation."""

from collections.abc import Callable

from explorer import formats
from explorer.analysis.building.logistic import LogisticModel
from explorer.figures.blocks import Block
from explorer.figures.building import checks, common


def headline(model: LogisticModel) -> list[Block]:
    answer = f"A logistic model on {common.covariates_named(model.fitted)}{common.fit_details(model.fitted)}"
    return common.headline(model.sample, answer, *model.warnings)


def ratios(model: LogisticModel) -> list[Block]:
    meaning = (
        "An odds ratio of 2 doubles the odds of the event, which doubles its risk only if the event is rare."
    )
    return checks.ratios(model, meaning)


def equation(model: LogisticModel) -> list[Block]:
    model.fitted.require_estimates()
    numbers = model.table()[["term", "coefficient", "se"]]
    labels = ["Intercept", *(term.label for term in model.fitted.terms)]
    rows = [
        [label, formats.number(coefficient, 4), formats.number(se, 4)]
        for label, (_, coefficient, se) in zip(labels, numbers.to_numpy(), strict=True)
    ]
    return [
        "A patient's log odds are the intercept plus the sum of coefficient × value. "
        "Their risk is 1 / (1 + exp(−log odds)).",
        common.table(model.sample, "The equation", ["", "Coefficient", "Standard error"], rows, numbers),
    ]


VIEWS: dict[str, Callable[[LogisticModel], list[Block]]] = {
    "Odds ratios": ratios,
    "Joint tests": checks.joint_tests,
    "Linearity": checks.linearity,
    "Equation": equation,
}
