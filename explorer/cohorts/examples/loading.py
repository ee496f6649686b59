"""The example cohorts: simulated ones, the classic R data sets, and TCGA."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import DAYS_A_YEAR, Cohort
from explorer.cohorts.examples import tcga
from explorer.cohorts.examples.simulate import SIMULATED, simulate
from explorer.errors import InputError
from explorer.scoring.catalog import load_model

_STAND_IN_SIZES = {"<=20": 1.5, "20-50": 3.5, ">50": 6.5}


class Example(NamedTuple):
    title: str
    disease: str | None
    simulated: bool = False


EXAMPLES = {id: Example(recipe.title, recipe.disease, True) for id, recipe in SIMULATED.items()} | {
    "tcga_thyroid": Example("TCGA papillary thyroid cancer", "thyroid"),
    "rotterdam": Example("Rotterdam breast cancer", "breast"),
    "gbsg": Example("GBSG breast cancer trial", "breast"),
    "mgus2": Example("Monoclonal gammopathy, with competing deaths", None),
}


def list_examples() -> pd.DataFrame:
    """The cohorts that `load_example` knows: id, title, disease, simulated."""
    return pd.DataFrame([{"id": id, **example._asdict()} for id, example in EXAMPLES.items()])


def load_example(id: str, progress: tcga.Progress | None = None) -> Cohort:
    """An example cohort. `tcga_thyroid` is downloaded on first use; `progress` gets the share done."""
    if id not in EXAMPLES:
        raise InputError(f"There is no example {id!r}. Choose from: {', '.join(EXAMPLES)}.")
    if id == "tcga_thyroid":
        cohort = tcga.from_folder(tcga.fetch(progress))
    else:
        cohort = _simulated(id) if id in SIMULATED else _CLASSIC[id]()
    return replace(
        cohort,
        name=id,
        example=id,
        example_title=EXAMPLES[id].title,
        disease=EXAMPLES[id].disease,
        call=f"explorer.load_example({id!r})",
    )


def _simulated(id: str) -> Cohort:
    recipe = SIMULATED[id]
    return Cohort(
        pd.DataFrame(simulate(id)),
        description=recipe.description,
        endpoint=load_model(recipe.model).spec.endpoint,
        simulated_from=recipe.model,
    )


def _data_set(name: str) -> pd.DataFrame:
    from survival import datasets

    return pd.DataFrame(getattr(datasets, f"load_{name}")())


def _breast(raw: pd.DataFrame, days: pd.Series, event: pd.Series, size_cm: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time": days / DAYS_A_YEAR,
            "event": event.astype(int),
            "size_cm": size_cm.astype(float),
            "positive_nodes": raw["nodes"],
            "grade": raw["grade"],
            "age": raw["age"],
            "postmenopausal": raw["meno"] == 1,
            "pgr": raw["pgr"],
            "er": raw["er"],
            "hormone_therapy": raw["hormon"] == 1,
        }
    )


def _rotterdam() -> Cohort:
    raw = _data_set("rotterdam")
    recurred = raw["recur"] == 1
    days = raw["rtime"].where(recurred, raw["dtime"])
    data = _breast(raw, days, recurred | (raw["death"] == 1), raw["size"].map(_STAND_IN_SIZES))
    return Cohort(
        data.assign(chemotherapy=raw["chemo"] == 1, year=raw["year"]),
        endpoint="recurrence-free survival",
        description=(
            "Women with primary breast cancer in the Rotterdam tumour bank (Royston and Altman, BMC Med Res "
            "Methodol 2013;13:33), as distributed with R's survival package. The event is recurrence or "
            "death, at the time of recurrence if there was one, else of death or last contact. Size was "
            "recorded in three classes (up to 2, 2 to 5 and above 5 cm), for which 1.5, 3.5 and 6.5 cm stand "
            "in (assumed). The Rotterdam model was fitted on these patients."
        ),
    )


def _gbsg() -> Cohort:
    raw = _data_set("gbsg")
    return Cohort(
        _breast(raw, raw["rfstime"], raw["status"], raw["size"] / 10),
        endpoint="recurrence-free survival",
        description=(
            "Women with node-positive breast cancer in a trial of the German Breast Cancer Study Group "
            "(Royston and Altman, BMC Med Res Methodol 2013;13:33), as distributed with R's survival "
            "package. The event is recurrence or death."
        ),
    )


def _mgus2() -> Cohort:
    raw = _data_set("mgus2")
    progressed = raw["pstat"] == 1
    data = pd.DataFrame(
        {
            "time": raw["ptime"].where(progressed, raw["futime"]) / 12,
            "event": np.select([progressed, raw["death"] == 1], [1, 2]),
            "age": raw["age"],
            "sex": pd.Categorical(raw["sex"].map({"F": "female", "M": "male"})),
        }
    )
    return Cohort(
        data.join(raw[["dxyr", "hgb", "creat", "mspike"]].astype(float)),
        endpoint="freedom from progression",
        description=(
            "Mayo Clinic patients with monoclonal gammopathy of undetermined significance (Kyle et al., "
            "N Engl J Med 2002;346:564), as distributed with R's survival package. The event is progression "
            "to a plasma cell malignancy. Death before progression is a competing event."
        ),
    )


_CLASSIC: dict[str, Callable[[], Cohort]] = {"rotterdam": _rotterdam, "gbsg": _gbsg, "mgus2": _mgus2}
