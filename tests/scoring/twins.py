"""The published systems written out again by hand, one patient at a time, sharing no code with the product.

Each gives (score, group) for a patient with every input known.
"""

import math
from decimal import Decimal

GROSS = ("strap_muscles", "adjacent_organs", "prevertebral_or_vessels")
SAM_RATIOS = [1.10, 1.47, 1.70, 1.58, 3.43, 1.69]
SAM_ERRORS = [0.027, 0.317, 0.289, 0.154, 0.399, 0.240]
SAM_MEANS = [7.2, 0.5, 0.2, 3.16, 0.65, 0.303]


def _sam_values(p):
    return [
        p["size_cm"],
        p["necrosis"],
        p["vascular_invasion"],
        p["grade"],
        p["depth"] == "deep",
        p["location"] == "trunk",
    ]


def sam_survival(p):
    """At 10 years: survival, low, high."""
    distances = [x - mean for x, mean in zip(_sam_values(p), SAM_MEANS, strict=True)]
    index = sum(math.log(ratio) * d for ratio, d in zip(SAM_RATIOS, distances, strict=True))
    half = 1.96 * math.sqrt(0.04 + sum((se * d) ** 2 for se, d in zip(SAM_ERRORS, distances, strict=True)))
    return [0.79 ** math.exp(index + shift) for shift in (0, half, -half)]


def sam(p):
    survival = sam_survival(p)[0]
    score = sum(math.log(ratio) * x for ratio, x in zip(SAM_RATIOS, _sam_values(p), strict=True))
    return score, "poor" if survival < 0.4 else "moderate" if survival < 0.8 else "favourable"


def sin(p):
    count = (p["size_cm"] > 8) + p["vascular_invasion"] + p["necrosis"]
    return count, "high" if count >= 2 else "low"


def pittsburgh(p):
    if p["positive_margin"] or p["extrahepatic"]:
        return None, "6"
    count = (p["tumour_count"] > 2) + (p["size_cm"] > 8) + (p["interval_months"] <= 30) + p["bilobar"]
    return 0.4512 * count, str(count + 1)


def fong(p):
    count = p["node_positive_primary"] + (p["interval_months"] < 12) + (p["tumour_count"] > 1)
    count += (p["size_cm"] > 5) + (p["cea"] > 200)
    return count, "high" if count >= 3 else "low"


def _odds_ratios(p):
    present = {
        "1.53": p["sex"] == "male",
        "2.69": p["size_cm"] > 2,
        "2.83": p["extension"] != "none",
        "3.34": p["braf"],
        "5.73": p["tert"],
        "3.24": p["nodes"] != "n0",
        "11.96": p["distant_metastasis"],
    }
    histology = {"follicular_variant": "0.52", "diffuse_sclerosing": "3.19"}.get(p["histology"], "1")
    return [Decimal(histology), *(Decimal(ratio if there else "1") for ratio, there in present.items())]


def rss1(p):
    total = sum(_odds_ratios(p))
    return float(total), "high" if total >= Decimal("13.93") else "low"


def rss2(p):
    total = math.log(math.prod(_odds_ratios(p)))
    return total, "high" if total >= 2.03 else "low"


def ajcc8(p):
    if p["age"] < 55:
        return None, "II" if p["distant_metastasis"] else "I"
    if p["distant_metastasis"]:
        return None, "IVB"
    second = p["nodes"] != "n0" or p["size_cm"] > 4 or p["extension"] == "strap_muscles"
    return None, {"prevertebral_or_vessels": "IVA", "adjacent_organs": "III"}.get(
        p["extension"], "II" if second else "I"
    )


def ajcc7(p):
    if p["age"] < 45:
        return None, "II" if p["distant_metastasis"] else "I"
    stages = {
        "IVC": p["distant_metastasis"],
        "IVB": p["extension"] == "prevertebral_or_vessels",
        "IVA": p["extension"] == "adjacent_organs" or p["nodes"] == "n1b",
        "III": p["nodes"] == "n1a" or p["size_cm"] > 4 or p["extension"] != "none",
        "II": p["size_cm"] > 2,
        "I": True,
    }
    return None, next(stage for stage, met in stages.items() if met)


def ata2015(p):
    burden = None if p["nodes"] == "n0" else p["node_burden"]
    after = p["postoperative_finding"]
    if p["extension"] in GROSS or p["incomplete_resection"] or p["distant_metastasis"]:
        return None, "high"
    if after == "high_thyroglobulin" or burden == "bulky":
        return None, "high"
    aggressive = p["histology"] in ("tall_cell", "diffuse_sclerosing") or p["vascular_invasion"]
    middle = aggressive or p["extension"] == "microscopic" or after == "neck_uptake" or burden == "extensive"
    return None, "intermediate" if middle else "low"


def macis(p):
    age, size = Decimal(str(p["age"])), Decimal(str(p["size_cm"]))
    score = (Decimal("3.1") if age < 40 else Decimal("0.08") * age) + Decimal("0.3") * size
    score += p["incomplete_resection"] + (p["extension"] in GROSS) + 3 * p["distant_metastasis"]
    return float(score), str(1 + sum(score >= cut for cut in (6, 7, 8)))


def npi(p):
    nodes = 1 if p["positive_nodes"] == 0 else 2 if p["positive_nodes"] < 4 else 3
    score = Decimal("0.2") * Decimal(str(p["size_cm"])) + Decimal(p["grade"]) + nodes
    return float(score), "good" if score <= Decimal("3.4") else "moderate" if score <= Decimal(
        "5.4"
    ) else "poor"


def rotterdam(p):
    n, size = min(p["positive_nodes"], 19), p["size_cm"]
    spline = (n**3 - 9 / 8 * max(n - 1, 0) ** 3 + 1 / 8 * max(n - 9, 0) ** 3) / 81
    score = 0.34184 * (2 < size <= 5) + 0.57355 * (size > 5) + 0.30397 * n - 0.81117 * spline
    return score + 0.36171 * (p["grade"] == 3), None
