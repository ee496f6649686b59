"""Loading models: the built-in ones, and users' files."""

import tomllib
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from explorer.errors import InputError
from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.changes import with_unrecorded_changes
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.faults import described, described_by_label
from explorer.scoring.migrations import upgrade
from explorer.scoring.model import Model
from explorer.scoring.schema import ModelFile
from explorer.scoring.worked_examples import check_examples, fault

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 5_000_000
TOO_LARGE = f"larger than the limit for a model file, {MAX_BYTES // 10**6} MB."


def model_ids() -> list[str]:
    """The built-in models, disease by disease."""
    return [id for disease in disease_ids() for id in load_disease(disease).models]


def list_models() -> "pd.DataFrame":
    """The built-in models: id, name, disease, endpoint and citation."""
    import pandas as pd

    columns = ["id", "name", "disease", "endpoint", "citation"]
    rows = [[getattr(load_model(id).spec, column) for column in columns] for id in model_ids()]
    return pd.DataFrame(rows, columns=columns)


def load_model(source: str | PathLike[str] | Mapping[str, Any] | Model) -> Model:
    """Open a model.

    Parameters
    ----------
    source : str, path or dict
        A built-in model's id (see `list_models`), the path of a model file of any released format, or a
        model file's content.

    Returns
    -------
    Model

    Examples
    --------
    >>> explorer.load_model("sam").spec.endpoint
    'sarcoma-specific survival'
    """
    if isinstance(source, Model):
        return source
    if isinstance(source, Mapping):
        return model_from_fields(dict(source), in_form=False)
    if not isinstance(source, str | PathLike):
        raise InputError(f"Give a model's id or the path of a model file, not {source!r}.")
    if isinstance(source, str) and source.lower() in entries("models"):
        return _built_in(source.lower())
    try:
        with open(source, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{source} is not a built-in model ({', '.join(model_ids())}), "
            f"and cannot be read as a file: {error.strerror}."
        ) from None
    return model_from_bytes(data, Path(source).name)


def is_built_in(model: Model) -> bool:
    """Whether it is a model of the catalog, and not an edited copy."""
    return model.id in model_ids() and model.fields() == load_model(model.id).fields()


@cache
def _built_in(id: str) -> Model:
    model = Model(_checked(read_entry("models", id), f"{id}.toml", in_form=False))
    check_examples(model, f"{id}.toml")
    return model


def model_from_bytes(data: bytes, name: str = "The model file") -> Model:
    """The model in a file's bytes. `name` is for errors."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is {TOO_LARGE}")
    try:
        fields = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save the model file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a model file in valid TOML: {error}.") from None
    return model_from_fields(fields, name, in_form=False)


def model_from_fields(fields: dict[str, Any], name: str = "The model", in_form: bool = True) -> Model:
    """Check a model file's fields. `inputs` may be a list of names, taken from the built-in `disease`.

    With `in_form`, a fault is named by its row's label, and not by its place in a file that nobody has seen.
    And a model whose `changes` say that it is no longer its authors' loses the worked examples that it fails.
    """
    spec = _checked(fields, name, in_form)
    same_source = (_built_in(id).spec for id, citation in _citations().items() if citation == spec.citation)
    model = Model(with_unrecorded_changes(spec, same_source))
    if in_form and spec.changes and spec.examples:
        kept = [example for example in spec.examples if not fault(model, example)]
        return Model(spec.model_copy(update={"examples": kept}))
    check_examples(model, name)
    return model


@cache
def _citations() -> dict[str, str]:
    return {id: cited for id in entries("models") if (cited := read_entry("models", id).get("citation"))}


def _checked(fields: dict[str, Any], name: str, in_form: bool) -> ModelFile:
    fields = upgrade(fields, name)
    if isinstance(fields.get("inputs"), list):
        fields = fields | {"inputs": _shared_inputs(fields.get("disease"), fields["inputs"], name)}
    try:
        return ModelFile.model_validate(fields)
    except ValidationError as error:
        faults = described_by_label(error, fields) if in_form else described(error)
        raise InputError(f"{name} needs correcting. {faults}.") from None


def _shared_inputs(disease: Any, names: list[Any], name: str) -> dict[str, Any]:
    """Each entry is a name, or a table with `name` and the fields in which this model differs."""
    if disease not in disease_ids():
        raise InputError(
            f"{name} needs correcting. disease: to list inputs by name, give one of {disease_ids()}."
        )
    shared = load_disease(disease).inputs
    found: dict[str, Any] = {}
    for entry in names:
        own = dict(entry) if isinstance(entry, dict) else {"name": entry}
        wanted = own.pop("name", None)
        if wanted not in list(shared):
            raise InputError(f"{name} needs correcting. inputs: {wanted} is not one of {', '.join(shared)}.")
        found[wanted] = shared[wanted].model_dump() | own if own else shared[wanted]
    return found
