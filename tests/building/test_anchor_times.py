"""A stored curve follows its fit at every horizon, and hides when any one patient's event came."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.cohorts.privacy import SMALLEST_GROUP
from tests.building.cohorts import cohort

DAY = 1 / 365.25


def with_early_deaths(count, early, seed, shape=1.0):
    random = np.random.default_rng(seed)
    time = 5 * random.weibull(shape, count)
    time[:early] = random.uniform(0, 30 * DAY, early)
    censored = random.uniform(2, 10, count)
    return cohort(time=np.minimum(time, censored), event=(time <= censored) * 1, x=random.normal(size=count))


def stored_and_exact(patients, times):
    fit = explorer.fit_cox(patients, ["x"])
    model, typical = fit.to_model(), {"x": patients.data.x.mean()}
    times = times[times <= model.spec.curve.end]
    return model.assess(typical, times), -np.expm1(-fit.fitted.fit.baseline(times).hazard), times


@pytest.mark.parametrize("seed", range(5))
def test_risk_after_surgery_is_not_flattened(seed):
    stored, exact, _ = stored_and_exact(with_early_deaths(400, 17, seed), np.array([30, 90]) * DAY)
    assert stored.risk == pytest.approx(exact, abs=0.005)
    assert exact[0] > 0.04


@given(
    st.integers(0, 999),
    st.sampled_from([100, 400, 5000]),
    st.sampled_from([0, 0.04, 0.2]),
    st.sampled_from([0.5, 1, 3]),
)
def test_the_curve_is_within_a_few_patients_of_the_fit_at_every_horizon(seed, count, early, shape):
    patients = with_early_deaths(count, int(early * count), seed, shape)
    stored, exact, times = stored_and_exact(patients, np.geomspace(DAY, 8, 200))
    at_risk = (patients.data.time.to_numpy() >= times[:, None]).sum(axis=1)
    a_patient = (1 - exact) / at_risk
    assert (np.abs(stored.risk - exact) <= 1.5 * SMALLEST_GROUP * a_patient + 0.002).all()


@given(st.integers(0, 999), st.sampled_from([30, 100, 400]), st.sampled_from([0, 1, 3, 17]))
def test_no_short_stretch_holds_only_a_few_events(seed, count, early):
    data = with_early_deaths(count, early, seed).data
    anchors = np.r_[0, explorer.fit_cox(explorer.Cohort(data), ["x"]).to_model().spec.curve.times]
    events = np.histogram(data.time[data.event == 1], anchors)[0]
    is_short = np.diff(anchors) < 0.5 - 1e-9
    assert not (is_short & (events > 0) & (events < SMALLEST_GROUP)).any()
    assert not np.isin(anchors, data.time).any()
