"""The example cohorts, as the catalog describes them: simulated, read from a file, or made by a recipe."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples import downloads, r_data_sets, tcga
from explorer.cohorts.examples.catalog import CohortFile, Example, examples, find_example
from explorer.cohorts.examples.simulate import simulate
from explorer.cohorts.recognition.read_cohort import read_cohort
from explorer.cohorts.records import RESTRICTION, STUDY_RULE, Exclusion, exclusion_table
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.patients import bound_columns, encode

RECIPES: dict[str, Callable[[Path], Cohort]] = {
    "tcga_thyroid": tcga.from_folder,
    "rotterdam": lambda folder: r_data_sets.rotterdam(),
    "gbsg": lambda folder: r_data_sets.gbsg(),
    "mgus2": lambda folder: r_data_sets.mgus2(),
}
"""Each takes the folder of the example's downloads."""
_MOST_SIMULATED = 1_000_000


def list_examples() -> pd.DataFrame:
    """The cohorts that `load_example` knows.

    Returns
    -------
    DataFrame
        One row for each: `id`, `title`, `disease`, whether it is `simulated`, and whether it is `at_hand`
        (bundled, or already downloaded).
    """
    rows = [
        (each.id, each.title, each.disease, each.simulated, not downloads.download_size(each.id))
        for each in examples().values()
    ]
    return pd.DataFrame(rows, columns=["id", "title", "disease", "simulated", "at_hand"])


def load_example(
    id: str, progress: downloads.Progress | None = None, *, patients: int | None = None
) -> Cohort:
    """An example cohort. Data that are not bundled are downloaded on first use, and cached.

    Parameters
    ----------
    id
        One of `list_examples()`.
    progress
        Called with the share of the download that is done.
    patients
        How many to draw, of a simulated example: up to a million. By default, as many as in its paper.

    Returns
    -------
    Cohort
        Its `description` gives the source, and says what is published and what is assumed.

    Examples
    --------
    >>> load_example("gbsg")
    <Cohort gbsg: 686 patients, 299 events>
    """
    example = find_example(id)
    if patients is not None and not example.simulation:
        raise InputError(f"The patients of {id} are real, so their number cannot be chosen.")
    if patients is not None and not (isinstance(patients, Integral) and 1 <= patients <= _MOST_SIMULATED):
        raise InputError(f"patients must be a whole number from 1 to {_MOST_SIMULATED:,}, not {patients}.")
    folder = downloads.fetch(example, progress) if example.downloads else example.folder
    cohort = _patients(example, folder, patients)
    if example.competing_as_event:
        cohort = replace(cohort, data=cohort.data.assign(event=cohort.data["event"].clip(upper=1)))
    arguments = f"{id!r}, patients={patients}" if patients else repr(id)
    return replace(
        cohort,
        name=id,
        example=id,
        example_title=example.title,
        description=example.description,
        disease=example.disease,
        endpoint=example.endpoint or cohort.endpoint,
        not_inputs=_not_inputs(cohort.data, example.disease),
        call=f"explorer.load_example({arguments})",
    )


def _not_inputs(data: pd.DataFrame, disease: str | None) -> frozenset[str]:
    """The columns that have an input's name, and values that it cannot have."""
    inputs = load_disease(disease).inputs if disease else {}
    return frozenset(name for name in data if name in inputs and encode(data, {name: inputs[name]})[1].any())


def _patients(example: Example, folder: Path, patients: int | None) -> Cohort:
    if example.simulation:
        model = load_model(example.simulation.model)
        return Cohort(
            pd.DataFrame(simulate(example.id, patients)),
            endpoint=model.spec.endpoint,
            simulated_from=model.id,
        )
    if example.file:
        return _from_file(example.file, folder, example.disease)
    return RECIPES[str(example.recipe)](folder)


def _from_file(file: CohortFile, folder: Path, disease: str | None) -> Cohort:
    """The study's rules are part of the example, and so are no restrictions that a user could lift."""
    keywords: dict[str, Any] = {"disease": disease} | file.read
    cohort = read_cohort(folder / file.name, **keywords)
    for name in file.require:
        cohort = _without(
            cohort, cohort.column(name).isna(), Exclusion(STUDY_RULE, name, f"{name} is unknown")
        )
    cohort = cohort.where(file.where)
    for name, values in file.exclude.items():
        rule = Exclusion(STUDY_RULE, name, f"{name} is {' or '.join(map(str, values))}")
        cohort = _without(cohort, cohort.column(name).isin(values), rule)

    # An example has no source table, and counts its rows from the index.
    data = cohort.data.set_axis(cohort.rows.to_numpy() - 1)
    if file.keep is not None:
        names = [cohort.column(name).name for name in file.keep]
        wanted = {"time", "event", *names, *(bound for name in names for bound in bound_columns(str(name)))}
        data = data[[name for name in data.columns if name in wanted]]
    return Cohort(
        data.assign(**file.assume),
        cohort.exclusions.replace({"kind": {RESTRICTION: STUDY_RULE}}).reset_index(drop=True),
        endpoint=cohort.endpoint,
        unclear={name: ask for name, ask in cohort.unclear.items() if file.keep is None or name in file.keep},
        remarks=cohort.warnings,
        aliases=cohort.aliases,
        codes=cohort.codes,
        factors=cohort.factors,
    )


def _without(cohort: Cohort, is_out: pd.Series, rule: Exclusion) -> Cohort:
    left_out = exclusion_table(cohort.rows[is_out], [rule] * int(is_out.sum()))
    return replace(cohort.take(~is_out), exclusions=pd.concat([cohort.exclusions, left_out]))
