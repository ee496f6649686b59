"""Who the patients are: the flow of exclusions, the cohort table, case mix and correlations."""

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.eligibility import columns_read
from explorer.analysis.validation.report import Report
from explorer.figures import html, missing_data
from explorer.figures.blocks import Block, Row
from explorer.figures.validation import components, labels
from explorer.formats import counted

_SIGNIFICANT = 0.05
_MOST_LISTED = 200


def patients(report: Report, by: str | None = None) -> list[Block]:
    """`by` is the model whose groups divide the cohort table: by default, the reference."""
    return [
        *components.attempt(cohort_table, report.first_imputation, by),
        Row([flow(report), case_mix(report.first_imputation)], "pe-grid"),
        *gaps(report),
        *components.attempt(correlations, report),
    ]


def gaps(report: Report) -> list[Block]:
    """The pattern of gaps in what the models read, if there are any."""
    cohort, sources = report.cohort, [each.source for each in report.predictions.values()]
    incomplete = [name for name in columns_read(cohort, sources) if cohort.data[name].hasnans]
    models = [each.model for each in report.predictions.values() if each.model]
    return missing_data.gaps(cohort, incomplete, models) if incomplete else []


def overview(report: Report) -> str:
    """The numbers of patients and events, the follow-up and the endpoint."""
    events = components.timed(report, counted(report.events, "event"))
    follow_up = "The outcome is yes or no, with no follow-up."
    if report.has_time:
        median = report.median_follow_up
        followed = "not reached" if formats.is_missing(median) else f"{median:.1f} years"
        follow_up = f"Median follow-up (reverse Kaplan-Meier): {followed}."
    endpoint = report.cohort.endpoint or "not stated"
    return f"{counted(report.patients, 'patient')}, with {events}. {follow_up} Endpoint: {endpoint}."


def flow(report: Report) -> list[Block]:
    steps = report.flow()
    shown = html.template("validation/flow", steps=steps.itertuples(index=False))
    return [
        html.heading("From the source to the analysis" + labels.badges(report)),
        components.sheet(report, "flow", shown, lambda: steps),
        overview(report),
    ]


def excluded(report: Report) -> list[Block]:
    """Row by row, so it belongs on the user's screen and never in a report."""
    rows = report.excluded()
    if not len(rows):
        return []
    caption = "Rows left out"
    if len(rows) > _MOST_LISTED:
        caption += f", the first {_MOST_LISTED} (the download has all)"
    shown = rows[["row", "reason"]].head(_MOST_LISTED).itertuples(index=False)
    table = components.table(report, "rows left out", caption, ["Row", "Reason"], shown, rows)
    return [components.folded(f"{counted(len(rows), 'row')} left out, and why", table)]


def cohort_table(report: Report, by: str | None = None) -> list[Block]:
    name = by or report.reference
    numbers = report.describe(name)
    if not len(numbers):
        return []
    rows, last = [], None
    for variable, level, *cells, test, p in numbers.itertuples(index=False):
        tested = formats.p_value(p) + components.small(test) if test else ""
        rows.append(["" if variable == last else variable, level, *cells, tested])
        last = variable
    caption = f"The patients, by the groups of {components.title(report, name)}"
    return [
        components.table(
            report, f"patients by {name}", caption, ["", "", *numbers.columns[2:-2], "P"], rows, numbers
        )
    ]


def case_mix(report: Report) -> list[Block]:
    numbers = report.case_mix()
    heading = components.topic("Against the development cohort", "case_mix")
    if not len(numbers):
        return [heading, html.aside("The files of these models do not describe their development cohorts.")]
    rows = []
    for _, same in numbers.groupby(["feature", "development", "status"], sort=False):
        each, models = (
            same.iloc[0],
            formats.listed([components.title(report, name) for name in same["model"]]),
        )
        developed = formats.percent(each["development"]) + Markup(" ") + html.badge(each["status"])
        rows.append([each["feature"] + components.small(models), developed, _share_here(each)])
    return [
        heading,
        components.table(report, "case mix", "Share of patients", ["", "Development", "Here"], rows, numbers),
    ]


def _share_here(feature: pd.Series) -> str:
    return formats.percent(feature["cohort"]) if feature["known"] else "not recorded"


def correlations(report: Report) -> list[Block]:
    numbers = report.correlations()
    if not len(numbers):
        return []
    names = pd.unique(numbers[["first", "second"]].to_numpy().ravel()).tolist()
    pairs = {(each["first"], each["second"]): each for each in numbers.to_dict("records")}
    rows = [
        [f"{at}. {second}", *(_correlation(pairs.get((first, second))) for first in names[:-1])]
        for at, second in enumerate(names, 1)
    ]
    header, tests = ["", *map(str, range(1, len(names)))], counted(int(numbers["p"].count()), "pair")
    caption = "Pearson's r, of the recorded values alone" if report.imputed_columns else "Pearson's r"
    notes = [f"* P below {_SIGNIFICANT} after Bonferroni's correction for {tests}."]
    if numbers["r"].isna().any():
        notes.append(f"At a {formats.MISSING}, one of the two does not vary, or too few patients have both.")
    return [
        components.topic("Correlations between the variables", "correlation"),
        Row(
            [components.table(report, "correlations", caption, header, rows, numbers)],
            "pe-stack pe-matrix",
        ),
        components.asides(notes),
    ]


def _correlation(pair: dict | None) -> str:
    if pair is None:
        return ""
    shown = formats.number(pair["r"])
    return Markup("<b>{}*</b>").format(shown) if pair["p_bonferroni"] < _SIGNIFICANT else shown
