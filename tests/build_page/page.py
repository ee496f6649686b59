"""The Build page, worked through its controls without a browser."""

import explorer
from explorer.widgets.build.dashboard import Build
from tests.build_page.screen import Screen, fetched, widgets_in
from tests.building.cohorts import example


def own(gaps=False, binary=False):
    """A user's file, on which nothing is suggested."""
    data = example("gbsg").data.iloc[::3]
    frame = data[["time", "event", "pgr"]].assign(
        x=data["size_cm"], arm=data["postmenopausal"].map({True: "late", False: "early"})
    )
    if gaps:
        frame["x"] = frame["x"].mask(frame.index % 4 == 0)
    if binary:
        return explorer.read_cohort(frame.drop(columns="time"), event="event", time=False, repeats="keep")
    return explorer.read_cohort(frame, time_unit="years", repeats="keep")


def on(cohort, method=None):
    page = Build(example(cohort) if isinstance(cohort, str) else cohort)
    if method:
        use(page, method)
    return page


def screen(page):
    """What is in sight once the fit has ended."""
    page.wait()
    return Screen(*widgets_in(page, visible=True))


def use(page, method):
    page.workshop.method.choose(method)
    page.wait()


def switch(page, cohort):
    page.workshop.cohorts.use(example(cohort) if isinstance(cohort, str) else cohort)
    page.wait()


def download(page):
    screen(page).press("Download the model")
    return fetched(page.tools)[1].decode()


def compare(page):
    """The third step's comparison, without its bootstrap."""
    page.wait()
    page.steps.choose("compare")
    page.comparison.compare.resamples = 0
    page.comparison.compare.jobs.wait()
    return page.comparison.compare
