"""After any sequence of entries, a published model is what the library gives for the boxes on screen."""

import json
import random

import pytest

import explorer
from explorer import CoxBaseline, Meaning, Variable
from explorer.analysis.published.meanings import suggested_meaning
from explorer.analysis.published.model import Logistic, RiskGroup
from explorer.analysis.published.table import read_published_table
from explorer.errors import InputError
from tests.build_page.page import download, on, screen, switch, use
from tests.build_page.screen import chosen
from tests.build_page.test_published import PAPER

TABLES = [
    PAPER,
    "Variable\tCoefficient\nAge, per year\t0.02\nStage: II\t0.4\nStage: III\t0.9",
    "Term\tCoefficient\n(Intercept)\t-3\nAge, per 5 years\t0.1\nlog(CEA)\t0.3",
    "Variable\tHR (95% CI)\tP\tHR (95% CI)\tP\n"
    "Age, per 10 years\t1.5 (1.2-1.9)\t0.001\t1.3 (1.1-1.54)\t0.01\n"
    "Sex: male\t1.6 (1.2-2.1)\t0.001\t1.4 (1.1-1.78)\t0.01",
]
# By the first step of a box's path. The first text is one that finishes the form.
TEXTS = {
    "table": TABLES,
    "endpoint": ["overall survival", "recurrence", "cancer-specific survival"],
    "time_zero": ["surgery", ""],
    "eligible": ["Adults", ""],
    "citation": ["Made up, 2020", ""],
    "variables": ["Age", "Other", ""],
    "details": ["2", "10", ""],
    "units": ["", "mm"],
    "lowest": ["1", "2"],
    "highest": ["90", "100"],
    "measured_from": ["", "50"],
    "references": ["none", "I"],
    "times": ["2; 5", "1; 3"],
    "survival": ["0.95; 0.8", "0.99; 0.9"],
    "centre": ["2.5", "0"],
    "intercept": ["-2", "0.5"],
    "patient": ["60", "3"],
    "example_answer": ["0.5", "0.8"],
    "example_tolerance": ["1", ""],
    "example_time": ["", "2"],
}
REQUIRED = ["endpoint", "lowest", "highest", "references", "times", "survival", "centre", "intercept"]
EXAMPLE = ["patient", "example_answer", "example_tolerance"]


def path_of(control):
    path = json.loads(control["data-arguments"]).get("path", [control["data-action"]])
    return tuple(path[:1] if path[0] in ("estimates", "scale") else path)


def boxes(shown):
    """What each control of the form holds, by its path."""
    read = {"select": chosen, "input": lambda box: box["value"], "textarea": lambda box: box.text[1:]}
    return {path_of(each): read[each.name](each) for each in shown.soup.select("[data-action=set]")}


def texts_for(path, shown):
    if path[0] != "groups":
        return TEXTS.get(path[0], [])
    place = [each[1] for each in boxes(shown) if each[0] == "groups" and each[2] == "name"].index(path[1])
    return {
        "name": [f"Class {path[1]}"],
        "lowest_score": [f"{place}"],
        "survival": [f"0.{9 - place}; 0.{8 - place}5"],
    }[path[2]]


def finish(page, choose, wanted):
    """Fill in the empty controls of these kinds."""
    for _ in range(2):
        shown = screen(page)
        held = boxes(shown)
        for control in shown.soup.select("[data-action=set]"):
            path = path_of(control)
            if path[0] in wanted and not held[path]:
                options = [each["value"] for each in control.find_all("option") if each["value"]]
                shown.act(control, value=choose(options) if options else texts_for(path, shown)[0])


def act(page, choose):
    shown = screen(page)
    kind = choose(["field"] * 6 + ["table", "table", "kind", "example", "away", "restart"])
    if kind == "away":
        use(page, "edit")
        switch(page, choose(["gbsg", "lund_simulated"]))
        use(page, "published")
    elif kind == "example":
        finish(page, choose, EXAMPLE)
    elif kind == "restart":
        shown.press("Start again")
        screen(page).type("The model's table", choose(TABLES))
    else:
        controls = shown.soup.select("[data-action=set], [data-action=add], [data-action=remove]")
        control = choose([each for each in controls if path_of(each)[0] == kind] or controls)
        shown.work(control, choose, texts_for(path_of(control), shown))


def numbers(text):
    return [float(part) for part in text.split(";")]


def risk_of(held, years):
    if held["kind",] == "logistic":
        return Logistic(float(held["intercept",]) if ("intercept",) in held else None)
    times = [time / years for time in numbers(held["times",])]

    def survival(*path):
        return dict(zip(times, numbers(held[path]), strict=True))

    if held["kind",] == "cox":
        return CoxBaseline(survival("survival"), float(held["centre",]))
    groups = []
    for key in [path[1] for path in held if path[0] == "groups" and path[2] == "name"]:
        lowest = float(held["groups", key, "lowest_score"]) if groups else None
        groups.append(RiskGroup(held["groups", key, "name"], lowest, survival("groups", key, "survival")))
    return groups


def meaning_of(row, held):
    kind, suggested = held["kinds", row.title], suggested_meaning(row, held["scale",])
    if not kind:
        raise InputError("A row has no meaning.")
    variable, detail = (
        held.get(("variables", row.title), ""),
        held.get(("details", f"{kind} {row.title}"), ""),
    )
    return Meaning(kind, variable, detail, suggested.unit if suggested and kind == suggested.kind else "")


def variables_of(held):
    variables = {}
    for (kind, name, *_), text in ((path, text) for path, text in held.items() if len(path) > 1):
        if kind == "references":
            variables[name] = Variable(reference=text)
        elif kind == "lowest":
            origin = float(held.get(("measured_from", name)) or 0)
            variables[name] = Variable(
                (float(text), float(held["highest", name])), held["units", name], origin
            )
    return variables


def example_of(held, years):
    patient = {path[1]: text for path, text in held.items() if path[0] == "patient"}
    if not any(patient.values()) and not held["example_answer",]:
        return None
    if not all(patient.values()):
        raise InputError("The example is not finished.")
    example = {"patient": patient, held["example_figure",]: float(held["example_answer",])}
    if held["example_tolerance",]:
        example["tolerance"] = float(held["example_tolerance",])
    if held.get(("example_time",)):
        example["horizon"] = float(held["example_time",]) / years
    return example


def from_the_library(held, name):
    if held.get(("estimates",)) == "":
        raise InputError("No set of estimates is chosen.")
    table = read_published_table(held["table",], int(held["estimates",]) if ("estimates",) in held else None)
    years = {"years": 1, "months": 12, "days": 365.25}[held.get(("time_unit",), "years")]
    return explorer.published_model(
        table,
        risk_of(held, years),
        name=name,
        meanings={row.title: meaning_of(row, held) for row in table.rows},
        variables=variables_of(held),
        example=example_of(held, years),
        scale=held["scale",],
        outcome=held.get(("outcome",)),
        **{key: held.get((key,), "") for key in ("endpoint", "citation", "eligible", "time_zero")},
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_download_is_the_librarys_model_for_the_boxes_on_screen(seed):
    choose, page, compared = random.Random(seed).choice, on("gbsg", "published"), 0
    screen(page).type("The model's table", TABLES[seed % len(TABLES)])
    for _ in range(20):
        finish(page, choose, ["estimates", "groups", *REQUIRED])
        act(page, choose)
        shown = screen(page)
        assert "went wrong" not in shown.text
        if page.model is None:
            assert shown.soup.select(".pe-notice")
            with pytest.raises((InputError, ValueError)):
                from_the_library(boxes(shown), "Any")
        else:
            assert download(page) == from_the_library(boxes(shown), page.model.name).to_toml()
            compared += 1
    assert compared


def test_an_answer_about_one_table_is_not_taken_for_another_that_says_otherwise():
    page = on("gbsg", "published")
    screen(page).type("The model's table", "Nodes 2.1 (1.5 to 3.0)")
    screen(page).choose("The figures are", "hazard or odds ratios")
    screen(page).type("The model's table", "Nodes 2.2 (1.5 to 3.0)")
    assert screen(page).value("The figures are") == "hazard or odds ratios"
    screen(page).type("The model's table", TABLES[1])
    assert screen(page).value("The figures are") == "coefficients or points"


def test_a_level_that_is_no_longer_on_offer_leaves_the_worked_example():
    page = on("gbsg", "published")
    screen(page).type("The model's table", TABLES[1])
    finish(page, random.Random(0).choice, REQUIRED)
    screen(page).choose("Example: Stage", "none")
    screen(page).type("Stage: Compared with", "I")
    assert screen(page).value("Example: Stage") == "choose…"
    assert "The model is ready, but unchecked" in screen(page).text
