"""Risk grades: the result, and each step that led to it."""

from collections.abc import Callable

import numpy as np

from explorer import formats
from explorer.analysis.building.grades import RiskGrades
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.screening import SCREENING_P, Screened
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import common
from explorer.figures.charts import Chart
from explorer.figures.kaplan_meier import group_colours, kaplan_meier
from explorer.formats import counted
from explorer.scoring.catalog import load_model
from explorer.scoring.conditions import lower_first


def headline(found: RiskGrades) -> list[Block]:
    labels = [lower_first(term.label) for term in found.fitted.terms]
    answer = f"{len(labels) + 1} grades from {counted(len(labels), 'risk factor')}: {formats.listed(labels)}"
    if found.set_aside:
        answer += "; one more for those set aside"
    cautions = *found.warnings, common.net_risks(found.sample), _by_chance(found), _done_without(found)
    return common.headline(found.sample, answer, *cautions)


def _done_without(found: RiskGrades) -> str:
    """A factor that the smallest set can spare should not pass for one that makes no difference."""
    spared = [effect for effect in found.selection.fitted.effects if effect.name not in found.factors]
    if not spared:
        return ""
    labels = formats.listed([lower_first(effect.terms[0].label) for effect in spared])
    return (
        f"Left out, though selection kept {'it' if len(spared) == 1 else 'them'}: {labels}. The rest come "
        f"within {100 * found.recipe.tolerance:g} percentage points of Kaplan-Meier."
    )


def _by_chance(found: RiskGrades) -> str:
    """In a simulated cohort the truth is known, and a false find should not pass for a real one."""
    sample = found.sample
    if not sample.cohort.simulated_from:
        return ""
    truth = load_model(sample.cohort.simulated_from)
    false = [sample.label(name) for name in found.factors if name not in truth.spec.inputs]
    if not false:
        return ""
    return (
        f"These outcomes were drawn from {truth.name}, in which {formats.listed(false)} played no part. "
        "A search in a small cohort can find such false factors, and miss real ones."
    )


def grades(found: RiskGrades) -> list[Block]:
    sample, curves, yearly = found.sample, found.curves(), found.by_grade()
    colours = group_colours(len(curves))
    predicted = [
        charts.line(np.r_[0, own["year"]], np.r_[1, own["predicted"]], "", colour, "dash", showlegend=False)
        for own, colour in zip((yearly[yearly["grade"] == grade] for grade in curves), colours, strict=True)
    ]
    key = charts.line([np.nan], [np.nan], "predicted", charts.GREY, "dash")
    chart = kaplan_meier(curves, "Survival", colours, [*predicted, key], "Grade", "grades")
    years = [year for year in (2, 5, 10) if (yearly["year"] == year).any()] or [1]
    rows = [
        [grade, f"{own['patients'].iloc[0]:,}"]
        + [
            f"{formats.percent(each['predicted'])}\u00a0/\u00a0{formats.percent(each['observed'])}"
            for each in own[own["year"].isin(years)].to_dict("records")
        ]
        for grade, own in yearly.groupby("grade", sort=False)
    ]
    header = ["Grade", "Patients", *map(formats.years, years)]
    tests = found.goodness_of_fit()
    fit = [[name, formats.p_value(p), note] for name, p, note in tests[["test", "p", "note"]].to_numpy()]
    tables: list[Block] = [
        common.table(sample, "Survival, predicted / Kaplan-Meier", header, rows, yearly),
        html.aside(
            "Grade 1 has no risk factor, and each factor adds one. A dash means that too few were followed."
        ),
        common.table(
            sample, f"Goodness of fit at {formats.years(tests['horizon'][0])}", ["", "P", ""], fit, tests
        ),
        html.aside("A small P says that predicted and observed risks differ by more than chance."),
    ]
    return [
        Row([common.stamped(sample, chart, "bottom left"), tables]),
        "Factors found by a search are partly luck, above all in a small cohort. See “On new patients”.",
    ]


def screening(found: RiskGrades) -> list[Block]:
    sample = found.sample
    rows = [
        [
            sample.label(row.name),
            row.factor.terms[0].label if row.factor else row.note,
            formats.p_value(row.p),
            formats.p_value(row.corrected_p),
            "passes" if row.passed else "",
        ]
        for row in found.screened
    ]
    header = ["", "Those who did worse", "Log-rank P", "Corrected P", ""]
    return [
        common.table(sample, "Screening", header, rows, found.screening()),
        html.aside(
            "Trying many cut-points finds a small P by luck. The corrected P is how often the same search "
            f"does as well after the outcomes are shuffled. A covariate passes below {SCREENING_P}."
        ),
        Row([search(sample, row) for row in found.screened if row.search], "pe-grid"),
    ]


def search(sample: Sample, row: Screened) -> list[Block]:
    assert row.search
    input_spec, size = sample.inputs[row.name], np.abs(row.search.z)
    shown = np.union1d(np.linspace(0, len(size) - 1, 300).astype(int), [row.search.best])
    traces = [
        charts.line(row.search.cuts[shown], size[shown].round(3), "Each cut", common.COLOUR),
        charts.points([row.cut], [size.max()], f"Best: {row.cut:g}", common.SECOND, 11),
    ]
    down = charts.axis("Log-rank statistic, |z|", rangemode="tozero")
    text = f"The best cut-point of {input_spec.label} is {row.cut:g}."
    chart = Chart(
        traces, charts.layout(charts.axis(input_spec.title), down, 250), text, f"cut-points {row.name}"
    )
    return [html.heading(input_spec.label, 3), common.stamped(sample, chart)]


def factors_chart(found: RiskGrades) -> Chart:
    labels = [term.label for term in found.fitted.terms]
    return common.forest_plot(found.sample, labels, {"Together": found.table()}, "Hazard ratio")


def selection(found: RiskGrades) -> list[Block]:
    sample, subsets, numbers = found.sample, found.subsets(), found.table()
    tried = [
        [
            ", ".join(sample.label(effect.name) for effect in trial.fitted.effects),
            formats.number(100 * trial.gap, 1),
            "close enough" if within else "",
        ]
        for trial, within in zip(found.trials, subsets["within"], strict=True)
    ]
    rule = (
        f"The smallest set is kept that stays within {100 * found.recipe.tolerance:g} percentage points of "
        "Kaplan-Meier, each year from the second, in every sizeable category of patient."
    )
    if not subsets["within"].any():
        rule += " No set could be shown to do so, and every factor that selection kept stays in."
    labels = [term.label for term in found.fitted.terms]
    rows = [
        [name, common.ratio(row), formats.p_value(row["p"])]
        for name, row in zip(labels, numbers.to_dict("records"), strict=True)
    ]
    closest = common.table(
        sample, "The closest set of each size", ["", "Widest gap, points", ""], tried, subsets
    )
    final = common.table(sample, "The final factors", ["", "Hazard ratio", "P"], rows, numbers)
    return [
        Row([common.selection_table(found.selection), [closest, html.aside(rule)]]),
        Row(
            [
                [final, common.references(found.fitted.effects), *common.term_notes(found.fitted)],
                factors_chart(found),
            ]
        ),
    ]


VIEWS: dict[str, Callable[[RiskGrades], list[Block]]] = {
    "Grades": grades,
    "Screening": screening,
    "Selection": selection,
}
