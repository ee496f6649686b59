"""Writes answers.json from pmsampsize and pmvalsampsize, which need Python 3.12."""

import contextlib
import io
import json
from pathlib import Path

from pmsampsize.pmsampsize import pmsampsize
from pmvalsampsize.pmvalsampsize import pmvalsampsize
from scipy.special import logit, ndtri

THEIR_NAMES = {
    "r_squared": "csrsquared",
    "c": "cstatistic",
    "event_rate": "rate",
    "follow_up": "meanfup",
    "horizon": "timepoint",
}
DEVELOP = [
    {"parameters": 24, "prevalence": 0.174, "r_squared": 0.288},
    {"parameters": 3, "prevalence": 0.5, "r_squared": 0.3},
    {"parameters": 15, "prevalence": 0.05, "r_squared": 0.04, "shrinkage": 0.85},
    {"parameters": 12, "prevalence": 0.2, "c": 0.78},
    {"parameters": 30, "event_rate": 0.065, "follow_up": 2.07, "horizon": 2, "r_squared": 0.051},
    {"parameters": 10, "event_rate": 0.1, "follow_up": 5.0, "horizon": 5, "r_squared": 0.45},
]
VALIDATE = [{"prevalence": 0.43, "c": 0.77}, {"prevalence": 0.1, "c": 0.7}]


def develop(case):
    theirs = {THEIR_NAMES.get(name, name): value for name, value in case.items()}
    return pmsampsize("b" if "prevalence" in case else "s", **theirs)


def validate(case):
    mean_of_non_cases = logit(case["prevalence"]) - ndtri(case["c"]) ** 2
    return pmvalsampsize("b", case["prevalence"], case["c"], lpcstat=mean_of_non_cases, tolerance=0.002)


def answer(purpose, case, found):
    criteria = [int(row[1]) for row in found["results_table"][:3]]
    return {"given": {"purpose": purpose} | case, "criteria": criteria}


if __name__ == "__main__":
    with contextlib.redirect_stdout(io.StringIO()):
        answers = [answer("develop", case, develop(case)) for case in DEVELOP]
        answers += [answer("validate", case, validate(case)) for case in VALIDATE]
    Path(__file__).with_name("answers.json").write_text(json.dumps(answers, indent=1) + "\n")
