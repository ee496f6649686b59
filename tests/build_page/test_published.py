"""Pasted tables, and the models made from them. The figures are made up, or R's on its own data."""

import math
import random

import pytest

from explorer.analysis.published.bands import read_bands
from explorer.analysis.published.meanings import Meaning, suggested_meaning
from explorer.analysis.published.model import CoxBaseline, Logistic, RiskGroup, published_model
from explorer.analysis.published.table import SeveralEstimates, read_published_table
from explorer.analysis.published.terms import Variable
from explorer.errors import InputError
from explorer.scoring.catalog import model_from_bytes

R_COX = """Call:
coxph(formula = Surv(time, status) ~ age + sex + ph.ecog, data = lung)

  n= 227, number of events= 164
   (1 observation deleted due to missingness)

             coef exp(coef)  se(coef)      z Pr(>|z|)
age      0.011067  1.011128  0.009267  1.194 0.232416
sex     -0.552612  0.575445  0.167739 -3.294 0.000986 ***
ph.ecog  0.463728  1.589991  0.113577  4.083 4.45e-05 ***
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1

        exp(coef) exp(-coef) lower .95 upper .95
age        1.0111     0.9890    0.9929    1.0297
sex        0.5754     1.7378    0.4142    0.7994
ph.ecog    1.5900     0.6289    1.2727    1.9864

Concordance= 0.637  (se = 0.025 )
Likelihood ratio test= 30.5  on 3 df,   p=1e-06
"""
R_GLM = """Coefficients:
            Estimate Std. Error z value Pr(>|z|)
(Intercept) -4.50000    0.90000  -5.000 5.73e-07 ***
age          0.04000    0.01000   4.000  < 2e-16 ***
sexmale      0.70000    0.30000   2.333   0.0196 *
age:sexmale -0.01000    0.00600  -1.667   0.0956 .
dose              NA         NA      NA       NA
---
(Dispersion parameter for binomial family taken to be 1)

    Null deviance: 43.230  on 31  degrees of freedom
AIC: 25.176

Number of Fisher Scoring iterations: 6
"""
STATA = """Cox regression with Breslow method for ties
Log likelihood = -83.323546                    Prob > chi2   =  0.0000
------------------------------------------------------------------------------
          _t | Haz. ratio   Std. err.      z    P>|z|     [95% conf. interval]
-------------+----------------------------------------------------------------
       stage |
          1  |          1  (base)
          2  |   2.104877   .9477017     1.65   0.098     .8709000    5.087277
             |
         age |    .920325   .0417711    -1.83   0.067      .841990    1.005947
------------------------------------------------------------------------------
"""
PAPER = """Table 3. Multivariable analysis
Variable\tn (%)\tHR (95% CI)\tP
Age, per 10 years\t\t1.30 (1.10–1.54)\t<0.001
Tumour size, cm
≤2\t100 (25)\t1 (reference)
2–5\t200 (50)\t2 (1.2–3.3)\t0.03
>5\t100 (25)\t3.10 (1.90–5.06)\t<0.001
Sex
Female\t210 (52)\t1
Male\t190 (48)\t1.53 (1.28–1.84)\t0.002
"""
VARIABLES = {"Age": Variable((18, 90)), "Tumour size": Variable((0, 30))}
PATIENT = {"Age": 60, "Tumour size": 5, "Sex": "Male"}
SUM = 6 * math.log(1.3) + math.log(2) + math.log(1.53)


def values(text, **options):
    table = read_published_table(text, **options)
    return table.scale, {row.title: row.value for row in table.rows}


def cox(centre=2.5, **options):
    options = {"name": "Mine", "endpoint": "overall survival", "variables": VARIABLES} | options
    return published_model(PAPER, CoxBaseline({5: 0.8, 2: 0.95}, centre), **options)


@pytest.mark.parametrize(
    ("text", "scale", "expected"),
    [
        (R_COX, "coefficient", {"age": 0.011067, "sex": -0.552612, "ph.ecog": 0.463728}),
        (R_GLM, "coefficient", {"(Intercept)": -4.5, "age": 0.04, "sexmale": 0.7, "age:sexmale": -0.01}),
        (STATA, "ratio", {"stage: 1": None, "stage: 2": 2.104877, "age": 0.920325}),
        (
            "Grade 3 2.1 (1.5 to 3.0) 0.01\nSize > 2.5 cm 1.8 (1.2, 2.7)",
            None,
            {"Grade 3": 2.1, "Size > 2.5 cm": 1.8},
        ),
        (
            "Factor OR 95% CI\nNodes 1,53 (1,28-1,84)\nAge 1,02 1,01–1,03",
            "ratio",
            {"Nodes": 1.53, "Age": 1.02},
        ),
        ("Term β SE HR (95% CI) P\nNodes 0.69 0.2 2.00 (1.35–2.96) 0.001", "ratio", {"Nodes": 2}),
        ("Term\tβ (95% CI)\tOR\nAlbumin\t−0.4 (−0.7 to −0.1)\t0.67", "coefficient", {"Albumin": -0.4}),
        ("Albumin –0.4 (–0.7 to –0.1)", "coefficient", {"Albumin": -0.4}),
        ("\tHR\tP\t95% CI\nNodes\t1.9\t0.02\t1.1-3.3", "ratio", {"Nodes": 1.9}),
        (
            "\tB\tSE\tWald\tdf\tSig.\tExp(B)\nnodes\t.693\t.2\t12.0\t1\t.001\t2.0",
            "coefficient",
            {"nodes": 0.693},
        ),
        ("Finding Points\nNodes 2\nGrade 3 1", "coefficient", {"Nodes": 2, "Grade 3": 1}),
        (
            "Lymph node ratio\n>0.5  2.2\nStage B  1.4",
            None,
            {"Lymph node ratio: >0.5": 2.2, "Lymph node ratio: Stage B": 1.4},
        ),
        ("Sex\n  Male  1.5\nNecrosis  2.0", None, {"Sex: Male": 1.5, "Necrosis": 2}),
        (
            "Variable\tOdds ratio\t95% CI\tStudy\tStudies\n"
            "Sex\t\t\tGuo\t13\nFemale\t1\t\t(2014) [8]\nMale\t1.5\t1.2–1.8",
            "ratio",
            {"Sex: Female": 1, "Sex: Male": 1.5},
        ),
    ],
)
def test_tables_as_they_are_pasted(text, scale, expected):
    assert values(text) == (scale, expected)


def test_errors_and_limits_come_from_their_own_columns_and_no_row_is_dropped_unsaid():
    assert read_published_table(R_COX).rows[1].se == 0.167739
    assert read_published_table(STATA).rows[1].limits == (0.8709, 5.087277)
    assert any(line.startswith("dose") for line in read_published_table(R_GLM).unread)


@pytest.mark.parametrize("seed", range(20))
def test_any_spelling_of_a_table_gives_its_figures(seed):
    draw = random.Random(seed)
    labels = ["Grade 3", "Age, per 10 years", "Size > 2.5 cm", "CA 19-9 raised", "pT4", "Nodes (yes or no)"]
    ratios = {label: round(draw.uniform(0.3, 9), 2) for label in draw.sample(labels, 4)}
    gap, dash = draw.choice(["\t", " ", "   ", " | "]), draw.choice(["–", "-", " to ", ", ", " - "])
    opening, closing = draw.choice(["()", "[]", ["", ""]])
    lines = [
        gap.join([label, f"{ratio:.2f}", f"{opening}{ratio / 2:.2f}{dash}{ratio * 2:.2f}{closing}", "<0.001"])
        for label, ratio in ratios.items()
    ]
    header = gap.join(["Variable", "Hazard ratio", "95% CI", "P"])
    assert values(draw.choice(["\n", "\r\n"]).join([header, *lines])) == ("ratio", ratios)


def test_two_sets_of_estimates_are_asked_about():
    text = "\tHR (95% CI)\tHR (95% CI)\nNodes\t3.0 (2.0–4.5)\t2.0 (1.2–3.3)\nSex\t1.1 (0.8–1.5)\t–"
    with pytest.raises(SeveralEstimates):
        read_published_table(text)
    table = read_published_table(text, estimates=2)
    assert [(row.title, row.value) for row in table.rows] == [("Nodes", 2)]
    assert table.unread[0].startswith("Sex")
    with pytest.raises(InputError, match="several columns"):
        read_published_table("\tHR\tP\tHR\tP\nNodes\t3.0\t0.01\t2.0\t0.04")


@pytest.mark.parametrize("text", ["", "no figures here", "x 1.5\n" * 101, "x" * 60_000, "1 " * 199])
def test_what_is_no_table_is_refused_or_has_no_meaning(text):
    with pytest.raises(InputError):
        published_model(text, Logistic(0), name="x", endpoint="x", scale="ratio")


def test_a_point_for_a_no_is_not_taken_for_a_reference_level():
    (row,) = read_published_table("Surgery\nNo  1").rows
    assert [suggested_meaning(row, scale).kind for scale in ("ratio", "coefficient")] == ["ignore", "level"]


def test_a_bare_name_suggests_no_meaning():
    assert suggested_meaning(read_published_table("Age, per SD  1.4").rows[0], "ratio") is None
    assert [suggested_meaning(row, "coefficient") for row in read_published_table(R_COX).rows] == [None] * 3


@pytest.mark.parametrize(
    ("written", "bounds"),
    [
        (["≤2", "2–5", ">5"], [{"at_most": 2}, {"above": 2, "at_most": 5}, {"above": 5}]),
        (
            ["60-69", "50-59", ">= 70"],
            [{"at_least": 60, "below": 70}, {"at_least": 50, "below": 60}, {"at_least": 70}],
        ),
        (["50–59", "≥70"], [{"at_least": 50, "at_most": 59}, {"at_least": 70}]),
    ],
)
def test_ranges_meet_without_a_gap(written, bounds):
    assert read_bands("Age", written) == bounds


def test_overlapping_ranges_are_refused():
    with pytest.raises(InputError, match="overlap"):
        read_bands("Size", ["> 2", "> 5"])


def test_a_cox_model_with_a_centre_follows_the_papers_formula_and_keeps_its_example():
    survival = 0.8 ** math.exp(SUM - 2.5)
    model = model_from_bytes(
        cox(example={"patient": PATIENT, "survival": round(survival, 3)}).to_toml().encode()
    )
    assert model.predict({"age": 60, "tumour_size": 5, "sex": "Male"})["survival"][0] == pytest.approx(
        survival
    )
    assert model.predict({"age": 20, "tumour_size": 2, "sex": "Female"}, 2)["survival"][0] == pytest.approx(
        0.95 ** math.exp(2 * math.log(1.3) - 2.5)
    )
    assert (model.spec.inputs["tumour_size"].unit, model.spec.inputs["age"].unit) == ("cm", "years")
    assert len(model.spec.examples) == 1
    assert "not been checked" in cox().spec.summary


def test_a_forgotten_centre_is_caught_by_the_example_with_both_figures():
    with pytest.raises(InputError, match=r"its survival is 76%, but this model gives 3\.\d+%"):
        cox(centre=0, example={"patient": PATIENT, "survival": 0.76})


def test_a_logistic_model_from_r_with_a_product():
    model = published_model(
        R_GLM,
        Logistic(),
        name="Mine",
        endpoint="a complication",
        meanings={"age": Meaning("per", "Age"), "sexmale": Meaning("level", "Sex", "male")},
        variables={"Age": Variable((18, 90)), "Sex": Variable(reference="female")},
    )
    for sex, total in [("male", -4.5 + 0.03 * 70 + 0.7), ("female", -4.5 + 0.04 * 70)]:
        assert model.predict({"age": 70, "sex": sex})["risk"][0] == pytest.approx(1 / (1 + math.exp(-total)))


def test_points_with_a_table_of_groups():
    groups = [
        RiskGroup("poor", 3, {5: 0.2}),
        RiskGroup("good", None, {5: 0.9}),
        RiskGroup("fair", 1, {5: 0.6}),
    ]
    meanings = {"Nodes": Meaning("yes", "Nodes")}
    table = "Finding Points\nNodes 2\nSize > 5 cm 1"
    options = {"name": "Mine", "endpoint": "overall survival", "variables": {"Size": Variable((0, 30))}}
    model = published_model(table, groups, meanings=meanings, **options)
    for nodes, size, survival in [(False, 5, 0.9), (False, 6, 0.6), (True, 6, 0.2)]:
        assert model.predict({"nodes": nodes, "size": size})["survival"][0] == pytest.approx(survival)
