"""What is shared holds no identifier and no single patient's extreme, and names its restriction."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.analysis.validation.recipe import to_python
from explorer.analysis.validation.variables import classify
from explorer.cohorts.examples.simulate import simulate
from explorer.figures import report as written
from explorer.figures.blocks import serialise
from explorer.figures.validation.components import sheets
from tests.compare.helpers import charts, words

COUNT = 50
IDENTIFIERS = {
    "Surname": [f"Zq{a}{b}son" for a in "abcde" for b in "klmnoprstu"],
    "Initials": [f"Q.{a}.{b}." for a in "ABCDE" for b in "KLMNOPRSTU"],
    "Ward list": [7_310_000 + 37 * at for at in range(COUNT)],
}
YOUNGEST, OLDEST, LONGEST = 17.37, 96.83, 23.4567


def hospital():
    table = pd.DataFrame(simulate("lund_simulated", COUNT, seed=3)).assign(**IDENTIFIERS)
    table["age"] = [YOUNGEST, *np.linspace(40, 80, COUNT - 2).round(), OLDEST]
    table.loc[1, ["time", "event"]] = LONGEST, 0
    table["Hospital site"] = ["north", "south"] * (COUNT // 2)
    return explorer.read_cohort(
        table, time="time", time_unit="years", event="event", event_values=[1], disease="sarcoma"
    )


def shared(report):
    """All that the written report and its workbook hold."""
    by = list(report.subgroup_columns)
    page = written.page(report, by)
    tables = "".join(table.to_csv() for table in written.tables(report, by).values())
    return page[: page.index(b"<script>")].decode() + tables + repr(report) + str(report.summary())


@pytest.mark.parametrize("column", IDENTIFIERS)
def test_a_restriction_by_an_identifier_shows_none_of_its_values(column):
    values = IDENTIFIERS[column]
    report = explorer.validate(hospital().where({column: values[1:]}), "sin", 5, resamples=0)
    text = shared(report)
    assert not [value for each in IDENTIFIERS.values() for value in each if str(value) in text]
    script = to_python(report)
    assert str(values[1]) in script
    assert "identify patients" in script.splitlines()[0]


@pytest.mark.parametrize("column", IDENTIFIERS)
def test_an_identifier_stays_one_when_few_patients_are_left(column):
    report = explorer.validate(hospital().where({column: IDENTIFIERS[column][:3]}), "sin", resamples=0)
    assert column not in report.subgroup_columns
    with pytest.raises(explorer.InputError, match="who the patients are"):
        report.describe(columns=[column])


@pytest.mark.parametrize("kept", [slice(None), [0, 1, 2, -1], [0, 1, 2, 3, 4, -1]])
def test_no_ones_lowest_or_highest_value_is_shown(kept):
    cohort = hospital().take(np.arange(COUNT)[kept])
    report = explorer.validate(cohort, [explorer.Column("age"), "sin"], resamples=0)
    text = shared(report)
    for extreme in (YOUNGEST, OLDEST):
        assert f"{extreme}" not in text
        assert f" {extreme:.1f}" not in words(list(written.sections(report, ["age"]).values()))
    figures = json.dumps(serialise(charts(written.sections(report)["Risk groups"])))
    assert not any(f"{times * LONGEST:.4f}"[:-1] in text + figures for times in (1, 1.04))


@given(st.lists(st.integers(0, 12).map(lambda value: 1000.5 + 7 * value), min_size=1, max_size=30))
def test_classes_are_in_order_and_never_named_by_a_lone_extreme(values):
    found, values = classify(np.array(values)), np.array(values)
    assert (np.diff(found.position[np.argsort(values)]) >= 0).all()
    assert 0 <= found.position.min() <= found.position.max() < len(found.labels)
    for extreme in (values.min(), values.max()):
        if (values == extreme).sum() == 1:
            assert f"{extreme:.0f}" not in found.labels


def test_a_restriction_is_named_in_the_title_and_in_every_download():
    cohort = hospital().where({"Hospital site": "north"})
    report, said = explorer.validate(cohort, ["sin", "sam"], 5, resamples=0), cohort.restrictions[0].text
    title = written.page(report).split(b"</title>")[0].split(b"<title>")[1].decode()
    assert said in title
    blocks = list(written.sections(report).values())
    assert all("restricted" in sheet.name for sheet in sheets(blocks))
    assert all(said in table["source"].iloc[0] for table in written.tables(report).values())
    assert all(said in chart.text and "restricted" in chart.name for chart in charts(blocks))


def test_the_report_has_the_subgroups_asked_for_by_their_names_in_the_file(tmp_path):
    table = pd.DataFrame(simulate("lund_simulated", COUNT, seed=3)).rename(columns={"depth": "Tumour depth"})
    cohort = explorer.read_cohort(
        table, time="time", time_unit="years", event="event", event_values=[1], disease="sarcoma"
    )
    report = explorer.validate(cohort, "sin", 5, resamples=0)
    report.to_html(tmp_path / "report.html", subgroups=["Tumour depth"])
    assert f"By subgroup: {report.subgroup_columns['depth']}" in (tmp_path / "report.html").read_text("utf-8")
    assert report.subgroups("Tumour depth").equals(report.subgroups("depth"))


def test_codes_are_shown_by_their_labels():
    data = pd.DataFrame({"time": range(20), "event": [1, 0] * 10, "r": range(20), "centre": [1, 1, 2, 2] * 5})
    cohort = explorer.Cohort(data, codes={"centre": {1: "Leeds", 2: "York"}})
    assert list(explorer.validate(cohort, explorer.Column("r")).parts("centre")) == ["Leeds", "York"]
