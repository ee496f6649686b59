"""Strata from several columns, against R (see strata.R)."""

import json
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer import Covariate, InputError
from explorer.figures.development.script import to_python
from tests.building.test_against_r import close, same_estimates
from tests.building.test_development import DATA, TIMED, saved

R = json.loads(Path(__file__).with_name("strata.json").read_text())
BOTH = ["site", "marker"]


@pytest.mark.parametrize("strata", [BOTH, ("marker", "site"), DATA[BOTH].columns])
def test_each_combination_has_its_own_baseline(strata):
    fit = explorer.fit_cox(TIMED, ["age", "size"], strata=strata)
    same_estimates(fit, R["cox"])
    close(saved(fit).predict(DATA[:12], 2)[["survival", "low", "high"]], R["curves"])
    same_estimates(explorer.fit_fine_gray(TIMED, ["age", "size"], strata=strata), R["gray"])


def test_two_columns_equal_one_that_combines_them():
    data = DATA.drop(columns="y").assign(both=DATA["site"] + (DATA["size"] > 3).astype(str))
    cohort, banded = explorer.Cohort(data), Covariate("size", "threshold", cuts=[3])
    two, one = (
        explorer.fit_cause_specific(cohort, ["age"], strata=each) for each in (["site", banded], "both")
    )
    assert two.sample.strata[1].label == "Site: a and size > 3"
    close(two.risks(2), one.risks(2))
    close(saved(two).predict(data, 2)["risk"], saved(one).predict(data, 2)["risk"])


def test_an_unknown_stratum_gives_the_range_of_those_that_it_could_be():
    model = explorer.fit_cox(TIMED, ["age"], strata=BOTH).to_model()
    each = [model.predict({"age": 60, "marker": True, "site": site}, 2).iloc[0] for site in "abc"]
    unknown = model.predict({"age": 60, "marker": True}, 2).iloc[0]
    assert np.isnan(unknown["survival"])
    assert all(unknown["low"] < one["survival"] < unknown["high"] for one in each)


def test_a_combination_that_nobody_has_is_fitted_but_gets_no_curve():
    cohort = TIMED.take(((DATA["site"] != "c") | (DATA["marker"] == 0)).to_numpy())
    fit = explorer.fit_cox(cohort, ["age"], strata=BOTH)
    assert np.isfinite(fit.table()["p"]).all()
    assert fit.baseline()["stratum"].nunique() == 5
    assert np.isfinite(fit.proportional_hazards()["p"]).all()
    with pytest.raises(InputError, match="No patient is in the stratum “Site: c and marker”"):
        fit.to_model()


def test_the_reports_python_repeats_the_strata():
    fit = explorer.fit_cox(TIMED, ["age"], strata=BOTH)
    assert "strata=['site', 'marker']" in to_python(fit, "Mine", 10, 0)


@pytest.mark.parametrize(
    ("strata", "message"),
    [
        (["site", "site"], "given twice"),
        (["site", "age"], "no ratio of its own"),
        (["site", Covariate("size", "threshold", cuts=range(1, 19))], "57 strata"),
        (3, "a column's name"),
    ],
)
def test_a_mistake_gets_its_cause(strata, message):
    with pytest.raises(InputError, match=message):
        explorer.fit_cox(TIMED, ["age"], strata=strata)
