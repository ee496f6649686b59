"""Two causes, treatments and the other kinds of model, against `predict` on each patient in turn."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from explorer import InputError, load_model
from explorer.analysis.patient.benefit import number_needed_to_treat, supposed_benefit, treatment_benefit
from explorer.analysis.patient.result import patient_result
from explorer.formats import whole
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from explorer.widgets.explore.explorer import Explorer
from tests.dashboards.cases import models_of_every_kind, typical, view_of
from tests.dashboards.reading import chart_texts, charts, html, part, rows, text
from tests.scoring.made_up import every_completion, of_kind
from tests.scoring.patients import values

KINDS = models_of_every_kind()
PREDICT = load_model("predict21")
WOMEN = st.fixed_dictionaries({name: values(each) for name, each in PREDICT.spec.inputs.items()})
UNTREATED = {name: PREDICT.spec.inputs[name].choices[0] for name in PREDICT.spec.treatments}
TREATED = {"hormone_therapy": True, "chemotherapy": "third", "trastuzumab": True, "her2": True}
quick = settings(max_examples=15, phases=[Phase.generate])


def event_free(model, patients, horizon=None):
    found = model.predict(patients, horizon)
    return (1 - found["risk"] - found.get("competing_risk", 0)).to_numpy()


def icon_counts(shown):
    array = re.search(r'<div role="img".*?</div>', html(shown), re.S)[0]
    return pd.Series(re.findall(r'<i class="pe-(\w+)"', array)).value_counts().to_dict()


@quick
@given(WOMEN, st.sampled_from([1, 5, 7.5, 15]))
def test_each_benefit_and_its_bounds_are_differences_of_predictions(woman, horizon):
    woman |= {"chemotherapy": "second"}
    benefit = treatment_benefit(patient_result(PREDICT, woman, horizon))
    given = [name for name in UNTREATED if woman[name] != UNTREATED[name]]

    def expected(names, before):
        after = before | {name: woman[name] for name in names}
        models = [PREDICT, PREDICT.at_limits("high", names), PREDICT.at_limits("low", names)]
        gains = [
            event_free(model, after, horizon)[0] - event_free(PREDICT, before, horizon)[0] for model in models
        ]
        return pytest.approx(gains, abs=1e-8)

    so_far = woman | UNTREATED
    assert [benefit.total.estimate.least, *benefit.total.bounds] == expected(given, so_far)
    for name, step in zip(given, benefit.steps, strict=True):
        assert [step.gain.estimate.least, *step.gain.bounds] == expected([name], so_far)
        so_far[name] = woman[name]


@quick
@given(WOMEN, st.sampled_from([1, 10, 15]))
def test_words_curve_icons_bars_and_table_agree(woman, horizon):
    woman |= {"bisphosphonates": True}
    shown, row = view_of(PREDICT, horizon=horizon, **woman), PREDICT.predict(woman, horizon).iloc[0]
    without, alive = (event_free(PREDICT, each, horizon)[0] for each in (woman | UNTREATED, woman))
    gain, counts = alive - without, icon_counts(shown)
    assert sum(counts.values()) == 100
    assert counts.get("rest", 0) == whole(row["risk"])
    assert counts.get("gained", 0) == whole(gain)
    assert counts.get("counted", 0) + whole(gain) == whole(alive)
    assert f"{whole(gain) or 'fewer than 1'} more of 100" in part(shown, "pe-gain")

    tops = [layer["y"][layer["x"].index(horizon)] for layer in charts(shown)[0]["data"][:-1]]
    assert [tops[0], *tops[-3:]] == pytest.approx([without, alive, alive + row["risk"], 1])
    last = [row for row in rows(shown) if row[0] in ("Together", "+ Bisphosphonates")][-1]
    assert last[1] == f"{100 * alive:.1f}%"
    assert last[3].startswith(f"+{100 * gain:.1f} (")
    assert last[4].startswith(f"{math.ceil(1 / gain):,} (" if gain >= 0.001 else "over 1,000")
    assert f"width:{100 * alive:.1f}%" in html(shown)


def test_two_causes_are_stacked_in_three_states():
    shown, row = view_of(PREDICT), PREDICT.predict(typical(PREDICT)).iloc[0]
    died, other = whole(row["risk"]), whole(row["competing_risk"])
    alive = 100 - died - other
    assert icon_counts(shown) == {"counted": alive, "rest": died, "competing": other}
    assert f"{other} have died of something else, and {alive} are alive" in part(shown, "pe-answer")
    names = [layer["name"] for layer in charts(shown)[0]["data"][:3]]
    assert names == ["Alive", "Died of breast cancer", "Died of something else"]
    assert "none of the listed treatments" in text(shown)
    assert all("not the NHS tool" in text(view_of(PREDICT, view)) for view in ("result", "share"))
    # The competing event of a model that does not say so need not be all other deaths.
    assert "alive" not in text(view_of(KINDS["two_causes"]))


def test_a_treatment_that_does_not_apply_adds_nothing():
    shown = view_of(PREDICT, er=False, hormone_therapy=True)
    assert "no more of 100 are alive" in part(shown, "pe-gain")
    assert next(row for row in rows(shown) if row[0] == "+ Hormone therapy")[3:] == ["0.0", "no gain"]


@pytest.mark.parametrize("unknown", [["grade"], ["er", "grade"], ["bisphosphonates"]])
def test_unknown_inputs_give_the_span_of_the_benefit(unknown):
    woman = typical(PREDICT, **TREATED) | dict.fromkeys(unknown)
    each = every_completion(PREDICT, woman)
    gains = event_free(PREDICT, each) - event_free(
        PREDICT, each.assign(**{name: UNTREATED[name] for name in TREATED if name in UNTREATED})
    )
    benefit = treatment_benefit(patient_result(PREDICT, woman, 10))
    assert benefit.total.estimate == pytest.approx((gains.min(), gains.max()))


@pytest.mark.parametrize("unknown", [["grade"], ["er", "grade"], ["age"], ["bisphosphonates"]])
def test_with_unknown_inputs_every_view_stacks_the_least_that_any_completion_has(unknown):
    woman = typical(PREDICT, **TREATED) | dict.fromkeys(unknown)
    each, given = every_completion(PREDICT, woman), [name for name in UNTREATED if name in TREATED]
    stages = [each.assign(**{name: UNTREATED[name] for name in given[count:]}) for count in range(4)]
    shown = view_of(PREDICT, **woman)
    layers = charts(shown)[0]["data"][:-1]
    for horizon in (5, 10):
        alive = np.array([event_free(PREDICT, stage, horizon) for stage in stages])
        died = PREDICT.predict(each, horizon)[["risk", "competing_risk"]].to_numpy().T
        least = np.vstack([alive[0], np.diff(alive, axis=0), died]).min(axis=1)
        drawn = np.diff([layer["y"][layer["x"].index(horizon)] for layer in layers], prepend=0)
        assert np.delete(drawn, 4) == pytest.approx(least, abs=5e-4)
    counts = icon_counts(shown)
    assert sum(counts.values()) == 100
    assert counts.get("gained", 0) == sum(map(whole, least[1:4]))
    assert [counts["counted"], counts["rest"]] == [whole(least[0]), whole(least[4])]
    hatched = re.findall(r'class="pe-open" style="width:([\d.]+)%', html(shown))
    assert float(hatched[-1]) == pytest.approx(100 * alive[-1].max(), abs=0.1)


def test_gains_that_cannot_be_stacked_say_why():
    said = text(view_of(PREDICT, **typical(PREDICT, **TREATED, age=None, size_cm=None)))
    assert "So much is unknown that the gains are not stacked" in said


@pytest.mark.parametrize("kind", ["strata", "logistic", "centre"])
def test_any_kind_of_model_can_have_a_treatment_and_a_harm_is_called_one(kind):
    fields = of_kind(kind).fields()
    fields["inputs"]["old"]["treatment"] = True
    for weight, word in [(-0.8, "more"), (0.8, "fewer")]:
        fields["sums"]["score"][7]["coefficient"]["value"] = weight
        model = load_model(fields)
        patient = typical(model, male=True, old=True)
        gain = event_free(model, patient)[0] - event_free(model, patient | {"old": False})[0]
        shown = view_of(model, **patient)
        assert f"{abs(whole(gain))} {word} of 100" in part(shown, "pe-gain")
        assert ("for one harmed" in text(shown)) == (weight > 0)
        assert icon_counts(shown).get("gained", 0) == max(whole(gain), 0)


@pytest.mark.parametrize("name", ["sam", "pittsburgh", "ajcc8", "fine_gray", "strata", "table"])
def test_a_supposed_treatment_raises_survival_to_the_power_of_its_ratio(name):
    model = KINDS[name]
    survival = model.predict(typical(model))["survival"][0]
    benefit = supposed_benefit(patient_result(model, typical(model), model.spec.horizon), 0.6)
    assert benefit.total.estimate.least == pytest.approx(survival**0.6 - survival)


def test_a_supposed_treatment_leaves_a_competing_hazard_alone():
    model = KINDS["two_causes"]
    fields, patient = model.fields(), typical(model)
    fields["curve"]["centre"] = -math.log(0.6)
    benefit = supposed_benefit(patient_result(model, patient, 5), 0.6)
    assert benefit.total.estimate.least == pytest.approx(
        event_free(load_model(fields), patient)[0] - event_free(model, patient)[0]
    )


def test_what_if_supplies_no_ratio_quotes_sams_paper_and_prints_the_readers():
    case = Case([load_model("sam")])
    case.view = "what_if"
    said = text(case_views.blocks(case))
    assert re.search("For: .*Against: ", said)
    assert "Number needed" not in said
    case.type_ratio("0,7")
    for case.view in ("what_if", "share"):
        assert re.search(
            "11 more of 100.*Number needed to treat: 9.*ratio is yours", text(case_views.blocks(case))
        )
    for typed in ("0", "70", "half"):
        with pytest.raises(InputError):
            case.type_ratio(typed)
    assert "no curve over time" in text(view_of("fong", "what_if"))
    assert [number_needed_to_treat(gain) for gain in (0.1, 0.099, 0)] == [10, 11, math.inf]


def test_a_logistic_model_has_its_risk_everywhere_and_no_time():
    model = KINDS["logistic"]
    risk = whole(model.predict(typical(model))["risk"][0])
    page = Explorer([model], typical(model))
    page.pin.click()
    for view in page.case.views:
        page.case.view = view
        said = " ".join([text(page.panel), *chart_texts(page.panel)])
        assert not re.search(r"\byears?\b", said.replace("table by year", ""))
        assert view in ("why", "model") or f"{risk}%" in said
    assert icon_counts(view_of(model))["counted"] == risk
    assert "1 / (1 + exp(−score))" in text(view_of(model, "model"))
    with pytest.raises(InputError, match="no time axis"):
        Case([model], horizon=5)


@pytest.mark.parametrize(
    "name",
    [
        "predict21",
        "centre",
        "powers",
        "products",
        "strata",
        "logistic",
        "own unknown",
        "treatments",
        "two_causes",
    ],
)
@settings(max_examples=6, phases=[Phase.generate])
@given(data=st.data())
def test_the_nomogram_read_by_hand_gives_the_prediction(name, data):
    model = KINDS[name]
    options = {
        name: values(each) | st.none() if each.unknown else values(each)
        for name, each in model.spec.inputs.items()
    }
    patient = data.draw(st.fixed_dictionaries(options))
    shown = view_of(model, "nomogram", **patient)
    (chart,), (said,) = charts(shown), chart_texts(shown)
    points = [int(each) for each in re.findall(r"→ (\d+) points", said)]
    assert sum(points) == pytest.approx(int(re.search(r"Total points: (\d+)", said)[1]), abs=len(points) / 2)

    labels, marked = chart["data"][2], chart["data"][-1]["x"][-1]
    percents = zip(labels["x"], labels["text"], strict=True)
    ticks = np.array(sorted((x, int(label.strip("&ltg;%"))) for x, label in percents if label.endswith("%")))
    at = np.searchsorted(ticks[:, 0], marked).clip(1, len(ticks) - 1)
    quoted = model.predict(patient)["survival" if model.spec.outcome == "all_cause" else "risk"][0]
    assert ticks[at - 1 : at + 1, 1].min() - 1 <= 100 * quoted <= ticks[at - 1 : at + 1, 1].max() + 1


def test_a_nomogram_says_what_it_holds_or_why_there_is_none():
    assert "only for ER positive: yes" in json.dumps(charts(view_of(PREDICT, "nomogram")))
    assert "depend on what is unknown: ER positive" in text(view_of(PREDICT, "nomogram", er=None))
    assert "80% from here" in json.dumps(charts(view_of(KINDS["table"], "nomogram")))


def test_a_models_page_writes_out_each_kind_of_part():
    said = text(view_of(PREDICT, "model"))
    for wanted in [
        "(Age (years) / 10)^−2",
        "−0.502 to −0.212",
        "ER negative 0.9",
        "0.204 of a yes",
        "0.095223",
    ]:
        assert wanted in said
    assert "exp(score − 0.7)" in text(view_of(KINDS["centre"], "model"))


def test_a_value_outside_one_models_limits_leaves_the_others():
    shown = view_of(["rotterdam", "predict21"], size_cm=0)
    assert "For PREDICT 2.1 (reimplemented), tumour size cannot be 0" in text(shown)
    assert "By Rotterdam" in part(shown, "pe-answer")
