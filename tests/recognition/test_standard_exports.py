"""Made-up patients in the layouts of standard exports, and the public files as they are."""

import pandas as pd
import pyreadstat
import pytest

import explorer
from explorer.cohorts.values.questions import Question
from tests.cohorts.files import listed, read


def outcome(cohort, per_year):
    return [(round(time * per_year), event) for time, event in cohort.data[["time", "event"]].to_numpy()]


def offered(source):
    with pytest.raises(Question) as asked:
        explorer.read_cohort(source)
    return [explorer.read_cohort(source, **answer.keywords) for answer in asked.value.answers]


@pytest.mark.parametrize(
    "header",
    [
        "case_submitter_id,vital_status,days_to_death,days_to_last_follow_up,age_at_diagnosis,treatment_type",
        "cases.submitter_id,demographic.vital_status,demographic.days_to_death,"
        "diagnoses.days_to_last_follow_up,diagnoses.age_at_diagnosis,treatments.treatment_type",
    ],
)
def test_gdc(header):
    patients = ["A,Dead,500,'--,21915", "B,Alive,'--,800,14610", "C,Dead,700,90,29220"]
    cohort = read("\n".join([header, *(f"{each},{kind}" for each in patients for kind in ("Drug", "Beam"))]))
    assert outcome(cohort, 365.25) == [(500, 1), (800, 0), (700, 1)]
    assert (listed(cohort.data["age"]), cohort.unclear, cohort.warnings) == ([60, 40, 80], {}, ())


def test_cbioportal_offers_each_pair():
    text = (
        "#Patient Identifier\tOverall Survival Status\tOverall Survival "
        "(Months)\tDisease Free Status\tDisease Free\n"
        "#STRING\tSTRING\tNUMBER\tSTRING\tNUMBER\n#1\t1\t1\t1\t1\n"
        "PATIENT_ID\tOS_STATUS\tOS_MONTHS\tDFS_STATUS\tDFS_MONTHS\n"
        "A\t1:DECEASED\t30\t1:Recurred/Progressed\t11\nB\t0:LIVING\t50\t0:DiseaseFree\t50\n"
    )
    found = {cohort.endpoint: outcome(cohort, 12) for cohort in offered(text.encode())}
    assert found == {"overall survival": [(30, 1), (50, 0)], "disease-free survival": [(11, 1), (50, 0)]}
    assert outcome(read(text, time="DFS_MONTHS"), 12) == [(11, 1), (50, 0)]


def test_seer():
    cohort = read(
        "Patient ID,Age recode with single ages and 85+,CS tumor size (2004-2015),"
        "Regional nodes positive (1988+),Survival months,Vital status recode (study cutoff used)\n"
        "11,61 years,025,02,0040,Alive\n12,85+ years,999,98,0007,Dead\n13,47 years,992,00,0101,Alive\n"
        "14,50 years,030,01,Unknown,Dead\n"
    )
    assert outcome(cohort, 12) == [(40, 0), (7, 1), (101, 0)]
    assert listed(cohort.data["size_cm"]) == [2.5, None, None]
    assert cohort.data["size_cm (at most)"][2] == pytest.approx(2)
    assert listed(cohort.data["positive_nodes"]) == [2, None, 0]
    assert (listed(cohort.data["age (at least)"]), cohort.unclear) == ([None, 85, None], {})


def test_redcap():
    cohort = read(
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,age,fu_months,death\n"
        "1,,,NASK,12,1\n1,visit,1,,,\n2,,,60,30,0\n3,,,71,44,NI\n"
    )
    assert (outcome(cohort, 12), listed(cohort.data["age"])) == ([(12, 1), (30, 0)], [None, 60])
    assert cohort.exclusions["kind"].tolist() == ["repeat", "status"]


def test_castor():
    cohort = read(
        "Participant Id;Participant Status;Site Abbreviation;Participant Creation Date;age;"
        "date_surgery;date_last_seen;date_death\n"
        "1;Completed;A;19-05-2021;-99;13-01-2015;20-01-2015;23-01-2015\n"
        "2;Not Set;A;20-05-2021;55;13-01-2015;02-02-2015;01-01-2996\n"
        "3;Not Set;A;20-05-2021;62;13-01-2015;12-02-2015;\n"
    )
    assert outcome(cohort, 365.25) == [(10, 1), (20, 0), (30, 0)]
    assert listed(cohort.data["age"]) == [None, 55, 62]


def test_adtte():
    text = (
        "USUBJID,PARAMCD,PARAM,AVAL,CNSR\n"
        "S1,OS,Overall Survival (days),400,0\nS1,PFS,Progression-Free Survival (days),100,0\n"
        "S2,OS,Overall Survival (days),900,1\nS2,PFS,Progression-Free Survival (days),850,2\n"
    )
    found = {cohort.endpoint: outcome(cohort, 365.25) for cohort in offered(text.encode())}
    assert found == {
        "overall survival": [(400, 1), (900, 0)],
        "progression-free survival": [(100, 1), (850, 0)],
    }
    assert outcome(read(text, endpoint="PFS"), 365.25) == [(100, 1), (850, 0)]


def test_spss_values_answer_to_their_codes_and_labels(tmp_path):
    frame = pd.DataFrame({"v1": [6, 9, 14], "v2": [3, 7, 7], "arm": [1, 2, 2], "grade": [1, 3, 2]})
    labels = {
        "v2": {3: "DOD", 7: "NED"},
        "arm": {1: "old", 2: "new"},
        "grade": {1: "low", 2: "mid", 3: "high"},
    }
    path = tmp_path / "trial.sav"
    pyreadstat.write_sav(
        frame, path, column_labels={"v1": "Follow-up (months)"}, variable_value_labels=labels
    )
    for value in (3, "DOD"):
        cohort = explorer.read_cohort(path, event="v2", event_values=[value], disease="breast")
        assert outcome(cohort, 12) == [(6, 1), (9, 0), (14, 0)]
    assert listed(cohort.data["grade"]) == [1, 3, 2]
    assert len(cohort.where(arm=2).data) == len(cohort.where(arm="new").data) == 2


def test_the_tcga_biotab(shared_data):
    path = shared_data / "tcga_thyroid/nationwidechildrens.org_clinical_patient_thca.txt"
    cohort, raw = explorer.read_cohort(path), pd.read_csv(path, sep="\t", skiprows=[1, 2])
    deaths = pd.to_numeric(raw["death_days_to"], errors="coerce").dropna()
    assert (cohort.data["time"][cohort.data["event"] == 1] * 365.25).round().tolist() == deaths.tolist()
    sides = raw.filter(like="tumor_size_width").apply(pd.to_numeric, errors="coerce")
    assert listed(cohort.data["size_cm"]) == listed(sides.max(axis=1)[cohort.data.index])
    assert (cohort.disease, list(cohort.unclear)) == ("thyroid", ["nodes"])


def test_the_endpoints_of_the_tcga_clinical_data_resource():
    table = pd.DataFrame(
        {
            "bcr_patient_barcode": ["TCGA-XX-0001", "TCGA-XX-0002", "TCGA-XX-0003"],
            "vital_status": ["Dead", "Alive", "Alive"],
            "last_contact_days_to": [None, 900, 1200],
            "death_days_to": [700, None, None],
            "DFI": [1, 0, None],
            "DFI.time": [300, 900, None],
            "PFI": [1, 0, 1],
            "PFI.time": [300, 900, 450],
        }
    )
    cohort = explorer.read_cohort(table, endpoint="PFI")
    assert (cohort.data["time"] * 365.25).round().tolist() == [300, 900, 450]
    assert (cohort.endpoint, cohort.data["event"].tolist(), cohort.unclear) == ("PFI", [1, 0, 1], {})
    assert [len(each.data) for each in offered(table)] == [3, 2, 3]


def test_metabric(shared_data):
    path = shared_data / "metabric/brca_metabric_clinical_data.tsv"
    overall, specific, _ = offered(path)
    vital = pd.read_csv(path, sep="\t")["Patient's Vital Status"].value_counts()
    assert specific.data["event"].value_counts().to_dict() == {
        0: vital["Living"],
        1: vital["Died of Disease"],
        2: vital["Died of Other Causes"],
    }
    assert (overall.disease, overall.data["size_cm"][0]) == ("breast", 2.2)
    assert list(overall.unclear) == ["chemotherapy"]
    assert "NO" not in overall.unclear["chemotherapy"]
