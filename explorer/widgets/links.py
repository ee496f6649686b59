"""Links that hold a case.

The query is `b.INPUT=...` for the patient, `a.INPUT=...` for a pinned patient A, then `models`, `focus`,
`horizon`, `view` and the view's own settings. The format's version, `v`, comes last, so that a link
that was cut short is noticed. Every release opens the links of every earlier one.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from explorer.errors import InputError
from explorer.scoring.inputs import Input, Value

MAX_LENGTH = 4000
_PATIENTS = {"b": "patient", "a": "pinned"}
_NUMBERS = ("horizon", "ratio")
WORDS = ("focus", "view", "across", "rows", "columns", "by")
"""The settings that are written as they stand."""

Fields = dict[str, str]
"""A query's names and texts."""
Settings = dict[str, Any]
"""Values for the traits of a `Case`."""


def _from_version_1(fields: Fields, disease: str) -> Fields:
    """The breast page had one model, so what a link left out meant Rotterdam's settings."""
    if disease != "breast":
        return fields
    models = dict.fromkeys(["models", "focus", "rows", "columns"], "rotterdam")
    return models | {"horizon": "5", "across": "size_cm"} | fields


MIGRATIONS: list[Callable[[Fields, str], Fields]] = [_from_version_1]
"""The function at position n turns the fields of version n + 1, for a disease, into those of the next.

To change the format, or what a field that is left out means, add a function here and store a link of
the new version in tests/stored/. An input or level that is only renamed needs none: keep its old name
among its aliases in the catalog.
"""


def current_version() -> int:
    return len(MIGRATIONS) + 1


def write_query(settings: Settings, disease: str) -> str:
    """The query that `read_query` turns back into these settings.

    Its version is the oldest in which it means the same: a new one changes only the links that need it.
    """
    fields = {
        f"{letter}.{name}": _written(value)
        for letter, trait in _PATIENTS.items()
        for name, value in (settings.get(trait) or {}).items()
    }
    if "shown" in settings:
        fields["models"] = ",".join(settings["shown"])
    for name in (*_NUMBERS, *WORDS):
        if settings.get(name):
            fields[name] = _written(settings[name])
    version = current_version()
    while version > 1 and MIGRATIONS[version - 2](fields, disease) == fields:
        version -= 1
    return urlencode(fields | {"v": str(version)}, safe=",")


def _written(value: Value) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def read_query(query: str, disease: str, inputs: Mapping[str, Input]) -> Settings:
    """The settings in a query of any released version.

    Parameters
    ----------
    query : str
        What follows the address's "?".
    disease : str
        The id of the page's disease.
    inputs : mapping
        The page's inputs. One that a patient in the link leaves out is unknown.

    Returns
    -------
    dict
        Empty if the query holds no case.

    Raises
    ------
    InputError
        With a cause that completes "This link could not be opened: ...".
    """
    if len(query) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH} characters")
    fields = dict(parse_qsl(query, keep_blank_values=True))
    if not any(key[:2] in ("a.", "b.") or key in ("v", "models", *_NUMBERS, *WORDS) for key in fields):
        return {}
    fields = _migrated(fields, disease)

    settings: Settings = {word: fields[word] for word in WORDS if word in fields}
    for key, text in fields.items():
        letter, dot, written_name = key.partition(".")
        if dot and letter in _PATIENTS:
            name = _input_called(written_name, inputs)
            patient = settings.setdefault(_PATIENTS[letter], dict.fromkeys(inputs))
            patient[name] = inputs[name].decode(inputs[name].encode(text, inputs[name].label))
    if "models" in fields:
        settings["shown"] = [id for id in fields["models"].split(",") if id]
    for name in fields.keys() & _NUMBERS:
        try:
            settings[name] = float(fields[name])
        except ValueError:
            raise InputError(f"its {name} is not a number") from None
    return settings


def _migrated(fields: Fields, disease: str) -> Fields:
    version = fields.get("v")
    if not version:
        raise InputError("its end was cut off")
    if not version.isdecimal() or int(version) < 1:
        raise InputError("its end is damaged")
    if int(version) > current_version():
        raise InputError("it comes from a newer release")
    for migrate in MIGRATIONS[int(version) - 1 :]:
        fields = migrate(fields, disease)
    return fields


def _input_called(name: str, inputs: Mapping[str, Input]) -> str:
    if name in inputs:
        return name
    for current_name, input_spec in inputs.items():
        if name in input_spec.aliases:
            return current_name
    raise InputError(f"this page has no input called {name}")


def case_link(disease: str, **settings: Any) -> str:
    """A link from one of our pages to a case on a disease's page."""
    return f"{disease}.ipynb?{write_query(settings, disease)}"


def shareable(address: str, disease: str, settings: Settings) -> str:
    """The link to pass on from the page at `address`. It never holds the server's token.

    A Binder session is its visitor's own, so there the link launches a new one.
    """
    link, parts = case_link(disease, **settings), urlsplit(address)
    for marker in ("/voila/render/", "/lab/tree/", "/notebooks/"):
        prefix, found, notebook = parts.path.partition(marker)
        if found:
            path = f"voila/render/{notebook[: notebook.rfind('/') + 1]}{link}"
            host, request = os.environ.get("BINDER_LAUNCH_HOST"), os.environ.get("BINDER_REQUEST")
            if host and request:
                return f"{host.rstrip('/')}/{request.strip('/')}?urlpath={quote(path, safe='')}"
            return f"{parts.scheme}://{parts.netloc}{prefix}/{path}"
    return link
