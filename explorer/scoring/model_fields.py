"""The fields of a model file, and what follows from them."""

import math
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from explorer.scoring.conditions import Condition
from explorer.scoring.curves import CompetingCurve, Curve, CurveEnd, Probability
from explorer.scoring.inputs import Input, Level, Value, plain
from explorer.scoring.outcomes import KINDS, OutcomeId, OutcomeKind
from explorer.scoring.provenance import Change, Development, Part, Sourced
from explorer.scoring.terms import Term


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


class WorkedExample(Sourced):
    """A patient, and one or more of the answers that the model's source gives for them."""

    name: str = "Example"
    patient: dict[str, Value]
    horizon: float | None = None
    score: float | None = None
    group: str | None = None
    survival: float | None = Field(default=None, ge=0, le=1)
    risk: float | None = Field(default=None, ge=0, le=1)
    competing_risk: float | None = Field(default=None, ge=0, le=1)
    tolerance: float | None = Field(default=None, gt=0)
    """By default one unit in each figure's last decimal, and at most 0.01."""

    @model_validator(mode="after")
    def _has_answer(self) -> Self:
        if {self.score, self.group, self.survival, self.risk, self.competing_risk} == {None}:
            raise ValueError("give its score, group, survival or risk")
        return self


class ModelFields(Part):
    """Each field is checked by itself. `ModelFile` adds the checks across them."""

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
    time_zero: str = ""
    eligible: str
    horizon: float = Field(default=0, ge=0)
    """In years. A binary outcome has none, which is 0."""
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
    probability: Probability | None = None
    examples: list[WorkedExample] = Field(default=[], max_length=50)
    treatment_evidence: list[Caution] = []
    """What the source says for and against a treatment that the model was made to select for."""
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
        """The inputs that a sum, a group or a stratum reads. Any other only raises a caution."""
        read = {name for terms in self.sums.values() for term in terms for name in term.subjects}
        read |= {name for group in self.groups for when in group.when for name in when}
        return [name for name in self.inputs if name in read or name in self.stratifying_inputs]

    @cached_property
    def required_inputs(self) -> list[str]:
        """The `scoring_inputs` for which the model has no value of its own for unknown."""
        return [name for name in self.scoring_inputs if self.inputs[name].unknown is None]

    @cached_property
    def treatments(self) -> list[str]:
        """The inputs that are treatments, in the order in which their benefits are stacked."""
        return [name for name, input_spec in self.inputs.items() if input_spec.treatment]

    @property
    def gives_risk(self) -> bool:
        """Whether it predicts a probability, by a horizon or without one."""
        return bool(self.curve or self.probability)

    @property
    def has_range(self) -> bool:
        """Whether the risk has a range even when every input is known."""
        return bool((self.curve and self.curve.range) or (self.probability and self.probability.covariance))

    @cached_property
    def curves(self) -> list[Curve]:
        """The event's curve and the competing one, where there are such."""
        return [curve for curve in (self.curve, self.competing) if curve]

    @cached_property
    def curve_ends(self) -> list[CurveEnd]:
        """Each stratum's that comes early, in order, and then the curve's own: infinite if there is none."""
        last = CurveEnd(self.curve.end if self.curve else math.inf)
        early = {end for curve in self.curves for end in curve.early_ends.values() if end.years < last.years}
        return [*sorted(early), last]

    @property
    def shared_end(self) -> float:
        """The last time that the curve of every stratum reaches."""
        return self.curve_ends[0].years

    @cached_property
    def stratifying_inputs(self) -> list[str]:
        """The inputs that choose a baseline."""
        tested = {name for curve in self.curves for stratum in curve.strata for name in stratum.when}
        return [name for name in self.inputs if name in tested]

    @cached_property
    def curve_sums(self) -> list[str]:
        """The sums that drive the event's risk and the competing one."""
        if self.probability:
            return [self.probability.sum]
        return [curve.driving_sum for curve in self.curves if curve.driving_sum]

    @cached_property
    def strata_names(self) -> list[str]:
        """The names, among a formula's values, of the patient's stratum in each curve that has some."""
        return [curve.stratum_name for curve in self.curves if curve.baselines]

    @cached_property
    def risk_drivers(self) -> list[str]:
        """All of a formula's values that the risks follow from."""
        return [*self.curve_sums, *self.strata_names]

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
        """The sum, or "survival" or "risk", that the groups cut."""
        tested = (name for group in self.groups for when in group.when for name in when)
        return next((name for name in tested if name not in self.inputs), None)

    @property
    def is_graded_by_chance(self) -> bool:
        """Whether the groups cut the survival or the risk, and so follow from them."""
        return self.graded_by in ("survival", "risk") and self.graded_by not in self.sums

    @cached_property
    def sums_of_groups(self) -> list[str]:
        """The sums that test the group, and so are worked out after it."""
        return [name for name, terms in self.sums.items() if any("group" in term.when for term in terms)]

    @property
    def curve_follows_group(self) -> bool:
        return bool(self.sums_of_groups) or any(curve.by_group for curve in self.curves)
