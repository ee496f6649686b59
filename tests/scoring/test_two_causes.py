"""A model with a curve for each of two causes."""

import numpy as np
import pytest

from explorer import InputError, load_model
from tests.scoring.made_up import every_completion, mixed, table_with_gaps

PATIENT = {"dose": 2, "count": 2, "site": "b", "smoker": True, "male": False, "old": True}


@pytest.mark.parametrize("horizon", [0.5, 2.5, 5])
def test_both_risks_are_the_integrals_of_their_hazards(horizon):
    model = mixed(0, two_causes=True)
    scored, times = model.scored(PATIENT), np.linspace(0, horizon, 20_001)
    own = np.interp(times, [0, 2, 5], -np.log([1, 0.9, 0.7])) * np.exp(scored.settled("score"))
    other = np.interp(times, [0, 1, 3, 5], -np.log([1, 0.9, 0.7, 0.4])) * np.exp(scored.settled("competing"))
    free = np.exp(-own - other)
    row = model.predict(PATIENT, horizon).iloc[0]
    assert row["risk"] == pytest.approx(np.trapezoid(free, own), abs=1e-7)
    assert row["competing_risk"] == pytest.approx(np.trapezoid(free, other), abs=1e-7)
    assert row["low"] < row["survival"] == 1 - row["risk"] < row["high"]


@pytest.mark.parametrize("seed", range(3))
def test_unknown_inputs_are_bounded_though_they_drive_both_hazards(seed):
    model = mixed(seed, two_causes=True)
    table = table_with_gaps(model, 12, seed)
    for row, patient in zip(model.predict(table).itertuples(), table.to_dict("records"), strict=True):
        each = model.predict(every_completion(model, patient))
        assert each["low"].min() - 0.005 < row.low <= each["low"].min() + 1e-9
        assert each["high"].max() - 1e-9 <= row.high < each["high"].max() + 0.005


def test_a_curve_has_both_risks_and_they_only_rise():
    curve = mixed(1, two_causes=True).curve(PATIENT)[["risk", "competing_risk"]]
    assert curve.iloc[0].tolist() == [0, 0]
    assert (curve.diff().dropna() > 0).all(axis=None)


def test_two_causes_give_a_real_world_risk():
    with pytest.raises(InputError, match="real_world"):
        load_model(mixed(0, two_causes=True).fields() | {"outcome": "net"})
