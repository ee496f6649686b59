"""Results outside the pages: their figures, their HTML and their printed form."""

import inspect
import json
import subprocess
import sys

import pandas as pd
import plotly.graph_objects as go
import pytest
from bs4 import BeautifulSoup

import explorer
from explorer.figures.notebook import display
from explorer.figures.validation.calibration import calibration
from explorer.figures.validation.survival import survival
from explorer.figures.validation.usefulness import usefulness
from explorer.presentation import Plotted, Shown, View
from explorer.widgets import Explorer
from tests.compare.helpers import HOSTILE, charts, read, sarcoma_table

LUND = explorer.load_example("lund_simulated")
REPORT = explorer.validate(LUND.where(depth="deep"), ["sin", "sam"], 10, resamples=20)
COVARIATES = ["size_cm", "necrosis"]
PLOTTED = {
    "survival": lambda: REPORT.survival("sam"),
    "survival of all": REPORT.survival,
    "predicted_observed": lambda: REPORT.predicted_observed("sam"),
    "incidence": lambda: REPORT.incidence("sin"),
    "incidence of all": REPORT.incidence,
    "roc": lambda: REPORT.roc("sam"),
    "censored roc": lambda: REPORT.roc("sin", censored=True),
    "calibration": lambda: REPORT.calibration("sam"),
    "decision_curves": REPORT.decision_curves,
    "moves": lambda: REPORT.moves("sam"),
    "moves by group": lambda: REPORT.moves("sam", "group"),
    "cox": lambda: explorer.fit_cox(LUND, COVARIATES),
    "linearity": lambda: explorer.fit_cox(LUND, COVARIATES).linearity("size_cm"),
    "corrected calibration": lambda: explorer.fit_cox(LUND, COVARIATES).calibration(resamples=10),
    "fine_gray": lambda: explorer.fit_fine_gray(LUND, COVARIATES),
    "cause_specific": lambda: explorer.fit_cause_specific(LUND, COVARIATES),
    "grades": lambda: explorer.fit_grades(LUND, ["necrosis", "vascular_invasion"]),
    "recalibration": lambda: explorer.recalibrate("sam", LUND),
}


def text_of(result):
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    page.style.decompose()
    assert not page.select("script, img, [src], .pe-error")
    return " ".join(page.get_text(" ").split())


def traces(figure):
    return json.loads(figure.to_json())["data"]


@pytest.mark.parametrize("name", PLOTTED)
def test_a_result_plots_shows_and_prints_briefly_and_says_that_it_is_simulated(name):
    result = PLOTTED[name]()
    figure = result.plot()
    assert isinstance(figure, go.Figure)
    assert figure.data
    assert "simulated data" in " ".join(note.text for note in figure.layout.annotations).lower()
    assert "simulated" in text_of(result).lower()
    assert len(repr(result)) < 2000


@pytest.mark.parametrize(
    ("result", "view", "position"),
    [("survival", survival, 1), ("calibration", calibration, 1), ("decision_curves", usefulness, 0)],
)
def test_a_plot_is_the_chart_of_the_compare_page(result, view, position):
    assert traces(PLOTTED[result]().plot()) == charts(view(REPORT))[position].figure()["data"]


def test_a_plot_is_of_the_result_that_was_asked_for():
    assert list(REPORT.decision_curves([0.1, 0.3]).plot().data[0].x) == [0.1, 0.3]
    assert {trace.name for trace in REPORT.roc("sin").plot().data} == {"Chance", "SIN"}
    moves = REPORT.moves("sam", cuts=[0.35], against="sin")
    ribbons = [trace.text for trace in moves.plot().data if trace.text]
    counts = [count for count in [*moves.counts.events.flat, *moves.counts.non_cases.flat] if count]
    assert [int(text.split()[0]) for text in ribbons] == counts
    assert "35%" in ribbons[0]


def test_a_models_plot_is_its_pages_curve_and_ends_at_its_prediction():
    sam, page = explorer.load_model("sam"), Explorer("sam", horizon=5)
    figure = sam.plot(page.patient, horizon=5)
    [curve] = (
        trace
        for trace in figure.data
        if trace.name == sam.title and trace.line.dash == "solid" and trace.mode == "lines"
    )
    assert curve.y[-1] == pytest.approx(sam.predict(page.patient, curve.x[-1])["survival"][0], abs=1e-4)
    assert traces(figure) == charts(page.panel.blocks)[0].figure()["data"]


@pytest.mark.parametrize(
    ("model", "patient", "horizon", "cause"),
    [
        ("fong", None, None, "no curve"),
        ("sam", {"size_cm": -1}, None, "size"),
        ("sam", None, 99, "ends at 10"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(model, patient, horizon, cause):
    with pytest.raises(explorer.InputError, match=cause):
        explorer.load_model(model).plot(patient, horizon)


@pytest.mark.parametrize("model_id", explorer.list_models()["id"])
def test_every_model_shows_its_source_and_the_names_of_its_inputs(model_id):
    model = explorer.load_model(model_id)
    shown = text_of(model)
    assert all(name in shown for name in [model.title, *model.spec.inputs])
    if model.spec.curve:
        assert model.plot().data


def test_what_shows_of_a_users_cohort_holds_no_patient_and_its_text_stays_text():
    cohort = read(sarcoma_table().rename(columns={"own_risk": HOSTILE}))
    report = explorer.validate(cohort, ["sin", explorer.Column(HOSTILE, "risk")], 5, resamples=0)
    assert "150 patients" in text_of(cohort)
    for result in (cohort, report, report.moves(HOSTILE), report.survival(HOSTILE)):
        assert HOSTILE in text_of(result)
        assert "MRN-" not in text_of(result) + repr(result)
    assert "<img" not in json.dumps(json.loads(report.roc(HOSTILE).plot().to_json()))


def test_a_report_shows_the_intervals_of_its_table():
    nri = REPORT.table().set_index("measure").loc["nri"]
    assert f"({nri.low:.2f} to {nri.high:.2f})".replace("-", "−") in text_of(REPORT)
    assert "restricted to depth" in text_of(REPORT)


@pytest.mark.parametrize("holder", [REPORT, explorer.fit_cox(LUND, COVARIATES)], ids=["report", "fit"])
def test_whatever_a_method_returns_prints_briefly(holder):
    values, called = {"model": "sam", "name": "size_cm", "column": "necrosis"}, 0
    for name, method in inspect.getmembers(type(holder), inspect.isfunction):
        parameters = list(inspect.signature(method).parameters.values())[1:]
        needed = [each.name for each in parameters if each.default is each.empty]
        if (
            name.startswith("_")
            or name in ("plot", "optimism", "estimates", "calibration", "shrink")
            or set(needed) - set(values)
        ):
            continue
        result = method(holder, *(values[each] for each in needed))
        called += 1
        assert isinstance(result, pd.DataFrame) or len(repr(result)) < 2000, name
    assert called > 8


def test_every_class_that_shows_has_a_view():
    for name in explorer.__all__:
        getattr(explorer, name)
    kinds = [
        kind for base in (Shown, Plotted) for kind in base.__subclasses__() if kind not in (Plotted, View)
    ]
    assert {kind.__name__ for kind in kinds} <= set(display.VIEWS)


def test_a_disease_page_starts_without_plotlys_python_or_pandas():
    code = (
        "import sys, explorer; explorer.dashboard('sarcoma'); print({'plotly', 'pandas'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "set()"
