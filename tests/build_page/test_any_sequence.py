"""After any sequence of actions, the page's model is what the library gives for the controls on screen."""

import json
import random

import pytest

import explorer
from explorer.errors import InputError
from explorer.widgets.build import study
from tests.build_page.page import download, on, own, screen
from tests.build_page.screen import Screen, chosen, label_of, widgets_in
from tests.building.cohorts import example

COHORTS = ["helsinki_simulated", "lund_simulated", "thyroid_simulated", "liver_simulated", "gbsg"]
NUMBERS = ["", "1.5", "2", "4", "0.8", "lots"]
OPENED = explorer.edit_model("sam", {"sums.score[2].ratio": 3}, "Theirs")
REGRESSIONS = {
    "cox": explorer.fit_cox,
    "cause_specific": explorer.fit_cause_specific,
    "logistic": explorer.fit_logistic,
}
CONTROLS = "[data-action=set], [data-action=add], [data-action=remove], [data-action=base_model]"


def act(page, choose):
    """One action of a user, who does not wait for a fit."""
    shown, shop = Screen(*widgets_in(page, visible=True)), page.workshop
    kind = choose(["field"] * 8 + ["method", "method", "cohort", "restrict", "horizon", "open", "name"])
    if kind == "method":
        shop.method.choose(choose([method for _, method in shop.method.options if method != "published"]))
    elif kind == "cohort":
        shop.cohorts.use(example(choose(COHORTS)))
    elif kind == "restrict":
        shop.cohorts.use(shop.cohorts.cohort.unrestricted().where(size_cm={"above": choose([1, 2])}))
    elif kind == "horizon" and page.state.route.uses_cohort:
        shop.horizon.choose(choose(shop.horizon.options)[1])
    elif kind == "open":
        page.upload.load("theirs.toml", OPENED.to_toml().encode())
        page.steps.choose("build")
    elif kind == "name":
        shown.type("Name", choose(["", "Mine", "Ours"]))
    else:
        # Shrinking and imputing are slow on these cohorts. `act_in_a_study` does both.
        controls = shown.soup.select(CONTROLS)
        control = choose([each for each in controls if not label_of(each).startswith(("Shrink", "Impute"))])
        shown.work(control, choose, ["> 3", "< 2"] if label_of(control).startswith("Finding") else NUMBERS)


def act_in_a_study(page, choose, cohorts):
    """The same among the regressions, on small files with gaps or with no follow-up."""
    shown, shop = Screen(*widgets_in(page, visible=True)), page.workshop
    controls = shown.soup.select(CONTROLS)
    kind = choose(["field"] * 4 + ["Add a covariate", "Impute", "Impute", "cohort", "restrict", "horizon"])
    if kind == "cohort":
        shop.cohorts.use(choose(cohorts))
    elif kind == "restrict":
        shop.cohorts.use(shop.cohorts.cohort.unrestricted().where(pgr={"above": choose([0, 20])}))
    elif kind == "horizon" and shop.cohorts.cohort.has_time:
        shop.horizon.choose(choose(shop.horizon.options)[1])
    else:
        named = [each for each in controls if label_of(each).startswith(kind)]
        shown.work(choose(named or controls), choose, NUMBERS)


def number(field):
    return float(field["value"]) if field and field["value"] else None


def is_ticked(shown, words):
    return any(label_of(box).startswith(words) for box in shown.soup.select("input[checked]"))


def rows(shown, kind):
    """Each row of the form, with its key."""
    for row in shown.soup.select(".pe-entry"):
        place = json.loads(row.select_one("[data-action=remove]")["data-arguments"])
        if place["rows"] == kind:
            yield place["key"], row


def covariate(name, row):
    select = row.select_one("select")
    if select is None:
        return name
    if label_of(select).startswith("Reference"):
        return explorer.Covariate(name, "category", reference=chosen(select))
    shape, setting = chosen(select), number(row.select_one("input"))
    if setting is None:
        return explorer.Covariate(name, shape)
    settings = {
        "capped": {"cap": setting},
        "spline": {"knots": int(setting) if setting.is_integer() else [setting]},
        "threshold": {"cuts": [setting]},
        "category": {"reference": f"{setting:g}"},
    }
    return explorer.Covariate(name, shape, **settings[shape])


def odds_ratios(page, shown):
    ratios = {}
    for key, row in rows(shown, "findings"):
        ticked = tuple(json.loads(box["data-arguments"])["path"][-1] for box in row.select("[checked]"))
        finding = ticked or row.select("input")[0].get("value", "")
        of_column = ratios.setdefault(page.state.form.findings[key].column, {})
        if finding in of_column or (row.select(".pe-ticks") and not ticked):
            raise InputError("The table is not finished.")
        of_column[finding] = float(row.select_one(".pe-ratio")["value"])
    return ratios


def regression(shown, method, cohort, horizon):
    options = {"select": is_ticked(shown, "Remove the weak ones")}
    strata = [column for column, _ in rows(shown, "strata")]
    if method != "logistic":
        options |= {"horizon": horizon, "strata": strata or None}
    covariates = [covariate(column, row) for column, row in rows(shown, "covariates") if column not in strata]
    pairs = [tuple(json.loads(key)) for key, _ in rows(shown, "interactions")]
    if is_ticked(shown, "Impute"):
        cohort = cohort.impute(study.IMPUTATIONS)
    fit = REGRESSIONS[method](cohort, [*covariates, *pairs], **options)
    return fit.shrink() if is_ticked(shown, "Shrink") else fit


def from_the_library(page, shown, name):
    method, cohort, horizon = (
        page.workshop.method.value,
        page.workshop.cohorts.cohort,
        page.workshop.horizon.value,
    )
    if method in REGRESSIONS:
        return regression(shown, method, cohort, horizon).to_model(name)
    if method == "grades":
        cuts = {column: number(row.select_one("input")) for column, row in rows(shown, "candidates")}
        candidates = [
            explorer.Covariate(column, "threshold", cuts=[cut]) if cut else column
            for column, cut in cuts.items()
        ]
        set_aside = [column for column, _ in rows(shown, "set_aside")]
        return explorer.fit_grades(cohort, candidates, horizon, set_aside=set_aside).to_model(name)
    if method == "literature":
        combine, cut = chosen(shown.field("Add up")), number(shown.field("High risk from"))
        return explorer.literature_score(
            odds_ratios(page, shown), cohort, horizon, combine=combine, cut=cut
        ).to_model(name)
    model = page.state.models_on_offer[int(chosen(shown.field("Model")))]
    if method == "recalibrate":
        if not model.spec.curve:
            return explorer.anchor(model, cohort, horizon, name=name)
        return explorer.recalibrate(model, cohort, horizon, chosen(shown.field("Refit")) == "slope").to_model(
            name
        )
    changes = {
        json.loads(box["data-arguments"])["path"][1]: number(box)
        for box in shown.soup.select(".pe-changed input")
    }
    return explorer.edit_model(model, changes, name) if changes or name != model.name else model


def agrees(page):
    """Check the page against the library. Returns whether there was a model to compare."""
    shown = screen(page)
    assert "went wrong" not in shown.text
    if page.model is None:
        assert shown.soup.select(".pe-notice")
        with pytest.raises((InputError, ValueError)):
            from_the_library(page, shown, "Any")
        return False
    name = shown.value("Name") or page.workshop.built.name
    assert download(page) == from_the_library(page, shown, name).to_toml()
    return True


@pytest.mark.parametrize("seed", range(6))
def test_the_download_is_the_librarys_model_for_the_controls_on_screen(seed):
    choose, page, compared = random.Random(seed).choice, on(COHORTS[seed % len(COHORTS)]), 0
    for _ in range(20):
        for _ in range(choose([1, 1, 3])):
            act(page, choose)
        compared += agrees(page)
    assert compared


@pytest.mark.parametrize("seed", range(4))
def test_so_it_is_for_logistic_imputed_and_shrunk_models(seed, monkeypatch):
    monkeypatch.setattr(study, "IMPUTATIONS", 2)
    cohorts = [own(gaps=gaps, binary=binary) for gaps in (True, False) for binary in (True, False)]
    choose, page, compared = random.Random(seed).choice, on(cohorts[seed % 2]), 0
    for label in ("X", "Arm"):
        screen(page).choose("Add a covariate", label)
    screen(page).press("Impute")
    assert agrees(page)
    for _ in range(12):
        for _ in range(choose([1, 1, 3])):
            act_in_a_study(page, choose, cohorts)
        compared += agrees(page)
    assert compared
