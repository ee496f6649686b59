"""Scored rows, safe files, templates, and the Python that repeats a reading."""

import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError
from explorer.cohorts import scored
from explorer.cohorts.io import export
from explorer.cohorts.scored import scored_file
from explorer.scoring.diseases import disease_ids, load_disease
from tests.cohorts.files import CLEAN, listed, read

TEXT = """\
id,Size (mm),grade,necrosis,vascular invasion,depth,site,months,status
007,100,IV,yes,no,deep,thigh,12,dead
008,100,IV,yes,no,deep,thigh,-1,dead
009,10,0,IV,yes,no,deep,thigh,12,dead
010,30,2,no,no,superficial,trunk,40,alive
"""


def cells_of(data):
    return [cell for row in openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows() for cell in row]


def test_every_row_comes_back_as_given_with_its_scores():
    scored = explorer.score_cohort(read(TEXT).where(depth="deep"))
    assert listed(scored["id"]) == ["007", "008", "009", "010"]
    assert listed(scored["Size (mm)"]) == ["100", "100", "10", "30"]
    assert listed(scored["sam_survival_10y"].round(4))[:3] == [0.5235, 0.5235, None]
    assert listed(scored["sin_group"]) == ["high", "high", None, "low"]
    assert listed(scored["left_out"]) == [
        None,
        "follow-up is negative (event)",
        "a row of 10 cells under 9 column names",
        "restricted to depth = deep",
    ]


def test_a_file_without_outcomes_is_scored_and_an_unclear_input_stops_only_its_model():
    scored = explorer.score_cohort(read("size,grade,necrosis,vascular invasion\n10,3,yes,no\n"))
    assert (scored["sin_score"][0], listed(scored["sam_score"])) == (2, [None])
    assert "FNCLCC" in scored["sam_note"][0]


def test_an_example_is_scored_as_predict_scores_it():
    cohort = explorer.load_example("gbsg").where(grade=3)
    expected = explorer.load_model("rotterdam").predict(cohort.data, 3)["survival"]
    assert explorer.score_cohort(cohort, horizon=3)["rotterdam_survival_3y"].equals(expected)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_scored_file_reads_back(kind, tmp_path):
    cohort = read(TEXT.replace("009,10,0,", "009,10,"))
    explorer.score_cohort(cohort, path=tmp_path / f"scored.{kind}")
    again = explorer.read_cohort(tmp_path / f"scored.{kind}")
    columns = ["time", "event", *cohort.inputs]
    pd.testing.assert_frame_equal(again.data[columns], cohort.data[columns])
    assert listed(again.data["id"]) == ["007", "009", "010"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1+1}", "<img src=x onerror=alert(1)>"])
def test_formulas_stay_text(text):
    scored = explorer.score_cohort(read(f"size_cm,necrosis,{text}\n3,no,{text}\n"))
    found = [cell for cell in cells_of(scored_file(scored, "xlsx")) if cell.value == text]
    assert [cell.data_type for cell in found] == ["s", "s"]
    lines = scored_file(scored, "csv").decode("utf-8-sig").splitlines()
    assert [line.split(",")[2] for line in lines] == [f"'{text}" if text[0] in "=+-@" else text] * 2


@given(st.lists(st.text('=+-@ \tA1(),"', min_size=1), min_size=1, max_size=5))
def test_no_csv_cell_can_start_a_formula(texts):
    data = export.to_csv(pd.DataFrame({"text": texts, "number": -1.5}))
    back = pd.read_csv(io.BytesIO(data), dtype={"text": str}, keep_default_na=False)
    assert [text.removeprefix("'") for text in back["text"]] == texts
    assert not any(text.lstrip().startswith(("=", "@", "+A", "-A", "+(", "-(")) for text in back["text"])
    assert set(back["number"]) == {-1.5}


def test_a_table_too_large_for_a_workbook_is_refused_at_once():
    with pytest.raises(InputError, match="CSV instead"):
        export.to_xlsx(pd.DataFrame(0, index=range(700_000), columns=list("abc")))


@pytest.mark.parametrize("disease", disease_ids())
def test_a_filled_template_reads_back_unaided(disease):
    inputs = load_disease(disease).inputs
    book, filled = openpyxl.load_workbook(io.BytesIO(explorer.cohort_template(disease))), io.BytesIO()
    for status in range(3):
        book["Patients"].append([f"P{status}", 18, status, *(spec.default for spec in inputs.values())])
    book.save(filled)
    cohort = explorer.read_cohort(filled.getvalue())
    assert (cohort.disease, cohort.unclear, listed(cohort.data["event"])) == (disease, {}, [0, 1, 2])
    assert cohort.data.iloc[0].to_dict() == {"time": 1.5, "event": 0, "Patient ID": "P0"} | {
        name: spec.default for name, spec in inputs.items()
    }
    with pytest.raises(InputError, match="no patients"):
        explorer.read_cohort(explorer.cohort_template(disease))


def test_the_python_lines_make_the_same_cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Ann's.csv").write_text(TEXT.replace("IV", "III").replace("months", "time"))
    own = explorer.read_cohort("Ann's.csv", time_unit="days", levels={"grade": {2: 3, 3: 4}}).where(
        size_cm={"above": 5}
    )
    for cohort in (own, explorer.load_example("gbsg").where(grade=[2, 3])):
        names = {"explorer": explorer}
        exec(cohort.to_python(), names)
        pd.testing.assert_frame_equal(names["cohort"].data, cohort.data)


@pytest.mark.parametrize("cells", [1, 70, 200])
def test_pieces_add_up_to_the_whole_file(cells, monkeypatch):
    header, *rows = CLEAN.splitlines()
    lines = [header, "P0,1,2", *rows, "P4,3,,no,deep,-1,dead", header, "P5,3.5,2,no,deep,9,alive", "Total"]
    cohort = read("\n".join(lines) + "\n").where(depth="deep")
    monkeypatch.setattr(scored, "PIECE_CELLS", cells)
    whole = scored_file(explorer.score_cohort(cohort, ["sam", "sin"], 5), "csv")
    joined = b"".join(scored.scored_pieces(cohort, ["sam", "sin"], 5))
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(joined)), pd.read_csv(io.BytesIO(whole)), rtol=1e-12)


def test_a_column_that_only_shares_an_inputs_name_is_not_scored_as_that_input():
    cohort = explorer.load_example("rotterdam")
    assert explorer.score_cohort(cohort, "predict21")["predict21_risk_10y"].isna().all()
    found = {each.model.id: each for each in scored.coverage(cohort)}
    assert {"er", "chemotherapy"} <= set(found["predict21"].absent)
    assert found["rotterdam"].scored == len(cohort.data)
