"""Lesson 7: the thyroid paper's validation, repeated."""

import math
from functools import partial

import ipywidgets as w
import numpy as np
from markupsafe import Markup

from explorer.analysis.validation.measures import MeasureKey as Measure
from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.downloads import download_size
from explorer.cohorts.examples.loading import load_example
from explorer.figures.blocks import Block, Row
from explorer.figures.html import badge, bullets, details, notice, table
from explorer.figures.validation.discrimination import roc_curves
from explorer.figures.validation.labels import badges
from explorer.figures.validation.published import published
from explorer.formats import number, percent
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Floats, defaults
from explorer.stats.followup import Flags
from explorer.stats.ranking import ranking
from explorer.stats.roc import binary_roc
from explorer.widgets.core.jobs import Jobs
from explorer.widgets.core.layout import box, button
from explorer.widgets.core.panel import Panel
from explorer.widgets.explore.explorer import Explorer
from explorer.widgets.lessons.kit import live, prose, questions, slider

MODELS = ["rss1", "rss2", "ajcc8", "ata2015"]
SPLITS = 200


def _paper(measure: str) -> dict[str, float]:
    results = load_disease("thyroid").results
    return {r.model: r.estimate for r in results if r.measure == measure and r.estimate is not None}


def _repeated(report: Report) -> list[w.Widget]:
    ours = {key: report.estimates()[Measure("rss1", None, key)] for key in ("auc_binary", "harrell_c")}
    gaps = {
        id: report.estimates()[Measure(id, None, "harrell_c")].value - c
        for id, c in _paper("harrell_c").items()
    }
    furthest = max(gaps, key=lambda id: abs(gaps[id]))
    auc = ours["auc_binary"]
    return [
        prose(
            "The same analysis again",
            "Suh et al. (Endocrinol Metab 2020;35:435) built RSS1 and RSS2 from meta-analyses, and tested "
            "them on public TCGA data. They state no inclusion rules, so the cohort has to be "
            "reconstructed.",
            details(
                f"These {report.patients} patients, with {report.events} events", report.cohort.description
            ),
        ),
        Panel([Row(roc_curves(report, censored=False)[:2])]),
        questions(
            (
                f"The paper's AUC for RSS1 is {_paper('auc_binary')['rss1']}. How close do we come, and how "
                "closely can it be known?",
                f"Here it is {number(auc.value, 3)}, with an interval of {number(auc.low)} to "
                f"{number(auc.high)}. The c-index furthest from the paper's is "
                f"{load_model(furthest).name}'s, by {number(abs(gaps[furthest]))}."
                + badges(report)
                + Markup(published(report)[0]),
            ),
        ),
    ]


def _adding() -> list[w.Widget]:
    rss1, rss2 = load_model("rss1"), load_model("rss2")
    disease = load_disease("thyroid")
    patient = defaults(disease.inputs) | disease.presets[-1].values
    grid = rss1.possibilities.grid(list(rss1.spec.inputs)).codes
    differ = rss1.formula.values(grid)["group"] != rss2.formula.values(grid)["group"]
    added, logged = (model.assess(patient).score[0] for model in (rss1, rss2))
    return [
        prose(
            "Adding odds ratios, or multiplying them",
            "Independent odds ratios multiply, which is to say that their logarithms add. RSS2 does that. "
            "RSS1 adds the ratios themselves. Switch this patient's histology to classical and back.",
        ),
        Explorer([rss1, rss2], patient=patient, views=["why"]),
        questions(
            (
                "The follicular variant about halves the odds. What does it do to each score, and does it "
                "matter?",
                "It always takes the same off RSS2, and halves the odds that RSS2 stands for. It takes "
                f"almost nothing off RSS1. This patient scores {number(added)} and {number(logged)}, on "
                f"opposite sides of the cut-offs. So do {differ.sum()} of the {differ.size} possible "
                "profiles.",
            ),
        ),
    ]


def _youden(score: Floats, event: Flags, cut: float) -> float:
    return float((score[event] >= cut).mean() - (score[~event] >= cut).mean())


def split_trials(score: Floats, event: Flags) -> Floats:
    """For each random halving: the best cut in one half, Youden's index there, and in the other half."""
    rng, trials = np.random.default_rng(0), []
    for _ in range(SPLITS):
        first = np.zeros(len(score), dtype=bool)
        for rows in (np.flatnonzero(event), np.flatnonzero(~event)):
            first[rng.permutation(rows)[::2]] = True
        if best := binary_roc(event[first], ranking(score[first])).best:
            halves = (_youden(score[half], event[half], best.threshold) for half in (first, ~first))
            trials.append([best.threshold, *halves])
    return np.array(trials)


def _at_cut(report: Report, score: Floats, event: Flags, cut: float) -> list[Block]:
    high = score >= round(cut, 2)
    rows = [
        ["Called high risk", f"{high.sum()} of {len(high)}"],
        ["Sensitivity", f"{percent(high[event].mean())} ({high[event].sum()} of {event.sum()} events)"],
        ["Specificity", percent(1 - high[~event].mean())],
        ["Youden's index (their sum, less 1)", number(_youden(score, event, round(cut, 2)))],
    ]
    return [table(["", f"RSS1 from {cut:.2f}"], rows, "At this cut-off" + badges(report))]


def _cut_off(report: Report) -> list[w.Widget]:
    rss1, data = load_model("rss1"), report.cohort.data
    score, event = rss1.assess(data).score, data["event"].to_numpy() == 1
    cuts, own, other = split_trials(score, event).T
    low, high = np.quantile(cuts, [0.05, 0.95])
    paper = rss1.spec.groups[0].when[0]["score"].cuts["at_least"]  # type: ignore[union-attr]
    return [
        prose(
            "A cut-off chosen on the validation data",
            "The paper chose the cut-off that best separated these patients, then reported how well it "
            "separated these patients. Look for the best one yourself.",
        ),
        live(partial(_at_cut, report, score, event), cut=slider("Cut-off", paper, 8.03, 20.03, 0.1)),
        questions(
            (
                "Choose the best cut-off in half of the patients. Will it do as well in the other half?",
                f"Over {len(cuts)} random halvings, Youden's index averages {number(own.mean())} where the "
                f"cut-off was chosen and {number(other.mean())} in the other half. Nine in ten of the "
                f"chosen cut-offs lie between {number(low, 1)} and {number(high, 1)}." + badges(report),
            ),
        ),
    ]


def _errors() -> list[w.Widget]:
    aic, brier = _paper("aic"), _paper("brier")
    rows = [[load_model(id).name, number(aic[id]), number(brier[id], 4)] for id in MODELS]
    lowest_aic, lowest_brier = (load_model(min(each, key=each.__getitem__)).name for each in (aic, brier))
    ratio, low, high = 4.241, 1.9541, 9.6434
    treated, set_aside, said = 305, 62, 263
    errors = [
        error for id in ("rss1", "rss2", "pittsburgh", "sam") for error in load_model(id).spec.known_errors
    ]
    return [
        prose(
            "Check the paper against itself",
            table(["Model", "AIC", "Brier score"], rows, "The thyroid paper's Table 3 " + badge("published")),
        ),
        questions(
            (
                "Its text gives AJCC the lowest AIC, and ATA the lowest Brier score. Does its table?",
                f"No. {lowest_aic} has the lowest AIC, and {lowest_brier} the lowest Brier score.",
            ),
            (
                f"It reports a hazard ratio of {ratio}, with an interval of {low} to {high}. Do these fit?",
                f"A ratio is the geometric mean of its limits, here {number(math.sqrt(low * high), 3)}.",
            ),
            (
                f"The liver paper set aside {set_aside} of {treated} patients and modelled {said}. Does "
                "that add up?",
                f"It leaves {treated - set_aside}. All the errors that we know of:"
                + bullets(dict.fromkeys(errors)),
            ),
        ),
    ]


def parts() -> list[w.Widget]:
    repeated, cut_off, download = box([]), box([]), Jobs()

    def use(cohort: Cohort) -> None:
        report = validate(cohort, MODELS, resamples=0)
        repeated.children = [*(offer if cohort.simulated_from else []), *_repeated(report)]
        cut_off.children = _cut_off(report)

    def fetch() -> None:
        download.run(
            "download",
            lambda told: load_example("tcga_thyroid", lambda share: told(round(100 * share), 100)),
            use,
            label="Downloading",
        )

    stand_in = (
        "The real patients have not been downloaded, so simulated ones stand in. Their outcomes were drawn "
        "from RSS2: they show the method, and cannot confirm the paper."
    )
    bytes_to_fetch = download_size("tcga_thyroid")
    label = f"Download the real TCGA patients ({bytes_to_fetch / 1e6:.0f} MB)"
    offer = [Panel([notice(stand_in, "warning")]), button(label, fetch, primary=True), download]
    use(load_example("thyroid_simulated" if bytes_to_fetch else "tcga_thyroid"))
    return [repeated, *_adding(), cut_off, *_errors()]
