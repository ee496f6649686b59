"""Where the Compare page's cohort comes from: the cohort bar, or a ready comparison."""

from explorer.analysis.validation.ready import ReadyComparison
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.downloads import download_size
from explorer.cohorts.examples.loading import load_example
from explorer.figures.blocks import Block
from explorer.figures.compare_page import ready_list, real_patients_offer
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.cohort_bar import CohortBar
from explorer.widgets.core.panel import Panel


def open_first(state: Analysis) -> None:
    """Take up the example of the first ready comparison that needs no download."""
    ready = next(each for each in state.ready if each.example_at_hand)
    assert ready.example_at_hand
    state.cohort = ready.restrict(load_example(ready.example_at_hand))


class CohortChoice:
    """The panels `ready` and `offer`, and the `bar`, for the page to place. Nothing is fetched unasked."""

    def __init__(self, state: Analysis) -> None:
        self._state = state
        self._awaited: ReadyComparison | None = None
        """The comparison to take up when its example has been downloaded."""
        self.ready, self.offer = Panel(), Panel()
        self.bar = CohortBar(state.cohort, scoring=lambda: (state.scored_models or None, state.horizon))
        self.bar.observe(lambda change: self._take(change.new), "cohort")
        self.ready.on_action("ready", self._start)
        self.offer.on_action("fetch", self._fetch)
        state.on_change(self._draw, ["cohort", "models"])
        self._draw({})

    def _named(self, id: str) -> ReadyComparison:
        return next(each for each in self._state.ready if each.id == id)

    def _start(self, id: str) -> None:
        ready = self._named(id)
        if example := ready.example_at_hand:
            self._awaited = None
            self._state.start(ready, load_example(example))
        else:
            self._fetch(id)

    def _fetch(self, id: str) -> None:
        self._awaited = self._named(id)
        self.bar.fetch(self._awaited.example)

    def _take(self, cohort: Cohort) -> None:
        if cohort is self._state.cohort:
            return
        awaited, self._awaited = self._awaited, None
        if awaited and cohort.example == awaited.example:
            self._state.start(awaited, cohort)
        else:
            self._state.cohort = cohort

    def _draw(self, _: Changes) -> None:
        self.bar.cohort = self._state.cohort
        self.ready.draw(self._buttons)
        self.offer.draw(self._real_patients)

    def _buttons(self) -> list[Block]:
        """Not offered over the user's own file, whose place one click would take."""
        state = self._state
        if state.cohort.example is None:
            return []
        restricted_to = {each.column: each.test for each in state.cohort.restrictions}
        shown = (
            each
            for each in state.ready
            if each.suits(state.cohort) and each.sources == state.models and each.where == restricted_to
        )
        return [ready_list(state.ready, next(shown, None))]

    def _real_patients(self) -> list[Block]:
        for ready in self._state.ready:
            if (
                ready.stand_in
                and ready.stand_in == self._state.cohort.example
                and download_size(ready.example)
            ):
                return [real_patients_offer(ready)]
        return []
