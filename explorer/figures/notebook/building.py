"""A fit in a notebook: its headline and first view on the Build page."""

from explorer.analysis.building.assumptions import Linearity
from explorer.analysis.building.calibration import CorrectedCalibration
from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.covariate_model import CovariateModel, Regression
from explorer.analysis.building.grades import RiskGrades
from explorer.analysis.building.literature import LiteratureScore
from explorer.analysis.building.logistic import LogisticModel
from explorer.analysis.building.regression import CoxModel, FineGrayModel
from explorer.analysis.building.screening import Screened
from explorer.analysis.recalibration import Recalibration
from explorer.figures.blocks import Block
from explorer.figures.building import cause_specific, checks, common, cox, grades, imputed, logistic, scores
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


def fine_gray_model(fit: FineGrayModel, beside: CoxModel | None = None) -> list[Block]:
    """One that came from a Cox fit shows beside it, if competing events set them apart."""
    if beside is None or not fit.sample.competing.any():
        return regression(fit)
    return cox.fine_gray(beside)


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


def index(fit: CovariateModel) -> list[Block]:
    return [cox.index_chart(fit)]


def baseline(fit: CoxModel) -> list[Block]:
    return [cox.baseline_chart(fit, fit.to_model().spec)]


def log_minus_log(fit: CoxModel, name: str) -> list[Block]:
    return checks.log_minus_log(fit, name, "", coarse=False)


def complete_cases(fit: CovariateModel | CauseSpecificModel) -> list[Block]:
    return imputed.imputed_fit(fit) or ["No value was imputed, so this is the fit of the complete cases."]


def typical_risks(fit: CauseSpecificModel) -> list[Block]:
    return cause_specific.risks(fit)


def cut_points(fit: RiskGrades, row: Screened) -> list[Block]:
    return grades.search(fit.sample, row)


def factors(fit: RiskGrades) -> list[Block]:
    return [grades.factors_chart(fit)]


def score_groups(score: LiteratureScore) -> list[Block]:
    return [scores.groups_chart(score)]
