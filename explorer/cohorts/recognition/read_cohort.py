"""`read_cohort`: from a user's table to a cohort, with a record of every decision and exclusion."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io.files import Source, read_table
from explorer.cohorts.recognition.assembly import assemble
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.profiles import profile_table
from explorer.cohorts.recognition.reading import interpret
from explorer.errors import InputError


def read_cohort(
    source: Source,
    *,
    name: str | None = None,
    time: str | Sequence[str] | Literal[False] | None = None,
    time_unit: str | None = None,
    event: str | None = None,
    event_time: str | Sequence[str] | None = None,
    event_values: Sequence[Any] | None = None,
    competing_values: Sequence[Any] | None = None,
    censored_values: Sequence[Any] | None = None,
    repeats: Literal["first", "keep"] | None = None,
    ignore: str | Sequence[str] = (),
    unknown: Mapping[str, Sequence[Any]] | None = None,
    columns: Mapping[str, str | None] | None = None,
    units: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, Any]] | None = None,
    disease: str | None = None,
    sheet: str | int | None = None,
    endpoint: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    outcomes: bool = True,
) -> Cohort:
    """Read patients from a table with one row for each.

    Every keyword is optional where the file leaves no doubt. A column answers to its name in the file, and
    a coded value to its code and its label.

    Parameters
    ----------
    source : path, bytes, file object or DataFrame
        CSV, TSV, xlsx, xls, ods, SPSS or Stata.
    name : str
        What to call the cohort. By default, the file's name.
    time : str, (start, end) or False
        The column of follow-up, or a start date and an end date. With several end dates, each patient's
        first filled one counts. False reads a binary outcome that has no follow-up.
    time_unit : {"days", "weeks", "months", "years"}
    event : str
        The column of status, or of a date that only those with the event have.
    event_time : str or (start, date)
        The column that times the events, where `time` is only the last contact.
    event_values, competing_values, censored_values : list
        The statuses that mark each outcome. Other values are censored, unless `censored_values` is given:
        then rows with any other are left out.
    repeats : {"first", "keep"}
        With several rows for one patient: use the first that has a usable outcome, or all of them.
    ignore : list of str
        Columns that have no bearing on the outcome, though they look as if they might.
    unknown : dict
        A column's codes for unknown, as in ``{"BMI": [999]}``. An empty list confirms its values.
    columns : dict
        The file's column for each input, or None to use none.
    units : dict
        An input's unit in the file, as in ``{"size_cm": "mm"}``.
    levels : dict
        What an input's values mean, as in ``{"sex": {1: "male", 2: "female", 9: None}}``.
    disease : str
        Whose inputs to recognise.
    sheet : str or int
        A workbook's sheet, by name or by position from 0.
    endpoint : str
        What the event is. In a file with several endpoints, it chooses one.
    day_first : bool
        The order of day and month.
    decimal : {".", ","}
    outcomes : bool
        False reads the patients only to score them.

    Returns
    -------
    Cohort
        A doubt about any column but the outcome's is in its `unclear`, and stops only what uses that column.

    Raises
    ------
    InputError
        If the file cannot be read, or its outcome is in doubt. The message says what to pass.

    Examples
    --------
    >>> read_cohort(b"id,months,status\\nA,18,dead\\nB,60,alive\\n", name="Leeds")
    <Cohort Leeds: 2 patients, 1 event>
    """
    if not isinstance(unknown or {}, Mapping):
        raise InputError("unknown must be a dict, as in {'BMI': [999]}.")
    choices = Choices(
        time=time,
        time_unit=time_unit,
        event=event,
        event_time=event_time,
        event_values=_listed(event_values),
        competing_values=_listed(competing_values),
        censored_values=_listed(censored_values),
        repeats=repeats,
        ignore=tuple(_listed(ignore) or ()),
        unknown={column: _listed(codes) or [] for column, codes in (unknown or {}).items()},
        columns=columns or {},
        units=units or {},
        levels=levels or {},
        disease=disease,
        endpoint=endpoint,
        day_first=day_first,
        decimal=decimal,
        outcomes=outcomes,
    )
    return assemble(interpret(profile_table(read_table(source, sheet), decimal), choices), name)


def _listed(values: Any) -> list[Any] | None:
    if values is None:
        return None
    return list(values) if pd.api.types.is_list_like(values) else [values]
