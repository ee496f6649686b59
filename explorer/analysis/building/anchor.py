"""Giving a model a survival curve, by a Cox fit of its score or its groups on a cohort."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from explorer.analysis.building.covariates import Effect, term
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.sample import Sample, everyone, require_outcomes
from explorer.analysis.building.to_model_file import Fields, outcome_fields, sample_notes, stored_fit
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.model import Model
from explorer.scoring.patients import encode
from explorer.scoring.schema import ModelFile
from explorer.stats.cox import SEPARATED

SUM = "log_hazard"
_REVERSED = (
    "The curve runs against the score: in the cohort that it was fitted on, "
    "patients with a higher score did better. Do not read it as the model's prediction."
)


def anchor(
    model: Model | str,
    cohort: Cohort,
    horizon: float | None = None,
    *,
    on: Literal["score", "group"] | None = None,
    pool: Sequence[Sequence[str]] = (),
    times: Sequence[float] | None = None,
) -> Model:
    """The same model, with a curve fitted to the patients whom it can score. Scores and groups stay.

    Follow-up is cut at `horizon`, if given. The fit is `on` the score where there is one. Groups in one
    list of `pool` share a curve, and a group without events joins its neighbour. The curve is stored
    at `times`.
    """
    model = load_model(model)
    spec = model.spec
    if spec.graded_by == "survival":
        raise InputError(f"The groups of {model.name} come from its own curve. Recalibrate it instead.")
    on = on or ("score" if "score" in spec.sums and not pool else "group")
    offered = ["score"] * ("score" in spec.sums) + ["group"] * bool(spec.groups)
    if on not in offered:
        raise InputError(f"{model.name} can be anchored on its {' or '.join(offered)}, not on {on!r}.")
    sample = scored_sample(model, cohort, on, horizon)
    if on == "score":
        fitted = fit_effects(sample, [Effect(on, [term("Score, per point", input=on)], [on])])
        notes = [_REVERSED] * bool(fitted.fit.coefficients[0] < 0)
    else:
        fitted, notes = _fit_groups(sample, spec, pool)
    terms, curve = stored_fit(fitted, times, centred=on == "score")
    curve["note"] = " ".join([curve["note"], *notes])
    return model_from_fields(with_curve(model, sample, terms, curve, [*notes, fitted.too_few_events]))


def scored_sample(model: Model, cohort: Cohort, on: str, horizon: float | None) -> Sample:
    """The patients who have a "score", a "group" or a "curve", with that (the curve's sum) as their code."""
    require_outcomes(cohort)
    found = model.assess(cohort.data)
    values = found.rank if on == "group" else found.score
    if on == "curve":
        # Where the curve is certain, any value can stand in for an unknown input.
        codes = encode(cohort.data, model.spec.inputs)[0]
        filled = {
            name: np.nan_to_num(codes[name], nan=known.limits[0]) for name, known in model.spec.inputs.items()
        }
        values = np.where(
            np.isnan(found.survival), np.nan, model.formula.values(filled)[model.formula.curve.sum]
        )
    values = np.where(found.withheld, np.nan, values)
    if np.isnan(values).all():
        raise InputError(f"{model.name} cannot score any patient of {cohort.name}. {found.notes[0]}")
    sample = everyone(cohort, model.spec.subjects, {on: values}, horizon)
    sample = sample.without(np.isnan(sample.codes[on]), f"to whom the model gives no {on} to fit")
    if not sample.events:
        raise InputError(f"No curve can be fitted to the {sample.summary}. Choose a longer horizon.")
    return sample


def with_curve(model: Model, sample: Sample, terms: list[Fields], curve: Fields, notes: list[str]) -> Fields:
    """The model's fields, with its curve now following `terms`. The endpoint becomes the cohort's."""
    spec, fields = model.spec, model.fields()
    used = {"score", spec.graded_by, *(name for caution in spec.cautions for name in caution.when)}
    used |= {each.get("input") for each in terms}
    old = spec.curve.sum if spec.curve and spec.curve.sum not in used else None
    fields["sums"] = {name: each for name, each in fields.get("sums", {}).items() if name != old}
    name = SUM
    while name in fields["sums"] or name in spec.inputs:
        name += "_again"
    fields["sums"][name] = terms
    if sample.cohort.endpoint not in (None, spec.endpoint):
        fields = {key: value for key, value in fields.items() if key not in ("event", "event_free")}
        fields |= outcome_fields(sample.cohort.disease, sample.cohort.endpoint)
    added = [*sample_notes(sample), *filter(None, notes)]
    if spec.curve and spec.notes:
        added.append("The curve is new. What the notes below say of a curve is about the original one.")
    if sample.cohort.simulated_from:
        fields["summary"] = f"{spec.summary} Its curve was fitted on simulated patients.".strip()
    return fields | {
        "horizon": min(spec.horizon, curve["times"][-1]),
        "curve": curve | {"sum": name},
        "notes": list(dict.fromkeys([*added, *spec.notes])),
    }


def _fit_groups(sample: Sample, spec: ModelFile, pool: Sequence[Sequence[str]]) -> tuple[Fitted, list[str]]:
    """Fit against the best group, joining neighbours until every pool has an estimate."""
    names = [group.name for group in reversed(spec.groups) if not group.withholds]
    asked = [name for together in pool for name in together]
    if not set(asked) <= set(names) or len(set(asked)) < len(asked):
        raise InputError(f"pool holds lists of groups, each group once. The groups are {', '.join(names)}.")
    pools = [list(together) for together in pool if together] + [
        [name] for name in names if name not in asked
    ]
    pools.sort(key=lambda together: min(map(names.index, together)))
    given = list(pools)
    counts = np.bincount(sample.codes["group"].astype(int), sample.outcomes.event, len(spec.groups))
    events = dict(zip(spec.group_names, counts, strict=True))
    while len(pools) > 1:
        terms = [term(f"{spec.group_word} {' or '.join(each)}", when={"group": each}) for each in pools[1:]]
        effect = Effect("group", terms, [each.label for each in terms], {"group": pools[0]})
        fitted = fit_effects(sample, [effect])
        weak = [at for at, each in enumerate(pools) if not sum(events[name] for name in each)]
        weak += [at + 1 for at, problem in enumerate(fitted.fit.problems) if problem == SEPARATED]
        if not weak:
            said = "share one curve: apart, their events are too few to estimate one each"
            return fitted, [f"{', '.join(each)} {said}." for each in pools if each not in given]
        first = max(weak[0] - 1, 0)
        pools[first : first + 2] = [pools[first] + pools[first + 1]]
    raise InputError(
        f"The {spec.group_word}s of {spec.name} cannot be compared on the {sample.summary}: "
        "at least two need events. Use a larger cohort or a longer horizon."
    )
