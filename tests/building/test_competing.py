"""Real-world risks stay real-world, and net ones net, through every refit."""

from dataclasses import replace

import numpy as np
import pytest

import explorer
from explorer import InputError
from tests.building.cohorts import drawn, example, with_competing, with_noise

INCIDENCE, ONE_MINUS_KM = 0.0998, 0.2096
"""Of progression by 20 years in mgus2."""


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize(
    ("fit", "competing", "outcome"),
    [
        (explorer.fit_cox, None, "net"),
        (explorer.fit_cox, "count", "real_world"),
        (explorer.fit_fine_gray, None, "real_world"),
        (explorer.fit_fine_gray, "censor", "net"),
        (explorer.fit_cause_specific, None, "real_world"),
        (explorer.fit_cause_specific, "censor", "net"),
    ],
)
def test_a_new_curve_on_mgus2_is_right_for_its_kind(fit, competing, outcome, slope):
    patients = example("mgus2")
    model = fit(patients, ["mspike"]).to_model()
    refit = explorer.recalibrate(model, patients, 20, slope, competing=competing)
    for changed in (refit.to_model(), explorer.anchor(model, patients, 20, competing=competing)):
        assert changed.spec.outcome == outcome
        expected = ONE_MINUS_KM if outcome == "net" else INCIDENCE
        assert changed.predict(patients.data, 20)["risk"].mean() == pytest.approx(expected, rel=0.08)
    assert refit.table().set_index("measure").loc["oe", "after"] == pytest.approx(1, abs=0.1)


def test_two_causes_add_up_and_keep_their_words():
    patients = example("mgus2")
    model = explorer.fit_cause_specific(patients, ["age", "sex"]).to_model()
    found = model.predict(patients.data, 20)
    assert found["risk"].mean() == pytest.approx(INCIDENCE, abs=0.002)
    assert (found["risk"] + found["competing_risk"]).between(0, 1).all()
    again = explorer.recalibrate(model, patients, 20).to_model()
    assert again.spec.competing.event == model.spec.competing.event
    assert np.allclose(
        again.predict(patients.data, 20)[["risk", "competing_risk"]], found[["risk", "competing_risk"]]
    )


def test_a_cohort_that_censored_its_competing_events_cannot_give_an_incidence():
    patients = with_competing(500)
    censored = replace(patients, data=patients.data.replace({"event": {2: 0}}))
    after = explorer.recalibrate(explorer.fit_fine_gray(patients, ["x"]).to_model(), censored).to_model()
    assert after.spec.outcome == "net"
    assert "records no competing event" in " ".join(after.spec.notes)

    before = explorer.fit_cause_specific(patients, ["x", "z"]).to_model()
    after = explorer.recalibrate(before, censored).to_model()
    assert after.spec.outcome == "real_world"
    assert np.allclose(after.predict(patients.data)["risk"], before.predict(patients.data)["risk"])


def test_a_cause_that_no_covariate_predicts_still_competes():
    data = drawn(600).data
    other = np.random.default_rng(6).exponential(8, 600)
    patients = explorer.Cohort(
        data.assign(time=np.minimum(data.time, other), event=data.event.mask(other < data.time, 2))
    )
    fit = explorer.fit_cause_specific(patients, ["x"], select=True)
    assert not fit.competing.fitted.effects
    for model in (fit.to_model(), explorer.recalibrate(fit.to_model(), patients, slope=True).to_model()):
        assert model.predict(patients.data, 4)["risk"].mean() == pytest.approx(
            fit.risks(4)["risk"].mean(), abs=0.01
        )


def test_optimism_is_of_the_real_world_risk_and_grows_with_noise():
    patients = with_competing(200)
    noisy = explorer.Cohort(with_noise(patients.data, 10))
    plain = explorer.fit_cause_specific(patients, ["x", "z"]).optimism(30)
    padded = explorer.fit_cause_specific(noisy, noisy.columns).optimism(30)
    assert plain.apparent_c - plain.corrected_c < padded.apparent_c - padded.corrected_c - 0.01
    assert padded.corrected_slope < plain.corrected_slope


def test_without_a_competing_event_there_is_no_second_cause():
    with pytest.raises(InputError, match="Fit a Cox model instead"):
        explorer.fit_cause_specific(drawn(100), ["x"])
