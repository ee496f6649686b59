"""Giving a model a survival curve, by a regression on its score or its groups in a cohort."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from explorer.analysis.building.effects import Effect, term
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.new_curve import (
    Competing,
    Missing,
    NewCurve,
    counts_competing,
    scored_sample,
    stratified,
)
from explorer.analysis.building.requirements import require_events
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import naming, stored_fit
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.model import Model
from explorer.scoring.provenance import Change
from explorer.scoring.schema import ModelFile
from explorer.stats.fit import SEPARATED

_REVERSED = (
    "The curve runs against the score: in the cohort that it was fitted on, "
    "patients with a higher score did better. Do not read it as the model's prediction."
)


def anchor(
    model: Model | str,
    cohort: Cohort,
    horizon: float | None = None,
    *,
    name: str | None = None,
    on: Literal["score", "group"] | None = None,
    pool: Sequence[Sequence[str]] = (),
    times: Sequence[float] | None = None,
    competing: Competing = None,
    missing: Missing = "exclude",
) -> Model:
    """Give a model a curve that is fitted to a cohort. Its scores, groups and strata stay.

    On a cohort with no follow-up, it gets a probability from a logistic fit.

    Parameters
    ----------
    model : Model or str
    cohort : Cohort
    horizon : float, optional
        Cut follow-up at this many years.
    name : str, optional
        By default the model keeps its name and id.
    on : {"score", "group"}, optional
        What the curve follows: the score, where there is one.
    pool : list of lists of str
        Groups that share a curve. A group without events joins its neighbour in any case.
    times : list of float, optional
        The years at which to store the curve. By default they are placed by the events.
    competing : {"count", "censor"}, optional
        "count" gives real-world risks, by a Fine-Gray fit, and "censor" net ones, by a Cox fit. By
        default it counts if the model's own outcome is real-world.
    missing : {"exclude", "settled"}
        "settled" also keeps patients whose result no unknown input could change, which favours the extremes.

    Returns
    -------
    Model
        Marked as anchored.

    Examples
    --------
    >>> import explorer
    >>> explorer.anchor("fong", explorer.load_example("liver_simulated")).changes[0].kind
    'anchored'
    """
    model = load_model(model)
    spec = model.spec
    if spec.is_graded_by_chance:
        raise InputError(f"The groups of {model.name} come from its own risks. Recalibrate it instead.")
    if spec.gives_risk and spec.treatments:
        raise InputError(
            f"Anchoring {model.name} would lose the effects of its treatments. Recalibrate it instead."
        )
    on = on or ("score" if "score" in spec.sums and not pool else "group")
    offered = [each for each, has in {"score": "score" in spec.sums, "group": spec.groups}.items() if has]
    if on not in offered:
        raise InputError(f"{model.name} can be anchored on its {' or '.join(offered)}, not on {on!r}.")
    require_events(cohort)
    real_world = counts_competing(model, competing)
    kept_strata = spec.curve if spec.curve and spec.curve.strata and cohort.has_time else None
    results = [on, kept_strata.stratum_name] if kept_strata else [on]
    sample = stratified(scored_sample(model, cohort, results, horizon, missing), kept_strata)
    sample.require_events_in_each_stratum()
    subdistribution = real_world and bool(sample.competing.any())
    if on == "score":
        per_point = Effect(on, [term("Score, per point", input=on)], [on])
        fitted = fit_effects(sample, [per_point], subdistribution)
        notes = [_REVERSED] if fitted.fit.coefficients[0] < 0 else []
    else:
        fitted, notes = _fit_groups(sample, spec, pool, subdistribution)
    stored = stored_fit(fitted, times, centred=on == "score")
    stored.curve["note"] = " ".join([stored.curve["note"], *notes])
    change = Change(kind="anchored", text=f"Its risks were fitted on {sample.summary}.")
    new = NewCurve(model, sample, real_world)
    notes.append(sample.too_small_for(fitted.parameters))
    fields = new.fields(
        {"probability" if sample.is_binary else "curve": stored}, fitted.parameters, change, notes
    )
    if name is not None:
        fields |= naming(name)
    again = partial(
        anchor, horizon=horizon, name=name, on=on, pool=pool, competing=competing, missing=missing
    )
    return new.with_origin(model_from_fields(fields), again)


def _fit_groups(
    sample: Sample, spec: ModelFile, pool: Sequence[Sequence[str]], subdistribution: bool
) -> tuple[Fitted, list[str]]:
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
        fitted = fit_effects(sample, [effect], subdistribution)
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
