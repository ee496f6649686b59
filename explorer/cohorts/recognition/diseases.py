"""Which disease a table is about, if its columns leave little doubt."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.input_columns import has_levels
from explorer.cohorts.recognition.input_matches import Match, match_inputs, share_fitting
from explorer.cohorts.recognition.profiles import Profile, Profiles
from explorer.cohorts.values import cells, headers, words
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input

_IN_ANY_FILE = {"age", "sex"}
_TELLING_SHARE = 0.8
_RARE_SHARE = 0.1


class Recognised(NamedTuple):
    disease: str | None
    inputs: Mapping[str, Input]
    matches: dict[str, Match]
    """For each input that was found, the columns that could give it."""


class _Evidence(NamedTuple):
    fitting: set[str]
    """The inputs whose columns also hold the right kind of values: nodes as counts, or as N stages."""
    plain: set[str]
    """Of those, the ones whose values nearly all fit, or are two codes."""
    telling: set[str]
    """Of those, the ones that a table about another cancer would seldom hold."""

    @property
    def weight(self) -> int:
        return len(self.fitting - _IN_ANY_FILE) + len(self.telling)


def recognise(profiles: Profiles, choices: Choices, taken: Collection[str]) -> Recognised:
    """Find the inputs among the columns that are not `taken`."""
    told = {
        name: None if column is None else profiles.named(column, "columns")
        for name, column in choices.columns.items()
    }
    free = [each for each in profiles if each.name not in {*taken, *told.values()}]
    explained = {*choices.levels, *filter(None, map(profiles.find, choices.levels))}
    ids = [choices.disease] if choices.disease else disease_ids()
    found = {id: match_inputs(profiles, load_disease(id).inputs, free, told, explained) for id in ids}
    if choices.disease:
        return Recognised(choices.disease, load_disease(choices.disease).inputs, found[choices.disease])
    evidence = {id: _evidence(profiles, id, found[id], {*told, *explained}) for id in ids}
    possible = [id for id in ids if not _has_rare_patients(free, id)]
    heaviest = max((evidence[id].weight for id in possible), default=0)
    best = [id for id in possible if evidence[id].weight == heaviest]
    if len(best) > 1:
        best = [id for id in best if evidence[id].telling] or best
    if len(best) == 1 and _is_convincing(best[0], evidence[best[0]], free):
        return Recognised(best[0], load_disease(best[0]).inputs, found[best[0]])
    return _of_any_disease(found, evidence)


def _evidence(
    profiles: Profiles, disease: str, matches: Mapping[str, Match], told: Collection[str]
) -> _Evidence:
    evidence = _Evidence(set(), set(), set())
    for name, match in matches.items():
        spec, profile = load_disease(disease).inputs[name], profiles[match.columns[0]]
        share = 1 if name in told or match.thresholds else share_fitting(profile, name, spec)
        # Two codes may yet be explained.
        is_coded = has_levels(spec) and profile.holds_numbers and len(profile.sample) <= 2
        if share > (0 if has_levels(spec) else 0.5) or is_coded:
            evidence.fitting.add(name)
        if share >= _TELLING_SHARE or is_coded:
            evidence.plain.add(name)
        is_telling = share >= _TELLING_SHARE or (is_coded and spec.kind == "boolean")
        if is_telling and not words.wording_of(name).common:
            evidence.telling.add(name)
    return evidence


def _is_convincing(disease: str, evidence: _Evidence, free: Sequence[Profile]) -> bool:
    """Two telling inputs; one, in a table that holds little else; or all that one of its models needs."""
    found = len(evidence.fitting - _IN_ANY_FILE)
    if found < 2:
        return False
    columns = sum(headers.role_of(each.header) not in ("id", *_IN_ANY_FILE) for each in free)
    if len(evidence.telling) >= 2 or (evidence.telling and found > columns / 2):
        return True
    return any(
        evidence.fitting.issuperset(load_model(id).spec.required_inputs)
        for id in load_disease(disease).models
    )


def _has_rare_patients(free: Sequence[Profile], disease: str) -> bool:
    """Whether many patients are of a kind that seldom has the disease, as men are for breast cancer."""
    for role, values in words.rare_values(disease).items():
        for profile in free:
            if headers.role_of(profile.header) == role:
                first = profile.cells.iloc[:500]
                if sum(profile.word(cells.text(value)) in values for value in first) > max(
                    1, _RARE_SHARE * len(first)
                ):
                    return True
    return False


def _of_any_disease(found: Mapping[str, dict[str, Match]], evidence: Mapping[str, _Evidence]) -> Recognised:
    """With no disease, each input is read by the definition that allows most."""
    inputs: dict[str, Input] = {}
    matches: dict[str, Match] = {}
    for id in sorted(found, key=lambda id: -evidence[id].weight):
        for name, spec in load_disease(id).inputs.items():
            if name not in inputs or spec.limits[1] > inputs[name].limits[1]:
                inputs[name] = spec
            if (match := found[id].get(name)) is None:
                continue
            is_named = name in _IN_ANY_FILE or match.columns == [name]
            could_fit = name in evidence[id].fitting or spec.kind == "number"
            fits = name in evidence[id].plain or (is_named and could_fit)
            if fits and not any(match.columns[0] in each.columns for each in matches.values()):
                matches.setdefault(name, match)
    return Recognised(None, inputs, matches)
