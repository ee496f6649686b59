"""What the Cox, cause-specific and logistic routes share: one form, and the steps from it to a result."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, ClassVar, Protocol

from markupsafe import Markup

from explorer.analysis.building.recipe import Predictors
from explorer.cohorts.cohort import Cohort
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.formats import listed
from explorer.widgets.build import study, suggestions
from explorer.widgets.build.covariate_rows import CovariateRow, covariate_fields, read_covariates
from explorer.widgets.build.route import Built, Context, Job, Route, default_name, views
from explorer.widgets.core.jobs import Progress

_MOST_STRATA = 8


@dataclass(frozen=True)
class RegressionForm:
    covariates: dict[str, CovariateRow]
    select: bool = False
    interactions: dict[str, None] = field(default_factory=dict)
    """By the pair of columns, as JSON. One whose covariate was removed lies idle until that is back."""
    strata: dict[str, None] = field(default_factory=dict)
    shrink: bool = False
    impute: bool = False


class Figures(Protocol):
    """A module of `figures.building`."""

    @property
    def VIEWS(self) -> Mapping[str, Callable[[Any], list[Block]]]: ...

    def headline(self, model: Any, /) -> list[Block]: ...


class RegressionRoute(Route[RegressionForm]):
    """A subclass gives `fit`, its `figures` and its `model_name`."""

    form_id = "regression"
    figures: Figures
    model_name: ClassVar[str]

    def fit(
        self,
        cohort: Cohort,
        covariates: Predictors,
        form: RegressionForm,
        context: Context,
        progress: Progress,
    ) -> Any:
        raise NotImplementedError

    def own_views(self, context: Context) -> Mapping[str, Callable[[Any], list[Block]]]:
        """The views of the fit that apply to the cohort."""
        return self.figures.VIEWS

    def suggest(self, context: Context) -> RegressionForm:
        suggested = suggestions.covariates(context.cohort, context.usable)
        return RegressionForm(dict.fromkeys(suggested, CovariateRow()))

    def carries_over(self, form: RegressionForm, context: Context) -> bool:
        return bool(form.covariates) and all(map(context.has, self.columns(form)))

    def columns(self, form: RegressionForm) -> list[str]:
        return list(dict.fromkeys([*form.covariates, *form.strata]))

    def add_row(self, form: RegressionForm, rows: str, column: str) -> RegressionForm:
        if rows == "interactions":
            return replace(form, interactions=form.interactions | {column: None})
        if rows == "strata":
            return replace(form, strata=form.strata | {column: None})
        return replace(
            form, covariates=form.covariates | {column: form.covariates.get(column, CovariateRow())}
        )

    def fields(self, form: RegressionForm, context: Context) -> list[Block]:
        labels = {key: _pair_label(pair, context) for key, pair in _interactions(form).items()}
        in_use = [build_page.row(label, label, [], "interactions", key) for key, label in labels.items()]
        in_use += [_tick(form, name) for name in ("select", "impute", "shrink") if getattr(form, name)]
        further = [_interaction_adder(form, context), _strata_adder(form, context)]
        further += [_tick(form, name) for name in ("select", "shrink") if not getattr(form, name)]
        strata = _strata(form, context)
        in_use += _strata_rows(strata, context)
        covariates = covariate_fields(form.covariates, context, strata)
        return [*covariates, build_page.section(in_use), build_page.further_options(further)]

    def job(self, form: RegressionForm, context: Context) -> Job:
        strata = _strata(form, context)
        rows = {name: row for name, row in form.covariates.items() if name not in strata}
        covariates: Predictors = [*read_covariates(rows, context), *_interactions(form).values()]
        columns = [*rows, *strata]
        for column in columns:
            context.input(column)

        def work(progress: Progress) -> Built:
            gaps = study.patients_with_gaps(context, columns)
            cohort = study.imputed(context, columns, progress) if form.impute and gaps else context.cohort
            fit = self.fit(cohort, covariates, form, context, progress)
            if form.shrink:
                fit = fit.shrink(progress=progress)
            headline = self.figures.headline(fit)
            if gaps and not fit.sample.imputed:
                headline.append(build_page.imputation_offer(gaps))
            shown = views(fit, self.own_views(context)) | study.study_views(fit, columns if gaps else [])
            name = default_name(self.model_name, context.cohort)
            return Built(fit.to_model, name, headline, shown, fit=fit)

        return work


def _strata(form: RegressionForm, context: Context) -> list[str]:
    return list(form.strata) if context.cohort.has_time else []


def _strata_rows(strata: list[str], context: Context) -> list[Markup]:
    if not strata:
        return []
    labels = [context.label(name) for name in strata]
    rows = [
        build_page.row(f"Strata: {label}", f"the strata of {label}", [], "strata", name)
        for name, label in zip(strata, labels, strict=True)
    ]
    each = "level" if len(strata) == 1 else "combination"
    return [*rows, build_page.about(f"Each {each} of {listed(labels)} has a baseline of its own.")]


def _interactions(form: RegressionForm) -> dict[str, tuple[str, str]]:
    pairs = {key: json.loads(key) for key in form.interactions}
    return {key: (pair[0], pair[1]) for key, pair in pairs.items() if set(pair) <= form.covariates.keys()}


def _pair_label(pair: tuple[str, str], context: Context) -> str:
    return " × ".join(map(context.label, pair))


def _tick(form: RegressionForm, name: str) -> Markup:
    labels = {
        "select": "Remove the weak ones (backward selection)",
        "impute": f"Impute missing values ({study.IMPUTATIONS} times)",
        "shrink": "Shrink by the bootstrap's slope",
    }
    return build_page.tick(labels[name], (name,), getattr(form, name))


def _interaction_adder(form: RegressionForm, context: Context) -> Markup:
    taken = [set(pair) for pair in _interactions(form).values()]
    pairs = [pair for pair in combinations(form.covariates, 2) if set(pair) not in taken]
    options = {json.dumps(pair): _pair_label(pair, context) for pair in pairs}
    return build_page.adder("Add an interaction", "interactions", options)


def _strata_adder(form: RegressionForm, context: Context) -> Markup:
    if not context.cohort.has_time:
        return Markup()
    if "strata" not in context.cache:
        context.cache["strata"] = [
            name
            for name, input_spec in context.usable.items()
            if input_spec.kind != "number" or context.cohort.data[name].nunique() <= _MOST_STRATA
        ]
    options = {name: context.label(name) for name in context.cache["strata"] if name not in form.strata}
    return build_page.adder("Stratify by", "strata", options)
