"""The build dashboard, driven through its controls without a browser."""

import json
import threading

import ipywidgets
import pytest

import explorer
from explorer.cohorts.examples.loading import EXAMPLES
from explorer.figures.blocks import serialise
from explorer.widgets.build import routes
from explorer.widgets.build.dashboard import Build
from explorer.widgets.build.workshop import ROUTES
from tests.building.cohorts import drawn, example
from tests.building.test_literature import PROFILES


def text(*panels):
    return json.dumps([serialise(panel.blocks) for panel in panels], ensure_ascii=False, allow_nan=False)


def settled(page):
    shop = page.workshop
    shop.background.wait()
    return text(page.messages, shop.headline, shop.panel, shop.background.errors)


def on(cohort, method="cox"):
    page = Build(example(cohort) if isinstance(cohort, str) else cohort)
    page.workshop.method.value = method
    settled(page)
    return page


def test_it_opens_on_the_sarcoma_papers_model_already_fitted():
    page = explorer.dashboard("build").children[-1].children[0]
    assert list(page.model.spec.inputs) == list(explorer.load_model("sam").spec.inputs)
    assert page.model.name == "My Cox model (simulated data)"
    assert "Hazard ratios" in text(page.workshop.panel)


@pytest.mark.parametrize("id", [id for id in EXAMPLES if id != "tcga_thyroid"])
def test_every_view_of_every_route_draws_or_explains_on_every_example(id):
    page, made = on(id), []
    for method in ROUTES:
        page.workshop.method.value = method
        assert "went wrong" not in settled(page)
        made.append(page.model is not None)
        for view in page.workshop.built.views if page.workshop.built else ():
            if view != routes.OPTIMISM or id == "thyroid_simulated":
                page.workshop.tabs.value = view
                assert "pe-error" not in settled(page)
                for chart in charts_in(serialise(page.workshop.panel.blocks)):
                    assert ("Simulated data" in json.dumps(chart)) == EXAMPLES[id].simulated
    assert made[0]
    assert made[-1]


def charts_in(blocks):
    for block in blocks:
        yield from [block] if block["kind"] == "chart" else charts_in(block.get("blocks", []))


@pytest.mark.parametrize(("id", "combine", "cut"), [("rss1", "sum", "13,93"), ("rss2", "log", "2.03")])
def test_the_typed_table_gives_the_thyroid_scores(id, combine, cut):
    page = on("thyroid_simulated", "literature")
    page.workshop.route.combine.value, page.workshop.route.cut.value = combine, cut
    settled(page)
    ours, theirs = page.model.predict(PROFILES), explorer.load_model(id).predict(PROFILES)
    assert ours["score"].tolist() == pytest.approx(theirs["score"].tolist())
    assert ours["group"].tolist() == theirs["group"].tolist()


def test_a_papers_ratio_and_interval_can_be_typed_into_a_copy_and_compared_with_the_original():
    page = on("helsinki_simulated", "edit")
    fields = page.workshop.route.fields
    fields["sums.score[1].ratio"].value, fields["sums.score[1].se"].value = "1,09", "1.05-1.13"
    assert "2 numbers of yours" in settled(page)
    size = page.model.spec.sums["score"][0]
    assert (size.ratio.value, size.ratio.status, size.mean.status) == (1.09, "user", "assumed")
    assert size.se.value == pytest.approx(0.01873, abs=1e-5)
    page.steps.value = "compare"
    page.compare.background.cancel()
    assert list(page.compare.report.predictions) == ["sam", page.model.id]
    assert page.compare.report.cohort.name == "lund_simulated"

    page.steps.value = "build"
    fields["sums.score[2].ratio"].value = "lots"
    assert "Necrosis, ratio: “lots” is not a clear number" in settled(page)
    assert page.model is None
    assert fields["sums.score[1].ratio"].value == "1,09"


def test_a_built_model_can_be_recalibrated_on_another_cohort():
    page = on("rotterdam")
    built = page.model
    page.workshop.method.value = "recalibrate"
    page.workshop.route.source.value = built
    page.workshop.cohorts.use("gbsg")
    assert "My Cox model, with a new baseline" in settled(page)
    assert page.model.spec.curve.fitted_on == "gbsg"


def test_separation_shows_the_other_ratios_and_offers_no_model():
    patients = drawn(200, **{"<i>site": ["<u>a", "b"] * 100})
    patients.data.loc[1::2, "event"] = 0
    page = on(patients)
    assert "Add a covariate to begin" in settled(page)
    page.workshop.route.covariates.adder.value = "x"
    settled(page)
    assert page.model
    page.workshop.route.covariates.adder.value = "<i>site"
    shown = settled(page)
    assert "no estimate" in shown
    assert "had the event, so the ratio runs to zero or infinity" in shown
    assert "<i>" not in shown
    assert "<u>" not in shown
    assert page.model is None
    assert page.download.disabled


def test_an_ambiguous_list_of_cuts_is_refused():
    page = on("gbsg")
    size = page.workshop.route.covariates.entries[0]
    size.form.value, size.setting.value = "threshold", "2,5"
    assert "can be read in two ways" in settled(page)
    for typed, bands in [("2, 5", 2), ("2,5; 4", 2), ("2.5", 1)]:
        size.setting.value = typed
        settled(page)
        assert sum("size_cm" in term.when for term in page.model.spec.sums["score"]) == bands


def test_a_slow_fit_neither_blocks_the_controls_nor_delivers_after_a_newer_one(monkeypatch):
    page, release = on("gbsg"), threading.Event()

    def slow_when_selecting(cohort, covariates, horizon, select):
        if select:
            release.wait(60)
        return explorer.fit_cox(cohort, covariates, horizon, select)

    monkeypatch.setattr(routes, "fit_cox", slow_when_selecting)
    page.workshop.route.select.value = True
    slow = page.workshop.background._job
    assert page.model is None
    page.workshop.route.select.value = False
    settled(page)
    newest = page.model
    release.set()
    slow.join()
    assert page.model is newest
    assert "selection" not in newest.spec.summary


def test_a_restriction_keeps_the_form_and_refits():
    page = on("gbsg")
    page.workshop.route.covariates.adder.value = "age"
    page.workshop.horizon.value = 3
    page.workshop.cohorts.cohort = example("gbsg").where(postmenopausal=True)
    settled(page)
    assert "age" in page.model.spec.inputs
    assert "396 patients" in page.model.spec.eligible
    assert page.model.spec.horizon == 3


def test_an_opened_file_is_shown_and_the_form_is_not_lost():
    page = on("gbsg")
    built = page.model.to_toml()
    page.upload.load("sam.toml", explorer.load_model("sam").to_toml().encode())
    assert (page.steps.value, list(page.explorer.case.models)) == ("try", ["sam"])
    page.steps.value = "build"
    assert page.model.to_toml() == built


def test_trying_many_models_leaves_no_widgets_behind():
    page, counts = on("gbsg"), []
    for turn in range(3):
        page.workshop.horizon.value = 3 + turn
        settled(page)
        for step in ("try", "build"):
            page.steps.value = step
        counts.append(
            sum(
                isinstance(each, ipywidgets.DOMWidget)
                for each in ipywidgets.widgets.widget._instances.values()
            )
        )
    assert counts[0] == counts[2]
