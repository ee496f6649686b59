"""What a row of a published table stands for, and what its own words suggest."""

import re
from dataclasses import dataclass
from typing import Literal

from explorer.analysis.published.table import PastedRow, Scale, is_reference

Kind = Literal["per", "yes", "level", "band", "log", "power", "product", "intercept", "ignore"]
KINDS: dict[Kind, str] = {
    "per": "a number, per so many units",
    "yes": "yes against no",
    "level": "one level of a category",
    "band": "a range of a number",
    "log": "a number's natural logarithm",
    "power": "a power of a number",
    "product": "a product of two rows",
    "intercept": "the intercept",
    "ignore": "not part of the model",
}
PRODUCT_SIGN = re.compile(r"\s*[×#]\s*|\s+[x*]\s+|(?<=\S):(?=\S)")

_INTERCEPT = re.compile(r"\(?(intercept|_?cons|const(ant)?)\)?", re.I)
_PER = re.compile(r"(.*?)[\s,(]*\bper\s+(\d*\.?\d+)?[\s-]*(.*?)(\s*increase)?\)?", re.I)
_NOT_A_UNIT = re.compile(r"\b(SD|IQR|standard|log\w*|doubling|fold|\w+ile|decrease|lower|less)\b", re.I)
_LOGARITHM = re.compile(r"(?:log|ln)\s*\(([\w. ]+?)(?:\s*\+\s*([\d.]+))?\)", re.I)
_POWER = re.compile(r"(?:I\()?([\w. ]+?)\^(-?[\d.]+)\)?")
_BAND = re.compile(
    r"([^<>≤≥\d]*?)[\s,:]*((?:[<>≤≥]=?\s*[\d.]+|[\d.]+(?=\s*(?:[-–]|to)))(?:\s*(?:[-–]|to)\s*[<≤]?\s*[\d.]+)?)\s*([^\d\s]*)"
)
_LEVEL = re.compile(r"([^=:]+?)\s*(?:=|: )\s*(.+)")
_UNIT = re.compile(r"(.+?)\s*(?:, ([^,]+)|\((.+)\))")


@dataclass(frozen=True)
class Meaning:
    """What a row's figure multiplies.

    Attributes
    ----------
    kind : str
        A key of `KINDS`.
    variable : str
        The name of the input. Rows that give the same name share it.
    detail : str or float
        For "per", the number of units (1). For "level", its name. For "band", such as "> 2" or "2-5".
        For "log", what is added first (0). For "power", the power. For "product", two rows' titles with #
        between.
    unit : str
    """

    kind: Kind
    variable: str = ""
    detail: str | float = ""
    unit: str = ""


def suggested_meaning(row: PastedRow, scale: Scale | None) -> Meaning | None:
    """What the row's own words say. A bare name could be a number or a finding, and suggests nothing."""
    label = row.label
    if _INTERCEPT.fullmatch(label):
        return Meaning("intercept")
    if PRODUCT_SIGN.search(label):
        return Meaning("product", detail=" × ".join(PRODUCT_SIGN.split(label)))
    variable, unit = name_and_unit(row.heading)
    if found := _PER.fullmatch(label):
        if _NOT_A_UNIT.search(found[3]):
            return None
        name, own_unit = name_and_unit(found[1])
        per_unit = "" if found[3].casefold() in ("unit", "units") else found[3]
        return Meaning("per", name or variable, found[2] or "1", own_unit or per_unit)
    if found := _LOGARITHM.fullmatch(label):
        return Meaning("log", found[1], found[2] or "")
    if found := _POWER.fullmatch(label):
        return Meaning("power", found[1], found[2])
    if found := _BAND.fullmatch(label):
        return Meaning("band", found[1] or variable, found[2], found[3] or unit)
    if not row.heading and (found := _LEVEL.fullmatch(label)):
        variable, label = found.groups()
    if not variable:
        return None
    if label.casefold() == "yes":
        return Meaning("yes", variable)
    if label.casefold() == "no" and is_reference(row, scale):
        return Meaning("ignore")
    return Meaning("level", variable, label)


def name_and_unit(text: str) -> tuple[str, str]:
    """Of "Tumour size, cm" or "Tumour size (cm)"."""
    found = _UNIT.fullmatch(text)
    return (found[1], found[2] or found[3]) if found else (text, "")
