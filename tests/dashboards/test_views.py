"""What the views of one patient say."""

import json
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import explorer
from explorer import load_model
from explorer.figures.patient import words
from explorer.formats import percent, whole
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from tests.dashboards.cases import STORED, models_of_every_kind, settings_of, typical, view_of
from tests.dashboards.reading import chart_texts, charts, html, part, rows, text
from tests.scoring.made_up import every_completion, mixed

KINDS = models_of_every_kind()
LINE_UPS = {id: load_disease(id).models for id in disease_ids()} | {
    name: [model] for name, model in KINDS.items() if not model.spec.disease
}


def case_of(name):
    return Case([load_model(model) for model in LINE_UPS[name]])


@pytest.mark.parametrize("name", LINE_UPS)
@settings(max_examples=4, phases=[Phase.generate])
@given(data=st.data())
def test_every_view_draws_for_any_patient_in_a_readers_words(name, data):
    case = case_of(name)
    case.update(**data.draw(settings_of(case)))
    codes = {str(code) for each in case.inputs.values() for code in each.choices} | set(case.inputs)
    for view in case.views:
        case.view = view
        shown = case_views.blocks(case)
        said = " ".join([text(shown), *chart_texts(shown)])
        if view != "reclassification":
            assert "pe-error" not in html(shown)
        assert not re.search(r"\b(nan|None|1 are|1 have|(\w+ than \d+) to \2)\b", said)
        assert not [code for code in codes if "_" in code and code in said]
        assert "–" not in [cell for row in rows(shown) for cell in row]


@settings(max_examples=25)
@given(st.floats(0.5, 14), st.sampled_from([1.0, 5.0, 7.5, 10.0]))
def test_sentence_icons_bar_table_and_curve_all_give_what_predict_gives(size, horizon):
    sam, shown = load_model("sam"), view_of("sam", horizon=horizon, size_cm=size)
    row = sam.predict(typical(sam, size_cm=size), horizon).iloc[0]
    count = whole(row["survival"])
    assert f"Of 100 people like this, {count} have not died" in text(shown)
    assert html(shown).count('<i class="pe-counted"') == count + 1  # one is the legend's
    assert f'<b style="width:{count}%">' in html(shown)
    assert f"{count}% ({percent(row['low'])} to {percent(row['high'])})" in rows(shown)[1]
    curve = next(trace for trace in charts(shown)[0]["data"] if trace.get("name") == sam.title)
    assert curve["y"][curve["x"].index(horizon)] == row["survival"]


@pytest.mark.parametrize("name", [name for name, each in KINDS.items() if each.spec.curve])
def test_every_figure_and_picture_says_what_it_assumes(name):
    model = KINDS[name]
    proviso, assumption = words.proviso(model), model.spec.assumption
    if model.spec.outcome == "all_cause":
        assert not proviso
        assert "anything else" not in text(view_of(model))
        return
    for view in ("result", "share"):
        shown = view_of(model, view)
        assert proviso in part(shown, "pe-icons")
        assert proviso in part(shown, "pe-glance")
        assert model.spec.competing or assumption in part(shown, "pe-answer")
    for view in ("result", "what_if", "nomogram", "share"):
        for chart in charts(view_of(model, view, pinned={})):
            picture = json.dumps(chart)
            assert proviso[:30] in picture or assumption[:30] in picture


def test_each_outcome_has_its_own_words():
    assert "are free of recurrence" in text(view_of("pittsburgh"))
    assert "alive" not in text(view_of("pittsburgh"))
    overall = load_model(mixed(0).fields() | {"endpoint": "overall survival"})
    assert re.search(r"like this, \d+ are alive", text(view_of(overall)))
    fine_gray = KINDS["fine_gray"]
    risk = fine_gray.predict(typical(fine_gray))["risk"][0]
    assert f"like this, {whole(risk)} have had the event" in text(view_of(fine_gray))


def test_the_extremes_and_a_count_of_one_are_good_english():
    said = [text(view_of("sam", size_cm=size)) for size in (28, 30, 100)]
    assert "like this, 1 has not died" in said[1] + said[0]
    assert "like this, fewer than 1 has not died" in said[2]
    assert [percent(p) for p in (0, 0.004, 0.996, 1)] == ["0%", "<1%", ">99%", "100%"]


@pytest.mark.parametrize("change", ["recalibrated", "edited"])
def test_a_changed_model_says_so_in_every_view_and_picture(change):
    model = load_model(load_model(STORED / "format-1" / f"{change}.toml").fields() | {"name": "Plain"})
    case = Case([model, load_model(load_disease(model.spec.disease).models[1])])
    case.update(pinned=case.patient, rows=model.id, ratio=0.7)
    for view in case.views:
        case.view = view
        *shown, _ = case_views.blocks(case)
        assert f"Plain, {change}" in text(shown)
        assert all(f"Plain, {change}" in json.dumps(chart) for chart in charts(shown))
        if view in ("result", "model", "share"):
            assert "not the model as its authors gave it" in text(shown)


def test_why_does_not_depend_on_units_and_a_point_score_keeps_its_points():
    fields = mixed(0).fields()
    fields["inputs"]["dose"]["possible"] = [0, 4000]
    fields["sums"]["score"][0]["coefficient"]["value"] /= 1000
    tables = [rows(view_of(mixed(0), "why", dose=3)), rows(view_of(load_model(fields), "why", dose=3000))]
    assert [row[1:3] for row in tables[0]] == [row[1:3] for row in tables[1]]
    assert ["Tumour size: 10 cm against the average, 7.2 cm", "+0.27"] in [
        row[:2] for row in rows(view_of("sam", "why"))
    ]
    assert [row[1] for row in rows(view_of("sin", "why"))[1:]] == ["1", "0", "1", "2"]


@settings(max_examples=25)
@given(data=st.data())
def test_the_models_disagree_exactly_when_their_figures_are_ten_points_apart(data):
    case = case_of("thyroid")
    case.patient = case.defaults | {
        name: value for name, value in data.draw(settings_of(case))["patient"].items() if value is not None
    }
    figures = [whole(model.predict(case.patient)["survival"][0]) for model in case.visible_models]
    gap, said = max(figures) - min(figures), text(case_views.blocks(case))
    assert ("The models disagree" in said) == (gap >= 10)
    assert gap < 2 or f"{gap} points apart" in said


def test_only_what_is_comparable_is_compared():
    liver = text(view_of(["pittsburgh", "fong"], bilobar=True))
    assert not re.search("agree|apart|differ|middle", liver)
    other = load_model(load_model("sin").fields() | {"endpoint": "overall survival", "outcome": "all_cause"})
    shown = view_of(["sam", other], size_cm=20)
    assert "not compared" in text(shown)
    assert "apart" not in text(shown)
    titles = [chart["layout"]["yaxis"]["title"]["text"] for chart in charts(shown)]
    assert titles == ["Sarcoma-specific survival", "Overall survival"]
    case = case_of("thyroid")
    case.use_preset("RSS1 and RSS2 disagree")
    assert "The groups differ: high risk by RSS1 and low risk by RSS2" in text(case_views.blocks(case))


def test_an_unknown_input_gives_a_range_and_is_named():
    said = text(view_of("sam", vascular_invasion=None))
    assert re.search(r"like this, between \d+ and 72 have not died.*vascular invasion is unknown", said)


@pytest.mark.parametrize("two_causes", [False, True])
@pytest.mark.parametrize("unknown", [["smoker"], ["site", "male"], ["dose", "count"]])
def test_what_if_spans_what_the_unknown_inputs_could_be(two_causes, unknown):
    model = mixed(1, two_causes)
    a = typical(model, old=True)
    b = typical(model) | dict.fromkeys(unknown)
    quoted = "risk" if two_causes else "survival"

    def counts(patients):
        return model.predict(patients)[quoted].map(whole)

    def span(values, form):
        return " to ".join(dict.fromkeys(form(end) for end in (values.min(), values.max())))

    def signed(points):
        return f"{points:+d}".replace("-", "−") if points else "0"

    each_b = every_completion(model, b)
    found = rows(view_of(model, "what_if", pinned=a, **b))
    assert found[1][2].startswith(span(model.predict(each_b)[quoted], percent))
    assert found[1][3].startswith(span(counts(each_b) - counts(a)[0], signed) + " point")
    alone = next(row for row in found if row[0] == "old: yes")
    assert alone[-2].startswith(span(counts(each_b.assign(old=True)) - counts(each_b), signed) + " point")


def test_what_if_shows_both_patients_and_sins_step():
    pair, sweep = charts(view_of(["sam", "sin"], "what_if", pinned={}, size_cm=6))
    assert {"Patient A", "Patient B"} <= {trace.get("name") for trace in pair["data"]}
    sin = next(trace for trace in sweep["data"] if trace.get("name") == "SIN")
    assert [x for x, y, after in zip(sin["x"], sin["y"], sin["y"][1:], strict=False) if y != after] == [8]


def test_pittsburgh_is_dashed_and_unquoted_before_year_3_and_grade_6_has_no_curve():
    early = view_of("pittsburgh", horizon=2)
    assert "no figure is quoted" in part(early, "pe-answer")
    dashed = [each for each in charts(early)[0]["data"] if each.get("line", {}).get("dash") == "dash"]
    assert [(each["x"][0], each["x"][-1]) for each in dashed] == [(0, 3)]
    withheld = view_of("pittsburgh", positive_margin=True)
    assert "grade 6" in text(withheld)
    assert not charts(withheld)


@pytest.mark.parametrize(("disease", "by"), [("thyroid", "group"), ("sarcoma", "group"), ("sarcoma", "risk")])
def test_the_reclassification_table_is_the_librarys(disease, by):
    case = case_of(disease)
    case.update(view="reclassification", by=by)
    cohort, shown = explorer.load_example(case.disease.example), case_views.blocks(case)
    report = explorer.validate(cohort, [case.rows, case.columns], case.horizon, resamples=0)
    expected = report.moves(case.columns, by=by).counts.total.ravel().tolist()
    counts = [int(count) for count in re.findall(r'pe-count">(\d+)', html(shown))]
    assert counts[: len(expected)] == expected
    assert html(shown).count("pe-marked") == 1
    assert "simulated" in text(shown)
    assert counts[len(expected) :] == ([203, 68, 3, 23, 55, 12] if disease == "thyroid" else [])


def test_statuses_are_said_part_by_part_and_a_models_page_has_its_known_errors():
    assert "Weights: published . Centring: partly assumed , partly derived ." in text(view_of("sam"))
    for wanted in ["0.4512 derived", "Iwatsuki", "the text says 263", "baseline ± 0.06"]:
        assert wanted in text(view_of("pittsburgh", "model"))


def test_a_score_shows_enough_digits_to_explain_its_group():
    macis = load_model("macis")
    assert [words.score_text(macis, score) for score in (5.996, 6, 6.5)] == ["5.996", "6.00", "6.50"]
