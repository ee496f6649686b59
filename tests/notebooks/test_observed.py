"""The public functions that the lessons draw their curves and patients from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer


def test_the_curves_equal_rs():
    at_two = explorer.kaplan_meier([1, 2, 3, 4], [0, 1, 1, 1]).at(2)
    assert [at_two.value, at_two.low, at_two.high] == pytest.approx([0.6667, 0.0541, 0.9452], abs=1e-4)
    incidence = explorer.cumulative_incidence([1, 2, 2, 3, 4], [2, 1, 2, 1, 0])
    assert [incidence.at(2).value, incidence.at(3).value] == pytest.approx([0.2, 0.4])


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), min_size=1))
def test_censoring_competing_events_never_lowers_the_risk(patients):
    time, event = np.transpose(patients)
    naive = explorer.kaplan_meier(time, event).complement()
    assert (explorer.cumulative_incidence(time, event).value <= naive.value + 1e-12).all()


def test_a_curve_beside_it_stays_within_the_axis():
    figure = explorer.cumulative_incidence(range(1, 101), [1] + [0] * 99).plot(
        beside={"High": ([0, 9], [0, 0.9])}
    )
    assert figure.layout.yaxis.range[1] > 0.9


@pytest.mark.parametrize(
    ("time", "event"), [([], []), ([1, 2], [1]), ([-1], [1]), ([np.nan], [1]), ([1], ["dead"]), ([1], [3])]
)
def test_unusable_follow_up_is_refused(time, event):
    with pytest.raises(explorer.InputError):
        explorer.kaplan_meier(time, event)


def test_only_a_simulated_example_can_have_another_size():
    cohort = explorer.load_example("lund_simulated", patients=1000)
    assert len(cohort.data) == 1000
    assert eval(cohort.call).data.equals(cohort.data)
    for id, patients in [
        ("gbsg", 100),
        ("lund_simulated", 0),
        ("lund_simulated", 2.5),
        ("lund_simulated", 10**9),
    ]:
        with pytest.raises(explorer.InputError):
            explorer.load_example(id, patients=patients)
