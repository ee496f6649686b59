"""A fit in a notebook: its headline and first view on the Build page."""

from explorer.analysis.building.assumptions import Linearity
from explorer.analysis.building.calibration import CorrectedCalibration
from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.covariate_model import CovariateModel, Regression
from explorer.analysis.building.grades import RiskGrades
from explorer.analysis.building.literature import LiteratureScore
from explorer.analysis.building.logistic import LogisticModel
from explorer.analysis.building.regression import CoxModel
from explorer.analysis.recalibration import Recalibration
from explorer.figures.blocks import Block
from explorer.figures.building import cause_specific, checks, common, cox, grades, logistic, scores
from explorer.figures.validation import labels


def regression(fit: Regression) -> list[Block]:
    """Any fit that has no view of its own: its ratios as a table and a forest plot."""
    sample, effects = fit.sample, fit.fitted.effects
    return [
        *common.headline(sample, f"A fit on {common.covariates_named(fit.fitted)}", *fit.warnings),
        common.side_by_side(sample, "Ratios", common.term_labels(effects), {"Together": fit.table()}, ""),
        common.references(effects),
        *common.term_notes(fit.fitted),
    ]


def cox_model(fit: CoxModel) -> list[Block]:
    return [*cox.headline(fit), *cox.ratios(fit)]


def logistic_model(fit: LogisticModel) -> list[Block]:
    return [*logistic.headline(fit), *logistic.ratios(fit)]


def corrected_calibration(found: CorrectedCalibration) -> list[Block]:
    return checks.calibration(found)


def cause_specific_model(fit: CauseSpecificModel) -> list[Block]:
    return [*cause_specific.headline(fit), *cause_specific.ratios(fit)]


def risk_grades(fit: RiskGrades) -> list[Block]:
    return [*grades.headline(fit), *grades.grades(fit)]


def literature_score(score: LiteratureScore) -> list[Block]:
    return [*scores.score_headline(score), *scores.cut_off(score)]


def recalibration(found: Recalibration) -> list[Block]:
    return [*scores.recalibration_headline(found), *scores.before_and_after(found)]


def linearity(_: Linearity, fit: CovariateModel, name: str) -> list[Block]:
    return [*checks.deciles(fit, name, ""), labels.badges(fit.sample)]
