"""A blank workbook for each disease, which `read_cohort` reads without being told anything."""

import pandas as pd

from explorer.cohorts.io.export import to_xlsx
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease


def cohort_template(disease: str) -> bytes:
    """An xlsx file: an empty sheet with the disease's columns, and a sheet that says what goes in each."""
    about = load_disease(disease)
    models = [load_model(id) for id in about.models]
    lead = models[0].spec
    guide = {
        "Patient ID": ("a study code, not a name or hospital number", "One row for each patient.", ""),
        "Follow-up (months)": (
            "a number",
            f"From {lead.time_zero} to the event, or else to the last contact. Leave it and the status out "
            "if you only want scores.",
            "",
        ),
        "Status (0 = no event, 1 = event, 2 = competing event)": (
            "0, 1 or 2",
            f"{lead.name} predicts {lead.endpoint}. A competing event, such as death from another cause, "
            "is one that rules the event out.",
            "",
        ),
    }
    for name, spec in about.inputs.items():
        users = ", ".join(model.name for model in models if name in model.spec.inputs)
        guide[spec.title] = (f"{spec.expected}; blank if unknown", spec.definition, users)
    rows = [(column, *explanation) for column, explanation in guide.items()]
    return to_xlsx(
        {
            "Patients": pd.DataFrame(columns=list(guide)),
            "Guide": pd.DataFrame(rows, columns=["Column", "What to enter", "Meaning", "Used by"]),
        }
    )
