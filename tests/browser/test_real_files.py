"""Public files, unchanged, from the upload to a validation or a fit."""

import pytest
from playwright.sync_api import expect

import explorer

TCGA = "tcga_thyroid/nationwidechildrens.org_clinical_patient_thca.txt"
TCIA = "tcia_liver/Colorectal-Liver-Metastases-Clinical-data-April-2023.xlsx"
METABRIC = "metabric/brca_metabric_clinical_data.tsv"


@pytest.fixture
def upload(open_page, shared_data):
    def upload_(name, file):
        page, path = open_page(name), shared_data / file
        page.get_by_role("button", name="Change cohort or upload").click()
        page.get_by_label("Cohort file").set_input_files(path)
        expect(page.get_by_role("heading", name=f"Check how “{path.name}” is read")).to_be_visible()
        return page, path

    return upload_


def use(page, cohort):
    expect(page.locator(".pe-counts")).to_contain_text(cohort.summary)
    page.get_by_role("button", name="Use these patients").click()
    expect(page.locator(".pe-cohort-line:visible")).to_contain_text(cohort.name)
    page.get_by_role("button", name="Done").click()


def expect_concordance(page, cohort, model):
    page.get_by_label("Horizon", exact=True).select_option(label="5 years")
    table = explorer.validate(cohort, [model], horizon=5, resamples=0).table(labelled=False)
    (concordance,) = table["estimate"][table["measure"] == "harrell_c"]
    expect(page.locator("body")).to_contain_text(f"{concordance:.3f}")


def test_the_tcga_biotab_to_a_fit(upload):
    page, path = upload("build", TCGA)
    page.get_by_label("Lymph nodes N1 means").select_option(label="N1a")
    expect(page.locator("select.pe-open")).to_have_count(0)
    use(page, explorer.read_cohort(path, levels={"nodes": {"N1": "n1a"}}))
    expect(page.locator(".pe-built")).to_contain_text("A Cox model")
    expect(page.locator("body")).to_contain_text(f"patients of {path.name}")


def test_the_tcia_workbook_to_a_validation(upload):
    page, path = upload("compare", TCIA)
    expect(page.get_by_role("button", name="Use these patients")).to_be_disabled()
    page.get_by_role("button", name="Disease-free survival: “months_to_DFS_progression”").click()
    expect(page.locator(".pe-cohort")).to_contain_text("only a bound: 197")
    cohort = explorer.read_cohort(path, time="months_to_DFS_progression")
    use(page, cohort)
    page.get_by_label("Add", exact=True).select_option(label="clinrisk_score, as a score (higher is worse)")
    expect(page.get_by_role("checkbox", name="clinrisk_score")).to_be_checked()
    expect_concordance(page, cohort, explorer.Column("clinrisk_score"))


def test_metabric_to_a_validation(upload):
    page, path = upload("compare", METABRIC)
    page.get_by_role("button", name="Breast cancer-specific survival").click()
    page.get_by_label("Chemotherapy YES means").select_option(label="second generation")
    expect(page.locator("select.pe-open")).to_have_count(0)
    cohort = explorer.read_cohort(
        path, event="Patient's Vital Status", levels={"chemotherapy": {"YES": "second"}}
    )
    use(page, cohort)
    expect_concordance(page, cohort, "npi")
