"""Fit the catalog's derived curves, and write each below the marker line of its model file.

    python scripts/fit_curves.py

The thyroid curves need the TCGA files, which are downloaded unless EXPLORER_DATA holds them.
"""

import tomllib

import pandas as pd
import tomli_w

import explorer
from explorer import Cohort, Covariate
from explorer.analysis.building.to_model_file import stored_fit
from explorer.cohorts.examples.simulate import simulate
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.catalog_files import BUILT_IN

MARKER = "# The rest is written by scripts/fit_curves.py.\n"
SUM = "log_hazard"
FIVE_YEARS = [1, 2, 3, 4, 5]
SIN_PATIENTS = 500_000


def written_part(id):
    return (BUILT_IN / "models" / f"{id}.toml").read_text(encoding="utf-8").partition(MARKER)[0].rstrip()


def thyroid(id, cohort):
    model = model_from_fields(tomllib.loads(written_part(id)))
    pool = [["III", "IVA", "IVB"]] if id == "ajcc8" else []
    fields = explorer.anchor(model, cohort, pool=pool, times=FIVE_YEARS).fields()
    note = (
        f"A Cox fit on our reconstruction of the TCGA cohort ({len(cohort.data)} patients, "
        f"{cohort.data['event'].sum()} events). The last event is at 4.7 years, so the curve ends at 5."
    )
    return fields["sums"][SUM], fields["curve"] | {"note": note}


def sin():
    """The refit's own errors reflect only how many patients were drawn, so SAM's kind of range is used.

    Its standard errors are those of the refit, scaled to the 294 patients of the paper's series.
    """
    cohort = Cohort(pd.DataFrame(simulate("helsinki_simulated", SIN_PATIENTS)), disease="sarcoma")
    factors = [Covariate("size_cm", "threshold", cuts=[8]), "vascular_invasion", "necrosis"]
    terms, curve = stored_fit(explorer.fit_cox(cohort, factors, horizon=10).fitted, [5, 10])
    for term in terms:
        scaled = term["se"] * (SIN_PATIENTS / 294) ** 0.5
        term["se"] = {"value": scaled, "status": "derived", "note": "As in a series of 294"}
    note = (
        f"A Cox fit of the three factors on {SIN_PATIENTS:,} simulated patients of the assumed reference "
        "population, with outcomes drawn from SAM (reconstructed)."
    )
    range_ = explorer.load_model("sam").fields()["curve"]["range"]
    return terms, curve | {"sum": SUM, "note": note, "range": range_}


def rotterdam():
    """The score keeps its written coefficients, which the refit reproduces. Only the curve is stored."""
    covariates = [
        Covariate("size_cm", "threshold", cuts=[2, 5]),
        Covariate("positive_nodes", "spline", cap=19, knots=[0, 1, 9]),
        Covariate("grade", "threshold", cuts=[2]),
    ]
    fit = explorer.fit_cox(explorer.load_example("rotterdam"), covariates, horizon=5)
    curve = stored_fit(fit.fitted, FIVE_YEARS, centred=False).curve
    return [], curve | {"note": "At a score of 0, by refitting the model on the Rotterdam cohort."}


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{value:.9g}") if isinstance(value, float) else value


def file_text(id, terms, curve):
    tables = [tomli_w.dumps({"sums": {SUM: rounded(term)}}) for term in terms]
    tables = [table.replace(f"[sums.{SUM}]", f"[[sums.{SUM}]]") for table in tables]
    return "\n".join([written_part(id) + "\n", MARKER, *tables, tomli_w.dumps({"curve": rounded(curve)})])


def main():
    cohort = explorer.load_example("tcga_thyroid")
    fits = {id: thyroid(id, cohort) for id in ("rss1", "rss2", "ajcc8", "ata2015")}
    for id, (terms, curve) in (fits | {"sin": sin(), "rotterdam": rotterdam()}).items():
        text = file_text(id, terms, curve)
        model_from_fields(tomllib.loads(text), id)
        (BUILT_IN / "models" / f"{id}.toml").write_text(text, encoding="utf-8")
        print(f"{id}: baseline {rounded(curve['baseline'])}")


if __name__ == "__main__":
    main()
