"""Links that hold a case.

The query is `b.INPUT=...` for the patient, `a.INPUT=...` for a pinned patient A, then `models`, `focus`,
`horizon`, `view` and the view's own settings. The format's version, `v`, comes last, so that a link
that was cut short is noticed. Every later release must open the links of every earlier one.
"""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from explorer.errors import InputError
from explorer.scoring.inputs import Input, Value

VERSION = "1"
MAX_LENGTH = 4000
_PATIENTS = {"b": "patient", "a": "pinned"}
_WORDS = ("focus", "view", "across", "rows", "columns", "by")

Case = dict[str, Any]
"""Values for the traits of a `case.Case`."""


def query(case: Case) -> str:
    pairs = {
        f"{letter}.{name}": _written(value)
        for letter, trait in _PATIENTS.items()
        for name, value in (case.get(trait) or {}).items()
    }
    if "shown" in case:
        pairs["models"] = ",".join(case["shown"])
    settings = {"horizon": _written(case.get("horizon"))}
    settings |= {word: case.get(word) or "" for word in _WORDS}
    return urlencode(
        pairs | {key: value for key, value in settings.items() if value} | {"v": VERSION}, safe=","
    )


def _written(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def case_link(disease: str, **case: Any) -> str:
    """A link from one of our pages to a case on a disease's page."""
    return f"{disease}.ipynb?{query(case)}"


def shareable(address: str, disease: str, case: Case) -> str:
    """The link to pass on from the page at `address`. It never holds the server's token.

    A Binder session is its visitor's own, so there the link launches a new one.
    """
    link, parts = case_link(disease, **case), urlsplit(address)
    for marker in ("/voila/render/", "/lab/tree/", "/notebooks/"):
        prefix, found, notebook = parts.path.partition(marker)
        if found:
            path = f"voila/render/{notebook[: notebook.rfind('/') + 1]}{link}"
            host, request = os.environ.get("BINDER_LAUNCH_HOST"), os.environ.get("BINDER_REQUEST")
            if host and request:
                return f"{host.rstrip('/')}/{request.strip('/')}?urlpath={quote(path, safe='')}"
            return f"{parts.scheme}://{parts.netloc}{prefix}/{path}"
    return link


def parse(address: str, inputs: Mapping[str, Input]) -> Case:
    """The case in an address, empty if it holds none. An input that it leaves out is unknown."""
    if len(address) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH} characters")
    pairs = dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))
    if not any(key[:2] in ("a.", "b.") or key in ("v", "models", "horizon", *_WORDS) for key in pairs):
        return {}
    if pairs.get("v") != VERSION:
        raise InputError("it comes from a newer release" if pairs.get("v") else "its end was cut off")
    case: Case = {word: pairs[word] for word in _WORDS if word in pairs}
    for key, text in pairs.items():
        letter, dot, name = key.partition(".")
        if dot and letter in _PATIENTS:
            if name not in inputs:
                raise InputError(f"this page has no input called {name}")
            case.setdefault(_PATIENTS[letter], {})[name] = inputs[name].decode(
                inputs[name].encode(text, name)
            )
    if "models" in pairs:
        case["shown"] = [id for id in pairs["models"].split(",") if id]
    if "horizon" in pairs:
        try:
            case["horizon"] = float(pairs["horizon"])
        except ValueError:
            raise InputError("its horizon is not a number") from None
    return case
