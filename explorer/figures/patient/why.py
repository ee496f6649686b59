"""Why: each input's share of the score, and the rule that decided the group."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, heading, swatch, table, template
from explorer.figures.patient import words
from explorer.figures.patient.cells import signed_bar
from explorer.formats import is_missing, number
from explorer.scoring.explain import Contribution, Explanation


def _finding(part: Contribution) -> str:
    finding = f"{part.label}: {part.value}" if part.value else part.label
    if not part.reference:
        return finding
    return Markup('{} <span class="pe-beneath">against {}</span>').format(finding, part.reference)


def shares(result: PatientResult, explanation: Explanation, colour: str) -> Markup:
    """The points add up to the score, from that of the patient whom they are measured from."""
    parts, digits = explanation.contributions, result.model.spec.score_digits
    settled = [part.points for part in parts if not is_missing(part.points)]
    longest, both_ways = max(map(abs, settled), default=0) or 1, min(settled, default=0) < 0
    is_relative = any(part.reference for part in parts)
    rows = [
        [
            _finding(part),
            "open" if is_missing(part.points) else number(part.points, digits, signed=is_relative),
            "" if is_missing(part.share) else number(100 * part.share, 0) + "%",
            signed_bar(part.points / longest, colour, both_ways),
        ]
        for part in parts
        # A constant is the same for everyone, so it is within the typical patient's score.
        if part.inputs or not is_relative
    ]
    if is_relative:
        typical = explanation.reference_score
        rows.insert(
            0, ["The typical patient", "open" if is_missing(typical) else number(typical, digits), "", ""]
        )
    score = "open" if is_missing(result.score) else words.score_text(result.model, result.score)
    return table(["Finding", "Points", "Share", ""], [*rows, [Markup("<b>Score</b>"), score, "", ""]])


def reasons(result: PatientResult, colour: str) -> list[Block]:
    model = result.model
    explanation = model.explanation(result.patient)
    title = f"{model.title}: {words.placing(result)}" if result.groups else model.title
    blocks: list[Block] = [heading(swatch(colour, title))]
    if explanation.contributions:
        key = explanation.reference
        if any(is_missing(part.share) for part in explanation.contributions):
            key += " There are no shares while an input is unknown."
        elif not any(part.points for part in explanation.contributions) and not model.spec.is_point_score:
            key += " This patient is the typical one: change an input to see its part."
        blocks += [shares(result, explanation, colour), aside(key)]
    if explanation.rules:
        blocks.append(template("patient/rules", rules=explanation.rules))
    spec = model.spec
    notes = [
        f"On this rule: {group.note}" for group in spec.groups if group.name == result.group and group.note
    ]
    if spec.competing:
        notes.append(
            "The score drives the hazard of the event alone. The risk depends on the competing event too, "
            "whose terms are under “The model”."
        )
    if explanation.contributions and set(spec.treatments) - spec.inputs_of("score"):
        notes.append("Treatments are no part of this score. Result shows what each adds.")
    return [*blocks, *map(aside, notes)]


def why(results: Sequence[PatientResult], colours: Mapping[str, str]) -> list[Block]:
    columns = [reasons(result, colours[result.model.id]) for result in results]
    blocks: list[Block] = [Row(columns, "pe-row pe-pairs")]
    if any(result.groups for result in results):
        blocks.append(aside("Groups are tried from the worst down, and the first rule that is met decides."))
    return blocks
