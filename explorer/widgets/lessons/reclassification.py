"""Lesson 5: cut-offs and the NRI, and stage migration from AJCC 7 to 8."""

from itertools import combinations

import ipywidgets as w
import numpy as np

from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.examples.loading import load_example
from explorer.cohorts.examples.simulate import simulate
from explorer.figures.blocks import Block, Row
from explorer.figures.html import badge, table
from explorer.figures.validation.reclassified import crossing
from explorer.formats import number, percent
from explorer.scoring.catalog import load_model
from explorer.widgets.core.panel import Panel
from explorer.widgets.explore.explorer import Explorer
from explorer.widgets.lessons.kit import live, prose, questions, slider

STAGES = ["I", "II", "III", "IV"]
EDITIONS = ["ajcc7", "ajcc8"]


def _cut_offs() -> list[w.Widget]:
    report = validate(load_example("lund_simulated"), ["sin", "sam"], horizon=10, resamples=0)

    def view(lower: float, upper: float) -> list[Block]:
        return crossing(report, report.moves("sam", cuts=[round(lower) / 100, round(upper) / 100]))

    tried = {
        cuts: report.moves("sam", cuts=cuts).nri.nri.value for cuts in combinations(np.arange(1, 9) / 10, 2)
    }
    least, most = (pick(tried, key=tried.__getitem__) for pick in (min, max))
    usual = report.moves("sam").nri
    return [
        prose(
            "Who changes class?",
            "Cut-offs turn risks into classes. A new model reclassifies well if those who go on to have "
            "the event move up, and those who do not move down. The net reclassification improvement (NRI) "
            "adds the two net shares. Here SAM replaces SIN, on patients simulated from SAM, with the "
            "paper's cut-offs to start.",
        ),
        live(
            view,
            lower=slider("First cut-off, %", 100 * report.cuts.risks[0], 1, 99, 1),
            upper=slider("Second cut-off, %", 100 * report.cuts.risks[1], 1, 99, 1),
        ),
        questions(
            (
                f"The NRI starts at {number(usual.nri.value)}. Were {percent(abs(usual.nri.value))} of the "
                "patients better classified?",
                f"No. It is {number(usual.nri_event.value)} among those with the event plus "
                f"{number(usual.nri_nonevent.value)} among the rest: shares of two groups of different "
                "sizes. It runs from −2 to 2, so report its parts.",
            ),
            (
                "The models and patients stay the same. How far can the cut-offs alone move the NRI?",
                f"Using round tens only, from {number(tried[least])} (at "
                f"{' and '.join(map(percent, least))}) to {number(tried[most])} (at "
                f"{' and '.join(map(percent, most))}). Cut-offs must come from a clinical decision, and be "
                "fixed before the data are seen.",
            ),
        ),
    ]


def _stage_risks() -> tuple[list[list[float]], float]:
    """Each stage's mean 5-year risk by RSS2 under each edition, and everyone's."""
    patients = simulate("thyroid_simulated", 20_000)
    risk = 1 - load_model("rss2").assess(patients).survival
    means = []
    for model in map(load_model, EDITIONS):
        stage = np.char.rstrip(model.spec.group_names, "ABC")[model.assess(patients).rank.astype(int)]
        means.append([float(risk[stage == name].mean()) for name in STAGES])
    return means, float(risk.mean())


def _migration() -> list[w.Widget]:
    report: Report = validate(load_example("thyroid_simulated"), EDITIONS, resamples=0)
    moves = report.moves("ajcc8", by="group")
    before, after = (
        [STAGES.index(name.rstrip("ABC")) for name in side.labels] for side in (moves.rows, moves.columns)
    )
    change = np.subtract.outer(after, before).T
    down, up = (moves.counts.total[side].sum() for side in (change < 0, change > 0))
    (old, new), overall = _stage_risks()
    rows = [
        [name, percent(a), percent(b)]
        for name, a, b in zip([*STAGES, "Everyone"], [*old, overall], [*new, overall], strict=True)
    ]
    worse = sum(b > a for a, b in zip(old, new, strict=True))
    patient = {
        "age": 50,
        "size_cm": 2.8,
        "extension": "microscopic",
        "nodes": "n1b",
        "distant_metastasis": False,
    }
    risks = table(["Stage", "AJCC 7", "AJCC 8"], rows, "Mean 5-year risk by RSS2 " + badge("simulated"))
    return [
        prose(
            "Stage migration",
            "The eighth edition of AJCC staging raised the age limit for thyroid cancer from 45 to 55, and "
            "stopped counting microscopic extension. Drag this patient's age, then see what that does to a "
            "whole cohort.",
        ),
        Explorer(EDITIONS, patient=patient, views=["why"]),
        Panel([Row(crossing(report, moves), "pe-stack")]),
        questions(
            (
                "In which direction did patients move?",
                f"Of {report.patients} simulated patients, {down} moved to a lower stage and {up} to a "
                "higher one.",
            ),
            (
                "Nobody's disease changed. What happens to the outlook of each stage?",
                f"It gets worse in {worse} of the {len(STAGES)} stages, while everyone's together stays the "
                "same. A stage loses its mildest patients, and gains others who are worse than its own. "
                "With upward moves every stage seems to improve instead: the Will Rogers phenomenon. "
                + risks,
            ),
        ),
    ]


def parts() -> list[w.Widget]:
    return [*_cut_offs(), *_migration()]
