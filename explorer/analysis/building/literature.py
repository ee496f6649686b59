"""The third route: a score from published odds ratios, cut by ROC and anchored on a cohort."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor import anchor
from explorer.analysis.building.columns import fitted_to, input_for, usable_inputs
from explorer.analysis.building.effects import Effect, term
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.new_curve import scored_sample
from explorer.analysis.building.odds_ratios import Ratios, input_named, score_terms
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin, development
from explorer.analysis.building.outcome_fields import declared_kind, disease_horizon, outcome_fields
from explorer.analysis.building.requirements import refuse_imputed, require_horizon, require_outcomes
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import CITATION, Fields, naming, with_storable_names
from explorer.analysis.building.to_sample import MOST_COVARIATES
from explorer.analysis.plotted import PlottedCurves
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import listed
from explorer.presentation import Plotted, View
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.conditions import lower_first
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.scoring.patients import encode
from explorer.scoring.schema import FORMAT, UNSTATED_START
from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import Estimate, NotEstimable
from explorer.stats.followup import Flags
from explorer.stats.kaplan_meier import kaplan_meier
from explorer.stats.ranking import ranking
from explorer.stats.roc import Roc, binary_auc, binary_roc

COMBINATIONS = {"sum": "The sum of", "log": "The sum of the logarithms of"}


@dataclass(frozen=True, eq=False, repr=False)
class LiteratureScore(Plotted):
    """A score from odds ratios, with its cut-off. Get one from `literature_score`."""

    unanchored: Model
    """The score alone."""
    scored: Sample | None
    cut: float | None
    """A patient is high-risk from here."""
    searched: bool

    def table(self) -> pd.DataFrame:
        """term, odds_ratio, points."""
        terms = self.unanchored.spec.sums["score"]
        rows = [(each.label, each.ratio.value if each.ratio else each.weight, each.weight) for each in terms]
        return pd.DataFrame(rows, columns=["term", "odds_ratio", "points"])

    @property
    def sample(self) -> Sample:
        if self.scored is None:
            raise InputError("This needs patients. Give literature_score a cohort.")
        return self.scored

    @property
    def _high(self) -> Flags:
        scores = self.sample.codes["score"]
        assert self.cut is not None
        return scores >= self.cut

    @property
    def warnings(self) -> tuple[str, ...]:
        """The cohort's own warnings, and any cut-off or finding that none of its patients reaches."""
        if self.scored is None:
            return ()
        found, spec = list(self.scored.warnings), self.unanchored.spec
        if not self._high.any():
            found.append(f"No patient's score reaches the cut-off of {self.cut:.5g}, so nobody is high-risk.")
        elif self._high.all():
            found.append(
                f"Every patient's score reaches the cut-off of {self.cut:.5g}, so nobody is low-risk."
            )
        codes = encode(self.scored.patients.data, spec.inputs)[0]
        absent = [each for each in spec.sums["score"] if not each.column(codes, spec.inputs).any()]
        if absent:
            found.append(f"No patient has {listed([lower_first(each.label) for each in absent], 'or')}.")
        return tuple(found)

    def roc(self) -> Roc:
        """As in the paper: those seen to have the event against everyone else, however briefly followed."""
        return _roc(self.sample).with_context(self)

    def auc(self) -> Estimate:
        return binary_auc(self.sample.outcomes.event, ranking(self.sample.codes["score"])).estimate()

    def accuracy(self) -> tuple[float, float]:
        """Sensitivity and specificity at the cut-off."""
        high, event = self._high, self.sample.outcomes.event
        return float(high[event].mean()), float(1 - high[~event].mean())

    def curves(self) -> PlottedCurves:
        """Kaplan-Meier for the low and the high group. `.plot()` draws them."""
        groups = {"low": ~self._high, "high": self._high}
        outcomes = self.sample.outcomes
        curves = {name: kaplan_meier(outcomes.take(who)) for name, who in groups.items() if who.any()}
        return PlottedCurves(curves, View("score_groups", self))

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """Of the two groups, with the cut-off chosen afresh in each resample. The score is not fitted."""

        def procedure(sample: Sample) -> Fitted:
            return _two_groups(sample, _best_cut(sample) if self.searched else self.cut)

        return optimism(
            procedure(self.sample), procedure, {"score": 1 + self.searched}, resamples, seed, progress
        )

    def to_model(self, name: str = "My score", times: Sequence[float] | None = None) -> Model:
        """With a cohort, its curve is a Cox fit on the score."""
        fields = self.unanchored.fields() | naming(name)
        if self.cut is not None:
            source = {"status": "user"}
            if self.searched:
                source = {"status": "derived", "note": f"Youden's cut-off on {self.sample.summary}."}
            high = {"name": "high", "when": {"score": {"at_least": self.cut}}}
            fields["groups"] = [high | source, {"name": "low"} | source]
        if self.scored is None:
            return model_from_fields(fields)
        fields["eligible"] += f" The curve is that of {self.scored.summary}."
        sample = self.scored
        anchored = anchor(model_from_fields(fields), sample.cohort, sample.horizon, times=times)
        # The curve is part of this model as first made, and no change to it.
        own = {"changes": [], "development": development(sample, 1 + self.searched, ranking=False)}
        model = model_from_fields(anchored.fields() | own)
        return model.with_origin(FitOrigin(sample, lambda cohort: self._again(cohort).to_model(name)))

    def _again(self, cohort: Cohort) -> "LiteratureScore":
        sample = scored_sample(self.unanchored, cohort, ["score"], self.sample.horizon)
        return replace(self, scored=sample, cut=_best_cut(sample) if self.searched else self.cut)


def literature_score(
    ratios: Ratios,
    cohort: Cohort | None = None,
    horizon: float | None = None,
    *,
    combine: str = "sum",
    cut: float | None = None,
    disease: str | None = None,
) -> LiteratureScore:
    """Make a score from published odds ratios, as Suh et al. did (Endocrinol Metab 2020;35:435).

    Parameters
    ----------
    ratios : dict
        For each input, by its name, label or heading in a paper, the ratio of each finding. Levels in a
        tuple, or joined by "and", share one. "Yes" stands for every level but the one that means no.
    cohort : Cohort, optional
        Gives the cut-off and the curve.
    horizon : float, optional
        Cut follow-up at this many years.
    combine : {"sum", "log"}
        Add the ratios, with 1 for each reference level, or their logarithms.
    cut : float, optional
        The lowest high-risk score. By default Youden's, from the cohort.
    disease : str, optional
        Without a cohort, whose inputs are meant. The model then has no curve.

    Returns
    -------
    LiteratureScore

    Examples
    --------
    >>> table = {"Tumour size, cm": {"≤2": 1, ">2": 2.69}, "BRAF mutation": {"No": 1, "Yes": 3.34}}
    >>> literature_score(table, disease="thyroid").table()["points"].tolist()
    [1.0, 2.69, 1.0, 3.34]
    """
    if combine not in COMBINATIONS:
        raise InputError(f'combine is "sum" or "log", not {combine!r}.')
    if not isinstance(ratios, Mapping) or not 1 <= len(ratios) <= MOST_COVARIATES:
        raise InputError(f"Give the odds ratios of 1 to {MOST_COVARIATES} findings.")
    if cut is not None and not (isinstance(cut, Real) and math.isfinite(cut)):
        raise InputError(f"The cut-off must be a number, not {cut!r}.")
    require_horizon(horizon)
    if cohort is None:
        if disease is None:
            raise InputError("Give a cohort or a disease, so that the findings can be recognised.")
        ratios = _by_name(ratios, load_disease(disease).inputs)
        endpoint, inputs = None, {name: _shared_input(disease, name) for name in ratios}
    else:
        require_outcomes(cohort)
        refuse_imputed(cohort, "A score with a cut-off")
        disease, endpoint = cohort.disease, cohort.endpoint
        ratios = _by_name(ratios, usable_inputs(cohort)[0], cohort.column_name)
        inputs = {name: _cohort_input(cohort, name) for name in ratios}
    terms = score_terms(ratios, inputs, logarithms=combine == "log")
    fields: Fields = {
        "format": FORMAT,
        **naming("The score"),
        **outcome_fields(disease, endpoint, declared_kind(disease, endpoint)),
        "horizon": horizon or disease_horizon(disease),
        "disease": disease or "",
        "time_zero": UNSTATED_START,
        "eligible": "Patients like those in the studies that gave the odds ratios.",
        "citation": CITATION,
        "summary": f"{COMBINATIONS[combine]} odds ratios entered by the user, with 1 for a reference level.",
        "score_digits": 4 if combine == "log" else 2,
        "inputs": inputs,
        "sums": {"score": [each.model_dump(exclude_defaults=True) for each in terms]},
    }
    model = model_from_fields(with_storable_names(fields))
    if cohort is None:
        return LiteratureScore(model, None, cut, searched=False)
    sample = scored_sample(model, cohort, ["score"], horizon)
    _roc(sample)
    return LiteratureScore(model, sample, _best_cut(sample) if cut is None else cut, searched=cut is None)


def _by_name(ratios: Ratios, inputs: Mapping[str, Input], column_name: Callable[[str], str] = str) -> Ratios:
    """Under our own names, for headings as a file or a paper has them."""
    found = {}
    for heading, given in ratios.items():
        name = column_name(heading)
        if name not in inputs:
            name = input_named(heading, inputs) or name
        if name in found:
            raise InputError(f"{heading} is given twice, by two of its names. Give it once.")
        found[name] = given
    return found


def _cohort_input(cohort: Cohort, name: str) -> Input:
    input_spec = input_for(cohort, name)
    codes = encode(cohort.data[[name]], {name: input_spec})[0][name]
    known = codes[~np.isnan(codes)]
    return fitted_to(input_spec, known) if len(known) else input_spec


def _shared_input(disease: str, name: str) -> Input:
    inputs = load_disease(disease).inputs
    if name not in inputs:
        raise InputError(f"{name} is not an input of {disease}. Choose from: {', '.join(inputs)}.")
    return inputs[name]


def _roc(sample: Sample) -> Roc:
    try:
        return binary_roc(sample.outcomes.event, ranking(sample.codes["score"]))
    except NotEstimable as reason:
        raise InputError(f"There is no ROC curve. {reason} Choose another horizon.") from None


def _best_cut(sample: Sample) -> float:
    best = _roc(sample).best
    if best is None:
        raise InputError(
            "No cut-off beats chance: patients with the event do not score higher. "
            "Check that each ratio is for the right finding, or give the cut-off yourself."
        )
    return float(np.round(best.threshold, 10))


def _two_groups(sample: Sample, cut: float | None) -> Fitted:
    high = term("High risk", when={"score": {"at_least": cut}})
    return fit_effects(sample, [Effect("score", [high], ["high"])])
