"""Whatever the cohort, each call gives an answer or an InputError: no crash, and no warning from numpy."""

from contextlib import suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import Covariate, InputError
from explorer.analysis.building.covariates import FORMS
from explorer.analysis.building.logistic import fit_logistic
from explorer.figures.blocks import serialise
from explorer.figures.building import cause_specific, checks, cox, grades, logistic, scores
from explorer.figures.nomogram import nomogram
from explorer.scoring.inputs import defaults
from tests.building.cohorts import cohort


@st.composite
def awkward(draw):
    count, random = (
        draw(st.sampled_from([1, 2, 5, 12, 40, 90])),
        np.random.default_rng(draw(st.integers(0, 999))),
    )
    x = random.exponential(size=count).round(draw(st.sampled_from([0, 3])))
    time = random.exponential(
        draw(st.sampled_from([0.05, 4])) * np.exp(-draw(st.sampled_from([0, 1, 6])) * x)
    )
    events = draw(st.sampled_from([[0], [1], [0, 1], [0, 0, 0, 1], [0, 1, 2]]))
    return cohort(
        time=time.round(draw(st.sampled_from([0, 1, 9]))),
        event=random.choice(events, count),
        x=np.where(random.random(count) < 0.05, np.nan, x * draw(st.sampled_from([1, 1e-6, 1e7]))),
        flag=x > draw(st.sampled_from([1, 3])),
        site=random.choice(["a", "b", "c"], count, p=[0.7, 0.25, 0.05]),
    )


def exercise(make, views, patients):
    try:
        result = make()
    except InputError as refusal:
        return str(refusal)
    for view in views:
        with suppress(InputError):
            serialise(view(result))
    with suppress(InputError):
        result.optimism(4).table()
    try:
        model = result.to_model()
    except InputError as refusal:
        return str(refusal)
    assert model.predict(patients.data)["survival"].dropna().between(0, 1).all()
    for change in (explorer.anchor, lambda *both: explorer.recalibrate(*both, slope=True).to_model()):
        try:
            change(model, patients)
        except InputError as refusal:
            assert "needs correcting" not in str(refusal)  # noqa: PT017
    serialise(nomogram(model, defaults(model.spec.inputs)))
    return ""


@given(awkward(), st.sampled_from(FORMS), st.sampled_from([None, 1, 50]), st.booleans(), st.integers(0, 2))
def test_every_route_answers_or_explains(patients, form, horizon, select, others):
    more = ["flag", "site"][:others]
    routes = [
        (
            lambda: explorer.fit_cox(patients, [Covariate("x", form), *more], horizon, select),
            [cox.headline, *cox.VIEWS.values()],
        ),
        (
            lambda: explorer.fit_cause_specific(patients, [Covariate("x", form), *more], horizon, select),
            [cause_specific.headline, *cause_specific.VIEWS.values()],
        ),
        (
            lambda: explorer.fit_cox(
                patients, [(Covariate("x", form), "flag")], horizon, select, strata="site"
            ),
            [
                cox.headline,
                *cox.VIEWS.values(),
                lambda fit: checks.calibration(fit.shrink(4).calibration(None, 4)),
            ],
        ),
        (
            lambda: explorer.fit_cause_specific(patients, ["x"], horizon, select, strata="flag").shrink(4),
            [*cause_specific.VIEWS.values(), lambda fit: checks.calibration(fit.calibration(None, 4))],
        ),
        (
            lambda: fit_logistic(
                explorer.Cohort(patients.data.drop(columns="time")), [Covariate("x", form), *more], select
            ),
            [
                logistic.headline,
                *logistic.VIEWS.values(),
                lambda fit: checks.calibration(fit.shrink(4).calibration(None, 4)),
            ],
        ),
        (
            lambda: explorer.fit_grades(patients, ["x", *more], horizon, permutations=99),
            [grades.headline, *grades.VIEWS.values()],
        ),
        (
            lambda: explorer.literature_score({"x": {"> 1": 2}, "flag": 3}, patients, horizon),
            [scores.score_headline, scores.cut_off, scores.points],
        ),
    ]
    for make, views in routes:
        # This would mean that we wrote a faulty model file ourselves.
        assert "needs correcting" not in exercise(make, views, patients)
