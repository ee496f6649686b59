"""Saving, loading, editing, and what a faulty file is told."""

import json
from pathlib import Path

import pandas as pd
import pytest

from explorer import InputError, load_model
from explorer.analysis.seen_patients import seen_in_each_fit
from explorer.cohorts.cohort import Cohort
from explorer.scoring.catalog import MAX_BYTES, model_from_bytes, model_ids
from explorer.scoring.catalog_files import BUILT_IN
from explorer.scoring.diseases import disease_ids, load_disease
from tests.scoring.patients import SARCOMA

STORED = Path(__file__).parents[1] / "stored"


def edited(id, old, new):
    text = (BUILT_IN / "models" / f"{id}.toml").read_text(encoding="utf-8")
    assert old in text
    return model_from_bytes(text.replace(old, new, 1).encode())


@pytest.mark.parametrize("id", model_ids())
def test_a_saved_model_is_the_same_model_and_needs_no_catalog(id, tmp_path):
    model = load_model(id)
    model.save(tmp_path / "mine.toml")
    assert load_model(tmp_path / "mine.toml").fields() == model.fields()
    assert isinstance(model.fields()["inputs"], dict)


@pytest.mark.parametrize("path", sorted(STORED.glob("format-*/*.toml")), ids=lambda path: path.stem)
def test_files_saved_by_every_release_give_the_numbers_they_gave(path):
    stored = json.loads((path.parent / "predictions.json").read_text())[path.stem]
    found = load_model(path).predict(pd.DataFrame(stored["patients"]))
    for name, expected in stored["expected"].items():
        assert [None if pd.isna(value) else value for value in found[name]] == pytest.approx(expected)


def test_figures_typed_into_a_copy_change_the_result():
    mine = edited("sam", "ratio = 3.43", "ratio = 2.0")
    assert mine.predict(SARCOMA)["survival"][0] == pytest.approx(
        0.79 ** (2.7462 * (2 / 3.43) ** 0.35), abs=1e-4
    )


def test_a_file_saved_by_notepad_opens():
    text = load_model("sam").to_toml().replace("\n", "\r\n")
    assert model_from_bytes(text.encode("utf-8-sig")).fields() == load_model("sam").fields()


@pytest.mark.parametrize(
    ("id", "old", "new", "message"),
    [
        ("sam", "ratio = 1.47", "ration = 1.47", r"sums\.score\[2\]\.ration: there is no such field"),
        ("sam", "ratio = 1.47", "ratio = -1", r"sums\.score\[2\]: ratio must be above 0"),
        ("sam", "ratio = 1.47", 'ratio = "__import__(1)"', r"sums\.score\[2\]\.ratio\.value"),
        ("sam", "ratio = 1.47", "ratio = nan", r"sums\.score\[2\]\.ratio\.value"),
        ("sam", "ratio = 1.47", "ratio = 1,47", r"valid TOML.*line \d+"),
        ("sam", 'input = "size_cm"', 'input = "size"', r"sums\.score\[1\]\.input: size is not"),
        ("sam", 'input = "size_cm"', 'input = "size_cm"\nform = "log"', "no logarithm"),
        ("sam", '["deep"]', '["Deeper"]', r"sums\.score\[5\]\.when\.depth"),
        ("sam", "necrosis = true", "necrosis = { above = 0 }", "true or false"),
        (
            "sam",
            'status = "derived"\nnote = "The paper',
            'note = "The paper',
            r"curve\.status: this field is required",
        ),
        ("sam", "[0.83, 0.79]", "[0.79, 0.83]", "curve: baseline survival cannot rise"),
        ("sam", "[0.83, 0.79]", "[83, 79]", r"curve\.baseline\[1\]"),
        ("sam", "times = [5, 10]", "times = [5]", "curve: baseline needs one"),
        ("sam", "times = [5, 10]", "times = [1826, 3652]", r"curve\.times\[1\]: .* 200"),
        ("sam", "horizon = 10", "horizon = 12", "horizon: the curve ends at 10"),
        ("sam", "below = 0.40", "above = 0.40", r"groups\[1\]\.when\.survival: list the groups worst first"),
        ("sam", "below = 0.40", "below = 0.90", r"groups\[2\]\.when: no patient can reach"),
        ("sam", "format = 2", "format = 3", "newer"),
        ("sam", '"location"]', '"site"]', "inputs: site"),
        ("sin", 'name = "low", ', 'name = "high", ', "groups: give two or more"),
        ("sin", "low = ", "lowest = ", r"outcomes\[1\]\.by_group"),
        ("rotterdam", "[0, 1, 9]", "[0, 9]", "3 or more increasing knots"),
    ],
)
def test_a_faulty_file_is_told_its_field(id, old, new, message):
    with pytest.raises(InputError, match=message):
        edited(id, old, new)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "format"), (b"\xff\xfe\x00", "UTF-8"), (b"#" * (MAX_BYTES + 1), "limit")],
    ids=["empty", "binary", "huge"],
)
def test_what_is_not_a_model_file_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        model_from_bytes(data)


def test_an_unknown_id_lists_the_known_ones():
    with pytest.raises(InputError, match="sam, sin"):
        load_model("spam")


@pytest.mark.parametrize("id", disease_ids())
def test_every_preset_is_a_possible_patient(id):
    disease = load_disease(id)
    defaults = {name: known.default for name, known in disease.inputs.items()}
    for preset in disease.presets:
        assert set(preset.values) <= set(defaults)
        assert "unknown" not in load_model(disease.models[0]).predict(defaults | preset.values)["note"][0]


def test_a_stored_digest_of_inputs_still_knows_its_patients():
    folder = STORED / "format-2"
    patients = pd.DataFrame(
        json.loads((folder / "predictions.json").read_text())["short_stratum"]["patients"]
    )
    ((_, seen),) = seen_in_each_fit(load_model(folder / "short_stratum.toml").spec, Cohort(patients))
    assert seen.all()
