import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.analysis.validation.glossary import glossary
from explorer.analysis.validation.measure import RISK, Measure
from explorer.analysis.validation.measures import MEASURES
from explorer.analysis.validation.pair import gains, tallies
from explorer.figures import report as written
from explorer.figures.charts import faint
from explorer.figures.kaplan_meier import kaplan_meier, steps
from explorer.figures.validation.discrimination import discrimination
from explorer.figures.validation.flow_diagram import flow_diagram
from explorer.figures.validation.measures import measures
from explorer.figures.validation.reclassified import crossing
from explorer.figures.validation.subgroups import subgroups
from explorer.figures.validation.summary import summary
from explorer.stats import kaplan_meier as estimators
from explorer.stats.followup import follow_up
from explorer.stats.resamples import one_at_a_time
from explorer.widgets.compare.dashboard import Compare
from tests.compare.helpers import sarcoma_table, soup, words
from tests.validation.helpers import row


@pytest.fixture(scope="module")
def report():
    return explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 10, resamples=30)


def curve(time, event):
    return estimators.kaplan_meier(follow_up(time, event))


def test_a_curve_that_falls_to_zero_draws_with_its_numbers_at_risk():
    band, line, marks, at_risk = kaplan_meier({"All": curve([1, 2, 3, 4], [0, 1, 1, 1])}).figure()["data"]
    assert (line["x"], line["y"]) == ([0, 1, 2, 3, 4], [1, 1, 0.66667, 0.33333, 0])
    assert (marks["x"], at_risk["x"], at_risk["text"]) == ([1], [0, 1, 2, 3, 4], ["4", "4", "3", "2", "1"])
    assert {y for x, y in zip(band["x"], band["y"], strict=True) if x < 2} == {1}
    assert 0.05407 in band["y"]


@given(st.lists(st.tuples(st.floats(0, 30), st.booleans()), min_size=1, max_size=40))
def test_a_coarse_curve_is_the_true_one_at_its_times_and_ends_at_the_same_value(patients):
    found = curve(*zip(*((round(time, 3), event) for time, event in patients), strict=True))
    time, value, _, _ = steps(found, coarse=True)
    expected = [found.at(min(each, found.end)).value for each in time]
    np.testing.assert_allclose(value, expected, atol=1e-5)
    assert value[-1] == pytest.approx(found.value[-1], abs=1e-5)


def test_ribbons_are_as_thick_as_the_moves_that_they_stand_for(report):
    moves = report.moves("sam")
    picture = soup([flow_diagram(report, moves)])

    def thickness(paths):
        return sum(float(re.search(r"v([^c]+)", path["d"])[1]) for path in paths)

    ribbons = [title.parent for title in picture("title")]
    green = faint("#009E73", 0.65)
    share = 2 * thickness(path for path in ribbons if path["fill"] == green) / thickness(ribbons)
    old, new = (np.digitize(report.predictions[name].risk, [0.2, 0.6]) for name in ("sin", "sam"))
    data = report.cohort.data
    event, free = (data["event"] == 1) & (data["time"] <= 10), data["time"] > 10
    right = (new > old)[event].mean() + (new < old)[free].mean()
    assert share == pytest.approx(right)
    assert tallies(moves) == (
        (event.sum(), (new > old)[event].sum(), (new < old)[event].sum()),
        (free.sum(), (new < old)[free].sum(), (new > old)[free].sum()),
    )


def test_the_headline_says_why_the_nri_is_not_what_its_counts_give(report):
    moves = report.moves("sam")
    events, free = moves.counts.events, moves.counts.event_free
    up = np.sign(np.subtract.outer(range(3), range(3))).T
    by_counts = (up * events).sum() / events.sum() - (up * free).sum() / free.sum()
    said = f"allows for the {moves.counts.censored.sum()} censored. These counts alone give {by_counts:.2f}."
    assert said in words(crossing(report, moves))


def test_subgroups_plot_their_forest(report):
    table = report.subgroups("depth")
    own = table[table["against"].isna() & (table["measure"] == "harrell_c") & (table["model"] == "sam")]
    assert list(table.plot().data[-1].x) == own["estimate"].tolist()


def test_any_pair_has_the_interval_that_it_would_have_with_its_first_model_as_the_reference(report):
    turned = explorer.validate(report.cohort, ["sam", "sin"], 10, resamples=30).estimates()
    for measure, found in gains(report, report.moves("sin", against="sam")).today.items():
        assert found == turned["sin", "sam", measure]


def test_every_measure_is_shown_and_explains_itself(report):
    shown = words(measures(report))
    for measure in report.table()["measure"].unique():
        assert " ".join(glossary()[measure][:2]) in shown


def test_a_measure_is_one_record(monkeypatch):
    mean_risk = one_at_a_time(lambda outcomes, risk: risk.mean())
    record = Measure("Mean risk", "The average prediction.", "Calibration", mean_risk, RISK, "bootstrap", 4)
    monkeypatch.setitem(MEASURES, "mean_risk", record)
    report = explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 10, resamples=30)
    found, expected = row(report, "sam", "mean_risk"), report.predictions["sam"].risk.mean()
    assert found.low < found.estimate == pytest.approx(expected)
    assert 0 < row(report, "sam", "mean_risk", "sin").p <= 1
    assert "mean_risk" in set(report.subgroups("depth")["measure"])
    sections = written.sections(report)
    for blocks in (sections["Performance"], sections["Calibration"]):
        assert f"{expected:.4f}" in words(blocks)
    assert "Mean risk The average prediction." in words(sections["What the measures mean"])

    page = Compare(resamples=0)
    for page.view in ("measures", "calibration"):
        page.jobs.wait()
        assert "Mean risk The average prediction." in words(page.panel.blocks)


def test_no_dash_stands_without_a_reason():
    data = sarcoma_table(40).rename(columns={"years": "time"}).assign(ward=["a", "b"] * 20)
    data.loc[data["ward"] == "b", "event"] = 0
    report = explorer.validate(explorer.Cohort(data), "sam", 5, resamples=0)
    assert "b: There are no events by the horizon." in words(subgroups(report, "ward"))
    nobody = explorer.validate(report.cohort.where(ward="b"), "sam", 5, resamples=0)
    shown = words(list(written.sections(nobody).values()))
    assert "No patient had the event" in shown
    assert "Only 0" not in shown
    assert "Calibration slope: There are no events" in shown


def test_the_summary_names_the_same_winner_in_either_order_and_none_for_a_tie(report):
    def answers(models, cohort=report.cohort):
        blocks = summary(explorer.validate(cohort, models, 10, resamples=30))
        return [each.get_text(" ", strip=True) for each in soup(blocks).select(".pe-verdict-answer")]

    assert answers(["sin", "sam"])[0] == answers(["sam", "sin"])[0] == "SAM (reconstructed) the data can tell"
    assert answers(["sam", "sam"])[0] == "The data cannot tell"
    spoiled = explorer.Cohort(report.cohort.data.assign(low=report.predictions["sam"].risk / 5))
    assert answers([explorer.Column("low", "risk"), "sam"], spoiled)[1].startswith("low too low")


def test_the_best_cut_off_of_a_model_with_only_groups_is_a_group():
    data = pd.DataFrame({"time": 1.0, "event": [0, 0, 1, 1], "age": 70, "distant_metastasis": [0, 0, 1, 1]})
    data = data.assign(size_cm=[1, 5, 1, 1], extension="none", nodes="n0")
    shown = words(discrimination(explorer.validate(explorer.Cohort(data), "ajcc8", resamples=0)))
    assert "IVB or worse sensitivity 100%, specificity 100%" in shown


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0.5, 1, 2, 5, 7.5]), st.integers(0, 2), st.sampled_from([0, 0.3, 0.5, 1])
        ),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from([None, 1, 5, 12]),
    st.booleans(),
)
def test_every_view_of_an_awkward_cohort_gives_numbers_or_a_reason(patients, horizon, anchor):
    data = sarcoma_table(12).drop(columns=["years", "event"]).head(len(patients))
    data = data.join(pd.DataFrame(patients, columns=["time", "event", "risk"])).assign(age=60)
    models = ["sam", explorer.Column("risk", "risk"), explorer.Column("size_cm")]
    found = explorer.validate(explorer.Cohort(data), models, horizon, resamples=0, anchor=anchor)
    for blocks in written.sections(found).values():
        assert not re.search(r"\b(nan|inf|(?<!=)None)\b(?!\.)", words(blocks))
