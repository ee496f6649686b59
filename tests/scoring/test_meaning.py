"""What a model says of itself: its outcome kind, its changes, its cautions and its explanation."""

import math
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import InputError, load_model
from explorer.scoring.catalog import model_from_bytes, model_from_fields, model_ids
from explorer.scoring.inputs import typed_number
from tests.scoring.made_up import ABOUT, ASSUMED, term
from tests.scoring.patients import SARCOMA, predict

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.mark.parametrize(
    ("file", "outcome", "changes", "fitted"),
    [
        ("fine_gray", "real_world", [], "ranking"),
        ("cox_net", "net", [], "ranking"),
        ("built", "all_cause", [], "ranking"),
        ("recalibrated", "all_cause", ["recalibrated"], "curve"),
        ("edited", "net", ["edited"], None),
        ("ajcc8", "net", [], "curve"),
    ],
)
def test_format_1_opens_with_its_meaning(file, outcome, changes, fitted):
    spec = load_model(FORMAT_1 / f"{file}.toml").spec
    assert (spec.outcome, [change.kind for change in spec.changes]) == (outcome, changes)
    assert (spec.development and spec.development.fitted) == fitted


def test_a_curve_that_format_1_anchored_is_called_anchored_and_not_edited():
    fields = tomllib.loads((FORMAT_1 / "ajcc8.toml").read_text(encoding="utf-8"))
    note = "Cox fit on 364 patients of mine.csv (38 events). IVA, IVB share one curve."
    fields["curve"] |= {"note": note, "fitted_on": "mine.csv"}
    [change] = load_model(fields).changes
    assert change.kind == "anchored"
    assert change.text == "Its risks were fitted on 364 patients of mine.csv (38 events)."


@pytest.mark.parametrize("id", ["sam", "pittsburgh", "ajcc8", "ata2015", "macis", "rotterdam"])
def test_a_released_copy_of_a_built_in_model_means_what_it_does_today(id):
    fields = {"outcome", "assumes", "event", "event_free", "applies", "point_score", "changes"}
    old, new = load_model(FORMAT_1 / f"{id}.toml").spec, load_model(id).spec
    assert old.model_dump(include=fields) == new.model_dump(include=fields)


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.toml")), ids=lambda path: path.stem)
def test_a_migrated_file_keeps_its_words_and_saves_whole(path):
    model, released = load_model(path), tomllib.loads(path.read_text(encoding="utf-8"))
    for field in ("name", "notes", "eligible", "summary", "citation", "inputs", "sums", "groups", "cautions"):
        assert model.fields().get(field) == released.get(field)
    assert model_from_bytes(model.to_toml().encode()).fields() == model.fields()


@given(st.data())
def test_a_damaged_model_file_opens_or_is_refused(data):
    text = bytearray((FORMAT_1 / "fine_gray.toml").read_bytes())
    at = data.draw(st.integers(0, len(text) - 1))
    text[at : at + data.draw(st.integers(1, 40))] = data.draw(
        st.sampled_from([b"", b"9", b"\xff", b"[", b"\n"])
    )
    try:
        model = model_from_bytes(bytes(text))
    except InputError:
        return
    assert len(model.predict({})) == 1


@pytest.mark.parametrize("field", ["notes", "curve", "sums", "inputs", "endpoint", "citation", "disease"])
@pytest.mark.parametrize("value", [3, [3], {"fitted_on": 3, "score": [3]}])
def test_a_field_of_the_wrong_type_is_refused_in_format_1_too(field, value):
    fields = tomllib.loads((FORMAT_1 / "ajcc8.toml").read_text(encoding="utf-8"))
    with pytest.raises(InputError):
        load_model(fields | {field: value})


@pytest.mark.parametrize("id", model_ids())
def test_only_a_model_that_counts_every_death_says_alive(id):
    spec = load_model(id).spec
    assert ("alive" in spec.event_free) == (spec.outcome == "all_cause")
    assert bool(spec.assumption) == (spec.outcome != "all_cause")


def test_overall_survival_says_alive_without_being_told():
    assert clotting(endpoint="Overall survival").spec.event_free == "are alive"


def test_a_copy_edited_by_hand_no_longer_passes_for_its_authors():
    text = load_model("sam").to_toml()
    assert model_from_bytes(text.encode()).credit == load_model("sam").spec.citation
    edited = model_from_bytes(text.replace("3.43", "2.5").encode())
    assert edited.title == "SAM (reconstructed), edited"
    assert edited.credit.startswith("Edited by a user")


@pytest.mark.parametrize(
    ("id", "patient", "words"),
    [
        ("ajcc8", {"age": 40, "distant_metastasis": True}, "stage III"),
        ("fong", {"extrahepatic": True}, "extrahepatic disease"),
        ("fong", {"positive_margin": True}, "positive margin"),
    ],
)
def test_a_group_that_understates_the_risk_is_cautioned(id, patient, words):
    assert words in predict(id, **patient)["note"]
    assert words not in predict(id)["note"]


def test_ata_says_that_there_is_a_newer_system():
    assert "newer system" in predict("ata2015")["note"]


def clotting(scale=1.0, origin=0.0, means=True, **fields):
    """Prothrombin time in any unit and from any origin, beside bilirubin."""
    typical = 11 * scale + origin
    inputs = {
        "protime": {"kind": "number", "label": "Time", "possible": [-1e6, 1e6], "default": typical},
        "bilirubin": {"kind": "number", "label": "Bilirubin", "possible": [0, 50], "default": 3},
    }
    terms = [term(0.25 / scale, input="protime"), term(0.1, input="bilirubin")]
    if means:
        terms = [each | {"mean": mean} for each, mean in zip(terms, (typical, 3), strict=True)]
    curve = {"times": [5], "baseline": [0.7]} | ASSUMED
    return load_model(ABOUT | {"inputs": inputs, "sums": {"score": terms}, "curve": curve} | fields)


@given(st.floats(0.01, 100), st.floats(-50, 50), st.booleans())
def test_shares_do_not_depend_on_units(scale, origin, means):
    found = clotting(scale, origin, means).explain({"protime": 12 * scale + origin, "bilirubin": 20})
    assert found["points"].tolist() == pytest.approx([0.25, 1.7], abs=1e-6)
    assert found["share"].tolist() == pytest.approx([0.25 / 1.95, 1.7 / 1.95], abs=1e-6)


def test_points_are_the_log_hazard_against_the_typical_patient_or_a_chosen_one():
    sam = load_model("sam")
    assert math.exp(sam.explain(SARCOMA)["points"].sum()) == pytest.approx(2.746, abs=5e-4)
    against = sam.explain(SARCOMA, reference=SARCOMA | {"grade": 3}).query("kind == 'term'")
    assert against.set_index("input")["share"].to_dict() == dict.fromkeys(SARCOMA, 0) | {"grade": 1}


@pytest.mark.parametrize("id", ["sin", "fong", "rss1", "rss2", "macis", "pittsburgh"])
def test_a_point_score_keeps_its_points(id):
    model = load_model(id)
    patient = {name: input_spec.default for name, input_spec in model.spec.inputs.items()}
    assert model.explain(patient)["points"].sum() == pytest.approx(model.predict(patient)["score"][0])


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("9 cm", 9),
        ("9CM", 9),
        (" 12,5 ", 12.5),
        ("0,125", 0.125),
        ("−.5", -0.5),
        ("1 200", 1200),
        ("1e2", 100),
    ],
)
def test_a_typed_number_is_read(text, number):
    assert typed_number(text, "cm") == number


@pytest.mark.parametrize("text", ["9 mm", "1,200", "nan", "inf", "1e999", "", "1.2.3", "1_0"])
def test_what_is_not_plainly_one_number_is_refused(text):
    with pytest.raises(InputError):
        typed_number(text, "cm")


def test_a_form_is_told_its_fault_by_the_rows_label():
    fields = load_model("sam").fields()
    fields["sums"]["score"][1]["ratio"]["value"] = -1
    with pytest.raises(InputError, match=r"correcting\. “Necrosis”: ratio must be above 0"):
        model_from_fields(fields)
