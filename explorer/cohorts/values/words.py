"""The words of clinical spreadsheets that no one disease owns. All are spelt as `cells.key` leaves them.

Other names for an input's column, and for its levels, are `aliases` in the disease's file.
"""

import re


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNKNOWN = _set(
    "na nan nat null nd nk nr unk ukn unknown notknown missing notavailable unavailable notapplicable "
    "notevaluated notassessed notassessable notreported notrecorded notdone nottested notstated "
    "notspecified notdetermined nodata indeterminate discrepancy pending tbd unbekannt na<> div0 "
    "nx pnx mx pmx cmx rx gx tx ? ?? . .. ... - -- --- -999 -9999"
)
MISSING_CODES = (-999, -9999)
SUSPECT_CODES = (99, 999, 9999)
"""Often typed for "unknown", but possible as real values."""

YES = _set("yes y true t 1 present positive pos + +ve ve+ mutant mutated mutation mut detected ja oui si")
NO = _set("no n false f 0 absent negative neg ve- none wildtype wt notdetected notidentified nein non")

# For each yes/no input, the clinical terms for yes and for no.
TERMS = {
    "bilobar": (_set("bilobar bilobular bilateral both bothlobes"), _set("unilobar unilateral left right")),
    "braf": (_set("v600e brafv600e pv600e"), _set("")),
    "distant_metastasis": (_set("m1 pm1 cm1"), _set("m0 pm0 cm0")),
    "incomplete_resection": (_set("r2 incomplete"), _set("r0 r1 complete")),
    "node_positive_primary": (_set("n+ n1 n1a n1b n1c n2 n2a n2b pn1 pn2"), _set("n0 pn0 n-")),
    "positive_margin": (_set("r1 r2 involved"), _set("r0 clear free")),
    "tert": (_set("c228t c250t"), _set("")),
    "vascular_invasion": (_set("v1 v2"), _set("v0")),
}
# Column names that do not say what a 1 or a "yes" would mean.
UNDIRECTED = ("margin", "resection margin", "surgical margin", "r", "residual tumour", "resection", "lobes")

ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}

DEATHS = _set("dead died deceased death expired verstorben")
RECURRENCES = _set("recurrence recurred relapse relapsed progression progressed recurredprogressed")
CENSORED = _set(
    "alive living censored censor noevent eventfree norecurrence norelapse noprogression diseasefree "
    "recurrencefree progressionfree lost losttofollowup ltfu lebt"
)

_UNIT_SPELLINGS = {
    "mm": "mm millimetres millimeters",
    "cm": "cm cms centimetres centimeters",
    "inches": "inch inches",
    "days": "d day days tage",
    "weeks": "wk wks week weeks",
    "months": "mo mos mon mth mths month months monate",
    "years": "y yr yrs year years jahre",
    "ng/ml": "ng/ml ngml ug/l μg/l mcg/l",
    "%": "%",
}
UNITS = {spelling: unit for unit, spellings in _UNIT_SPELLINGS.items() for spelling in spellings.split()}
SCALES: tuple[dict[str, float], ...] = (
    {"cm": 10, "mm": 1, "inches": 25.4},
    {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25},
    {"ng/ml": 1},
)
"""Units that convert into each other, each with its size."""

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH = re.compile(rf"(?<![a-z])({'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|sept)(?![a-z])")

# Words in the names of columns.
FILLERS = _set("of the in at to for from since s yesno yn")
SYNONYMS = {"tumor": "tumour", "tumors": "tumours", "dx": "diagnosis", "maximum": "max", "num": "number"}
DEATH_WORDS = _set("os overall death dead died deceased vital mortality")
RECURRENCE_WORDS = _set("dfs rfs pfs efs pfi dfi recurrence recurred relapse progression")
ENDPOINT_WORDS = DEATH_WORDS | RECURRENCE_WORDS | _set("dss css disease free specific survival surv event")
TIME_WORDS = _set("time followup follow up fu futime rfstime survtime duration length last total")
VAGUE_WORDS = _set("duration length last total disease free specific up overall")
"""On their own, these do not make a column the follow-up."""
STATUS_WORDS = _set("status event outcome indicator fustat")
REVERSED_WORDS = _set("alive living censored censor censoring cens cnsr survived survivor")
"""A 1 or a "yes" under these may mean either thing."""
SURVIVAL_WORDS = _set("free survival os dfs rfs pfs efs dss css")
START_WORDS = _set("diagnosis diagnosed surgery operation op resection start entry baseline randomisation")
END_WORDS = _set("last end exit followup follow fu death died recurrence relapse event seen contact")
ID_NAMES = _set(
    "id pid patient patientid patid ptid patientno patientnumber patientidentifier mrn caseid case caseno "
    "studyid subject subjectid recordid hospitalnumber nhsnumber barcode bcrpatientbarcode"
)
ENDPOINTS = {
    "os": "overall survival",
    "overall": "overall survival",
    "dfs": "disease-free survival",
    "rfs": "recurrence-free survival",
    "pfs": "progression-free survival",
    "efs": "event-free survival",
    "dss": "disease-specific survival",
    "css": "disease-specific survival",
}
