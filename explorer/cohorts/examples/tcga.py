"""The TCGA thyroid cohort: fetching its four public files, and rebuilding the cohort of Suh et al. 2020."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from explorer.cohorts.cohort import DAYS_A_YEAR, Cohort, exclusions
from explorer.errors import InputError
from explorer.scoring.diseases import load_disease

Progress = Callable[[float], object]
HOST = "https://raw.githubusercontent.com"


class File(NamedTuple):
    name: str
    path: str
    """Repository, commit and path of a byte-exact public copy."""
    sha256: str
    size: int


CLINICAL, OUTCOMES, VARIANTS, SEQUENCED = FILES = (
    File(
        "nationwidechildrens.org_clinical_patient_thca.txt",
        "paulgeeleher/tcgaData/0e687963f59ae88b1dc8f13d7e281e92f92055c6/"
        "nationwidechildrens.org_clinical_patient_thca.txt",
        "bbc2d083a25cf92ff83bd05bb66b1ed70af25725d333168add855d1e9f537bbc",
        466_956,
    ),
    File(
        "TCGA-CDR-SupplementalTableS1.xlsx",
        "HakanKiymaz/thesis/4fa8b6da25a488d203e3d3f5bcbb88e9c925a9a5/TCGA-CDR-SupplementalTableS1_v2.xlsx",
        "ea594c0fbb6731477c7ac511fab449ca9c38b0d42d269591ed9f5c4090e75a5a",
        2_945_129,
    ),
    File(
        "Firehose_THCA.RDs",
        "PoisonAlien/TCGAmutations/3474e3412cfa1490db4a84db57e4a732480990a9/inst/extdata/Firehose/THCA.RDs",
        "71f6d924829d5a84662d4a069a559e1fd08185710d8a9f8e4ac2437cc06e2828",
        308_975,
    ),
    File(
        "cbioportal_thca_tcga_cases_sequenced.txt",
        "cBioPortal/datahub/165bd77077b03038f9c2ee104959eb474770b2a9/"
        "public/thca_tcga/case_lists/cases_sequenced.txt",
        "b7eb501f1d5384bf6906888fde6d1d9122e7480fd846c5d35f2184684a897b8c",
        6_717,
    ),
)
TOTAL_BYTES = sum(file.size for file in FILES)

DESCRIPTION = (
    "Open-access data of the TCGA Research Network, with outcomes from Liu et al. (Cell 2018;173:400), "
    "variants from the Broad GDAC Firehose and the list of sequenced patients from cBioPortal. Suh et al. "
    "2020 state no inclusion rules; ours were chosen to match their Table 2, and one of them selects on "
    "outcome: it drops 9 patients who died with no new tumour event. Of the 32 events, 4 are new primary "
    "tumours. As the paper evidently did, an unrecorded value counts as the favourable level: size in 11 "
    "patients (entered as 0 cm), extension in 12, nodes in 36, distant metastasis in 163, resection in 43, "
    "and for everyone vascular invasion, node size and postoperative findings. One patient counted as "
    "metastatic was staged pM0. BRAF and TERT here are any coding variant, not V600E or the promoter "
    "mutation."
)


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("EXPLORER_DATA") or pooch.os_cache("prognosis-explorer")).expanduser()


def _is_sound(file: File, folder: Path) -> bool:
    import pooch

    return (folder / file.name).is_file() and pooch.file_hash(str(folder / file.name)) == file.sha256


def is_cached() -> bool:
    """Whether the cohort can be loaded without a download."""
    return all(_is_sound(file, cache_folder()) for file in FILES)


@dataclass
class _Meter:
    """The progress bar that pooch expects, reporting the share of all four files."""

    report: Progress
    before: int
    size: int
    done: int = 0
    total: int = 0

    def update(self, count: int) -> None:
        self.done = min(self.done + count, self.size)
        self.report((self.before + self.done) / TOTAL_BYTES)

    def reset(self) -> None:
        """The share never goes back."""

    def close(self) -> None:
        """There is nothing to put away."""


def fetch(progress: Progress | None = None) -> Path:
    """The folder that holds the four files, after downloading any that is missing or fails its hash."""
    folder, before = cache_folder(), 0
    for file in FILES:
        if not _is_sound(file, folder):
            _download(file, folder, _Meter(progress or (lambda share: None), before, file.size))
        before += file.size
    return folder


def _download(file: File, folder: Path, meter: _Meter) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=2**16, timeout=20)
    try:
        pooch.retrieve(f"{HOST}/{file.path}", file.sha256, file.name, folder, downloader=downloader)
        return
    except requests.exceptions.ChunkedEncodingError:
        cause = "the download was cut off. Try again"
    except requests.HTTPError:
        cause = "the server did not supply it. Try again later"
    except requests.RequestException:
        cause = "this computer seems to be offline. Connect and try again"
    except ValueError:
        cause = "what arrived failed its hash check, and was discarded. Try again"
    except OSError:
        cause = "the cache folder cannot be written to. Set EXPLORER_DATA to another folder"
    damaged = " The copy in the cache folder failed its hash check." * (folder / file.name).exists()
    raise InputError(
        f"The TCGA file {file.name} could not be downloaded: {cause}, or use the simulated thyroid cohort "
        f"(thyroid_simulated), which needs no download.{damaged}"
    )


def from_folder(folder: Path | str) -> Cohort:
    """The cohort, from a folder that holds the four files."""
    folder = Path(folder)
    patients = _patients(folder)
    sequenced = (folder / SEQUENCED.name).read_text().split("case_list_ids:")[1].split()
    steps = {
        "not sequenced": ~patients["barcode"].isin([sample[:12] for sample in sequenced]),
        "history of another malignancy": patients["history_other_malignancy"] != "No",
        "neoadjuvant treatment": patients["history_neoadjuvant_treatment"] != "No",
        "died with no new tumour event": (patients["OS"] != 0)
        & patients["new_tumor_event_dx_days_to"].isna(),
        "no follow-up": ~(patients["PFI.time"] > 0),
    }
    reasons = np.select(list(steps.values()), list(steps), "")
    kept = patients[reasons == ""]
    data = pd.DataFrame({"time": kept["PFI.time"] / DAYS_A_YEAR, "event": kept["PFI"].astype(int)})
    return Cohort(
        data.join(_inputs(kept, _variants(folder))),
        excluded=exclusions(patients.index[reasons != ""] + 1, reasons[reasons != ""].astype(object)),
        name="tcga_thyroid",
        description=DESCRIPTION,
        disease="thyroid",
        endpoint="event-free survival",
    )


def _patients(folder: Path) -> pd.DataFrame:
    """The clinical file's patients with their outcomes. Index + 1 is the row in that file."""
    clinical = pd.read_csv(
        folder / CLINICAL.name, sep="\t", skiprows=[1, 2], dtype=str, keep_default_na=False
    )
    clinical = clinical.rename(columns={"bcr_patient_barcode": "barcode"}).set_axis(clinical.index + 3)
    wanted = ["bcr_patient_barcode", "OS", "new_tumor_event_dx_days_to", "PFI", "PFI.time"]
    with CalamineWorkbook.from_path(folder / OUTCOMES.name) as book:
        header, *rows = book.get_sheet_by_name("TCGA-CDR", load_merged_cells=False).to_python()
    outcomes = pd.DataFrame([row for row in rows if "THCA" in row], columns=header)[wanted]
    return clinical.join(outcomes.set_index(wanted[0]).apply(pd.to_numeric, errors="coerce"), on="barcode")


def _variants(folder: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        return rdata.read_rds(folder / VARIANTS.name).data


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
