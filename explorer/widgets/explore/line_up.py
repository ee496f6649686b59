"""What follows from putting some models on one page: their disease, their inputs and the first settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from explorer.errors import InputError
from explorer.scoring.diseases import Disease, disease_ids, load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model


def line_up(models: Sequence[Model], inputs: Mapping[str, Input], disease: Disease | None) -> dict[str, Any]:
    """The traits that follow from the models, in an order in which they can be set."""
    ids, lead = [model.id for model in models], models[0]
    on_request = disease.on_request if disease and set(disease.models) <= set(ids) else []
    published = [(table.rows, table.columns) for table in disease.tables] if disease else []
    rival = ids[1] if len(ids) > 1 else lead.id
    rows, columns = next((pair for pair in published if set(pair) <= set(ids)), (rival, lead.id))
    return {
        "models": dict(zip(ids, models, strict=True)),
        "inputs": dict(inputs),
        "shown": [id for id in ids if id not in on_request],
        "focus": lead.id,
        "horizon": next((model.spec.horizon for model in models if model.spec.horizon), 0),
        "across": next(name for name in inputs if name in lead.spec.inputs),
        "rows": rows,
        "columns": columns,
        "by": "group",
    }


def common_disease(models: Sequence[Model]) -> Disease | None:
    """The catalog's disease that the models are for, having checked that they can share a page."""
    if not models or len({model.id for model in models}) < len(models):
        raise InputError("Give one or more models, each with an id of its own.")
    named = {model.spec.disease for model in models} - {""}
    if len(named) > 1:
        raise InputError(
            f"These models are for different diseases ({', '.join(sorted(named))}). Explore one at a time."
        )
    return next((load_disease(id) for id in named if id in disease_ids()), None)


def page_inputs(models: Sequence[Model], disease: Disease | None) -> dict[str, Input]:
    """Every input that a model uses, in the disease's order, allowing what any of the models allows."""
    inputs: dict[str, Input] = {}
    for model in models:
        for name, input_spec in model.spec.inputs.items():
            first = inputs.setdefault(name, input_spec)
            if not alike(first, input_spec):
                raise InputError(f"{model.title} defines {first.label} differently from the other models.")
            if first.possible and input_spec.possible and first.possible != input_spec.possible:
                ends = [*first.possible, *input_spec.possible]
                inputs[name] = first.model_copy(update={"possible": (min(ends), max(ends))})
    order = [name for name in disease.inputs if name in inputs] if disease else []
    return {name: inputs[name] for name in [*order, *inputs]}


def alike(first: Input, second: Input) -> bool:
    """Whether a value of one means the same as a value of the other."""
    units = {first.unit.casefold(), second.unit.casefold()} - {""}
    return first.kind == second.kind and set(first.choices) == set(second.choices) and len(units) <= 1
