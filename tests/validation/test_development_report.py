"""The written report of a fit."""

import base64
import json
import re
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import explorer
from explorer import Covariate, formats
from explorer.figures.development.report import development_report, sections
from explorer.figures.development.script import to_python
from tests.compare.helpers import charts, soup, words
from tests.validation.test_sharing import IDENTIFIERS, LONGEST, OLDEST, YOUNGEST, hospital

FEW = 8


def early_relapse():
    data = explorer.load_example("gbsg").data
    return explorer.Cohort(data.assign(event=(data["time"] < 2) * data["event"]).drop(columns="time"))


FITS = {
    "cox": lambda: explorer.fit_cox(
        explorer.load_example("mgus2").where(age={"at_least": 60}),
        [Covariate("age", knots=4), "hgb", ("hgb", "mspike")],
        horizon=15,
        strata="sex",
    ).shrink(factor=0.9),
    "fine_gray": lambda: explorer.fit_fine_gray(
        explorer.load_example("mgus2"), ["age", Covariate("sex", reference="male")]
    ),
    "selected_fine_gray": lambda: explorer.fit_cox(
        explorer.load_example("mgus2"), ["mspike", "creat"], select=True
    ).fine_gray(),
    "causes": lambda: explorer.fit_cause_specific(explorer.load_example("mgus2"), ["age", "mspike"]).shrink(
        factor=(0.8, 0.95)
    ),
    "logistic": lambda: explorer.fit_logistic(
        early_relapse(), ["age", Covariate("positive_nodes", "log")], select=True
    ),
}


@pytest.fixture(scope="module", params=FITS)
def fit(request):
    return FITS[request.param]()


@pytest.fixture(scope="module")
def parts(fit):
    return sections(fit, fit.to_model("Mine"), FEW)


def test_the_flow_adds_up(fit, parts):
    start, *left_out, fitted = (
        int(each.text.replace(",", "")) for each in soup(parts["Data and participants"]).select(".pe-flow b")
    )
    assert start - sum(left_out) == fitted == len(fit.sample)
    assert f"Event (n = {fit.sample.events})" in words(parts["Data and participants"])


def test_the_model_in_it_is_the_fits(fit, parts):
    link = soup(parts["The full model"]).select_one("a[download]")["href"]
    saved = explorer.load_model(tomllib.loads(base64.b64decode(link.split(",")[1]).decode()))
    assert saved.fields() == fit.to_model("Mine").fields()
    shown = words(parts["The full model"])
    assert all(f"{abs(term.weight):.8g}" in shown for terms in saved.spec.sums.values() for term in terms)


def test_its_optimism_is_the_fits_and_nothing_failed(fit, parts):
    assert formats.number(fit.optimism(FEW).corrected_c, 3) in words(parts["Internal validation"])
    assert len(charts(parts["Internal validation"])) == 1
    assert not soup([parts["Checks"], parts["Internal validation"]]).select(".pe-notice")


def test_the_checklist_points_to_sections_that_exist(parts):
    cells = [
        row.select("td")[1].text.strip() for row in soup(parts["Reporting checklist"]).select("tbody tr")
    ]
    assert {heading for cell in cells if cell for heading in cell.split("; ")} <= set(parts)


def test_its_python_repeats_the_fit(fit):
    names = {"table": fit.sample.cohort.data}
    script = to_python(fit, "Mine", 2, 0)
    if fit.sample.is_binary:
        script = script.replace("read_cohort(table)", "Cohort(table)")
    exec(script, names)
    assert type(names["fit"]) is type(fit)
    assert names["fit"].table()["coefficient"].tolist() == approx(fit.table()["coefficient"].tolist())


def test_gaps_are_counted_in_the_whole_cohort():
    fit = explorer.fit_cox(explorer.load_example("mgus2"), ["age", "creat"])
    unknown = fit.sample.cohort.data["creat"].isna().sum()
    assert f" {unknown} " in words(sections(fit, fit.to_model(), 2)["Missing data"])


@pytest.mark.parametrize("count", [49, 18])
def test_it_holds_no_identifier_and_no_ones_extreme(count):
    cohort = hospital()
    cohort = replace(cohort, data=cohort.data.assign(age=[*cohort.data["age"][:-3], OLDEST, 60, 61]))
    surnames = [*IDENTIFIERS["Surname"][: count - 3], *IDENTIFIERS["Surname"][-3:]]
    fit = explorer.fit_cox(cohort.where(Surname=surnames), ["age"])
    parts = list(sections(fit, fit.to_model(), FEW).values())
    text = (
        str(soup(parts)) + json.dumps([chart.figure() for chart in charts(parts)]) + fit.to_model().to_toml()
    )
    secrets = [*(str(value) for each in IDENTIFIERS.values() for value in each), str(YOUNGEST), str(OLDEST)]
    times = cohort.data.query("event == 1")["time"].round(4)
    secrets += [str(LONGEST), *(str(time) for time in times if len(str(time)) > 5)]
    assert not [secret for secret in secrets if re.search(rf"(?<![\d.]){re.escape(secret)}(?!\d)", text)]


def test_the_page_is_written_whole_and_names_its_restriction(tmp_path):
    random = np.random.default_rng(0)
    data = pd.DataFrame(
        {"x": random.normal(size=80), "site": ["a", "b"] * 40, "event": random.integers(0, 2, 80)}
    )
    fit, calls = explorer.fit_logistic(explorer.Cohort(data).where(site="a"), ["x"]), []
    page = development_report(fit, "<b>Mine</b>", lambda *call: calls.append(call), FEW)
    assert f"<title>&lt;b&gt;Mine&lt;/b&gt;, developed on {fit.sample.cohort.label}" in page
    assert calls == sorted(calls)
    assert calls[-1] == (2 * FEW, 2 * FEW)
    fit.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").endswith("</html>")
    with pytest.raises(explorer.InputError, match="cannot be written"):
        fit.to_html(tmp_path / "absent" / "report.html")
