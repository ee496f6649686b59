"""A model's fields under a supposition about treatment, from which its benefit follows."""

from collections.abc import Collection
from typing import Any, Literal

from explorer.errors import InputError
from explorer.scoring.schema import ModelFile

Side = Literal["low", "high"]


def at_limits(spec: ModelFile, side: Side, inputs: Collection[str]) -> ModelFile:
    """With each term that reads one of `inputs` at its lower or upper confidence limit, if it has them."""
    fields = _without_examples(spec)
    for name, terms in spec.sums.items():
        for term, written in zip(terms, fields["sums"][name], strict=True):
            if term.limits and not set(term.subjects).isdisjoint(inputs):
                low, high = term.limits
                written["ratio" if term.ratio else "coefficient"]["value"] = low if side == "low" else high
    return ModelFile.model_validate(fields)


def with_hazard_ratio(spec: ModelFile, ratio: float) -> ModelFile:
    """With the event's hazard multiplied by `ratio` at all times. A competing cause is left as it is."""
    if spec.curve is None:
        raise InputError(f"{spec.name} has no survival curve for a hazard ratio to act on.")
    if not 0.01 <= ratio <= 10:
        raise InputError(f"The hazard ratio must be from 0.01 to 10, not {ratio:g}.")
    fields = _without_examples(spec)
    curve = fields["curve"]
    strata = [stratum["baseline"] for stratum in curve.get("strata", [])]
    for baseline in (curve.get("baseline", []), *strata, *curve.get("by_group", {}).values()):
        baseline[:] = [max(survival**ratio, 1e-300) for survival in baseline]
    if curve.get("range", {}).get("kind") == "extremes":
        # Its margin is on the scale of the untreated survival.
        del curve["range"]
    return ModelFile.model_validate(fields)


def _without_examples(spec: ModelFile) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True, exclude={"examples"})
