"""Recipes for the data sets that come with R's survival package. The catalog describes each."""

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import DAYS_A_YEAR, Cohort

_STAND_IN_SIZES = {"<=20": 1.5, "20-50": 3.5, ">50": 6.5}
"""Centimetres assumed for Rotterdam's three classes of size."""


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


def rotterdam() -> Cohort:
    raw = _data_set("rotterdam")
    recurred = raw["recur"] == 1
    days = raw["rtime"].where(recurred, raw["dtime"])
    data = _breast(raw, days, recurred | (raw["death"] == 1), raw["size"].map(_STAND_IN_SIZES))
    return Cohort(data.assign(chemotherapy=raw["chemo"] == 1, year=raw["year"]))


def gbsg() -> Cohort:
    raw = _data_set("gbsg")
    return Cohort(_breast(raw, raw["rfstime"], raw["status"], raw["size"] / 10))


def mgus2() -> Cohort:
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
    return Cohort(data.join(raw[["dxyr", "hgb", "creat", "mspike"]].astype(float)))
