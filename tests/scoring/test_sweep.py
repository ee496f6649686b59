"""Ruling out most points of an unknown number must change no bound."""

import numpy as np
import pandas as pd
import pytest

from explorer import load_model
from explorer.scoring.model import Model
from tests.scoring.made_up import ASSUMED, every_completion, mixed, table_with_gaps, term


def without_sweeps(model):
    """The same model, which tries every point for everyone."""
    twin = Model(model.spec)
    twin.possibilities.sweeps = {}
    return twin


def bent(seed, shared_by):
    """Two causes with no range. The dose bends both hazards, in a way that depends on the site."""
    rng, fields = np.random.default_rng(seed), mixed(seed, two_causes=True).fields()
    for curve in ("curve", "competing"):
        del fields[curve]["range"]
    del fields["curve"]["baseline"]
    fields["curve"]["strata"] = [
        {"label": "Smokers", "when": {"smoker": True}, "baseline": [0.95, 0.4]},
        {"label": "Others", "baseline": [0.9, 0.7]},
    ]
    fields["competing"]["shared_by"] = shared_by
    fields["inputs"]["site"]["unknown"] = ASSUMED
    fields["inputs"]["size"] = {"kind": "number", "label": "Size", "possible": [0, 2]}
    fields["sums"]["score"] += [
        term(rng.normal(0, 0.3), input="dose", form="power", power=2, offset=-2, when={"site": ["a", "b"]}),
        term(0.5, input="size"),
    ]
    fields["sums"]["competing"] = [term(rng.normal(0, 0.5), input="dose"), term(0.4, when={"old": True})]
    return load_model(fields)


@pytest.mark.parametrize("shared_by", ["hazards", "falls"])
@pytest.mark.parametrize("seed", range(3))
def test_a_sweep_gives_what_trying_every_point_does(seed, shared_by):
    model = bent(seed, shared_by)
    patients = table_with_gaps(model, 4000, seed, share=0.1)
    patients.loc[:3000, "dose"] = None
    assert list(model.possibilities.sweeps) == ["dose"]
    found = model.predict(patients, 4)
    pd.testing.assert_frame_equal(found, without_sweeps(model).predict(patients, 4), rtol=0, atol=1e-9)
    for row in range(5):
        survival = model.predict(every_completion(model, patients.iloc[row]), 4)["survival"]
        assert [found["low"][row], found["high"][row]] == pytest.approx(
            [survival.min(), survival.max()], abs=2e-3
        )


@pytest.mark.parametrize("horizon", [0, 2.5, 15])
def test_predict21_with_many_unknown_ages(horizon):
    model = load_model("predict21")
    patients = table_with_gaps(model, 5000, seed=1, share=0.15)
    patients.loc[:3000, "age"] = None
    assert len(model.possibilities.outline["age"]) < 5
    expected = without_sweeps(model).predict(patients, horizon)
    pd.testing.assert_frame_equal(model.predict(patients, horizon), expected, rtol=0, atol=1e-9)
