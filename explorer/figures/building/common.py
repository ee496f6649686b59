"""What the views of a fit share: its headline, and its labelled tables and charts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.building.effects import Effect
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.selection import REMOVAL_P, Selection
from explorer.analysis.building.to_model_file import sample_notes
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.forest import ForestSeries, forest
from explorer.figures.validation import components
from explorer.figures.validation import labels as validation_labels
from explorer.figures.validation.labels import badges
from explorer.scoring.conditions import lower_first
from explorer.stats.estimates import Estimate

COLOUR, SECOND = charts.PALETTE[:2]


def table(
    sample: Sample,
    caption: str,
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    numbers: pd.DataFrame,
) -> Markup:
    """A table that can be downloaded, and that says if its patients are simulated."""
    return components.table(sample, caption, caption, header, rows, numbers)


def stamped(sample: Sample, chart: Chart, corner: str = "bottom right") -> Chart:
    return validation_labels.stamped(sample, chart, corner)


def answer(sentence: str) -> Markup:
    return html.template("building/answer", sentence=sentence)


def headline(sample: Sample, sentence: str, *warnings: str) -> list[Block]:
    """The result in a sentence, then whom it rests on."""
    facts = [f"From {sample.summary}.", *sample_notes(sample)]
    return [
        answer(sentence + badges(sample)),
        html.aside(" ".join(facts)),
        *(html.notice(warning, "warning") for warning in warnings if warning),
    ]


def net_risks(sample: Sample) -> str:
    """The warning for a fit that censors competing events, if there were any."""
    if not sample.competing.any():
        return ""
    return (
        f"{formats.counted(int(sample.competing.sum()), 'patient')} had a competing event first. This model "
        "supposes that nobody does, so its risks are higher than in real life."
    )


def ratio(row: Mapping[Any, Any]) -> str:
    """A row of a fit's table, as its ratio and interval. One near 1 gets the digits that it needs."""
    if formats.is_missing(row["ratio"]):
        return "no estimate"
    if abs(row["coefficient"]) > np.log(1e6):
        return "off the scale"
    if max(abs(row["coefficient"]), row["se"]) > 4:
        return f"{row['ratio']:.2g}" + components.small(f"({row['low']:.2g} to {row['high']:.2g})")
    digits = int(np.clip(np.ceil(-np.log10(row["se"] or 1)), 2, 6))
    return components.estimate(Estimate(row["ratio"], row["low"], row["high"]), digits)


def term_notes(fitted: Fitted) -> list[Block]:
    """Each different note once, with the terms that it is about. Those without an estimate come first."""
    about: dict[tuple[bool, str], list[str]] = {}
    for term, problem, note in zip(fitted.terms, fitted.fit.problems, fitted.notes, strict=True):
        if note:
            about.setdefault((not problem, note), []).append(term.label)
    return [
        (html.aside if stands else html.notice)(f"{'; '.join(labels)}. {note}")
        for (stands, note), labels in sorted(about.items())
    ]


def references(effects: Sequence[Effect]) -> Markup:
    """What each category's ratios are compared with."""
    named = list(dict.fromkeys(effect.reference_label for effect in effects if effect.reference_label))
    if not named:
        return Markup()
    return html.aside(
        f"Reference {'level' if len(named) == 1 else 'levels'}, with a ratio of 1: {'; '.join(named)}."
    )


def forest_plot(sample: Sample, labels: Sequence[str], fits: Mapping[str, pd.DataFrame], title: str) -> Chart:
    """`fits` are tables of ratios, with a row for each of `labels`."""
    series = [
        ForestSeries(name, colour, rows["ratio"], rows["low"], rows["high"])
        for (name, rows), colour in zip(fits.items(), charts.PALETTE, strict=False)
    ]
    return stamped(sample, forest(labels, series, title))


def side_by_side(
    sample: Sample, caption: str, terms: Mapping[str, str], fits: Mapping[str, pd.DataFrame], guide: str
) -> Row:
    """Several fits' ratios as a table and a forest plot. `terms` are the rows' labels, by their `term`."""
    aligned = {name: rows.set_index("term").reindex(list(terms)) for name, rows in fits.items()}
    header, rows = [""], [[text] for text in terms.values()]
    for name, fit in aligned.items():
        header += [name, "P"]
        for row, found in zip(rows, fit.to_dict("records"), strict=True):
            is_in_fit = isinstance(found["note"], str)
            row += [ratio(found) if is_in_fit else "not in it", formats.p_value(found["p"])]
    numbers = pd.concat([fit.assign(fit=name) for name, fit in fits.items()], ignore_index=True)
    shown: list[Block] = [table(sample, caption, header, rows, numbers), html.aside(guide)]
    plot = forest_plot(sample, list(terms.values()), aligned, ratio_name(sample).capitalize())
    return Row([shown, plot], "pe-row pe-table-first")


def ratio_name(sample: Sample) -> str:
    return "odds ratio" if sample.is_binary else "hazard ratio"


def fit_details(fitted: Fitted) -> str:
    """The end of a headline: any strata and shrinkage."""
    columns = dict.fromkeys(name for stratum in fitted.sample.strata for name in stratum.when)
    labels = [lower_first(fitted.sample.label(name)) for name in columns]
    details = [f"stratified by {formats.listed(labels)}"] if labels else []
    if fitted.shrinkage != 1:
        details.append(f"shrunk by {formats.number(fitted.shrinkage)}")
    return "".join(f", {detail}" for detail in details)


def term_labels(effects: Sequence[Effect]) -> dict[str, str]:
    """Each term's label, by its name in a fit's table."""
    return {
        key: term.label for effect in effects for key, term in zip(effect.keys, effect.terms, strict=True)
    }


def covariates_named(fitted: Fitted) -> str:
    """A few covariates by name, or else their number."""
    names = [lower_first(fitted.sample.label(effect.name)) for effect in fitted.effects if not effect.parents]
    interactions = len(fitted.effects) - len(names)
    if len(names) > 3:
        names = [formats.counted(len(names), "covariate")]
    if interactions:
        names.append(formats.counted(interactions, "interaction"))
    return formats.listed(names)


def selection_table(selection: Selection, caption: str = "Backward selection") -> list[Block]:
    sample, numbers = selection.fitted.sample, selection.table()
    rows = [(sample.label(name), outcome, formats.p_value(p)) for name, outcome, p in numbers.to_numpy()]
    return [
        table(sample, caption, ["Covariate", "Outcome", "P"], rows, numbers),
        html.aside(
            f"At each step the weakest covariate goes, while its {selection.test} P is {REMOVAL_P} or more."
        ),
    ]
