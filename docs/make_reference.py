"""Writes reference.md from the docstrings of the public names: `python docs/make_reference.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import explorer
import explorer.widgets
from explorer.presentation import Plotted, Shown

PATH = Path(__file__).with_name("reference.md")
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)
_LISTS = ("Parameters", "Attributes", "Returns", "Raises")
_OPENING = """# Reference

Every public name, from its docstring. [The Python interface](python.md) and [Widgets](widgets.md) introduce
them. To change this page, edit the docstring and run `python docs/make_reference.py`."""


def reference() -> str:
    """The whole page."""
    parts, public = [_OPENING], []
    for package in (explorer, explorer.widgets):
        names = sorted(package.__all__, key=str.casefold)
        parts += [f"## {package.__name__}", ", ".join(f"[{name}](#{name.lower()})" for name in names)]
        for name in names:
            public.append(getattr(package, name))
            parts += _entry(name, public[-1], with_members=package is explorer)
    parts += ["## Results", "What those functions and methods return. Each shows in a notebook."]
    for kind in sorted(set(_results(Shown)) - {Plotted, *public}, key=lambda kind: kind.__name__):
        parts += _entry(kind.__name__, kind, with_members=True, with_signature=False)
    return "\n\n".join(filter(None, parts)) + "\n"


def _results(base: type) -> Iterator[type]:
    for kind in base.__subclasses__():
        if kind.__module__.startswith("explorer.") and not kind.__name__.startswith("_"):
            yield kind
        yield from _results(kind)


def _entry(name: str, thing: Any, with_members: bool, with_signature: bool = True) -> list[str]:
    docstring = _own_docstring(thing)
    parts = [f"### {name}"]
    if with_signature and (inspect.isfunction(thing) or "Parameters\n" in docstring):
        parts.append(f"`{name}{_signature(thing)}`")
    parts += _markdown(docstring)
    if with_members and inspect.isclass(thing):
        parts += _members(thing)
    return parts


def _own_docstring(thing: Any) -> str:
    """A dataclass without one is given its signature, which is no documentation."""
    docstring = inspect.cleandoc(thing.__doc__ or "")
    return "" if docstring.startswith(f"{getattr(thing, '__name__', '')}(") else docstring


def _members(kind: type) -> Iterator[str]:
    """The documented methods and properties that the class has from this package."""
    members: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("explorer.") and base is not Shown:
            members |= vars(base)
    for name, member in sorted(members.items()):
        is_method = inspect.isfunction(member)
        if name.startswith("_") or not (is_method or isinstance(member, property | cached_property)):
            continue
        if docstring := _own_docstring(member):
            summary, *rest = _markdown(docstring)
            yield f"**`.{name}{_signature(member) if is_method else ''}`** {summary}"
            yield from rest


def _signature(function: Any) -> str:
    """Without annotations, which the docstring puts into words."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(parameters))


def _markdown(docstring: str) -> list[str]:
    """A numpydoc docstring as paragraphs."""
    opening, *sections = _SECTION.split(docstring)
    parts = [opening.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            parts.append(f"```pycon\n{body.strip()}\n```")
        elif title in _LISTS:
            parts += [f"{title}:", "\n".join(map(_item, re.split(r"\n(?=\S)", body.strip())))]
        else:
            parts.append(f"{title}: {body.strip()}")
    return parts


def _item(text: str) -> str:
    heading, _, description = text.partition("\n")
    name, _, kind = heading.partition(" : ")
    label = f"`{name}` ({kind})" if kind else f"`{name}`"
    description = " ".join(textwrap.dedent(description).split())
    return f"- {label}: {description}" if description else f"- {label}"


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
