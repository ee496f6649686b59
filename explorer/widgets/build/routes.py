"""The ways to make a model from a cohort. Each is a form, and the job that the form asks for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import ipywidgets as w

from explorer.analysis.building import suggestions
from explorer.analysis.building.grades import fit_grades
from explorer.analysis.building.literature import literature_score
from explorer.analysis.building.odds_ratios import Finding
from explorer.analysis.building.regression import fit_cox
from explorer.analysis.building.sample import Sample
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.building import checks, cox, grades, scores
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.widgets.build.entries import (
    CandidateEntry,
    CovariateEntry,
    Entries,
    Entry,
    RatioEntry,
    Unfinished,
    number,
    typed_box,
)
from explorer.widgets.core.jobs import Progress
from explorer.widgets.core.layout import choice, make, text

View = Callable[[Progress], list[Block]]
OPTIMISM = "On new patients"


@dataclass
class Built:
    """What a route made, and how to show it."""

    to_model: Callable[[str], Model]
    name: str
    """What the model is called unless the user says otherwise."""
    headline: list[Block]
    views: Mapping[str, View] = field(default_factory=dict)
    rivals: Sequence[Model] = ()
    """What to compare it with, if not the disease's own model."""


Job = Callable[[Progress], Built]


class Route(w.Box):
    title: ClassVar[str]
    about: ClassVar[str]
    example: ClassVar[str | None] = None
    """The cohort that is most like the paper's."""
    uses_cohort: ClassVar[bool] = True
    uncut: ClassVar[str] = "use all of it"
    """What becomes of follow-up unless the user cuts it."""

    def __init__(self, controls: Sequence[w.Widget]) -> None:
        super().__init__([text(self.about, "pe-about"), *controls], _dom_classes=["pe-stack"])
        self.wide: list[w.Widget] = []
        """Controls that go beside the form, under the result."""

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        """Fill the form with a first suggestion for this cohort."""
        raise NotImplementedError

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        """Read the form now, and give the work to be done later."""
        raise NotImplementedError


def views(result: Any, named: Mapping[str, Callable[[Any], list[Block]]]) -> dict[str, View]:
    def draw(view: Callable[[Any], list[Block]], _: Progress) -> list[Block]:
        return view(result)

    return {title: partial(draw, view) for title, view in named.items()}


def _optimism(result: Any, sample: Sample, repeated: str) -> dict[str, View]:
    return {OPTIMISM: lambda progress: checks.optimism(sample, result.optimism(progress=progress), repeated)}


def _chosen(entries: Entries[Any], what: str) -> list[Any]:
    if not entries.entries:
        raise Unfinished(f"Add {what} to begin. Use only what was known at the start of follow-up.")
    return entries.entries


class CoxRoute(Route):
    title = "Cox model"
    about = "As in the sarcoma paper: choose what may predict the outcome, and let the data weigh each."
    example = "helsinki_simulated"

    def __init__(self, changed: Callable[[], None]) -> None:
        self.covariates = Entries(CovariateEntry, "Add a covariate", changed)
        self.select = make(w.Checkbox, description="Remove the weak ones (backward selection)", indent=False)
        self.select.observe(lambda _: changed(), "value")
        super().__init__([self.covariates, self.select])

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        self.covariates.offer(usable, suggestions.covariates(cohort, usable))

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        covariates = [entry.covariate() for entry in _chosen(self.covariates, "a covariate")]
        select = self.select.value
        named = {
            "Ratios": cox.ratios,
            "Linearity": checks.linearity,
            "Proportional hazards": checks.proportional_hazards,
            "Fine-Gray": cox.fine_gray,
            "Baseline": cox.baseline,
        }

        def work(_: Progress) -> Built:
            fit = fit_cox(cohort, covariates, horizon, select)
            repeated = "The fit, with any selection and search for cut-points, was repeated"
            shown = views(fit, named) | _optimism(fit, fit.fitted.sample, repeated)
            return Built(fit.to_model, "My Cox model", cox.headline(fit), shown)

        return work


class GradesRoute(Route):
    title = "Risk grades"
    about = "As in the liver paper: find the few risk factors that matter, and count them."
    example = "liver_simulated"

    def __init__(self, changed: Callable[[], None]) -> None:
        self.candidates = Entries(CandidateEntry, "Add a candidate", changed)
        self.set_aside = Entries(Entry, "Add a finding", changed)
        aside = text("Set aside as the worst grade, before fitting, those with:", "pe-about")
        super().__init__([self.candidates, aside, self.set_aside])

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        self.candidates.offer(usable, suggestions.covariates(cohort, usable))
        yes_no = {name: known for name, known in usable.items() if known.kind == "boolean"}
        self.set_aside.offer(yes_no, suggestions.set_aside(cohort))

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        candidates = [entry.covariate() for entry in _chosen(self.candidates, "a candidate risk factor")]
        aside = [entry.name for entry in self.set_aside.entries]
        named = {"Grades": grades.grades, "Screening": grades.screening, "Selection": grades.selection}

        def work(progress: Progress) -> Built:
            found = fit_grades(cohort, candidates, horizon, set_aside=aside, progress=progress)
            repeated = "The search for cut-points, screening and both selections were repeated"
            shown = views(found, named) | _optimism(found, found.fitted.sample, repeated)
            return Built(found.to_model, "My risk grades", grades.headline(found), shown)

        return work


class LiteratureRoute(Route):
    title = "Score from odds ratios"
    about = (
        "As in the thyroid paper: type in published odds ratios. A finding is a level (or several, with "
        "commas) or a cut such as > 2. Everyone else counts as 1."
    )
    example = "thyroid_simulated"

    def __init__(self, changed: Callable[[], None]) -> None:
        self.ratios = Entries(RatioEntry, "Add a finding", changed, repeats=True)
        self.combine = choice("Add up", [("the ratios", "sum"), ("their logarithms", "log")])
        self.combine.observe(lambda _: changed(), "value")
        self.cut = typed_box("High risk from", "", changed, placeholder="the best cut-off by ROC")
        super().__init__([self.ratios, self.combine, self.cut])

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        rows = suggestions.odds_ratios(cohort, usable)
        self.ratios.offer(usable, [row.name for row in rows])
        for entry, row in zip(self.ratios.entries, rows, strict=True):
            entry.finding.value, entry.ratio.value = row.finding, row.ratio

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        ratios: dict[str, dict[Finding, float]] = {}
        for entry in _chosen(self.ratios, "a finding and its odds ratio"):
            finding, ratio = entry.read()
            if finding in ratios.setdefault(entry.name, {}):
                raise InputError(f"{entry.known.label} has the same finding twice. Change or remove one.")
            ratios[entry.name][finding] = ratio
        cut = number(self.cut.value, "The cut-off") if self.cut.value.strip() else None
        combine = self.combine.value

        def work(_: Progress) -> Built:
            score = literature_score(ratios, cohort, horizon, combine=combine, cut=cut)
            repeated = "These figures are for the two risk groups. The cut-off was "
            repeated += "chosen afresh" if score.searched else "kept"
            shown = views(score, {"Cut-off": scores.cut_off, "Points": scores.points})
            return Built(
                score.to_model,
                "My score",
                scores.score_headline(score),
                shown | _optimism(score, score.sample, repeated),
            )

        return work
