"""Every chart of a page or a report is the `.plot()` of a public result."""

import ast
import json
import pickle
import sys
from contextlib import contextmanager
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.figures import report as validation_report
from explorer.figures.building import cause_specific, checks, cox, grades, imputed, logistic, scores
from explorer.figures.drawing import Picture
from explorer.figures.notebook import display
from explorer.figures.validation.reclassified import crossing
from explorer.figures.validation.subgroups import subgroups
from explorer.scoring.inputs import defaults
from explorer.widgets.compare.results import _VIEWS_OF_A_REPORT
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from tests.compare.helpers import flat, soup

FIGURES = Path(explorer.__file__).parent / "figures"
LUND = explorer.load_example("lund_simulated")
COVARIATES = ["size_cm", "necrosis"]
TREATED = {"er": True, "hormone_therapy": True, "chemotherapy": "third"}


def of_each(views, fit):
    return [view(fit) for view in views.values()]


def checks_of(fit):
    return [fit.linearity("size_cm"), *map(fit.log_minus_log, COVARIATES)]


def disease_page(model, **changes):
    model = explorer.load_model(model)
    other = defaults(model.spec.inputs)
    patient, across = other | changes, next(iter(model.spec.inputs))
    case = Case([model])
    case.patient, case.pinned, case.across = patient, other, across
    results = [
        lambda: model.plot(patient),
        model.nomogram(patient),
        model.what_if(patient, against=other),
        model.what_if(patient, across=across),
    ]
    if not model.spec.treatments:
        case.ratio = 0.7
        results.append(model.what_if(patient, hazard_ratio=0.7))
    views = []
    for view in case.views:
        case.view = view
        views.append(case_views.blocks(case))
    return views, results


def compare_page():
    report = explorer.validate(LUND, ["sam"], 10, resamples=0)
    results = [
        *(getattr(report, name)("sam") for name in ("survival", "roc", "calibration", "predicted_observed")),
        report.roc("sam", censored=True),
        report.incidence(),
        report.decision_curves(),
        report.subgroups("depth"),
    ]
    return [view(report) for view in _VIEWS_OF_A_REPORT.values()] + [subgroups(report, "depth")], results


def reclassification():
    report = explorer.validate(LUND, ["sin", "sam"], 10, resamples=0)
    results = [report.moves("sam"), report.moves("sam", "group")]
    return [crossing(report, moves) for moves in results], results


def binary_cohort():
    frame = LUND.data[["size_cm", "necrosis"]].assign(died=(LUND.data["event"] == 1).astype(int))
    return explorer.read_cohort(frame, event="died", time=False)


def binary_compare_page():
    cohort = binary_cohort()
    model = explorer.fit_logistic(cohort, COVARIATES).to_model()
    report = explorer.validate(cohort, [model], resamples=0)
    results = [report.risk_groups(model), report.roc(model), report.calibration(model)]
    return validation_report.sections(report, []).values(), [*results, report.decision_curves()]


def cox_page():
    fit = explorer.fit_cox(LUND, COVARIATES)
    calibration = fit.calibration(resamples=5)
    results = [fit, *checks_of(fit), fit.index(), fit.baseline(), fit.fine_gray(), calibration]
    return [*of_each(cox.VIEWS, fit), checks.calibration(calibration)], results


def stratified_baseline():
    fit = explorer.fit_cox(LUND, COVARIATES, strata="depth")
    return [cox.baseline(fit)], [fit.index(), fit.baseline()]


def logistic_page():
    fit = explorer.fit_logistic(binary_cohort(), COVARIATES)
    return of_each(logistic.VIEWS, fit), [fit, fit.linearity("size_cm")]


def cause_specific_page():
    fit = explorer.fit_cause_specific(LUND, COVARIATES)
    results = [fit, fit.typical_risks(), *checks_of(fit.event), *checks_of(fit.competing)]
    return of_each(cause_specific.VIEWS, fit), [*results, fit.event.fine_gray()]


def imputed_page():
    frame = LUND.data[["time", *COVARIATES]].assign(event=(LUND.data["event"] == 1).astype(int))
    frame.loc[frame.index[::7], "size_cm"] = np.nan
    fit = explorer.fit_cox(explorer.read_cohort(frame, time_unit="years").impute(m=2), COVARIATES)
    return [imputed.imputed_fit(fit)], [fit.beside_complete_cases()]


def grades_page():
    fit = explorer.fit_grades(LUND, COVARIATES)
    return of_each(grades.VIEWS, fit), [fit.curves(), fit.cut_points("size_cm"), fit.table()]


def score_page():
    score = explorer.literature_score({"necrosis": 3, "vascular_invasion": 2}, LUND)
    return [scores.cut_off(score)], [score.roc(), score.curves()]


def recalibration_page():
    found = explorer.recalibrate("sam", LUND)
    return [scores.before_and_after(found)], [*map(found.report.calibration, found.report.predictions)]


PAGES = {
    "one curve": lambda: disease_page("sam", size_cm=12),
    "treatments": lambda: disease_page("predict21", **TREATED),
    "two causes": lambda: disease_page(explorer.fit_cause_specific(LUND, COVARIATES).to_model(), size_cm=12),
    "compare": compare_page,
    "reclassification": reclassification,
    "binary": binary_compare_page,
    "cox": cox_page,
    "strata": stratified_baseline,
    "logistic": logistic_page,
    "cause-specific": cause_specific_page,
    "imputed": imputed_page,
    "grades": grades_page,
    "score": score_page,
    "recalibration": recalibration_page,
}


def traces(figure):
    return json.loads(figure.to_json())["data"]


def figures_of(results):
    return [getattr(result, "plot", result)() for result in results]


@pytest.mark.parametrize("page", PAGES)
def test_the_charts_of_a_page_are_the_plots_of_its_results(page):
    views, results = PAGES[page]()
    drawn, plotted = list(display.charts(views)), [traces(figure) for figure in figures_of(results)]
    assert drawn
    assert [chart.name for chart in drawn if traces(display.to_figure(chart)) not in plotted] == []


def chart_makers():
    """The file and name of each function of the pages' figures that makes a chart."""
    for path in FIGURES.rglob("*.py"):
        if path.parent.name == "notebook":
            continue
        for function in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(function, ast.FunctionDef):
                calls = [node.func for node in ast.walk(function) if isinstance(node, ast.Call)]
                called = {ast.unparse(call).split(".")[-1] for call in calls}
                if called & {"Chart", "Drawing", "kaplan_meier", "forest", "forest_plot", "side_by_side"}:
                    yield str(path), function.name


@contextmanager
def calls_made():
    found = set()
    sys.setprofile(lambda frame, *_: found.add((frame.f_code.co_filename, frame.f_code.co_name)))
    try:
        yield found
    finally:
        sys.setprofile(None)


def test_no_code_makes_a_chart_that_no_plot_gives():
    results = [result for page in PAGES.values() for result in page()[1]]
    with calls_made() as called:
        figures_of(results)
    makers = set(chart_makers())
    assert len(makers) > 20
    assert makers - called == set()


@pytest.mark.parametrize("page", ["treatments", "two causes"])
def test_a_models_plot_stacks_what_its_page_stacks(page):
    *layers, _horizon = PAGES[page]()[1][0]().data
    assert [layer.fill for layer in layers] == ["tozeroy", *["tonexty"] * (len(layers) - 1)]
    assert set(layers[-1].y) == {1}


def test_the_plot_of_moves_has_the_shapes_and_words_of_the_pages_picture():
    [view, _], [moves, _] = reclassification()
    svg, figure = soup([block for block in flat(view) if isinstance(block, Picture)]), moves.plot()
    assert [unescape(note.text) for note in figure.layout.annotations] == [
        text.string for text in svg("text")
    ]
    for trace, path in zip(figure.data, svg("path"), strict=True):
        corners = [float(each) for each in path["d"][1:].replace("C", " ").split("v")[0].split()]
        across = len(trace.x) // 2 - 1
        assert [trace.x[0], trace.y[0], trace.x[across], trace.y[across]] == pytest.approx(
            corners[:2] + corners[-2:]
        )
        assert trace.fillcolor == path["fill"]


def test_a_table_with_a_plot_is_still_a_plain_table():
    fit = explorer.fit_cox(LUND, COVARIATES)
    baseline, index, curves = fit.baseline(), fit.index(), fit.log_minus_log("necrosis")
    assert list(baseline) == ["time", "survival"]
    assert [type(each) for each in (baseline.head(), baseline["time"], index * 2)] == [
        pd.DataFrame,
        pd.Series,
        pd.Series,
    ]
    assert [type(pickle.loads(pickle.dumps(each))) for each in (baseline, index, curves)] == [
        pd.DataFrame,
        pd.Series,
        dict,
    ]
    with pd.option_context("plotting.backend", "plotly"):
        assert baseline.plot(x="time", y="survival").layout.xaxis.title.text == "time"
        assert index.plot.hist().data[0].type == "histogram"


@pytest.mark.parametrize(
    ("model", "asked", "cause"),
    [
        ("sam", {}, "Give one of"),
        ("sam", {"across": "size_cm", "hazard_ratio": 0.5}, "Give one of"),
        ("sam", {"across": "height"}, "no input called 'height'"),
        ("sam", {"against": {"size_cm": -1}}, "size"),
        ("sam", {"hazard_ratio": 0}, "from 0.01 to 10"),
        ("predict21", {"hazard_ratio": 0.5}, "treatments of its own"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(model, asked, cause):
    with pytest.raises(explorer.InputError, match=cause):
        explorer.load_model(model).what_if(**asked).plot()
