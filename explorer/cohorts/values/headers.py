"""What a column's name says: its subject, its unit, and any key to its codes."""

import re
from functools import cache
from typing import NamedTuple

from explorer.cohorts.values import cells, words
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_CODE_FIRST = re.compile(r"(?<![\w.])(\d)\s*[=:]\s*([^\W\d][^,;/|()\[\]=:]*?)\s*(?=[,;/|)\]]|\d\s*[=:]|$)")
_CODE_LAST = re.compile(r"([^\W\d][^,;/|()\[\]=:]*?)\s*=\s*(\d)\b")
_OPTIONS = re.compile(r"[^<>≤≥%]+/[^<>≤≥%]+|\d\s*-\s*\d")


class Header(NamedTuple):
    words: tuple[str, ...]
    """Without units, fillers and keys."""
    unit: str | None
    legend: dict[str, str]
    """The meaning of each code, from a name such as `Status (0 = dead, 1 = alive)`."""

    @property
    def subject(self) -> str:
        return "".join(self.words)

    @property
    def forms(self) -> set[str]:
        """The subject however it is spaced or ordered. `BRAF status` is `BRAF`."""
        kept = [word for word in self.words if word != "status"]
        return {"".join(kept), " ".join(sorted(kept))} - {""}

    def has(self, vocabulary: frozenset[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)


def parse(name: str) -> Header:
    # A repeated name ends in .1, .2 and so on.
    written = re.sub(r"(?<=\D)\.\d{1,2}$", "", name[:200])
    written = cells.tidy(re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", written))
    legend, written = _legend(written)
    written = re.sub(r"ng\W?ml|ng_ml|[uμ]g/l|mcg/l", " ngml ", written)
    written = _BRACKETS.sub(_bracket, written).replace("%", " percent ")
    written = re.sub(r"\b(y/n|yes/no|0/1)\b", " ", written)
    found = [words.SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+|[<>≤≥]", written)]
    units = {words.UNITS[word] for word in found if word in words.UNITS}
    subject = tuple(word for word in found if word not in words.UNITS and word not in words.FILLERS)
    return Header(subject, units.pop() if len(units) == 1 else None, legend)


def _legend(written: str) -> tuple[dict[str, str], str]:
    if pairs := _CODE_FIRST.findall(written):
        return dict(pairs), _CODE_FIRST.sub(" ", written)
    if match := _BRACKETS.search(written):
        pairs = [(code, word) for word, code in _CODE_LAST.findall(match[1])]
    return dict(pairs), _BRACKETS.sub(" ", written, count=1) if pairs else written


def _bracket(match: re.Match[str]) -> str:
    """A list of options says nothing of the subject. A threshold, as in `Size (>5 cm)`, changes it."""
    return " " if _OPTIONS.fullmatch(match[1]) else f" {match[1]} "


def forms_of(name: str, spec: Input) -> set[str]:
    """Every name under which a column is taken for this input."""
    return {form for alias in (name, spec.label, *spec.aliases) for form in _forms(alias)}


@cache
def _forms(alias: str) -> frozenset[str]:
    return frozenset(parse(alias).forms)


def names_time(header: Header) -> bool:
    """Follow-up, and no other duration: every word has to belong."""
    belongs = set(header.words) <= words.TIME_WORDS | words.ENDPOINT_WORDS
    return belongs and (
        not set(header.words) <= words.VAGUE_WORDS if header.words else header.unit in words.SCALES[1]
    )


def names_event(header: Header) -> bool:
    vocabulary = words.STATUS_WORDS | words.REVERSED_WORDS | words.ENDPOINT_WORDS
    belongs = set(header.words) <= vocabulary | {"last", "followup", "follow", "up", "fu", "patient", "or"}
    return belongs and header.has(vocabulary) and header.unit is None


def names_id(header: Header) -> bool:
    return header.subject in words.ID_NAMES


@cache
def _input_forms() -> dict[str, str]:
    inputs = (pair for id in disease_ids() for pair in load_disease(id).inputs.items())
    return {form: name for name, spec in inputs for form in forms_of(name, spec)}


def role(name: str) -> str | None:
    """What a column of this name might be in any disease. It tells a header from other rows."""
    header = parse(name)
    for form in sorted(header.forms):
        if form in _input_forms():
            return _input_forms()[form]
    tests = {"id": names_id, "event": names_event, "time": names_time}
    return next((kind for kind, test in tests.items() if test(header)), None)
