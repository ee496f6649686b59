"""Bringing the model files of earlier releases up to today's format, one format at a time.

Format 1 said in sentences what is now in fields. This is the only code that reads those sentences, and it
quotes them as they were released.
"""

import re
from collections.abc import Callable
from typing import Any

from explorer.errors import InputError
from explorer.scoring.outcomes import OutcomeId, kind_of_endpoint
from explorer.scoring.schema import FORMAT

Fields = dict[str, Any]

_EXAMPLES_OF_FORMAT_1 = (
    *("helsinki_simulated", "lund_simulated", "liver_simulated", "thyroid_simulated"),
    *("tcga_thyroid", "rotterdam", "gbsg", "mgus2"),
)


def upgrade(fields: Fields, name: str) -> Fields:
    """The fields in today's format. What is malformed is left for the schema to name."""
    version = fields.get("format")
    if not isinstance(version, int):
        return fields
    if version > FORMAT:
        raise InputError(f"{name} has format {version}, which is newer than {FORMAT}. Upgrade to open it.")
    while version in _STEPS:
        fields = _STEPS[version](fields) | {"format": version + 1}
        version += 1
    return fields


def _from_format_1(fields: Fields) -> Fields:
    fields = {"outcome": _outcome(fields), "changes": _changes(fields)} | fields
    curve = fields.get("curve")
    if isinstance(curve, dict) and "fitted_on" in curve:
        fields["curve"] = {key: value for key, value in curve.items() if key != "fitted_on"}
        if curve["fitted_on"]:
            fields["development"] = _development(fields, curve["fitted_on"])
    if fields.get("event_free") == "are alive and free of tumour":
        fields |= {
            "event_free": "are free of recurrence",
            "event": "have had a recurrence",
            "assumes": "The paper does not say how it counted those who died without a recurrence.",
        }
    if str(fields.get("citation")).startswith("Hay et al."):
        fields["point_score"] = True
    inputs = fields.get("inputs")
    is_thyroid = fields.get("disease") == "thyroid" and isinstance(inputs, list | dict)
    if is_thyroid and "nodes" in fields["inputs"] and "node_burden" in fields["inputs"]:
        fields["applies"] = {"node_burden": {"nodes": ["n1a", "n1b"]}}
    return fields


def _notes(fields: Fields) -> list[str]:
    notes = fields.get("notes")
    return [str(note) for note in notes] if isinstance(notes, list) else []


def _outcome(fields: Fields) -> OutcomeId:
    if any(note.startswith("Competing events are censored") for note in _notes(fields)):
        return "net"
    endpoint, event_free = (str(fields.get(key, "")).casefold() for key in ("endpoint", "event_free"))
    if "cumulative incidence" in endpoint:
        return "real_world"
    if event_free.startswith(("have not died of", "have had no recurrence", "are alive and free of tumour")):
        return "net"
    return kind_of_endpoint(endpoint).id


def _changes(fields: Fields) -> list[Fields]:
    changes = []
    for note in _notes(fields):
        if note.startswith("Recalibrated from "):
            changes.append({"kind": "recalibrated", "text": note})
    curve = fields.get("curve")
    curve = curve if isinstance(curve, dict) else {}
    is_anchored = curve.get("sum") == "log_hazard" and not changes
    is_own = str(fields.get("citation")).startswith("Built with Prognosis Explorer")
    if is_anchored and not is_own and (fit := re.match(r"Cox fit on (.+?\))\.( |$)", str(curve.get("note")))):
        changes.append({"kind": "anchored", "text": f"Its risks were fitted on {fit[1]}."})
    if str(fields.get("summary")).startswith("Edited by the user."):
        changes.append({"kind": "edited", "text": "Some of its numbers were edited by the user."})
    return changes


def _development(fields: Fields, cohort: Any) -> Fields:
    """Format 1 kept only the cohort's name, so a user's own file cannot be recognised again."""
    example = cohort if cohort in _EXAMPLES_OF_FORMAT_1 else ""
    development = {"cohort": cohort, "example": example, "simulated": example.endswith("_simulated")}
    sums = fields.get("sums")
    score = sums.get("score") if isinstance(sums, dict) else None
    if not isinstance(score, list) or not all(isinstance(term, dict) for term in score):
        return development
    is_recalibrated = any(change["kind"] == "recalibrated" for change in _changes(fields))
    if score and not is_recalibrated and all(term.get("status") == "derived" for term in score):
        return development | {"fitted": "ranking", "parameters": len(score)}
    return development


_STEPS: dict[int, Callable[[Fields], Fields]] = {1: _from_format_1}
