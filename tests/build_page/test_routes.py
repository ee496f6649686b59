"""Each route's form gives what the library gives."""

import json
import threading

import ipywidgets
import numpy as np
import pytest

import explorer
from explorer.cohorts.examples.catalog import examples
from explorer.widgets.build import suggestions
from explorer.widgets.build.route import OPTIMISM
from explorer.widgets.build.routes import ROUTES, cox
from tests.build_page.page import compare, download, on, screen, switch, use
from tests.building.cohorts import drawn, example
from tests.building.test_literature import PROFILES

SHIPPED = [id for id, each in examples().items() if not each.downloads]
TABLE_1 = [
    ("Sex", ["male"], "1.53 1.28–1.84"),
    ("Tumour size", ">2", "2.69 (2.06–3.50)"),
    (
        "Extension",
        ["microscopic", "strap muscles", "adjacent organs (T4a)", "prevertebral or vessels (T4b)"],
        "2,83",
    ),
    ("BRAF mutation", ["yes"], "3.34"),
    ("TERT mutation", ["yes"], "5.73"),
    ("Histology", ["follicular variant"], "0.52"),
    ("Histology", ["diffuse sclerosing"], "3.19"),
    ("Lymph nodes", ["N1a", "N1b"], "3.24"),
    ("Distant metastasis", ["yes"], "11.96"),
]


def test_it_opens_on_the_sarcoma_papers_model_already_fitted():
    page = explorer.dashboard("build").children[-1].children[0]
    assert list(page.model.spec.inputs) == list(explorer.load_model("sam").spec.inputs)
    assert page.model.name == "My two-cause model (simulated data)"
    assert "Cause-specific hazard ratios" in screen(page).text
    assert not page.tools.unsaved


def test_the_catalogs_recipes_name_what_exists():
    for recipe in suggestions.recipes():
        assert {recipe.example, recipe.test_on or recipe.example} <= set(SHIPPED)
        assert recipe.method in {*ROUTES, None}


@pytest.mark.parametrize("id", SHIPPED)
def test_every_view_of_every_route_draws_or_explains_on_every_example(id):
    page, made = on(id), []
    for _, method in page.workshop.method.options:
        use(page, method)
        assert "went wrong" not in screen(page).text
        made.append(page.model is not None)
        for view in page.workshop.built.views if page.workshop.built else ():
            if view != OPTIMISM or id == "lund_simulated":
                page.state.view = view
                shown = screen(page)
                assert not shown.soup.select(".pe-error"), (method, view)
                for chart in shown.charts:
                    assert ("Simulated data" in json.dumps(chart)) == examples()[id].simulated
    assert made[0]
    assert made[-1]


def test_a_model_for_each_cause_comes_first_only_where_events_compete():
    page = on("gbsg")
    assert "cause_specific" not in [method for _, method in page.workshop.method.options]
    switch(page, "mgus2")
    assert page.workshop.method.options[0][1] == page.workshop.method.value == "cause_specific"
    fit = explorer.fit_cause_specific(example("mgus2"), list(page.model.spec.inputs))
    assert download(page) == fit.to_model(page.model.name).to_toml()
    switch(page, "gbsg")
    assert page.workshop.method.value == "cox"


@pytest.mark.parametrize(
    ("id", "combine", "cut"), [("rss1", "the ratios", "13,93"), ("rss2", "their log", "2.03")]
)
def test_table_1_of_the_thyroid_paper_can_be_typed_in(id, combine, cut):
    page = on("thyroid_simulated", "literature")
    suggested = page.model.predict(PROFILES)["score"]
    screen(page).press("Clear the table")
    for label, finding, ratio in TABLE_1:
        screen(page).choose("Add a finding", label)
        assert not screen(page).soup.select(".pe-entry")[-1].select("[checked]")
        assert page.model is None
        if isinstance(finding, str):
            screen(page).type(f"Finding of {label}", finding)
        else:
            for level in finding:
                screen(page).tick(level)
        screen(page).type(f"Odds ratio of {label}", ratio)
    page.wait()
    assert page.model.predict(PROFILES)["score"].tolist() == suggested.tolist()
    screen(page).choose("Add up", combine)
    screen(page).type("High risk from", cut)
    page.wait()
    ours, theirs = page.model.predict(PROFILES), explorer.load_model(id).predict(PROFILES)
    assert ours["score"].tolist() == pytest.approx(theirs["score"].tolist())
    assert ours["group"].tolist() == theirs["group"].tolist()


def test_a_cut_off_that_nobody_reaches_is_said_to_be_so():
    page = on("thyroid_simulated", "literature")
    screen(page).type("High risk from", "13.93")
    assert "nobody" not in screen(page).text.casefold()
    screen(page).choose("Add up", "their logarithms")
    assert "nobody" in screen(page).text.casefold()


def test_a_categorys_reference_level_is_named_and_can_be_chosen():
    page = on("helsinki_simulated", "cox")
    assert screen(page).value("Reference level of Depth") == "against superficial"
    before = page.model.spec.sums["score"]
    screen(page).choose("Reference level of Depth", "against deep")
    page.wait()
    deep, superficial = (
        next(t for t in terms if "depth" in t.when) for terms in (before, page.model.spec.sums["score"])
    )
    assert superficial.when == {"depth": ["superficial"]}
    assert superficial.weight == pytest.approx(-deep.weight, abs=1e-5)


def test_a_papers_ratio_and_interval_can_be_typed_into_a_marked_copy_and_compared_with_the_original():
    page = on("helsinki_simulated", "edit")
    row = explorer.model_figures("sam")[0].row
    screen(page).type(f"{row}: ratio", "1,09")
    screen(page).type(f"{row}: standard error", "1.05-1.13")
    assert "2 numbers of yours" in screen(page).text
    size = page.model.spec.sums["score"][0]
    assert (size.ratio.value, size.ratio.status, size.mean.status) == (1.09, "user", "assumed")
    assert size.se.value == pytest.approx(0.01873, abs=1e-5)
    screen(page).type("Name", "Mine")
    assert page.model.title == "Mine, edited"
    report = compare(page).report
    assert list(report.predictions) == ["sam", page.model.id]
    assert report.cohort.name == "lund_simulated"


@pytest.mark.parametrize("model", ["sam", "pittsburgh", "rotterdam", "rss2"])
def test_a_refused_number_is_named_in_the_forms_own_words(model):
    page, refused = on("gbsg", "edit"), 0
    page.state.base_model = explorer.load_model(model)
    figures = {(each.section, each.quantity.split()[0]): each for each in explorer.model_figures(model)}
    for figure in figures.values():
        for typed in ("lots", "-3", "1e9"):
            page.workshop.wide_form.act("set", path=["typed"], value={figure.key: typed})
            page.wait()
            if page.model is None:
                refused += 1
                error = screen(page).soup.select_one(".pe-error").text
                assert figure.row in error
                assert not any(code in error for code in ("[", "sums.", "curve.", "went wrong")), error
    assert refused > len(figures)


def test_a_score_with_a_table_of_groups_is_entered_and_tested_on_patients():
    page = on("gbsg", "published")
    screen(page).choose("Kind of model", "Points")
    screen(page).type("The model's table", "Finding\tPoints\nSize > 2 cm\t1\nPositive nodes > 3\t2")
    screen(page).press("Add a group")
    typed = {"Size: Lowest": "0", "Size: Highest": "30", "Positive nodes: Lowest": "0"}
    typed |= {"Positive nodes: Highest": "60", "Times": "24; 60", "Outcome": "recurrence-free survival"}
    for at, (name, survival) in enumerate(
        [("good", "90%; 70%"), ("fair", "0,8; 0,5"), ("poor", "60% 30%")], 1
    ):
        typed |= {f"Group {at}: Name": name, f"Group {at}: Survival": survival}
    typed |= {"Group 2: From a score of": "1", "Group 3: From a score of": "2"}
    screen(page).choose("In", "months")
    for label, text in typed.items():
        assert page.model is None
        screen(page).type(label, text)
    assert "unchecked" in screen(page).text
    assert page.model.predict({"size": 3, "positive_nodes": 0}, 5)["survival"][0] == pytest.approx(0.5)
    entered = download(page)
    switch(page, "rotterdam")
    assert download(page) == entered
    compare(page)
    screen(page).choose("Column for Size (cm)", "Tumour size")
    assert page.model.id in compare(page).report.predictions


def test_a_built_model_can_be_recalibrated_on_another_cohort():
    page = on("rotterdam")
    use(page, "recalibrate")
    screen(page).choose("Model", "Yours: My Cox model")
    switch(page, "gbsg")
    assert "My Cox model, with a new baseline" in screen(page).text
    assert page.model.spec.development.example == "gbsg"


def test_the_third_step_draws_no_verdict_from_apparent_figures():
    noise = np.random.default_rng(1).normal(size=(10, len(example("liver_simulated").data)))
    frame = example("liver_simulated").data.assign(**{f"noise{at}": each for at, each in enumerate(noise)})
    page = on(explorer.read_cohort(frame, time_unit="years", disease="liver"), "cox")
    for at in range(10):
        screen(page).choose("Add a covariate", f"Noise{at}")
    comparison = compare(page)
    assert comparison.models[-1].origin is page.model.origin is not None
    assert "cross-validated" in screen(page).text.casefold()


def test_separation_shows_the_other_ratios_and_offers_no_model():
    patients = drawn(200, **{"<i>site": ["<u>a", "b"] * 100})
    patients.data.loc[1::2, "event"] = 0
    page = on(patients)
    assert "Add a covariate to begin" in screen(page).text
    screen(page).choose("Add a covariate", "X")
    page.wait()
    assert page.model
    screen(page).choose("Add a covariate", "<i>site")
    shown = screen(page)
    assert "no estimate" in shown.text
    assert not shown.soup.select("u")
    assert page.model is None
    assert shown.soup.find("button", string="Download the model").has_attr("disabled")


@pytest.mark.parametrize(
    ("typed", "bands"), [("2, 5", 2), ("2,5; 4", 2), ("2.5", 1), ("2 cm 5 cm", 2), ("2,5", 0), ("2,3,5", 0)]
)
def test_cuts_are_read_as_typed_unless_ambiguous(typed, bands):
    page = on("gbsg")
    screen(page).choose("Form of Tumour size", "thresholds")
    screen(page).type("Setting of Tumour size", typed)
    if bands:
        page.wait()
        assert sum("size_cm" in term.when for term in page.model.spec.sums["score"]) == bands
    else:
        assert "can be read in two ways" in screen(page).text or "is not a number" in screen(page).text
        assert page.model is None


def test_a_slow_fit_neither_blocks_the_controls_nor_delivers_after_a_newer_one(monkeypatch):
    page, release = on("gbsg"), threading.Event()

    def slow_when_selecting(cohort, covariates, horizon, select, progress, strata):
        if select:
            release.wait(60)
        return explorer.fit_cox(cohort, covariates, horizon, select)

    monkeypatch.setattr(cox, "fit_cox", slow_when_selecting)
    first = page.model.to_toml()
    page.workshop.form.act("set", path=["select"], value=True)
    assert page.model is None
    page.download()
    page.workshop.form.act("set", path=["select"], value=False)
    assert not page.tools.downloads
    release.set()
    page.wait()
    assert page.model.to_toml() == first
    assert len(page.tools.downloads) == 1


def test_trying_many_models_leaves_no_widgets_behind():
    page, counts = on("gbsg"), []
    for cut in (2, 3, 5):
        page.workshop.horizon.choose(cut)
        compare(page)
        for step in ("try", "build"):
            page.steps.choose(step)
        alive = ipywidgets.widgets.widget._instances.values()
        counts.append(sum(isinstance(each, ipywidgets.DOMWidget) for each in alive))
    assert counts[0] == counts[2]
