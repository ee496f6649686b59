"""The model file: its fields, and the checks that span several of them."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from explorer.scoring import conditions
from explorer.scoring.conditions import Bounds, Condition
from explorer.scoring.curves import CompetingCurve, ConfidenceRange, Curve, ExtremesRange, PlausibleRange
from explorer.scoring.inputs import Input, Level, plain
from explorer.scoring.outcomes import KINDS, OutcomeId, OutcomeKind
from explorer.scoring.provenance import Change, Development, Part, Sourced
from explorer.scoring.terms import Term

FORMAT = 2
UNSTATED_START = "the start of follow-up"
"""The time zero of a model fitted on a cohort that does not say when its follow-up starts."""


class Group(Sourced):
    """Groups are listed worst first. A patient takes the first that matches; the last takes the rest."""

    name: str = Field(min_length=1)
    when: list[Condition] = []
    """Alternatives, any of which places a patient here."""
    withholds: str = ""
    """If set, the reason why this group has no score and no curve."""

    @field_validator("when", mode="before")
    @classmethod
    def _one_or_several(cls, when: Any) -> Any:
        return [when] if isinstance(when, dict) else when


class Caution(Sourced):
    """A note for patients at the edge of the evidence. With no condition, it is for everyone."""

    when: Condition = {}
    text: str


class ReportedOutcome(Sourced):
    """An outcome reported for each group, kept as text because its endpoint may not be the model's."""

    label: str
    by_group: dict[str, str]


class Share(Sourced):
    """The share of the development cohort that met a condition."""

    when: Condition = Field(min_length=1)
    share: float = Field(ge=0, le=1)


class ModelFile(Part):
    """The fields of a model file, in today's format. docs/model-files.md describes them."""

    format: Literal[2]
    id: str = Field(pattern=r"^[\w.-]+$", max_length=80)
    name: str = Field(min_length=1)
    disease: str = ""
    endpoint: str
    """As a kind of survival: "recurrence-free survival"."""
    outcome: OutcomeId
    assumes: str = ""
    """What its figures assume, where the outcome kind's own sentence would not be true."""
    event_free: str = "are free of the event"
    """Completes "of 100 people like this, 80 ..."."""
    event: str = "have had the event"
    time_zero: str
    eligible: str
    horizon: float = Field(gt=0)
    citation: str = ""
    summary: str = ""
    notes: list[str] = []
    known_errors: list[str] = []
    group_word: str = "group"
    score_digits: int = Field(default=2, ge=0, le=10)
    inputs: dict[str, Input] = Field(min_length=1, max_length=60)
    applies: dict[str, Condition] = {}
    """The inputs that only some patients have, each with the condition under which they do."""
    point_score: bool = False
    """Whether the score is read in its own points, though it has terms on numbers."""
    sums: dict[str, list[Term]] = {}
    """The sum called "score" is the model's score."""
    groups: list[Group] = []
    curve: Curve | None = None
    competing: CompetingCurve | None = None
    development: Development | None = None
    changes: list[Change] = []
    cautions: list[Caution] = Field(default=[], max_length=500)
    outcomes: list[ReportedOutcome] = []
    case_mix: list[Share] = []

    @model_validator(mode="before")
    @classmethod
    def _alive_by_default(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and plain(fields.get("endpoint")) in ("overallsurvival", "os"):
            return {"event_free": "are alive", "event": "have died"} | fields
        return fields

    @property
    def outcome_kind(self) -> OutcomeKind:
        return KINDS[self.outcome]

    @property
    def assumption(self) -> str:
        """The sentence that must go with this model's survival, or nothing."""
        return self.assumes or self.outcome_kind.assumption

    def comparable_with(self, other: "ModelFile") -> bool:
        """Whether the two models' risks are of the same thing, so that they can share an axis."""
        if self.outcome != other.outcome or plain(self.endpoint) != plain(other.endpoint):
            return False
        starts = {plain(self.time_zero), plain(other.time_zero)} - {plain(UNSTATED_START)}
        return len(starts) <= 1

    @cached_property
    def input_bits(self) -> dict[str, int]:
        """Each input's bit in a mask."""
        return {name: 1 << at for at, name in enumerate(self.inputs)}

    def input_names(self, mask: int) -> list[str]:
        return [name for name, bit in self.input_bits.items() if mask & bit]

    def inputs_of(self, total: str) -> set[str]:
        """The inputs that a sum reads, directly or through other sums."""
        found = set()
        for name in {name for term in self.sums[total] for name in term.subjects}:
            found |= self.inputs_of(name) if name in self.sums else {name}
        return found

    @cached_property
    def scoring_inputs(self) -> list[str]:
        """The inputs that a sum or a group reads. Any other only raises a caution, and is never required."""
        read = {name for terms in self.sums.values() for term in terms for name in term.subjects}
        read |= {name for group in self.groups for when in group.when for name in when}
        return [name for name in self.inputs if name in read]

    @cached_property
    def curve_sums(self) -> list[str]:
        """The sums that drive the event's curve and the competing one."""
        return [curve.sum for curve in (self.curve, self.competing) if curve]

    @cached_property
    def answering_sums(self) -> list[str]:
        """The sums that a result shows or follows: the score, and those of the curves."""
        return [name for name in self.sums if name == "score" or name in self.curve_sums]

    @cached_property
    def is_point_score(self) -> bool:
        """Whether the score's zero means something: it is said to, or it only counts findings."""
        return self.point_score or not any(term.input or term.mean for term in self.sums.get("score", []))

    @cached_property
    def group_names(self) -> list[str]:
        """Best first: a group's position is its rank."""
        return [group.name for group in reversed(self.groups)]

    @cached_property
    def subjects(self) -> dict[str, Input]:
        """What a condition can test besides sums and survival: the inputs and the group."""
        if not self.groups:
            return self.inputs
        levels = [Level(value=name) for name in self.group_names]
        return self.inputs | {"group": Input(kind="category", label=self.group_word, levels=levels)}

    @cached_property
    def graded_by(self) -> str | None:
        """The sum, or "survival", that the groups cut."""
        tested = (name for group in self.groups for when in group.when for name in when)
        return next((name for name in tested if name not in self.inputs), None)

    @cached_property
    def sums_of_groups(self) -> list[str]:
        """The sums that test the group, and so are worked out after it."""
        return [name for name, terms in self.sums.items() if any("group" in term.when for term in terms)]

    @property
    def curve_follows_group(self) -> bool:
        return bool(self.sums_of_groups)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "score" not in self.sums and not self.groups:
            raise ValueError("sums.score, groups: a model needs a score, groups or both")
        names = [*self.inputs, *self.sums, "group", "survival"]
        if clash := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"inputs, sums: the name {clash} is reserved, or used twice")
        self._check_groups()
        self._check_order()
        self._check_sums()
        self._check_outcome()
        for field, curve in (("curve", self.curve), ("competing", self.competing)):
            if curve:
                self._check_curve(curve, field)
        for name, condition in self.applies.items():
            if name not in self.inputs:
                raise ValueError(f"applies.{name}: not one of {', '.join(self.inputs)}")
            conditions.check(condition, self.inputs, set(), f"applies.{name}")
        for at, caution in enumerate(self.cautions):
            conditions.check(caution.when, self.inputs, set(self.sums), f"cautions[{at + 1}].when")
        for at, share in enumerate(self.case_mix):
            conditions.check(share.when, self.subjects, set(), f"case_mix[{at + 1}].when")
        for at, outcome in enumerate(self.outcomes):
            if not set(outcome.by_group) <= set(self.group_names):
                raise ValueError(f"outcomes[{at + 1}].by_group: the groups are {self.group_names}")
        return self

    def _check_groups(self) -> None:
        if len(self.groups) == 1 or len(set(self.group_names)) < len(self.groups):
            raise ValueError("groups: give two or more, each with a name of its own")
        numbers = {*self.sums, *(["survival"] if self.curve else [])}
        worse = {"below", "at_most"} if self.graded_by == "survival" else {"above", "at_least"}
        for at, group in enumerate(self.groups):
            field = f"groups[{at + 1}].when"
            if bool(group.when) == (group is self.groups[-1]) or not all(group.when):
                raise ValueError(f"{field}: each group has a condition but the last, which takes the rest")
            for when in group.when:
                conditions.check(when, self.inputs, numbers, field)
                # Groups that worsen steadily with one number can be bounded from its extremes.
                for name in numbers.intersection(when):
                    test = when[name]
                    if name != self.graded_by:
                        raise ValueError(f"{field}.{name}: groups can cut one number only, {self.graded_by}")
                    if isinstance(test, Bounds) and not set(test.cuts) <= worse:
                        sides = " or ".join(sorted(worse))
                        raise ValueError(f"{field}.{name}: list the groups worst first, and use {sides}")

    def _check_order(self) -> None:
        """Bands of one number listed in the wrong order would put everyone in the first."""
        passed: set[float] = set()
        sign = -1 if self.graded_by == "survival" else 1
        for at, group in enumerate(self.groups):
            tests = [when.get(self.graded_by or "") for when in group.when if len(when) == 1]
            cuts = {sign * cut for test in tests if isinstance(test, Bounds) for cut in test.cuts.values()}
            if len(group.when) == 1 and cuts and passed and min(cuts) > min(passed):
                raise ValueError(f"groups[{at + 1}].when: no patient can reach this; list the worst first")
            passed |= cuts

    def _check_sums(self) -> None:
        earlier: set[str] = set()
        for name, terms in self.sums.items():
            if not terms:
                raise ValueError(f"sums.{name}: give one or more terms")
            after_groups = (
                name in self.curve_sums
                and name not in ("score", self.graded_by)
                and self.graded_by != "survival"
            )
            for at, term in enumerate(terms):
                field = f"sums.{name}[{at + 1}]"
                subjects = self.subjects if after_groups else self.inputs
                conditions.check(term.when, subjects, set(), f"{field}.when")
                self._check_input(term, earlier, field)
            if not any("group" in term.when for term in terms):
                earlier.add(name)

    def _check_input(self, term: Term, earlier: set[str], field: str) -> None:
        if term.input in earlier:
            if term.form != "linear" or term.cap is not None:
                raise ValueError(f"{field}.form: a term on another sum is linear, with no cap")
        elif term.input is not None:
            input_spec = self.inputs.get(term.input)
            if input_spec is None or input_spec.kind != "number":
                raise ValueError(f"{field}.input: {term.input} is not a numeric input or an earlier sum")
            lowest = input_spec.limits[0] if term.cap is None else min(input_spec.limits[0], term.cap)
            if term.form == "log" and lowest + term.offset <= 0:
                raise ValueError(f"{field}.offset: {term.input} can be {lowest:g}, which has no logarithm")

    def _check_outcome(self) -> None:
        if self.curve and not self.outcome_kind.has_time:
            raise ValueError("curve: a binary outcome has no time axis")
        if self.competing is None:
            return
        if self.curve is None or not self.outcome_kind.counts_competing:
            raise ValueError('competing: a second cause needs a curve, and outcome = "real_world"')
        if self.competing.sum == self.curve.sum:
            raise ValueError("competing.sum: give the competing event a sum of its own")
        if self.competing.end < self.curve.end:
            raise ValueError(f"competing.times: they must reach the curve's end, {self.curve.end:g} years")
        if any(isinstance(curve.range, ExtremesRange) for curve in (self.curve, self.competing)):
            raise ValueError("curve.range: with two causes, a range is of the kind confidence or plausible")

    def _check_curve(self, curve: Curve, field: str) -> None:
        if curve.sum not in self.sums:
            raise ValueError(f"{field}.sum: there is no sum called {curve.sum}")
        if self.horizon > curve.end:
            raise ValueError(f"horizon: the curve ends at {curve.end:g} years")
        terms = self.sums[curve.sum]
        if isinstance(curve.range, PlausibleRange) and not all(term.se and term.mean for term in terms):
            raise ValueError(f"{field}.range: it needs se and mean in every term of sums.{curve.sum}")
        if isinstance(curve.range, ExtremesRange) and not set(curve.range.sums) <= set(self.group_names):
            raise ValueError(f"{field}.range.sums: the groups are {self.group_names}")
        if isinstance(curve.range, ConfidenceRange):
            matrix = curve.range.covariance
            if {len(matrix), *map(len, matrix), *map(len, curve.range.centres)} != {len(terms)}:
                raise ValueError(
                    f"{field}.range: covariance and centres need {len(terms)} columns, one a term"
                )
            if np.linalg.eigvalsh(matrix)[0] < -1e-6 * np.abs(matrix).max():
                raise ValueError(f"{field}.range.covariance: this is not a covariance matrix")
