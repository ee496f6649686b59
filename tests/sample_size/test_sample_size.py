import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import InputError
from explorer.analysis.sample_size import for_fit, sample_size
from explorer.stats.cox import cox
from explorer.stats.sample_size import r_squared_survival
from explorer.widgets.sample_size import SampleSize

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
TIMED = {"event_rate": 0.08, "follow_up": 5, "horizon": 5}


@pytest.mark.parametrize("case", ANSWERS)
def test_against_the_authors_packages(case):
    given, theirs = case["given"], case["criteria"]
    ours = [criterion.patients for criterion in sample_size(**given).criteria]
    if "event_rate" in given:
        # Their third row only repeats the larger of the first two.
        ours, theirs = ours[:2], theirs[:2]
    # They simulate wherever c is given, and we integrate.
    assert ours == pytest.approx(theirs, rel=0.015 if "c" in given else 0)


def study(count, seed, spread=0.75):
    """An index with a c of about 0.7, and the rates of TIMED."""
    rng = np.random.default_rng(seed)
    index = rng.normal(0, spread, count)
    event_time, censoring = rng.exponential(1 / (0.07 * np.exp(index))), rng.exponential(1 / 0.12, count)
    columns = {"time": np.minimum(event_time, censoring), "event": (event_time <= censoring).astype(int)}
    return pd.DataFrame(columns | {"p": -np.expm1(-5 * 0.07 * np.exp(index)), "index": index})


def test_a_validation_of_that_size_has_the_width_asked_for():
    needed = sample_size("validate", c=0.7, **TIMED)
    for criterion, measure, width in zip(
        needed.criteria, ["oe", "slope", "harrell_c"], [0.2, 0.2, 0.1], strict=True
    ):
        widths = []
        for seed in range(5):
            cohort = explorer.Cohort(study(criterion.patients, seed))
            report = explorer.validate(cohort, [explorer.Column("p", kind="risk")], horizon=5)
            row = report.table().set_index("measure").loc[measure]
            widths.append(row["high"] - row["low"])
        assert np.mean(widths) == pytest.approx(width, rel=0.15)


def test_the_r_squared_that_goes_with_a_c_is_near_that_of_a_large_study():
    frame = study(20_000, 0)
    fit = cox(frame["time"], frame["event"], frame[["index"]])
    null = cox(frame["time"], frame["event"], np.empty((len(frame), 0)))
    found = 1 - np.exp(-2 * (fit.log_likelihood - null.log_likelihood) / len(frame))
    assert r_squared_survival(0.7, frame["event"].mean()) == pytest.approx(found, rel=0.15)


def test_the_overall_risk_is_within_its_margin_at_that_size():
    patients = sample_size(parameters=1, **TIMED).criteria[2].patients
    rates = 0.08 + np.array([-1.96, 0, 1.96]) * np.sqrt(0.08 / (5 * patients))
    assert 0.049 < np.diff(-np.expm1(-5 * rates)).max() <= 0.05


def test_a_fit_is_judged_by_its_cohorts_own_rates():
    frame = study(400, 0)
    needed = for_fit(10, frame["time"], frame["event"])
    assert needed.events == pytest.approx(needed.patients * frame["event"].mean(), abs=1)
    assert "too small" in needed.verdict(needed.patients - 1)
    assert "large enough" in needed.verdict(needed.patients)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"parameters": 5}, "either prevalence"),
        ({"parameters": 5, "prevalence": 20}, "below 1, not 20"),
        ({"prevalence": 0.2}, "number of parameters"),
        ({"parameters": 2.5, "prevalence": 0.2}, "must be whole"),
        ({"parameters": 5, "prevalence": 0.02, "r_squared": 0.5}, "below 0.178"),
        ({"purpose": "validate", "prevalence": 0.2}, "give the c statistic"),
        ({"parameters": 5} | TIMED | {"event_rate": 0.5}, "more than one event a patient"),
    ],
)
def test_bad_input_is_named(given, said):
    with pytest.raises(InputError, match=said):
        sample_size(**given)


def test_the_panel_follows_what_is_typed():
    panel = SampleSize(parameters=24)
    panel.update(binary=True, percent_with_event="17,4 %", c="0.8")
    assert panel.result().criteria == sample_size(parameters=24, prevalence=0.174, c=0.8).criteria
    panel.percent_with_event = "many"
    with pytest.raises(InputError, match="many"):
        panel.result()
