"""Names, units, numbers and levels of the models' inputs."""

import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError
from explorer.cohorts.values import headers
from explorer.scoring.diseases import disease_ids, load_disease
from tests.cohorts.files import column, listed, read, workbook


def test_decimal_commas():
    assert listed(read("size;time\n0,750;12\n8,5;30\n").data["size_cm"]) == [0.75, 8.5]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("cea;size_cm\n1.234;8,5\n410;3\n", [1234, 410]),
        ('cea,size_cm\n"1,234",8.5\n410,3\n', [1234, 410]),
        ("cea;age\n1.234,5;1\n2.000;3\n", [1234.5, 2000]),
        ("cea;age\n1 234,5;1\n2'000;3\n", [1234.5, 2000]),
        ("cea;age\n1,250;1\n2;3\n", [1.25, 2]),
        ("cea,age\n1.250,1\n2,3\n", [1.25, 2]),
        ("cea;age\n1,5;1\n2.5;3\n", [1.5, 2.5]),
    ],
)
def test_thousands_and_decimals_are_told_apart(text, values):
    assert listed(read(text, disease="liver").data["cea"]) == values


def test_a_number_that_could_be_either_is_asked_about():
    text = "cea,age\n1.234,50\n410,60\n"
    assert "decimal=" in read(text, disease="liver").unclear["cea"]
    assert listed(read(text, disease="liver", decimal=",").data["cea"]) == [1234, 410]
    assert listed(read(text, disease="liver", decimal=".").data["cea"]) == [1.234, 410]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Tumour size (mm)", [80, 25]),
        ("TUMOR_SIZE_CM", [8, 2.5]),
        ("tumorSizeMm", [80, 25]),
        ("Size [cm]", [8, "25 mm"]),
        ("size", ["8 cm", "2,5cm"]),
        ("size", ["80 mm", "2.5 cm"]),
        ("size", ["5 x 8 x 3 cm", "25×10 mm"]),
    ],
)
def test_sizes_come_out_in_cm(name, values):
    assert listed(column(name, values, disease="sarcoma").data["size_cm"]) == [8, 2.5]


@pytest.mark.parametrize(
    ("disease", "values"),
    [
        ("sarcoma", [80, 25, 40]),
        ("thyroid", [8, 12, 6]),
        ("breast", [18, 25, 9]),
        (None, [80, 25, 40]),
        ("liver", ["35 mm", 4, 5]),
    ],
)
def test_sizes_that_may_be_mm_are_questioned(disease, values):
    cohort = column("size", values, disease=disease)
    assert "size_cm" not in cohort.data
    assert "units={'size_cm'" in cohort.unclear["size_cm"]
    told = column("size", values, disease=disease, units={"size_cm": "mm"})
    assert told.data["size_cm"].iloc[-1] == values[-1] / 10


def test_an_interval_needs_its_unit():
    assert "days, months or years" in column("DFI", [3, 20], disease="liver").unclear["interval_months"]
    assert listed(column("DFI (years)", [2.5], disease="liver").data["interval_months"]) == [30]


@pytest.mark.parametrize(
    "name", ["Size > 5", "Necrosis (%)", "necrosis_percent", "Margin (mm)", "Depth (mm)"]
)
@pytest.mark.parametrize("disease", ["sarcoma", "liver"])
def test_a_share_or_a_threshold_with_no_unit_is_not_the_input(name, disease):
    assert not column(name, [0, 1, 1], disease=disease).inputs


def test_classes_and_codes_in_a_number_column_are_questioned():
    assert "classes" in column("size", [1, 2, 3] * 5, disease="breast").unclear["size_cm"]
    assert "classes" in column("nodes", [0, 1] * 5, disease="breast").unclear["positive_nodes"]
    values = [0, 1, 4, 2, 11, 99]
    assert "Does 99" in column("nodes", values, disease="breast").unclear["positive_nodes"]
    told = column("nodes", values, disease="breast", levels={"positive_nodes": {99: None}})
    assert listed(told.data["positive_nodes"]) == [*values[:-1], None]


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("braf", ["Yes", "y", "TRUE", "1", "1.0", " present ", "Positive", "MUTANT", "V600E", "+"], True),
        ("braf", ["No", "n", "FALSE", "0", "absent", "neg", "Wild-type", "WT", "not detected"], False),
        ("sex", ["M", "Male", " m ", "MALE"], "male"),
        ("extension", ["None", "none", "no"], "none"),
        ("nodes", ["N1b", "pN1B", "n 1b"], "n1b"),
        ("distant_metastasis", ["M1", "pM1"], True),
        ("histology", ["Tall cell", "tall-cell", "TALL_CELL", "hobnail"], "tall_cell"),
    ],
)
def test_levels_in_any_case_and_spacing(name, spellings, value):
    assert listed(column(name, spellings, disease="thyroid").data[name]) == [value] * len(spellings)


def test_grades_and_signs():
    grades = column("grade", ["III", "G3", "g 3", "Grade III", "3.0", "IV"], disease="sarcoma")
    assert listed(grades.data["grade"]) == [3, 3, 3, 3, 3, 4]
    assert listed(column("necrosis", ["+", "-", "None"]).data["necrosis"]) == [True, False, False]
    nodes = column("primary nodes", ["N+", "N-"], disease="liver")
    assert listed(nodes.data["node_positive_primary"]) == [True, False]


def test_a_sarcoma_grade_without_a_4_is_scored_only_through_a_confirmed_mapping():
    values = ["G1", "II", "3", "?"]
    asked = column("grade", values, disease="sarcoma")
    assert "FNCLCC" in asked.unclear["grade"]
    assert "grade" not in asked.data
    assert (
        "FNCLCC"
        in column("grade", [*values, "x"], disease="sarcoma", levels={"grade": {"x": None}}).unclear["grade"]
    )
    assert "FNCLCC" in column("FNCLCC grade", [1, 4], disease="sarcoma").unclear["grade"]
    mapped = column("grade", values, disease="sarcoma", levels={"grade": {1: 2, 2: 3, 3: 4}})
    assert listed(mapped.data["grade"]) == [2, 3, 4, None]
    assert "1 as 2, 2 as 3, 3 as 4" in mapped.mappings[0]
    assert listed(column("grade", values, disease="sarcoma", levels={"grade": {}}).data["grade"]) == [
        1,
        2,
        3,
        None,
    ]
    assert listed(column("grade", values, disease="breast").data["grade"]) == [1, 2, 3, None]


def test_unknowns_are_counted():
    unknowns = ["NA", "", "unknown", "[Not Available]", "NX", "-999", "n/a", "#N/A", "?"]
    for name, known, value in [("nodes", "N0", "n0"), ("age", 50, 50), ("tert", "no", False)]:
        cohort = column(name, [known, *unknowns], disease="thyroid")
        assert listed(cohort.data[name]) == [value] + [None] * 9
        assert any("unknown in 9 rows" in note for note in cohort.notes)


@pytest.mark.parametrize(
    ("name", "header", "values", "disease"),
    [
        ("sex", "sex", [1, 2], "thyroid"),
        ("sex", "sex", [0, 1], "thyroid"),
        ("necrosis", "necrosis", [1, 2], "sarcoma"),
        ("necrosis", "necrosis", ["x", ""], "sarcoma"),
        ("necrosis", "necrosis", ["yes", "-"], "sarcoma"),
        ("necrosis", "necrosis", ["True", "False", "None"], "sarcoma"),
        ("grade", "grade", [0, 1, 2, 3], "breast"),
        ("location", "site", ["thigh", "retroperitoneum"], "sarcoma"),
        ("nodes", "nodes", ["N0", "N1"], "thyroid"),
        ("extension", "ETE", ["no", "yes"], "thyroid"),
        ("incomplete_resection", "Residual tumour", [0, 1], "thyroid"),
        ("positive_margin", "Margin", ["yes", "no"], "liver"),
    ],
)
def test_unclear_levels_are_asked_about_and_reach_no_model(name, header, values, disease):
    cohort = column(header, values, disease=disease)
    assert "levels=" in cohort.unclear[name]
    assert name not in cohort.inputs
    if name in cohort.data:
        for value in cohort.data[name]:
            with pytest.raises(InputError):
                load_disease(disease).inputs[name].encode(value, name)


def test_codes_are_read_when_told_or_keyed_in_the_name():
    told = column("sex", [1, 2], disease="thyroid", levels={"sex": {1: "male", 2: "female"}})
    assert listed(told.data["sex"]) == ["male", "female"]
    assert listed(column("Sex (1=female, 2=male)", [1, 2]).data["sex"]) == ["female", "male"]
    assert listed(column("Necrosis (0 = yes, 1 = no)", [0, 1]).data["necrosis"]) == [True, False]
    assert "“1”" in column("necrosis", [1, 2], levels={"necrosis": {2: True}}).unclear["necrosis"]


def test_text_and_impossible_numbers_are_unknown_and_named_without_being_quoted():
    cohort = read("size_cm,months,status\n3,1,dead\nask Dr Berg,2,dead\n-4,3,alive\n5,4,alive\n")
    assert listed(cohort.data["size_cm"]) == [3, None, None, 5]
    assert any("from 0 to 100 cm in 2 rows (3, 4)" in note for note in cohort.notes)
    assert "Berg" not in str(cohort.notes)


def test_a_size_that_excel_turned_into_a_date_is_not_a_number():
    cohort = explorer.read_cohort(
        workbook(Data=[["id", "size_cm"], ["a", 3], ["b", datetime.date(2020, 5, 8)]])
    )
    assert listed(cohort.data["size_cm"]) == [3, None]


@pytest.mark.parametrize(
    ("text", "disease"),
    [
        ("age,sex,size,grade,necrosis\n50,m,3,4,no", "sarcoma"),
        ("age,sex,size,nodes\n50,m,3,N1a", "thyroid"),
        ("age,size,grade,nodes\n50,3,2,0\n60,2,3,4\n55,2,3,7", "breast"),
        ("age,sex,size,cea\n50,m,3,12", "liver"),
        ("age,sex,size,grade\n50,m,3,2", None),
    ],
)
def test_the_disease_is_told_from_the_columns(text, disease):
    assert read(text).disease == disease


def test_other_columns_keep_their_names_and_gain_types():
    cohort = read(
        "Ward,My risk,code,stage\nNorth,12%,007,1\nnorth ,50%,010,4a\nNA,-999,3,2\n", outcomes=False
    )
    assert {name: listed(values) for name, values in cohort.data.items()} == {
        "Ward": ["North", "North", None],
        "My risk": [0.12, 0.5, None],
        "code": ["007", "010", "3"],
        "stage": ["1", "4a", "2"],
    }


def test_columns_can_be_mapped_and_unmapped():
    text = "size_cm,Diam,marker\n1,8,5\n"
    data = read(text, columns={"size_cm": "diam", "psa": "marker"}).data
    assert data.iloc[0].to_dict() == {"size_cm (as given)": 1, "size_cm": 8, "psa": 5}
    assert "size_cm" not in read(text, columns={"size_cm": None}).data
    with pytest.raises(InputError, match="no column 'width'"):
        read(text, columns={"size_cm": "width"})
    with pytest.raises(InputError, match="no column is read as 'sex'"):
        read(text, levels={"sex": {1: "male"}})


@pytest.mark.parametrize("disease", disease_ids())
def test_no_name_fits_two_inputs(disease):
    forms = [
        form for name, spec in load_disease(disease).inputs.items() for form in headers.forms_of(name, spec)
    ]
    assert len(forms) == len(set(forms))


@given(
    st.lists(st.tuples(st.integers(1, 400), st.integers(0, 9999), st.booleans()), min_size=1, max_size=12),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), (";", ".")]),
    st.sampled_from([("yes", "no"), ("Dead", "Alive"), ("1", "0")]),
)
def test_any_dialect_gives_the_numbers_that_were_saved(rows, dialect, spelling):
    table = pd.DataFrame(
        [(size / 10, time / 100, spelling[not died]) for size, time, died in rows],
        columns=["Size (cm)", "Follow-up (months)", "Status"],
    )
    vouched = {"levels": {"size_cm": {}}, "unknown": {"Follow-up (months)": []}, "repeats": "keep"}
    data = read(table.to_csv(sep=dialect[0], decimal=dialect[1], index=False), **vouched).data
    assert data["size_cm"].tolist() == table["Size (cm)"].tolist()
    assert data["time"].tolist() == (table["Follow-up (months)"] / 12).tolist()
    assert data["event"].tolist() == [died for _, _, died in rows]


def test_spellings_of_one_level_in_a_column_that_no_model_reads():
    smoker = column("smoker", ["Yes", "Yes", "y", "TRUE", "No", "No", "n", "?"])
    assert listed(smoker.data["smoker"]) == ["Yes"] * 4 + ["No"] * 3 + [None]
    sex = column("Sex", ["Male", "Male", "M", "F", "F", "female", "other"], disease="sarcoma")
    assert listed(sex.data["Sex"]) == ["Male"] * 3 + ["F"] * 3 + ["other"]
    assert listed(column("class", ["M", "Male", "N", "No"]).data["class"]) == ["M", "Male", "N", "No"]
