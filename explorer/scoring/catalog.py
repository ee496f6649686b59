"""Loading models: the built-in ones, and users' files."""

import tomllib
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from explorer.errors import InputError
from explorer.scoring.diseases import CATALOG, disease_ids, load_disease
from explorer.scoring.model import Model
from explorer.scoring.schema import FORMAT, ModelFile

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 5_000_000
TOO_LARGE = f"larger than the limit for a model file, {MAX_BYTES // 10**6} MB."


def model_ids() -> list[str]:
    return [id for disease in disease_ids() for id in load_disease(disease).models]


def list_models() -> "pd.DataFrame":
    """The built-in models: id, name, disease, endpoint and citation."""
    import pandas as pd

    columns = ["id", "name", "disease", "endpoint", "citation"]
    rows = [[getattr(load_model(id).spec, column) for column in columns] for id in model_ids()]
    return pd.DataFrame(rows, columns=columns)


def load_model(source: str | PathLike[str] | Model) -> Model:
    """A built-in model by its id, or the model file at a path."""
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError(f"Give a model's id or the path of a model file, not {source!r}.")
    if isinstance(source, str) and source.lower() in _built_in_files():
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
def _built_in_files() -> dict[str, Path]:
    return {path.stem: path for path in (CATALOG / "models").glob("*.toml")}


@cache
def _built_in(id: str) -> Model:
    return load_model(_built_in_files()[id])


def model_from_bytes(data: bytes, name: str = "The model file") -> Model:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is {TOO_LARGE}")
    try:
        fields = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save the model file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not a model file in valid TOML: {error}.") from None
    return model_from_fields(fields, name)


def model_from_fields(fields: dict[str, Any], name: str = "The model") -> Model:
    """Check a model file's fields. `inputs` may be a list of names, taken from the built-in `disease`."""
    if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
        raise InputError(
            f"{name} has format {fields['format']}, which is newer than {FORMAT}. Upgrade to open it."
        )
    if isinstance(fields.get("inputs"), list):
        fields = fields | {"inputs": _shared_inputs(fields.get("disease"), fields["inputs"], name)}
    try:
        return Model(ModelFile.model_validate(fields))
    except ValidationError as error:
        faults = "; ".join(map(_fault, error.errors()[:5]))
        raise InputError(f"{name} needs correcting. {faults}.") from None


def _shared_inputs(disease: Any, names: list[Any], name: str) -> dict[str, Any]:
    if disease not in disease_ids():
        raise InputError(
            f"{name} needs correcting. disease: to list inputs by name, give one of {disease_ids()}."
        )
    shared = load_disease(disease).inputs
    if foreign := [wanted for wanted in names if wanted not in list(shared)]:
        raise InputError(f"{name} needs correcting. inputs: {foreign[0]} is not one of {', '.join(shared)}.")
    return {wanted: shared[wanted] for wanted in names}


def _fault(error: Any) -> str:
    """A fault with its field, counting entries from 1: `sums.score[2].ratio: ...`."""
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    reworded = {"missing": "this field is required", "extra_forbidden": "there is no such field"}
    message = reworded.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{field[1:]}: {message}" if field else message
