"""R's stored answers, from data/make_answers.R, with competing events censored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import explorer
from explorer.stats.describe import compare_counts
from tests.validation.helpers import numbers, row

FILES = sorted((Path(__file__).parent / "data").glob("*.json"))
WEIGHTED = ("auc", "brier", "scaled_brier")
CUTS = [0.1, 0.3, 0.5]


def agree(ours, theirs, tolerance=1e-6, label=""):
    assert_allclose(np.array(ours, float), np.array(theirs, float), rtol=0, atol=tolerance, err_msg=label)


@pytest.fixture(scope="module", params=FILES, ids=lambda path: path.stem)
def stored(request):
    return json.loads(request.param.read_text())


def report_for(stored, horizon, names=("old", "new"), kind="risk"):
    cohort = explorer.Cohort(pd.DataFrame(stored["data"]))
    models = [explorer.Column(name, kind) for name in names]
    return explorer.validate(cohort, models, horizon, CUTS, 0, competing="censor")


@pytest.fixture(params=["at_horizon", "all_follow_up"])
def case(request, stored):
    return stored["horizon"] if request.param == "at_horizon" else None, stored[request.param]


def test_there_are_enough_data_sets():
    assert len(FILES) >= 5


def test_every_measure_interval_and_paired_test(stored, case):
    horizon, answers = case
    table = report_for(stored, horizon).table()
    wanted = [(model, None, measures) for model, measures in answers["own"].items()]
    for model, against, measures in [*wanted, ("new", "old", answers["paired"])]:
        for measure, theirs in measures.items():
            ours = numbers(row(table, model, measure, against))[: len(theirs)]
            agree(ours, theirs, 1e-4 if measure in WEIGHTED else 1e-6, f"{model} {against} {measure}")
    assert set(answers["own"]["new"]) == set(table[table["against"].isna()]["measure"])


def test_youdens_cut_off(stored, case):
    threshold, specificity, sensitivity = case[1]["youden"]
    agree(report_for(stored, case[0]).roc("new").best, [threshold, sensitivity, specificity])


def test_survival_by_group(stored, case):
    horizon, answers = case
    found = report_for(stored, horizon, ["group"], "score").survival("group")
    for group, theirs in zip(found.groups, answers["curves"], strict=True):
        for field, values in theirs.items():
            agree(getattr(group.curve, field), values, label=field)
    agree([found.log_rank.statistic, found.log_rank.p], answers["log_rank"])
    agree(found.table()[["hazard_ratio", "low", "high", "p"]][1:], answers["hazard_ratios"], 1e-5)


def test_cumulative_incidence(stored, case):
    horizon, answers = case
    (everyone,) = report_for(stored, horizon).incidence()
    for field in ("value", "low", "high"):
        agree(getattr(everyone.incidence, field), answers["incidence"][field], label=field)
    agree(everyone.incidence.at(2).value, answers["incidence"]["cmprsk"])


def test_the_smooth_calibration_curve_and_its_band(stored):
    report = report_for(stored, stored["horizon"])
    for model, theirs in stored["at_horizon"]["smooth_start"].items():
        agree(report.calibration(model).smooth.loc[0, ["observed", "low", "high"]], theirs)


def test_the_papers_forms_of_nri_and_idi(stored):
    table = report_for(stored, stored["horizon"]).papers_forms()
    for measure, theirs in stored["at_horizon"]["papers"].items():
        agree(numbers(row(table, "new", measure, "old")), theirs, label=measure)
    assert table["note"].str.contains("censored patients as survivors").all()


def test_the_description_of_the_cohort(stored):
    report, answers = report_for(stored, None, ["group"], "score"), stored["all_follow_up"]
    tests = report.describe("group", ["marker", "flag"])["p"].dropna()
    assert_allclose(tests, [answers["kruskal"], answers["chi_square"]], rtol=1e-6)
    assert_allclose(
        report.correlations(["marker", "old"]).loc[0, ["r", "p"]].tolist(), answers["correlation"], rtol=1e-6
    )
    agree(report.median_follow_up, answers["median_follow_up"])


def test_fishers_test_for_a_sparse_table():
    stored = json.loads(next(path for path in FILES if path.stem == "small").read_text())
    data = pd.DataFrame(stored["data"])
    found = compare_counts(pd.crosstab(data["flag"], data["group"] == 3).to_numpy())
    assert found.test == "Fisher's exact"
    agree(found.p, stored["all_follow_up"]["fisher"])
