"""The papers' own results, beside this cohort's."""

from explorer import formats
from explorer.analysis.validation.measures import MEASURES
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.validation import components
from explorer.stats.estimates import Estimate


def published(report: Report) -> list[Block]:
    numbers = report.published()
    if not len(numbers):
        return [html.notice("We hold no published results for these models. Edited copies have none.")]
    blocks: list[Block] = []
    for series, own in numbers.groupby("series", sort=False):
        own = own.sort_values("measure", kind="stable", key=lambda keys: keys.map(list(keys).index))
        rows = [_row(report, each) for each in own.to_dict("records")]
        for row, repeated in zip(rows, own["measure"].duplicated(), strict=True):
            row[0] = "" if repeated else row[0]
        header = ["Measure", "Model", "In the paper " + html.badge("published"), "Here"]
        blocks.append(
            components.table(
                report, f"published {series}", f"{series}, beside this cohort", header, rows, own
            )
        )
    why = (
        "These patients are simulated and nothing was tuned to the paper, so agreement proves nothing."
        if report.cohort.simulated_from
        else "Nothing here was tuned to the paper. Different patients give different results."
    )
    models = [each.model for each in report.predictions.values() if each.model]
    errors = dict.fromkeys(error for model in models for error in model.spec.known_errors)
    return [
        *blocks,
        components.asides([why, *numbers["note"]]),
        html.details("Known errors in the papers", html.bullets(errors)) if errors else "",
    ]


def _row(report: Report, each: dict) -> list[str]:
    measure, model = each["measure"], components.title(report, each["model"])
    if isinstance(each["against"], str):
        model += f" minus {components.title(report, each['against'])}"
    theirs = Estimate(*(each[f"published{part}"] for part in ("", "_low", "_high", "_p")))
    ours = Estimate(*(each[part] for part in ("estimate", "low", "high", "p")))
    form = components.small("the papers' form" if MEASURES[measure].papers_form else "")
    here = components.estimate(ours, MEASURES[measure].digits) + components.small(components.tested(ours.p))
    return [components.term(measure) + form, model, _as_printed(theirs), here]


def _as_printed(found: Estimate) -> str:
    """With the paper's own digits, and no more."""
    value, low, high = (f"{number:g}".replace("-", "−") for number in (found.value, found.low, found.high))
    p = "" if formats.is_missing(found.p) else f"P = {found.p:g}"
    if formats.is_missing(found.value):
        return p
    return (
        value
        + components.small("" if formats.is_missing(found.low) else f"({low} to {high})")
        + components.small(p)
    )
