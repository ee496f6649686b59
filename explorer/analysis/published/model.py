"""A model from a paper's table: a Cox model, a logistic model, or a score with a table of groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from explorer import formats
from explorer.analysis.building.to_model_file import Fields, naming
from explorer.analysis.published.meanings import Meaning, suggested_meaning
from explorer.analysis.published.table import PastedTable, Scale, read_published_table
from explorer.analysis.published.terms import Entry, Variable, inputs_and_terms
from explorer.errors import InputError
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.inputs import plain
from explorer.scoring.model import Model
from explorer.scoring.model_fields import WorkedExample
from explorer.scoring.outcomes import BINARY, OutcomeId, kind_of_endpoint
from explorer.scoring.schema import FORMAT, UNSTATED_START
from explorer.scoring.worked_examples import answers

UNCHECKED = "It has not been checked against a worked example from its source."


@dataclass(frozen=True)
class CoxBaseline:
    """Survival = baseline ^ exp(sum - centre), for a Cox or a Fine-Gray model.

    The centre has no default, because leaving out a paper's centre gives a wrong answer and no sign of it.
    """

    survival: Mapping[float, float]
    """By the time in years."""
    centre: float


@dataclass(frozen=True)
class Logistic:
    """Risk = 1 / (1 + exp(-sum))."""

    intercept: float | None = None
    """As a coefficient. Not needed if it is a row of the table."""


class RiskGroup(NamedTuple):
    """A row of a paper's table of groups."""

    name: str
    lowest_score: float | None
    """None for the group with the lowest scores."""
    survival: Mapping[float, float]
    """By the time in years."""


def published_model(
    table: str | PastedTable,
    risk: CoxBaseline | Logistic | Sequence[RiskGroup],
    *,
    name: str,
    endpoint: str,
    meanings: Mapping[str, Meaning] | None = None,
    variables: Mapping[str, Variable] | None = None,
    example: Mapping[str, Any] | None = None,
    scale: Scale | None = None,
    outcome: OutcomeId | None = None,
    **about: str,
) -> Model:
    """Make a model from a published table of ratios, coefficients or points.

    Parameters
    ----------
    table : str or PastedTable
        As pasted from a paper, or from the output of R, Stata or SPSS.
    risk : CoxBaseline, Logistic or list of RiskGroup
        How the sum becomes a risk.
    name, endpoint : str
    meanings : dict of str to Meaning, optional
        By a row's title, for rows whose own words do not say what they are.
    variables : dict of str to Variable, optional
        By a variable's name. Each number needs its range.
    example : dict, optional
        A worked example from the source: `patient`, by the variables' names; `survival`, `risk` or `score`;
        and perhaps `horizon` and `tolerance`. It is kept in the model file.
    scale : {"ratio", "coefficient"}, optional
        What the table's figures are, if its header does not say. Points are coefficients.
    outcome : {"all_cause", "net", "real_world"}, optional
        By default, what the endpoint's name implies. A Fine-Gray model is "real_world".
    **about
        Text for the model file: `citation`, `eligible`, `time_zero`.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If something is missing, or the model does not reproduce the example.

    Examples
    --------
    >>> model = published_model(
    ...     "Variable  Coefficient\\nAge, per year  0.05",
    ...     CoxBaseline({5: 0.9}, centre=3),
    ...     name="Made up",
    ...     endpoint="overall survival",
    ...     variables={"Age": Variable(range=(20, 90))},
    ...     example={"patient": {"Age": 60}, "survival": 0.9},
    ... )
    >>> round(float(model.predict({"age": 74})["survival"][0]), 2)
    0.81
    """
    table = read_published_table(table) if isinstance(table, str) else table
    scale = scale or table.scale
    if scale not in ("ratio", "coefficient"):
        raise InputError("Say whether the table's figures are ratios or coefficients.")
    if not endpoint.strip():
        raise InputError("Say what the model predicts, such as overall survival.")
    inputs, terms = inputs_and_terms(_entries(table, meanings or {}, scale), variables or {}, scale)
    if not inputs:
        raise InputError("The model has no variable. Say what the rows mean.")
    fields: Fields = {
        "format": FORMAT,
        **naming(name),
        "endpoint": endpoint.strip(),
        "eligible": "The patients that its source describes.",
        "summary": "Entered by a user from a published table.",
        "inputs": inputs,
        "sums": {"score": terms},
    }
    if isinstance(risk, Logistic):
        fields |= _logistic_fields(risk, terms, fields["endpoint"])
    elif any(term.get("form") == "constant" for term in terms) and isinstance(risk, CoxBaseline):
        raise InputError("A Cox model has no intercept. Leave that row out, or enter a logistic model.")
    else:
        fields |= {"outcome": outcome or kind_of_endpoint(endpoint).id, "time_zero": UNSTATED_START}
        fields |= _cox_fields(risk) if isinstance(risk, CoxBaseline) else _group_fields(risk)
        fields["horizon"] = fields["curve"]["times"][-1]
    fields |= {key: text.strip() for key, text in about.items() if text.strip()}
    if example is None:
        return model_from_fields(fields | {"summary": f"{fields['summary']} {UNCHECKED}"})
    return _checked(fields, example)


def _entries(table: PastedTable, meanings: Mapping[str, Meaning], scale: Scale) -> list[Entry]:
    titles = [row.title for row in table.rows]
    if unknown := [title for title in meanings if title not in titles]:
        raise InputError(f"The table has no row {unknown[0]!r}. Its rows are: {', '.join(titles)}.")
    entries = []
    for row in table.rows:
        meaning = meanings.get(row.title) or suggested_meaning(row, scale)
        if meaning is None:
            raise InputError(f"Say what the row “{row.title}” means.")
        entries.append(Entry(row, meaning))
    return entries


def _curve(times: Sequence[float], **fields: Any) -> Fields:
    """Nothing supports the curve before the first published time."""
    if not times or min(times) <= 0:
        raise InputError("Give the survival at one or more times after 0.")
    return {"status": "user", "times": list(times), "anchored_from": times[0], **fields}


def _cox_fields(baseline: CoxBaseline) -> Fields:
    times = sorted(baseline.survival)
    return {
        "curve": _curve(times, baseline=[baseline.survival[time] for time in times], centre=baseline.centre)
    }


def _logistic_fields(logistic: Logistic, terms: list[Fields], endpoint: str) -> Fields:
    has_row = any(term.get("form") == "constant" for term in terms)
    if has_row == (logistic.intercept is not None):
        raise InputError("Give the intercept once: as a row of the table, or by itself.")
    if not has_row:
        intercept = {"label": "Intercept", "form": "constant", "coefficient": logistic.intercept}
        terms = [intercept | {"status": "user"}, *terms]
    return {
        "outcome": BINARY.id,
        "event": f"have the outcome ({endpoint})",
        "event_free": f"do not have the outcome ({endpoint})",
        "sums": {"score": terms},
        "probability": {"status": "user"},
    }


def _group_fields(groups: Sequence[RiskGroup]) -> Fields:
    lowest = [group for group in groups if group.lowest_score is None]
    cuts = {group.lowest_score for group in groups}
    if len(groups) < 2 or len(lowest) != 1 or len(cuts) < len(groups):
        raise InputError(
            "Give two or more groups: one with the lowest scores, and each other from its own score."
        )
    if len({group.name for group in groups}) < len(groups):
        raise InputError("Give each group a name of its own.")
    times = sorted(groups[0].survival)
    if any(sorted(group.survival) != times for group in groups):
        raise InputError("Give every group's survival at the same times.")
    higher = [group for group in groups if group.lowest_score is not None]
    higher.sort(key=lambda group: group.lowest_score or 0, reverse=True)
    rules: list[Fields] = [
        {"name": group.name, "when": {"score": {"at_least": group.lowest_score}}} for group in higher
    ]
    survival = {group.name: [group.survival[time] for time in times] for group in groups}
    if higher[0].survival[times[-1]] > lowest[0].survival[times[-1]]:
        raise InputError(
            "The highest scores have the best survival here. A score must rise with the risk: check that the "
            "figures are survival and not risk, or change the signs of the points and cut-offs."
        )
    return {
        "point_score": True,
        "groups": [rule | {"status": "user"} for rule in [*rules, {"name": lowest[0].name}]],
        "curve": _curve(times, by_group=survival),
    }


def _checked(fields: Fields, example: Mapping[str, Any]) -> Model:
    """The model with its worked example, on whose patient its calculator opens."""
    model = model_from_fields(fields)
    names = {plain(spec.label): name for name, spec in model.spec.inputs.items()}
    patient = {names.get(plain(label), label): value for label, value in example.get("patient", {}).items()}
    if lacking := [spec.label for name, spec in model.spec.inputs.items() if name not in patient]:
        raise InputError(f"The worked example lacks {formats.listed(lacking)}.")
    for name, spec in model.spec.inputs.items():
        patient[name] = spec.decode(spec.encode(patient[name], spec.label))
    if not example.keys() & {"survival", "risk", "score"}:
        raise InputError("The worked example needs the source's survival, risk or score.")
    worked = {"name": "The source's example", "status": "user", **example, "patient": patient}
    for answer in answers(model, WorkedExample(**worked)):
        if not answer.agrees:
            expected, found = (
                worded_figure(answer.figure, value) for value in (answer.expected, answer.found)
            )
            raise InputError(
                f"The worked example does not agree: its {answer.figure} is {expected}, but this model gives "
                f"{found}. Check the units, what each row means, and the centre or intercept."
            )
    inputs = {name: spec | {"default": patient[name]} for name, spec in fields["inputs"].items()}
    return model_from_fields(fields | {"inputs": inputs, "examples": [worked]})


def worded_figure(figure: str, value: float | str | None) -> str:
    """A worked example's score or probability, with digits enough to show a near miss."""
    if value is None or isinstance(value, str):
        return value or "none"
    return f"{value:.6g}" if figure == "score" else f"{100 * value:.4g}%"
