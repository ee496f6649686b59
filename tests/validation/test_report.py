"""Models, missing inputs, words and refusals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import explorer
from explorer.analysis.validation.glossary import glossary
from explorer.scoring.catalog import model_from_fields
from tests.scoring import made_up
from tests.validation.helpers import cohort_of, draw, report_on, row

OWN = ["harrell_c", "uno_c", "auc", "auc_binary", "brier", "scaled_brier", "oe", "slope", "ici", "aic", "bic"]
PAIRED = [*OWN, "nri", "nri_event", "nri_nonevent", "idi"]


def quick(cohort, models, horizon=None, **options):
    cohort = explorer.load_example(cohort) if isinstance(cohort, str) else cohort
    return explorer.validate(cohort, models, horizon, resamples=0, **options)


def kinds(report):
    return {caveat.kind: caveat.text for caveat in report.caveats}


@pytest.fixture(scope="module")
def lund():
    return explorer.load_example("lund_simulated")


@pytest.fixture(scope="module")
def sarcoma(lund):
    return quick(lund, ["sin", "sam"], 10)


def test_the_table_has_its_promised_columns_and_measures(sarcoma):
    table = sarcoma.table()
    assert list(table) == ["model", "against", "measure", "estimate", "low", "high", "p", "note"]
    assert table["measure"].tolist() == OWN + OWN + PAIRED
    assert table["against"].isna().sum() == 22
    assert table["estimate"].notna().all()
    for measure in OWN:
        difference = row(table, "sam", measure).estimate - row(table, "sin", measure).estimate
        assert row(table, "sam", measure, "sin").estimate == approx(difference)
    assert set(PAIRED) <= set(glossary())


def test_a_model_as_an_id_a_path_an_object_or_a_column(lund, tmp_path):
    sam = explorer.load_model("sam")
    sam.save(tmp_path / "mine.toml")
    cohort = replace(lund, data=lund.data.assign(mine=1 - sam.predict(lund.data, 10)["survival"]))
    report = quick(cohort, ["sam", tmp_path / "mine.toml", sam, explorer.Column("mine", kind="risk")], 10)
    assert list(report.predictions) == ["sam", "sam (2)", "sam (3)", "mine"]
    paired = report.table().dropna(subset="against")
    assert paired["estimate"][~paired["measure"].isin(["aic", "bic"])].abs().max() < 1e-12
    assert report.roc(explorer.Column("mine", "risk")).best[1:] == report.roc(sam).best[1:]


def test_patients_are_ranked_by_the_score_and_never_by_the_curve(lund, sarcoma):
    predicted = explorer.load_model("sin").predict(lund.data, 10)
    cohort = replace(lund, data=lund.data.assign(count=predicted["score"], risk=1 - predicted["survival"]))
    table = quick(cohort, [explorer.Column("count"), explorer.Column("risk")], 10).table()
    for measure in ("harrell_c", "auc", "aic"):
        assert row(sarcoma, "sin", measure).estimate == row(table, "count", measure).estimate
        assert row(sarcoma, "sin", measure).estimate != row(table, "risk", measure).estimate


def test_pittsburghs_group_6_ranks_worst_and_lacks_only_a_risk():
    cohort = explorer.load_example("liver_simulated")
    predicted = explorer.load_model("pittsburgh").predict(cohort.data, 5)
    report = quick(cohort, ["pittsburgh", "fong"], 5)
    by_hand = replace(
        cohort, data=cohort.data.assign(rank=predicted["score"].fillna(99), risk=1 - predicted["survival"])
    )
    for measure, column in {"harrell_c": "rank", "auc": "rank", "brier": "risk", "ici": "risk"}.items():
        expected = quick(by_hand, [explorer.Column(column, "risk" if column == "risk" else "score")], 5)
        assert row(report, "pittsburgh", measure).estimate == row(expected, column, measure).estimate
    assert "Leaves out 62 patients" in row(report, "pittsburgh", "brier").note
    assert report.flow()["patients"].tolist() == [305, 305, 62]
    assert report.reclassification("fong")["total"].sum() == 305
    assert [group.name for group in report.predicted_observed("pittsburgh").groups] == list("12345")


def test_a_model_without_a_curve_has_risks_only_once_anchored():
    plain = quick("liver_simulated", ["pittsburgh", "fong"], 5)
    assert "until anchored" in row(plain, "fong", "nri", "pittsburgh").note
    with pytest.raises(explorer.InputError, match='by="group"'):
        plain.reclassification("fong", by="risk")
    cohort = replace(plain.cohort, data=plain.cohort.data.assign(points=plain.predictions["fong"].score))
    report = quick(cohort, ["pittsburgh", "fong", explorer.Column("points")], 5, anchor=True)
    assert report.predictions["points"].risk == approx(report.predictions["fong"].risk, abs=1e-4)
    assert row(report, "fong", "slope").estimate == approx(1, abs=1e-3)
    assert "flattered" in row(report, "fong", "slope").note
    assert row(report, "fong", "harrell_c").estimate == row(plain, "fong", "harrell_c").estimate
    assert report.reclassification("fong", by="risk")["total"].sum() == 243


def test_a_horizon_past_a_curve_stops_only_the_measures_of_risk(lund):
    table = quick(lund, ["sam"], 12).table()
    assert "ends at 10 years" in row(table, "sam", "brier").note
    assert row(table, "sam", "auc").estimate > 0.5


@pytest.fixture
def gaps():
    """AJCC 8 needs the size only from age 55; RSS1 always does."""
    cohort = explorer.load_example("thyroid_simulated")
    data = cohort.data.copy()
    data.loc[:3, ["age", "size_cm", "nodes", "extension", "distant_metastasis"]] = [
        30,
        1.0,
        "n0",
        "none",
        False,
    ]
    data.loc[:3, "age"] = [30, 70, 70, 70]
    data.loc[:3, "size_cm"] = [np.nan, np.nan, -1, 1]
    return replace(cohort, data=data)


def test_patients_with_an_unknown_or_impossible_input_are_left_out(gaps):
    report = quick(gaps, ["ajcc8"])
    assert report.excluded()[["row", "reason"]].to_numpy().tolist() == [
        [1, "AJCC 8 needs Tumour size: unknown"],
        [2, "AJCC 8 needs Tumour size: unknown"],
        [3, "AJCC 8 needs Tumour size: impossible value"],
    ]
    assert "3 of 364" in kinds(report)["left_out"]
    assert quick(gaps, ["ajcc8"], missing="settled").excluded()["row"].tolist() == [2, 3]
    both = quick(gaps, ["ajcc8", "rss1"])
    same_patients = quick(replace(gaps, data=gaps.data[3:]), ["ajcc8", "rss1"])
    assert both.table().equals(same_patients.table())
    moves = both.moves("rss1")
    cells = [moves.patients(*cell) for cell in np.ndindex(moves.counts.total.shape)]
    assert sorted(pd.concat(cells).index) == list(range(3, 364))


def test_the_flow_adds_up_through_restrictions(gaps):
    report = quick(gaps.where(age={"at_least": 40}), ["ajcc8"])
    flow = report.flow()
    assert flow["step"].tolist() == ["start", "left out", "left out", "left out", "compared"]
    assert flow["patients"][0] == flow["patients"][1:].sum() == 364
    assert len(report.excluded()) == 364 - report.patients


def test_unknown_inputs_as_favourable_is_a_labelled_option(gaps):
    cohort = replace(gaps, data=gaps.data.drop(columns=["braf", "nodes"]))
    with pytest.raises(explorer.InputError, match=r"No patient can be scored.*braf"):
        quick(cohort, ["rss1"])
    report = quick(cohort, ["ajcc8", "rss1"], missing="favourable")
    assert set(report.filled) == {("size_cm", "0.1 cm", 2), ("nodes", "N0", 364), ("braf", "no", 364)}
    by_hand = replace(gaps, data=gaps.data.fillna({"size_cm": 0.1}).assign(braf=False, nodes="n0"))
    assert report.table(labelled=False).equals(quick(by_hand, ["ajcc8", "rss1"]).table(labelled=False))
    assert report.patients == 363
    assert "Sensitivity analysis" in row(report, "rss1", "harrell_c").note
    assert "braf" not in cohort.data


def test_the_favourable_level_comes_from_the_model():
    cohort = explorer.load_example("liver_simulated")
    report = quick(
        replace(cohort, data=cohort.data.drop(columns="interval_months")),
        ["fong", "pittsburgh"],
        missing="favourable",
    )
    (filled,) = report.filled
    assert float(filled.level.split()[0]) > 30


def test_favourable_goes_by_risk_across_strata_and_gives_no_treatment():
    known = {"age": 55, "size_cm": 2, "grade": 2, "positive_nodes": 1}
    report = quick(cohort_of(range(20), [1, 0] * 10, **known), "predict21", 5, missing="favourable")
    levels = {each.input: each.level for each in report.filled}
    inputs = explorer.load_model("predict21").spec.inputs
    assert levels.pop("er") == inputs["er"].show(True)
    assert levels == {name: inputs[name].show(inputs[name].decode(0)) for name in levels}
    assert levels.keys() == set(explorer.load_model("predict21").spec.treatments)


def test_an_unclear_input_stops_only_the_models_that_need_it(lund):
    cohort = replace(
        lund, data=lund.data.drop(columns="grade"), unclear={"grade": "Which scale is grade on?"}
    )
    assert quick(cohort, ["sin"]).patients == 354
    for missing in ("exclude", "favourable"):
        with pytest.raises(explorer.InputError, match="Which scale"):
            quick(cohort, ["sin", "sam"], missing=missing)


def test_another_endpoint_is_said_on_every_calibration_result(lund, sarcoma):
    report = quick(replace(lund, endpoint="overall survival"), ["sin", "sam"], 10)
    table = report.table()
    said = table["note"].str.contains("The endpoints differ")
    assert set(table["measure"][~said]) == {"harrell_c", "uno_c", "auc", "auc_binary", "aic", "bic"}
    for result in (report.calibration("sam"), report.predicted_observed("sam"), report.decision_curves()):
        assert "overall survival" in " ".join(result.notes)
    assert "overall survival" in str(report.summary())
    assert not sarcoma.table()["note"].str.contains("endpoint").any()
    assert "endpoint" in kinds(quick(replace(lund, endpoint=None), ["sam"], 10))


def test_a_simulated_cohort_opens_with_who_wins_by_construction(sarcoma):
    assert str(sarcoma.summary()).startswith("These patients are simulated, with outcomes drawn from SAM")
    assert "wins by construction" in sarcoma.summary().opening
    assert sarcoma.table()["note"].str.contains("Simulated").all()
    assert (
        "RSS2, so that model would win" in quick("thyroid_simulated", ["ata2015", "rss1"]).summary().opening
    )


@pytest.mark.parametrize("order", [("rough", "true"), ("true", "rough")])
def test_the_summary_names_the_better_model_whichever_is_the_reference(order):
    data = draw(np.random.default_rng(3), 1000)
    models = [explorer.Column(name, "risk") for name in order]
    opening, (ranking,), (*_, calibration) = explorer.validate(
        cohort_of(**data), models, 5, resamples=60
    ).summary()
    assert not opening
    assert ranking.startswith("true ranks patients better than rough")
    assert calibration.startswith("true is better calibrated than rough")
    for sentence in (ranking, calibration):
        assert "the data can tell" in sentence
        assert "−" not in sentence


def test_the_summary_says_when_the_data_cannot_tell():
    report = report_on(horizon=5, **draw(np.random.default_rng(3), 30))
    assert "the data cannot tell" in report.summary().ranking[0]
    assert "Without an interval" in report.summary().calibration[-1]


@pytest.mark.parametrize("events", [99, 100])
def test_under_100_events_is_warned_of(events):
    report = report_on(range(150), np.arange(150) < events, kind="score", r=np.arange(150) % 7)
    assert ("few_events" in kinds(report)) == ("Only 99 events" in repr(report)) == (events < 100)


def test_default_cut_offs(lund, sarcoma):
    assert sarcoma.cuts.risks == (0.2, 0.6)
    assert sarcoma.moves("sam").rows.labels == ["under 20%", "20 to under 60%", "60% or more"]
    at_five = quick(lund, ["sam", "sin"], 5)
    assert at_five.moves("sin").counts.total.sum(axis=1) == approx([118] * 3, abs=1)
    tied = report_on(range(10), [1, 0] * 5, 9, a=[0.1] * 8 + [0.5] * 2, b=[0.2] * 10)
    assert tied.cuts.risks == approx((0.3,))


def test_a_published_difference_changes_sign_with_the_pair(lund, sarcoma):
    forward = row(sarcoma.published(), "sam", "nri", "sin")
    backward = row(quick(lund, ["sam", "sin"], 10).published(), "sin", "nri", "sam")
    assert (forward.published, backward.published) == (0.12, -0.12)
    assert forward.estimate == -backward.estimate == row(sarcoma.papers_forms(), "sam", "nri", "sin").estimate
    assert set(sarcoma.published()["series"]) == {"Lund"}


def test_an_edited_model_is_not_given_the_papers_results(lund):
    fields = explorer.load_model("sam").fields()
    fields["sums"]["score"][0]["ratio"]["value"] = 1.3
    assert set(quick(lund, ["sin", model_from_fields(fields)], 10).published()["model"]) == {"sin"}


def test_predicted_against_observed_is_the_mean_of_the_patients_curves(lund, sarcoma):
    sam, found = explorer.load_model("sam"), sarcoma.predicted_observed("sam")
    poor = lund.data[sam.predict(lund.data)["group"] == "poor"]
    check = found.checks.set_index(["group", "year"]).loc["poor", 3]
    assert check["predicted"] == approx(sam.predict(poor, 3)["survival"].mean())
    assert check["observed"] == sarcoma.survival("sam").groups[2].curve.at(3).value
    assert found.checks["year"].min() == 2


@pytest.mark.parametrize(("stretch", "within"), [(1, True), (3, False)])
def test_the_ten_point_check(stretch, within):
    from explorer.cohorts.examples.simulate import simulate

    data = pd.DataFrame(simulate("helsinki_simulated", n=10_000))
    cohort = explorer.Cohort(data.assign(time=data["time"] * stretch))
    assert quick(cohort, ["sam"], 10).predicted_observed("sam").within is within


def test_a_subgroup_is_the_restricted_cohort(lund, sarcoma):
    table = sarcoma.subgroups("depth")
    deep = table[table["subgroup"] == "deep"].reset_index(drop=True)
    assert deep.iloc[:, 3:].equals(quick(lund.where(depth="deep"), ["sin", "sam"], 10).table())
    sizes = sarcoma.subgroups("size_cm").drop_duplicates("subgroup")
    assert sizes["patients"].tolist() == approx([118] * 3, abs=6)


def test_description_counts_unknowns_and_never_lists_ids():
    columns = {
        "id": [f"patient {n}" for n in range(12)],
        "ward": ["a", "b", None] * 4,
        "age": [np.nan, *range(40, 73, 3)],
    }
    report = quick(cohort_of(range(12), [1, 0] * 6, r=[0, 1] * 6, **columns), [explorer.Column("r")])
    table = report.describe("r").set_index(["variable", "level"])["All (n = 12)"]
    assert (table["ward", "unknown"], table["age", "median (quartiles)"]) == ("4 (33%)", "55 (47.5 to 62.5)")
    assert list(report.subgroup_columns) == ["r", "ward", "age"]
    assert report.subgroups("ward")["subgroup"].unique().tolist() == ["a", "b", "unknown"]
    with pytest.raises(explorer.InputError, match="12 different values"):
        report.subgroups("id")


def test_correlations_are_corrected_for_their_number(lund, sarcoma):
    table = sarcoma.correlations()
    assert len(table) == 15
    assert table["p_bonferroni"].tolist() == approx(np.minimum(15 * table["p"], 1).tolist())
    assert sarcoma.correlations(["size_cm", "grade"])["r"][0] == approx(
        lund.data["size_cm"].corr(lund.data["grade"].astype(float))
    )


def test_case_mix_against_the_development_cohort(lund, sarcoma):
    found = sarcoma.case_mix().set_index("feature").loc["location: trunk"]
    assert (found["development"], found["cohort"]) == (
        0.303,
        approx((lund.data["location"] == "trunk").mean()),
    )


def test_thinned_curves_are_short_and_keep_their_totals():
    report = report_on(horizon=5, **draw(np.random.default_rng(4), 3000))
    curve, roc = report.survival().groups[0].curve, report.roc("true")
    short = curve.thinned(100)
    assert len(short.time) <= 100
    assert (short.events.sum(), short.at(5)) == (report.events, curve.at(5))
    assert len(roc.thinned(100).threshold) <= 101
    assert roc.thinned(100).best == roc.best


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cohort": pd.DataFrame()}, "read_cohort"),
        ({"cohort": explorer.Cohort(pd.DataFrame({"r": [1]}))}, "no outcomes"),
        ({"cohort": cohort_of([1, np.nan], [1, 0], r=[1, 2])}, "needs a time"),
        ({"models": []}, "one or more"),
        ({"models": ["nonesuch"]}, "not a built-in model"),
        ({"models": [explorer.Column("absent")]}, "no column 'absent'"),
        ({"models": [explorer.Column("text")]}, "does not hold numbers"),
        ({"models": [explorer.Column("day")]}, "does not hold numbers"),
        ({"models": [explorer.Column("percent", "risk")]}, "Divide percentages"),
        *[({"horizon": bad}, "horizon must be") for bad in (0, -1, np.nan, np.inf, "5", True)],
        *[({"cuts": bad}, "cuts must be") for bad in ([], [10, 30], [0], [np.nan], ["a"])],
        *[({"resamples": bad}, "resamples must be") for bad in (-1, 0.5, 10**9)],
        ({"seed": -1}, "seed must be"),
        ({"missing": "zero"}, "missing must be"),
    ],
)
def test_bad_arguments_are_refused_with_the_remedy(options, message):
    days = pd.to_datetime(["2020-01-01", "2021-01-01"])
    cohort = cohort_of([1, 2], [1, 0], r=[0.2, 0.1], text=["a", "b"], percent=[20, 10], day=days)
    with pytest.raises(explorer.InputError, match=message):
        explorer.validate(**{"cohort": cohort, "models": [explorer.Column("r")]} | options)


@pytest.mark.parametrize("kind", [each for each in made_up.KINDS if each != "logistic"])
def test_every_kind_of_model_is_judged_by_its_own_predictions(kind):
    model, random = made_up.of_kind(kind), np.random.default_rng(0)
    patients = pd.DataFrame(
        {
            name: [model.spec.inputs[name].decode(code) for code in random.choice(codes, 80)]
            for name, codes in made_up_codes(model).items()
        }
    )
    cohort = cohort_of(random.exponential(5, 80), random.integers(0, 2, 80), **patients)
    report = quick(cohort, model, 4)
    assert report.predictions[model.id].risk == approx(model.predict(patients, 4)["risk"].to_numpy())
    assert report.predicted_observed(model).groups
    if kind == "strata":
        assert np.array_equal(report.predictions[model.id].severity, report.predictions[model.id].risk)


def made_up_codes(model):
    spans = {name: input_spec.span for name, input_spec in model.spec.inputs.items()}
    return {name: np.arange(np.ceil(low), high + 0.01) for name, (low, high) in spans.items()}


def test_a_model_that_is_not_in_the_report(sarcoma):
    with pytest.raises(explorer.InputError, match="Choose from: sin, sam"):
        sarcoma.reclassification("rss1")
