"""ROC curves and the area under them: the papers' binary form, and the form that allows for censoring."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.presentation import Plotted
from explorer.stats.estimates import NotEstimable, Proportion, require_both_outcomes, sample_scale
from explorer.stats.followup import Flags, Floats, FollowUp, sum_onwards
from explorer.stats.ranking import Ranking


class CutOff(NamedTuple):
    threshold: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Plotted):
    """A patient is positive above the threshold. Thresholds lie midway between scores, as in `pROC`."""

    threshold: Floats
    """Increasing, from -inf (everyone is positive) to inf (no one is)."""
    sensitivity: Floats
    specificity: Floats
    lowest_positive: Floats
    """The lowest score above each threshold that any patient has."""

    @property
    def best(self) -> CutOff | None:
        """Youden's cut-off: the lowest with the best sensitivity + specificity, if that beats chance."""
        youden = (self.sensitivity + self.specificity - 1).round(12)
        at = youden.argmax()
        if youden[at] <= 0:
            return None
        return CutOff(float(self.threshold[at]), float(self.sensitivity[at]), float(self.specificity[at]))

    def thinned(self, most: int = 500) -> "Roc":
        """About `most` points spread along the curve, the best cut-off among them, for drawing."""
        if len(self.threshold) <= most:
            return self
        travelled = self.specificity - self.sensitivity
        spread = np.searchsorted(travelled, np.linspace(-1, 1, most)[:-1])
        best = (self.sensitivity + self.specificity - 1).round(12).argmax()
        kept = np.union1d(spread, [best, len(travelled) - 1])
        return Roc(
            self.threshold[kept], self.sensitivity[kept], self.specificity[kept], self.lowest_positive[kept]
        )


def binary_roc(event: Flags, scores: Ranking) -> Roc:
    """Patients seen to have the event against everyone else, however briefly followed."""
    _require_two_classes(event)
    return _roc(scores, event.astype(float), (~event).astype(float))


def binary_auc(event: Flags, scores: Ranking) -> Proportion:
    """The area under `binary_roc`, with the variance of DeLong et al. (1988). Ties count a half."""
    _require_two_classes(event)
    area, influence = _area(scores, event.astype(float), (~event).astype(float))
    cases = int(np.count_nonzero(event))
    return Proportion(
        area, influence * np.where(event, sample_scale(cases), sample_scale(len(event) - cases))
    )


def censored_roc(outcomes: FollowUp, scores: Ranking) -> Roc:
    """Events by the horizon against the non-cases there, weighted for censoring."""
    require_both_outcomes(outcomes)
    return _roc(scores, outcomes.weights * outcomes.event, outcomes.weights * outcomes.non_case)


def censored_auc(outcomes: FollowUp, scores: Ranking) -> Proportion:
    """The area under `censored_roc`, as in `riskRegression::Score` (Blanche et al. 2013)."""
    require_both_outcomes(outcomes)
    if not outcomes.has_time:
        return binary_auc(outcomes.event, scores)
    area, influence = _area(scores, outcomes.weights * outcomes.event, outcomes.weights * outcomes.non_case)
    influence += outcomes.censoring_influence(influence)
    return Proportion(area, influence * sample_scale(len(outcomes)))


def _require_two_classes(event: Flags) -> None:
    if not event.any():
        raise NotEstimable("There are no events.")
    if event.all():
        raise NotEstimable("Every patient had the event.")


def _shares(scores: Ranking, weights: Floats) -> Floats:
    """Scores with a row for each imputation give the mean shares, and so the mean curve."""
    weights = np.broadcast_to(weights, scores.rank.shape)
    return np.bincount(scores.rank.ravel(), weights.ravel(), len(scores.values)) / weights.sum()


def _roc(scores: Ranking, cases: Floats, controls: Floats) -> Roc:
    lower, upper = scores.values[:-1], scores.values[1:]
    between = np.where(np.isinf(upper), lower, lower / 2 + upper / 2)
    return Roc(
        threshold=np.concatenate([[-np.inf], between, [np.inf]]),
        sensitivity=np.append(sum_onwards(_shares(scores, cases)), 0).clip(0, 1),
        specificity=np.append(0, _shares(scores, controls).cumsum()).clip(0, 1),
        lowest_positive=np.append(scores.values, np.inf),
    )


def _area(scores: Ranking, cases: Floats, controls: Floats) -> tuple[float, Floats]:
    """The weighted share of case-control pairs in the right order, and each patient's influence on it."""
    case_share, control_share = _shares(scores, cases), _shares(scores, controls)
    controls_below = control_share.cumsum() - control_share / 2
    cases_above = sum_onwards(case_share) - case_share / 2
    area = min(float((case_share * controls_below).sum()), 1)
    as_case = cases / cases.sum() * (controls_below[scores.rank] - area)
    return area, as_case + controls / controls.sum() * (cases_above[scores.rank] - area)
