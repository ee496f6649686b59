"""Imported models against their own libraries, which are installed for the tests alone."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from lifelines import CoxPHFitter, WeibullAFTFitter
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.preprocessing import OneHotEncoder
from sksurv.util import Surv

from explorer import InputError, fit_cox, read_cohort, validate
from explorer.analysis.importing.import_model import import_model
from explorer.analysis.validation.development import overlap
from explorer.scoring.catalog import model_from_bytes
from explorer.scoring.names import RESULT_NAMES

pytestmark = pytest.mark.filterwarnings("ignore:::lifelines", "ignore:::formulaic", "ignore:::patsy")


def patients(seed=0, count=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.uniform(30, 85, count).round(1),
            "bili": rng.lognormal(0, 0.8, count).round(2),
            "nodes": rng.poisson(2, count),
            "stage": rng.integers(1, 4, count),
            "site": pd.Categorical(rng.choice(["colon", "rectum", "small bowel"], count)),
            "male": rng.integers(0, 2, count),
            "group": rng.random(count) < 0.4,
        }
    )
    index = 0.03 * (frame["age"] - 60) + 0.5 * np.log(frame["bili"]) + 0.3 * frame["stage"]
    death, censoring = rng.exponential(3000 / np.exp(index)), rng.uniform(400, 3000, count)
    return frame.assign(days=np.minimum(death, censoring).round() + 1, died=(death < censoring).astype(int))


FRAME = patients()
NEW = patients(1, 20).assign(bili=lambda frame: frame["bili"].clip(0.2))
FORMULAS = [
    "age + male + site + group",
    "C(stage) + np.log(bili) + I(age ** 2) + age",
    "age * site + np.log1p(nodes):male + age:bili",
    "I(age / 10) + np.sqrt(nodes) + np.log2(bili + 0.5) + I(1 / age)",
    "center(age) + scale(bili) + I(nodes > 2) + np.minimum(nodes, 3)",
    "I((age - 50) / 10) + I(stage == 3) + I(age ** -2 * np.log(age))",
]


def saved(model):
    return model_from_bytes(model.to_toml().encode())


def survivals(model):
    return 1 - model.risk_over_time(NEW, np.array(model.spec.curve.times))


def in_days(model):
    return np.array(model.spec.curve.times) * 365.25


@pytest.mark.parametrize(
    ("formula", "strata"),
    [*((formula, None) for formula in FORMULAS), ("age + bili", ["site", "male"]), ("age", "stage")],
)
def test_lifelines(formula, strata):
    fitted = CoxPHFitter().fit(FRAME, "days", "died", formula=formula, strata=strata)
    model = saved(import_model(fitted, FRAME, name="Mine", time_unit="days"))
    theirs = fitted.predict_survival_function(NEW, times=in_days(model))[NEW.index]
    ends = np.array([model.scored(NEW).end(row).years for row in range(len(NEW))])
    is_reached = np.array(model.spec.curve.times) <= ends[:, None]
    np.testing.assert_allclose(survivals(model), np.where(is_reached, theirs.T, np.nan), atol=1e-8)


@pytest.mark.parametrize("route", ["pipeline", "dummies", "array"])
def test_scikit_survival(route):
    def prepared(frame):
        columns = frame[["age", "bili", "male", "site"]]
        return columns if route == "pipeline" else pd.get_dummies(columns, drop_first=True, dtype=float)

    def given(frame):
        return prepared(frame).to_numpy() if route == "array" else prepared(frame)

    estimator = CoxPHSurvivalAnalysis(alpha=0.1)
    fitted = make_pipeline(OneHotEncoder(), estimator) if route == "pipeline" else estimator
    fitted.fit(given(FRAME), Surv.from_dataframe("died", "days", FRAME))
    model = saved(import_model(fitted, prepared(FRAME), time_unit="Day"))
    theirs = [curve(in_days(model)) for curve in fitted.predict_survival_function(given(NEW))]
    ours = 1 - model.risk_over_time(prepared(NEW), np.array(model.spec.curve.times))
    np.testing.assert_allclose(ours, theirs, atol=1e-8, equal_nan=False)


@pytest.mark.parametrize("formula", [*FORMULAS, "0 + site + age", "C(stage, Treatment(2)) + Q('age')"])
def test_statsmodels_with_its_confidence_interval(formula):
    fitted = smf.glm(f"died ~ {formula}", FRAME, family=sm.families.Binomial()).fit()
    ours = saved(import_model(fitted, FRAME)).predict(NEW)
    theirs = fitted.get_prediction(NEW).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]]
    np.testing.assert_allclose(1 - ours[["survival", "high", "low"]], theirs, atol=1e-8, equal_nan=False)


def test_a_logit_without_a_formula():
    columns = ["age", "male"]
    fitted = sm.Logit(FRAME["died"], sm.add_constant(FRAME[columns])).fit(disp=0)
    model = import_model(fitted, FRAME)
    assert model.spec.inputs["male"].kind == "boolean"
    np.testing.assert_allclose(model.predict(NEW)["risk"], fitted.predict(sm.add_constant(NEW[columns])))


def cox(formula="age", **settings):
    return CoxPHFitter(**settings).fit(FRAME, "days", "died", formula=formula)


def test_the_patients_that_it_was_fitted_on_are_recognised():
    model = import_model(cox(), FRAME, time_unit="days")
    for frame, seen in ((FRAME, True), (patients(2), False)):
        cohort = read_cohort(frame, time="days", event="died", time_unit="days")
        assert overlap(model, cohort).patients.any() == seen


def rescaled():
    pipeline = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis())
    return pipeline.fit(FRAME[["age", "bili"]], Surv.from_dataframe("died", "days", FRAME))


@pytest.mark.parametrize(
    ("fit", "said"),
    [
        (lambda: cox("bs(age, df=4)"), r"bs\(age, df=4\)\[1\].* cannot be carried over"),
        (lambda: smf.logit("died ~ C(stage, Sum)", FRAME).fit(disp=0), r"C\(stage, Sum\)"),
        (lambda: smf.logit("died ~ np.abs(age - 60)", FRAME).fit(disp=0), "np.abs"),
        (lambda: smf.probit("died ~ age", FRAME).fit(disp=0), "Probit cannot be imported"),
        (lambda: smf.glm("nodes ~ age", FRAME, family=sm.families.Poisson()).fit(), "Poisson family"),
        (lambda: smf.logit("died ~ age", FRAME, offset=FRAME["male"]).fit(disp=0), "offset"),
        (WeibullAFTFitter, "WeibullAFTFitter cannot be imported"),
        (CoxPHFitter, "has not been fitted"),
        (rescaled, "does not predict from age and bili as their names say"),
    ],
)
def test_what_cannot_be_carried_over_is_refused_by_name(fit, said):
    with pytest.raises(InputError, match=said):
        import_model(fit(), FRAME, time_unit="days")


def test_the_unit_of_time_is_never_guessed():
    with pytest.raises(InputError, match="Give time_unit"):
        import_model(cox(), FRAME)


def test_none_of_the_libraries_is_imported_by_us():
    check = "import sys, explorer; explorer.import_model; "
    check += "print({'lifelines', 'sksurv', 'statsmodels'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.strip()
        == "set()"
    )


def test_a_fit_that_kept_no_outcomes_is_still_apparent_on_its_own_patients():
    columns = FRAME[["age", "bili"]]
    fitted = CoxPHSurvivalAnalysis().fit(columns, Surv.from_dataframe("died", "days", FRAME))
    cohort = read_cohort(FRAME, time="days", event="died", time_unit="days")
    report = validate(cohort, [import_model(fitted, columns, time_unit="days")], horizon=3)
    assert "fitted on these patients" in report.table()["note"][0]


def test_a_stratified_curve_stays_within_each_stratum_and_hides_its_few_events():
    frame = FRAME.assign(ward=np.where(np.arange(len(FRAME)) % 10 == 0, "rare", "usual"))
    frame = frame[(frame["ward"] == "usual") | (frame["days"] < 1200)]
    fitted = CoxPHFitter().fit(frame, "days", "died", formula="age", strata="ward")
    model = import_model(fitted, frame, time_unit="days")
    anchors = np.r_[0, model.spec.curve.unstratified[0].times]
    assert model.curve({"age": 60, "ward": "usual"})["time"].iloc[-1] == 7
    rare = frame[frame["ward"] == "rare"]
    assert anchors[-1] * 365.25 <= rare["days"].max()
    events = np.histogram(rare.query("died == 1")["days"] / 365.25, anchors)[0]
    assert not ((np.diff(anchors) < 0.5 - 1e-9) & (events > 0) & (events < 5)).any()
    assert import_model(fitted, frame, time_unit="days", times=[1, 5]).spec.shared_end == 1
    with pytest.raises(InputError, match="within every stratum's follow-up"):
        import_model(fitted, frame, time_unit="days", times=[5])


WITH_GAPS = FRAME.assign(
    sex=np.where(FRAME["male"], "Male", "Female"),
    bili=FRAME["bili"].mask(FRAME.index % 17 == 0),
    died=FRAME["died"].mask(FRAME.index % 29 == 0),
)


def without_follow_up(library):
    if library == "statsmodels":
        return import_model(smf.logit("died ~ age + bili + sex + group", WITH_GAPS).fit(disp=0), WITH_GAPS)
    fitted_on = WITH_GAPS.dropna()
    columns = fitted_on[["age", "bili", "site"]]
    pipeline = make_pipeline(OneHotEncoder(), CoxPHSurvivalAnalysis())
    return import_model(
        pipeline.fit(columns, Surv.from_dataframe("died", "days", fitted_on)), columns, "M", "days"
    )


@pytest.mark.parametrize("library", ["statsmodels", "scikit-survival"])
def test_a_saved_fit_without_follow_up_knows_its_patients_by_their_inputs(library, tmp_path):
    model, path = saved(without_follow_up(library)), tmp_path / "another name.csv"
    WITH_GAPS.sample(frac=1, random_state=0).iloc[:, ::-1].assign(added=1).to_csv(path, index=False)
    outcome = {"time": False} if library == "statsmodels" else {"time": "days", "time_unit": "days"}
    cohort = read_cohort(path, event="died", **outcome)
    for part in (cohort, cohort.where(age={"at_least": 60})):
        assert overlap(model, part).patients.tolist() == part.data["bili"].notna().tolist()
    assert "fitted on these patients" in validate(cohort, [model], resamples=0).table()["note"][0]
    others = read_cohort(patients(2).assign(sex="Male"), event="died", **outcome)
    assert not overlap(model, others).patients.any()
    assert len(model.spec.development.identity) < 40


@pytest.mark.parametrize("name", RESULT_NAMES)
def test_a_covariate_named_as_a_result_is_renamed_alike_by_our_fit_and_an_import(name):
    frame = FRAME[["days", "died", "bili"]].rename(columns={"bili": name})
    imported = import_model(CoxPHFitter().fit(frame, "days", "died"), frame, time_unit="days")
    cohort = read_cohort(frame, time="days", event="died", time_unit="days")
    for model in (imported, fit_cox(cohort, [name]).to_model()):
        assert list(model.spec.inputs) == [f"{name}_column"]
        assert saved(model).predict(frame)["risk"].notna().all()
