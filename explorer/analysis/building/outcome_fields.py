"""What a fitted model predicts, and the words for it."""

from typing import Any

from explorer.cohorts.cohort import Cohort
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import plain
from explorer.scoring.outcomes import (
    ALL_CAUSE,
    BINARY,
    NET,
    REAL_WORLD,
    USUAL_YEARS,
    OutcomeKind,
    kind_of_endpoint,
)
from explorer.scoring.schema import ModelFile

WORDING = ("assumes", "event", "event_free")
_UNNAMED_RIVAL = {
    NET: "This supposes that the competing event never comes first. In real life it does for some.",
    REAL_WORLD: "Those without the event include people who had the competing event first.",
}
"""Where the event is any death, or is not stated, what competes with it may be a transplant or the like."""


def _built_in_models(disease: str | None) -> list[ModelFile]:
    return [load_model(id).spec for id in load_disease(disease).models] if disease else []


def disease_horizon(disease: str | None) -> float:
    """The years for which the disease's leading model is quoted."""
    return next((spec.horizon for spec in _built_in_models(disease)), USUAL_YEARS)


def records_competing(cohort: Cohort) -> bool:
    """Whether the source tells competing events from censoring, though a part of it may have none."""
    return cohort.unrestricted().has_competing


def fitted_kind(cohort: Cohort, counts_competing: bool) -> OutcomeKind:
    """The kind of risk that a fit gives, which follows from what it did with competing events."""
    if not cohort.has_time:
        return BINARY
    if records_competing(cohort):
        return REAL_WORLD if counts_competing else NET
    return declared_kind(cohort.disease, cohort.endpoint)


def declared_kind(disease: str | None, endpoint: str | None) -> OutcomeKind:
    """The kind of an endpoint for which no competing event was recorded."""
    is_net = any(spec.endpoint == endpoint and spec.outcome_kind is NET for spec in _built_in_models(disease))
    return NET if is_net else kind_of_endpoint(endpoint)


def outcome_fields(disease: str | None, endpoint: str | None, kind: OutcomeKind) -> dict[str, Any]:
    """The endpoint and its kind, in the words of a built-in model where those are true of it."""
    if kind is BINARY:
        words = {"event": "have the event", "event_free": "do not have the event"}
        return {"endpoint": endpoint or "the event", "outcome": kind.id} | words
    fields = {"endpoint": endpoint or "event-free survival", "outcome": kind.id}
    if plain(endpoint) in ("overallsurvival", "os") and kind in _UNNAMED_RIVAL:
        event_free = "are alive" if kind is NET else "have not died before any competing event"
        return fields | {"assumes": _UNNAMED_RIVAL[kind], "event_free": event_free}
    for spec in _built_in_models(disease):
        # "Alive and free of recurrence" is true only of an outcome that counts every death.
        if spec.endpoint == endpoint and (spec.outcome_kind is ALL_CAUSE) == (kind is ALL_CAUSE):
            return fields | {"event_free": spec.event_free, "event": spec.event}
    if endpoint is None and kind in _UNNAMED_RIVAL:
        fields["assumes"] = _UNNAMED_RIVAL[kind]
    if kind is REAL_WORLD:
        return fields | {"event_free": "have not had the event"}
    return fields
