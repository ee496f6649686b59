"""The recipe that rebuilds the thyroid cohort of Suh et al. 2020 from four public TCGA files."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from explorer.cohorts.cohort import DAYS_A_YEAR, Cohort
from explorer.cohorts.examples.catalog import find_example
from explorer.cohorts.records import STUDY_RULE, Exclusion, exclusion_table
from explorer.scoring.diseases import load_disease

CLINICAL = "nationwidechildrens.org_clinical_patient_thca.txt"
OUTCOMES = "TCGA-CDR-SupplementalTableS1.xlsx"
VARIANTS = "Firehose_THCA.RDs"
SEQUENCED = "cbioportal_thca_tcga_cases_sequenced.txt"


def from_folder(folder: Path | str) -> Cohort:
    """The cohort, from a folder that holds the four files."""
    folder, example = Path(folder), find_example("tcga_thyroid")
    patients = _patients(folder)
    sequenced = (folder / SEQUENCED).read_text().split("case_list_ids:")[1].split()
    steps = {
        "not sequenced": ~patients["barcode"].isin([sample[:12] for sample in sequenced]),
        "history of another malignancy": patients["history_other_malignancy"] != "No",
        "neoadjuvant treatment": patients["history_neoadjuvant_treatment"] != "No",
        "died with no new tumour event": (patients["OS"] != 0)
        & patients["new_tumor_event_dx_days_to"].isna(),
        "no follow-up": ~(patients["PFI.time"] > 0),
    }
    failed_step = np.select(list(steps.values()), list(range(len(steps))), -1)
    is_out = failed_step >= 0
    rules = [Exclusion(STUDY_RULE, None, reason) for reason in steps]
    kept = patients[~is_out]
    data = pd.DataFrame({"time": kept["PFI.time"] / DAYS_A_YEAR, "event": kept["PFI"].astype(int)})
    return Cohort(
        data.join(_inputs(kept, _variants(folder))),
        exclusions=exclusion_table(patients.index[is_out] + 1, rules, which=failed_step[is_out]),
        name=example.id,
        example=example.id,
        example_title=example.title,
        description=example.description,
        disease=example.disease,
        endpoint=example.endpoint,
    )


def _patients(folder: Path) -> pd.DataFrame:
    """The clinical file's patients with their outcomes. Index + 1 is the row in that file."""
    clinical = pd.read_csv(folder / CLINICAL, sep="\t", skiprows=[1, 2], dtype=str, keep_default_na=False)
    clinical = clinical.rename(columns={"bcr_patient_barcode": "barcode"}).set_axis(clinical.index + 3)
    wanted = ["bcr_patient_barcode", "OS", "new_tumor_event_dx_days_to", "PFI", "PFI.time"]
    with CalamineWorkbook.from_path(folder / OUTCOMES) as book:
        header, *rows = book.get_sheet_by_name("TCGA-CDR", load_merged_cells=False).to_python()
    outcomes = pd.DataFrame([row for row in rows if "THCA" in row], columns=header)[wanted]
    return clinical.join(outcomes.set_index(wanted[0]).apply(pd.to_numeric, errors="coerce"), on="barcode")


def _variants(folder: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        return rdata.read_rds(folder / VARIANTS).data


def _inputs(patients: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """The models' inputs, with each unrecorded value at its favourable level."""

    def mutated(gene: str) -> pd.Series:
        samples = variants.loc[variants["Hugo_Symbol"] == gene, "Tumor_Sample_Barcode"]
        return patients["barcode"].isin(samples.astype(str).str[:12])

    def level(column: str, by_text: dict[str, str], otherwise: str) -> np.ndarray:
        found = [patients[column].str.contains(text, case=False) for text in by_text]
        return np.select(found, list(by_text.values()), otherwise)

    sizes = patients.filter(like="tumor_size_width").apply(pd.to_numeric, errors="coerce")
    positive_nodes = pd.to_numeric(patients["lymph_nodes_examined_he_count"], errors="coerce")
    extents = {"T3": "microscopic", "T4a": "adjacent_organs", "T4b": "prevertebral_or_vessels"}
    variant = {"Classical": "classical", "- Follicular": "follicular_variant", "Tall Cell": "tall_cell"}
    sclerosing = patients["histologic_diagnosis_other"].str.contains("sclerosing", case=False)
    has_site = ~patients["malignant_neoplasm_metastatic_involvement_site"].str.startswith("[")
    inputs = pd.DataFrame(
        {
            "age": patients["age_at_diagnosis"].astype(float),
            "size_cm": sizes.max(axis=1).fillna(0),
            "sex": patients["gender"].str.lower(),
            "extension": level("extrathyroidal_extension", extents, "none"),
            "histology": np.where(
                sclerosing, "diffuse_sclerosing", level("histologic_diagnosis", variant, "other")
            ),
            "nodes": level("ajcc_nodes_pathologic_pn", {"N1b": "n1b", "N1": "n1a"}, "n0"),
            "braf": mutated("BRAF"),
            "tert": mutated("TERT"),
            "distant_metastasis": (patients["ajcc_metastasis_pathologic_pm"] == "M1") | has_site,
            "node_burden": np.where(positive_nodes > 5, "extensive", "small"),
            "vascular_invasion": False,
            "incomplete_resection": patients["residual_tumor"] == "R2",
            "postoperative_finding": "none",
        }
    )
    specs = load_disease("thyroid").inputs
    return inputs.astype(
        {name: pd.CategoricalDtype(spec.choices) for name, spec in specs.items() if spec.levels}
    )
