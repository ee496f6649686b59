"""Each stratum's curve runs to its own end."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import InputError, load_model
from explorer.analysis.patient.result import patient_result
from explorer.figures.patient.words import sentence
from tests.scoring.made_up import every_completion, of_kind, table_with_gaps

PATIENTS = pd.DataFrame({"age": 60, "ward": ["usual", "rare", None]})
ENDED = "curve for “Ward: rare” ends at 2 years"


@pytest.fixture(scope="module")
def cohort():
    """A small ward whose follow-up stops at 2.5 years, beside one that is followed for 9.5."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.uniform(30, 85, 600).round(1), "ward": ["rare"] * 60 + ["usual"] * 540})
    death = rng.exponential(8 / np.exp(0.03 * (frame["age"] - 60)))
    last = np.where(frame["ward"] == "rare", 2.5, 9.5)
    status = np.where(death < last, rng.choice([1, 2], 600, p=[0.7, 0.3]), 0)
    frame = frame.assign(years=np.minimum(death, last), status=status)
    return explorer.read_cohort(
        frame, time="years", event="status", time_unit="years", event_values=[1], competing_values=[2]
    )


@pytest.fixture(scope="module", params=["one cause", "two causes"])
def model(request, cohort):
    fit = explorer.fit_cox if request.param == "one cause" else explorer.fit_cause_specific
    return load_model(fit(cohort, ["age"], strata="ward").to_model().fields())


def test_a_short_stratum_shortens_nobody_elses_curve(model):
    assert model.spec.horizon == 5
    assert [model.curve(PATIENTS.iloc[[row]])["time"].iloc[-1] for row in range(3)] == [9, 2, 2]
    assert model.curve(PATIENTS.iloc[[1]]).notna().all(axis=None)
    assert model.predict(PATIENTS, 2)["low"].notna().all()
    late = model.predict(PATIENTS, 8)
    for column in ("risk", "low", "high"):
        assert late[column].notna().tolist() == [True, False, False]
    assert [ENDED in note for note in late["note"]] == [False, True, True]


def test_the_page_says_why_a_patient_past_the_end_has_no_figure(model):
    assert ENDED in sentence(patient_result(model, {"age": 60, "ward": "rare"}, 5))


def test_the_long_stratum_is_as_if_it_had_been_asked_for_those_years(cohort):
    fit = explorer.fit_cox(cohort, ["age"], strata="ward")
    by_default, asked = (fit.to_model(times=times).predict(PATIENTS[:1], 8) for times in (None, [1, 8]))
    pd.testing.assert_frame_equal(by_default, asked)


def test_validation_gives_no_risk_to_some_patients_only(model, cohort):
    def said(cohort, horizon):
        return " ".join(explorer.validate(cohort, [model], horizon, resamples=0).table()["note"])

    assert ENDED in said(cohort, 5)
    assert ENDED not in said(cohort, 2) + said(cohort.where(ward="usual"), 5)


@pytest.mark.parametrize(
    ("ends", "said"),
    [
        ((None, 3), "must be one of times"),
        ((None, 2), "one survival for each"),
        ((2, 2), "must reach the last"),
    ],
)
def test_an_end_that_does_not_fit_the_times_is_refused(ends, said):
    fields = of_kind("strata").fields()
    for stratum, end in zip(fields["curve"]["strata"], ends, strict=True):
        stratum["end"] = end
    with pytest.raises(InputError, match=said):
        load_model(fields)


def test_an_unknown_input_ends_the_curve_only_if_it_could_mean_the_short_stratum():
    fields = of_kind("strata").fields()
    del fields["curve"]["range"]
    fields["curve"]["strata"] = [
        {"label": "Smokers", "when": {"smoker": True}, "baseline": [0.9, 0.5]},
        {"label": "Men", "when": {"male": True}, "end": 2, "baseline": [0.8]},
        {"label": "Others", "baseline": [0.9, 0.7]},
    ]
    model = load_model(fields)
    patients = table_with_gaps(model, 60, seed=0)
    for row, found in model.predict(patients, 5).iterrows():
        could_end = model.predict(every_completion(model, patients.loc[row]), 5)["risk"].hasnans
        assert ("“Men” ends at 2 years" in found["note"]) == could_end
        assert found[["risk", "low"]].isna().all() == could_end
