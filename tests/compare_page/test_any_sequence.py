"""After any actions, what is shown and downloaded is what the library gives for the controls on screen."""

import io
import random

import pandas as pd
import pytest

import explorer
from explorer.figures.validation.measures import measures
from explorer.figures.validation.summary import summary
from explorer.scoring.model import Model
from explorer.widgets.compare.dashboard import Compare
from tests.compare.helpers import click, download, read, sarcoma_table, soup, totals, words

STEPS = 24
RESAMPLES = 8


def is_visible(widget):
    return "pe-hidden" not in widget._dom_classes


def act(page, draw):
    """One thing that a user could do now."""
    side, tools, bar = page.sidebar, page.toolbar, page.cohorts.bar
    menus = [side.column, side.reference, side.horizon, side.competing, tools.pair, tools.by, tools.subgroup]

    def choose():
        menu = draw.choice([each for each in menus if is_visible(each.control)])
        menu.choose(draw.choice(menu.options)[1])

    def tick():
        boxes = soup(side.models.blocks).select(".pe-offer")
        if enabled := [position for position, box in enumerate(boxes) if not box.has_attr("disabled")]:
            click(side.models, "model", position=draw.choice(enabled))

    def switch():
        box = draw.choice([side.anchor, side.favourable])
        if is_visible(box.control):
            box.choose(not box.value)

    def move_cut_offs():
        cut_offs = tools.cut_offs
        if is_visible(cut_offs):
            cut_off = draw.choice([each for each in cut_offs.each if is_visible(each.row)])
            button = draw.choice([cut_offs.add, cut_offs.remove, cut_offs.reset])
            if draw.random() < 0.3:
                cut_off.typed.choose(f"{draw.randrange(110)},{draw.randrange(10)}")
            elif draw.random() < 0.5 or button.disabled:
                cut_off.slider.choose(draw.randrange(1, 199) / 2)
            else:
                button.click()

    def restrict():
        whole = bar.cohort.unrestricted()
        bar.cohort = draw.choice([whole, whole.where(time={"below": draw.choice([4, 7])})])

    def upload():
        table = sarcoma_table(90, seed=draw.randrange(2))
        table["necrosis"] = table["necrosis"].mask(table.index < 10)
        bar.cohort = read(table)

    def start_ready():
        if page.cohorts.ready.blocks:
            at_hand = [each.id for each in page.ready if each.example_at_hand]
            click(page.cohorts.ready, "ready", id=draw.choice(at_hand))
        else:
            bar.use("lund_simulated")

    def open_tab():
        tools.tabs.choose(draw.choice(["reclassification", "reclassification", "measures", "subgroups"]))

    actions = [
        choose,
        choose,
        choose,
        tick,
        switch,
        move_cut_offs,
        move_cut_offs,
        restrict,
        upload,
        start_ready,
    ]
    draw.choice([*actions, open_tab, page.jobs.wait])()


def from_the_controls(page):
    """The library's report for what the controls show, or None if it has none."""
    side, cut_offs = page.sidebar, page.toolbar.cut_offs
    boxes = zip(soup(side.models.blocks).select(".pe-offer"), page.offers, strict=True)
    assert {offer.source for box, offer in boxes if box["aria-checked"] == "true"} == set(page.models)
    if is_visible(side.reference.control):
        assert side.reference.value == page.models[0]
    if is_visible(cut_offs) and page.cuts:
        on_screen = [each for each in cut_offs.each if is_visible(each.row)]
        assert [each.slider.value / 100 for each in on_screen] == pytest.approx(page.cuts, abs=0.005)
        assert [float(each.typed.value) / 100 for each in on_screen] == pytest.approx(page.cuts, abs=5e-5)

    def shown(binding):
        return binding.value if is_visible(binding.control) else None

    try:
        return explorer.validate(
            page.cohorts.bar.cohort,
            page.models,
            side.horizon.value,
            cuts=page.cuts and sorted(set(page.cuts)),
            resamples=page.report.resamples if page.report else 0,
            missing="favourable" if shown(side.favourable) else "exclude",
            anchor=bool(shown(side.anchor)),
            competing=shown(side.competing),
        )
    except explorer.InputError:
        return None


def check_screen(page):
    expected, tools = from_the_controls(page), page.toolbar
    if expected is None:
        assert (page.report, page.panel.blocks, page.details.blocks) == (None, [], [])
        assert soup(page.summary.blocks).select(".pe-notice")
    elif tools.tabs.value == "measures":
        assert words(page.panel.blocks) == words(measures(expected))
    elif is_visible(tools.pair.control):
        old, new = tools.pair.value
        by = tools.by.value if is_visible(tools.by.control) else None
        assert totals(page.panel.blocks) == expected.reclassification(new, by, against=old)["total"].tolist()


def check_downloads(page):
    page.jobs.wait()
    if (expected := from_the_controls(page)) is None:
        return
    assert expected.resamples == RESAMPLES
    assert words(page.summary.blocks) == words(summary(expected))
    view = page.view
    if page.cohort.example:
        script = {}
        exec(download(page, "python")[1], script)
        pd.testing.assert_frame_equal(script["report"].table(), expected.table())
    if any(isinstance(each, Model) for each in page.models):
        models = [each.model for each in expected.predictions.values() if each.model]
        scored = explorer.score_cohort(expected.cohort, models, expected.horizon).filter(like="_survival_")
        saved = pd.read_csv(io.BytesIO(download(page, "scored", kind="csv")[1])).filter(like="_survival_")
        pd.testing.assert_frame_equal(saved, scored.reset_index(drop=True).astype(float), check_dtype=False)
    page.view = view


@pytest.mark.parametrize("seed", range(6))
def test_screen_and_downloads_are_the_librarys(seed):
    page, draw = Compare(resamples=RESAMPLES), random.Random(seed)
    for step in range(1, STEPS + 1):
        act(page, draw)
        check_screen(page)
        if step % 8 == 0:
            check_downloads(page)
    page.close()
