"""After any sequence of actions, a disease page shows what the library gives for the controls on screen."""

import math
import random
import tomllib
from contextlib import suppress

import numpy as np
import pytest

from explorer import InputError, load_model
from explorer.figures.blocks import serialise
from explorer.figures.patient.words import people
from explorer.formats import whole
from explorer.scoring.diseases import disease_ids
from explorer.widgets import links
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from explorer.widgets.explore.disease import DiseasePage
from tests.dashboards.reading import charts, html, part, text

EXTRA_INPUTS = [
    {"kind": "number", "label": "Extra", "possible": [0, 50], "default": 3},
    {"kind": "boolean", "label": "Extra", "default": True},
]


def open_a_model(page, rng):
    """One of the disease's own, with a further input."""
    fields = load_model(rng.choice(page.disease.models)).fields()
    fields["inputs"]["extra"] = rng.choice(EXTRA_INPUTS)
    page.upload.load("mine.toml", load_model(fields).to_toml().encode())
    assert not text(page.upload.messages)


def operate(binding, rng):
    control = binding.control
    if "pe-hidden" in control._dom_classes:
        return
    if binding.options:
        binding.choose(rng.choice(binding.options)[1])
    elif isinstance(control.value, bool):
        binding.choose(not control.value)
    elif isinstance(control.value, str):
        binding.choose(rng.choice(["", "3", "2,5", "4.04", "30", "40", "40", "-1", "soon"]))
    else:
        binding.choose(
            control.min + control.step * rng.randrange(int((control.max - control.min) / control.step))
        )


def act(page, rng):
    explorer, roll = page.explorer, rng.random()
    if roll < 0.35:
        operate(rng.choice([each for field in explorer.form.fields.values() for each in field.bindings]), rng)
    elif roll < 0.55:
        operate(rng.choice(list(explorer.controls.values())), rng)
    elif roll < 0.62:
        operate(explorer.tabs, rng)
    elif roll < 0.74:
        explorer.tabs.choose(rng.choice(["result", "share"]))
    elif roll < 0.77:
        with suppress(InputError):
            explorer.panel.act("ratio", value=rng.choice(["", "0,7", "1.3", "0", "half"]))
    elif roll < 0.82:
        explorer.pin.click()
    elif roll < 0.89:
        explorer.starting_points.act("preset", name=rng.choice(page.disease.presets).name)
    elif roll < 0.95:
        explorer.starting_points.act("reset")
    else:
        open_a_model(page, rng)


def patient_on_screen(explorer):
    patient = {}
    for name, field in explorer.form.fields.items():
        if hasattr(field, "chosen"):
            patient[name] = field.chosen.value
        else:
            patient[name] = field.typed.value or None
            assert field.unknown.value == (patient[name] is None)
    return patient


def check_figures(explorer, model, patient, horizon):
    shown = explorer.panel
    curve = model.spec.curve
    if not curve or not curve.anchored_from <= horizon <= curve.end:
        assert "Of 100" not in text(shown)
        return
    row = model.predict(patient, horizon).iloc[0]
    figure = row["risk" if model.spec.outcome_kind.counts_competing else "survival"]
    if math.isnan(figure):
        assert "no single figure" in text(shown) or "Of 100" not in text(shown)
        return
    assert part(shown, "pe-glance").startswith(f"{people(figure)} of 100")
    assert f"Of 100 people like this, {people(figure)} " in text(shown)
    assert f'<b style="width:{whole(figure)}%">' in html(shown)
    if model.spec.competing:
        *_, alive, died, other, _ = (
            np.interp(horizon, each["x"], each["y"]) for each in charts(shown)[0]["data"]
        )
        assert (died - alive, other - died) == pytest.approx((row["risk"], row["competing_risk"]))
        return
    drawn = next(trace for trace in charts(shown)[0]["data"] if trace.get("name") == model.title)
    assert drawn["y"][drawn["x"].index(horizon)] == pytest.approx(figure)


def check(page):
    explorer = page.explorer
    case, controls, view = explorer.case, explorer.controls, explorer.tabs.value
    disease = page.disease.id
    patient, horizon = patient_on_screen(explorer), float(controls["typed horizon"].value)
    assert "Something went wrong" not in text(explorer.panel)
    assert explorer.panel.unsaved == (len(case.models) > len(page.disease.models))

    # A case with no history, made from the controls, draws the same.
    fresh = Case(list(case.models.values()), patient, horizon, case.views)
    in_sight = {
        trait: controls[trait].value
        for trait in links.WORDS
        if trait in controls and "pe-hidden" not in controls[trait].control._dom_classes
    }
    fresh.update(**case.settings() | in_sight | {"patient": patient, "horizon": horizon, "view": view})
    for id in case.models:
        if switch := controls.get(f"show {id}"):
            assert switch.value == (case.models[id] in fresh.visible_models)
    expected = serialise(case_views.blocks(fresh, explorer.link() if view == "share" else ""))
    assert serialise(explorer.panel.blocks)[-len(expected) :] == expected

    model = case.models[fresh.focus]
    if view == "model":
        explorer.download.click()
        content = explorer.panel.downloads.popitem()[1].piece(0)[0]
        assert load_model(tomllib.loads(bytes(content).decode())).fields() == model.fields()
    elif view in ("result", "share") and "pe-error" not in html(explorer.panel):
        check_figures(explorer, model, patient, horizon)

    with suppress(InputError):
        case.check()
        if link := explorer.link():
            assert links.read_query(link.partition("?")[2], disease, case.inputs)["patient"] == fresh.patient


@pytest.mark.parametrize("disease", disease_ids())
@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_actions(disease, seed):
    page, rng = DiseasePage(disease), random.Random(f"{disease} {seed}")
    for _ in range(80):
        act(page, rng)
        check(page)
