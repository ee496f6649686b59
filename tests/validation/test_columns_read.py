"""A model reads the column that it means, and never the outcome that it is to predict."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.analysis.validation.eligibility import offer


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "years": random.exponential(5, 200),
            "died": random.integers(0, 2, 200),
            "age": random.normal(60, 9, 200).round(),
            "histology": random.choice(["solid", "cystic", "mixed"], 200),
        }
    )
    return explorer.read_cohort(table, disease="thyroid", columns={"histology": None})


def model_of(name, **fields):
    assumed = {"status": "assumed", "note": "Made up"}
    months = {"kind": "number", "label": "Months since surgery", "possible": [0, 100], **fields}
    return explorer.load_model(
        {
            **dict.fromkeys(["id", "name", "time_zero", "eligible", "citation", "summary"], "toy"),
            "format": 2,
            "endpoint": "overall survival",
            "outcome": "all_cause",
            "horizon": 5,
            "inputs": {name: months},
            "sums": {"score": [{"label": "Months", "input": name, "coefficient": -0.1, **assumed}]},
            "curve": {"times": [1, 5], "baseline": [0.95, 0.8], **assumed},
        }
    )


@pytest.mark.parametrize("model", [model_of("time"), model_of("event"), model_of("months", column="time")])
def test_an_input_named_like_the_outcome_is_refused_on_a_cohort(cohort, model):
    uses = [
        lambda: explorer.validate(cohort, model, 5, resamples=0).table(),
        lambda: explorer.recalibrate(model, cohort),
        lambda: explorer.anchor(model, cohort),
        lambda: explorer.score_cohort(cohort, model),
    ]
    for use in uses:
        with pytest.raises(explorer.InputError, match=r"Months since surgery is read from .* the outcome"):
            use()
    assert not offer(model, cohort).usable
    assert model.predict(dict.fromkeys(model.spec.inputs, 0))["survival"][0] == pytest.approx(0.8)


def test_a_model_fitted_on_a_column_that_only_shares_an_inputs_name_reads_it(cohort):
    assert "histology" in cohort.not_inputs
    model = explorer.fit_cox(cohort, ["age", "histology"]).to_model()
    assert explorer.validate(cohort, model, 5, resamples=0).patients == 200
    assert offer(model, cohort).usable
    assert "histology" not in cohort.given_to(explorer.load_model("rss1").spec.inputs)
