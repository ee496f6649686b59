"""What a column's name says: its subject, its unit, and any key to its codes."""

import re
from functools import cache
from typing import Literal, NamedTuple

from explorer.cohorts.values import cells, words
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_CODE_FIRST = re.compile(r"(?<![\w.])(\d)\s*[=:]\s*([^\W\d][^,;/|()\[\]=:]*?)\s*(?=[,;/|)\]]|\d\s*[=:]|$)")
_CODE_LAST = re.compile(r"([^\W\d][^,;/|()\[\]=:]*?)\s*=\s*(\d)\b")
_BARE_PAIR = re.compile(r"(\d)(?: ?- ?| )([^\W\d][^\d,;/|]*?)\s*(?:[,;/|]\s*|(?=\d)|$)")
_LANDMARK = re.compile(r"(?<![\w.<>=≤≥])(\d+)[-_ ]?(?:years?|yrs?|y|months?|days?)(?![^\W_])")
_SIGNS = {"over": ">", "above": ">", "greater": ">", "more": ">", "under": "<", "below": "<", "less": "<"}
_THRESHOLD = re.compile(rf"([<>]=?|[≤≥]|\b(?:{'|'.join(_SIGNS)}))(?: than)?\s*(\d+(?:[.,]\d+)?)")
_OPTIONS = re.compile(r"[^<>≤≥%]+/[^<>≤≥%]+|\d\s*-\s*\d")


_STATUS_VOCABULARY = words.STATUS_WORDS | words.REVERSED_WORDS | words.ENDPOINT_WORDS
_OUTCOME_WORDS = _STATUS_VOCABULARY | words.BESIDE_STATUS_WORDS | words.TIME_WORDS

EventKind = Literal["death", "recurrence"]


class Header(NamedTuple):
    words: tuple[str, ...]
    """Without units, fillers and keys."""
    unit: str | None
    legend: dict[str, str]
    """The meaning of each code, from a name such as `Status (0 = dead, 1 = alive)`."""
    mentions: frozenset[str] = frozenset()
    """Every run of letters outside a key, as `alive` in `Status (dead/alive)` and in `status_1alive`."""

    @property
    def subject(self) -> str:
        return "".join(self.words)

    @property
    def forms(self) -> set[str]:
        """The subject however it is spaced or ordered. `BRAF status` is `BRAF`."""
        kept = [word for word in self.words if word != "status"]
        return {"".join(kept), " ".join(sorted(kept))} - {""}

    @property
    def loose_forms(self) -> set[str]:
        """The same, without the words that only say who measured it."""
        kept = tuple(word for word in self.words if word not in words.PROVENANCE_WORDS)
        return self._replace(words=kept).forms

    @property
    def endpoint(self) -> str | None:
        """The endpoint that the name states, such as "overall survival"."""
        for name, phrases in words.ENDPOINTS.items():
            if any(set(phrase.split()) <= set(self.words) for phrase in phrases):
                return name
        return None

    @property
    def event_kind(self) -> EventKind | None:
        """Whether the name is about recurrence (with or without death) or about death alone."""
        if self.has(words.RECURRENCE_WORDS) or "free" in self.words:
            return "recurrence"
        if self.has(words.DEATH_WORDS) or self.endpoint or "survival" in self.words:
            return "death"
        return None

    @property
    def qualifiers(self) -> frozenset[str]:
        """The words that are not about outcomes, such as `liver` in `months to liver DFS`."""
        return frozenset(self.words) - _OUTCOME_WORDS

    def has(self, vocabulary: frozenset[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)


def parse(name: str) -> Header:
    # A repeated name ends in .1, .2 and so on.
    written = re.sub(r"(?<=\D)\.\d{1,2}$", "", name[:200])
    written = cells.tidy(re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", written))
    legend, written = _legend(written)
    mentions = frozenset(re.findall(r"[^\W\d_]+", re.sub(r"censor[a-z]*", "cens", written)))
    written = re.sub(r"ng\W?ml|ng_ml|[uμ]g/l|mcg/l", " ngml ", written)
    written = _BRACKETS.sub(_bracket, written).replace("%", " percent ")
    written = re.sub(r"\b(y/n|yes/no|0/1)\b", " ", written)
    if not _THRESHOLD.search(written.replace("_", " ")):
        # "5-year survival" is not in years.
        written = _LANDMARK.sub(r" by\1 ", written.replace("_", " "))
    written = re.sub(r"\bcensor[a-z]*", "cens", written)
    found = [words.SPELLINGS.get(word, word) for word in re.findall(r"[^\W_]+|[<>≤≥]", written)]
    units = {words.UNITS[word] for word in found if word in words.UNITS}
    subject = tuple(word for word in found if word not in words.UNITS and word not in words.FILLERS)
    return Header(subject, units.pop() if len(units) == 1 else None, legend, mentions)


def _legend(written: str) -> tuple[dict[str, str], str]:
    if pairs := _CODE_FIRST.findall(written):
        return dict(pairs), _CODE_FIRST.sub(" ", written)
    if match := _BRACKETS.search(written):
        pairs = [(code, word) for word, code in _CODE_LAST.findall(match[1])]
        bare = _BARE_PAIR.findall(match[1])
        if not pairs and len(bare) > 1 and not _BARE_PAIR.sub("", match[1]):
            pairs = bare  # (1-alive, 0-dead)
    return dict(pairs), _BRACKETS.sub(" ", written, count=1) if pairs else written


def _bracket(match: re.Match[str]) -> str:
    """A list of options says nothing of the subject. A threshold, as in `Size (>5 cm)`, changes it."""
    return " " if _OPTIONS.fullmatch(match[1]) else f" {match[1]} "


def threshold(name: str) -> tuple[Header, str] | None:
    """The subject and the bound of a name such as `Size > 5 cm` or `age_over_55`."""
    written = cells.tidy(name[:200]).replace("_", " ")
    if match := _THRESHOLD.search(written):
        subject = parse(written[: match.start()] + " " + written[match.end() :])
        return subject, _SIGNS.get(match[1], match[1]) + match[2]
    return None


def forms_of(name: str, spec: Input) -> set[str]:
    """Every name under which a column is taken for this input."""
    return {
        form
        for alias in (name, spec.label, *spec.aliases, *words.wording_of(name).names)
        for form in _forms(alias)
    }


@cache
def _forms(alias: str) -> frozenset[str]:
    return frozenset(parse(alias).forms)


def names_time(header: Header) -> bool:
    """Follow-up, and no other duration: every word has to belong."""
    if not header.words:
        return header.unit in words.TIME_UNITS
    vocabulary = words.TIME_WORDS | words.ENDPOINT_WORDS
    if header.unit in words.TIME_UNITS and header.endpoint:
        return set(header.words) <= vocabulary | {"status"}  # Relapse Free Status (Months)
    if header.unit in words.TIME_UNITS and {"last", "contact"} == set(header.words):
        return True
    return set(header.words) <= vocabulary and not set(header.words) <= words.VAGUE_WORDS


def names_event(header: Header) -> bool:
    belongs = set(header.words) <= _STATUS_VOCABULARY | words.BESIDE_STATUS_WORDS
    return belongs and header.has(_STATUS_VOCABULARY) and header.unit is None


def names_id(header: Header) -> bool:
    return header.subject in words.ID_NAMES


@cache
def _input_forms() -> dict[str, str]:
    inputs = (pair for id in disease_ids() for pair in load_disease(id).inputs.items())
    return {form: name for name, spec in inputs for form in forms_of(name, spec)}


def role(name: str) -> str | None:
    """What a column of this name might be in any disease. It tells a header from other rows."""
    return role_of(parse(name))


def role_of(header: Header) -> str | None:
    """An input's name, "id", "event" or "time"."""
    for form in sorted(header.forms):
        # A lone M or N is far more often a patient's value than a column's name.
        if len(form) > 1 and form in _input_forms():
            return _input_forms()[form]
    tests = {"id": names_id, "event": names_event, "time": names_time}
    return next((kind for kind, test in tests.items() if test(header)), None)
