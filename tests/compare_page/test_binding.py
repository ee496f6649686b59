import ipywidgets as w
import pytest
import traitlets

from explorer import InputError
from explorer.widgets.core.binding import State, bind


class Page(State):
    longest = traitlets.Int(10)
    horizon = traitlets.Int(5, allow_none=True)

    @traitlets.validate("horizon")
    def _positive(self, proposal):
        if proposal.value is not None and proposal.value < 1:
            raise InputError("Too short.")
        return proposal.value

    def reconcile(self, changes):
        if self.horizon and self.horizon > self.longest:
            self.horizon = self.longest


@pytest.fixture
def page():
    page = Page()
    page.heard = []
    page.on_change(page.heard.append)
    return page


def test_a_change_and_what_follows_from_it_are_announced_once(page):
    page.longest = 3
    assert page.heard == [{"longest": 10, "horizon": 5}]
    assert page.horizon == 3


def test_a_refused_update_changes_nothing(page):
    with pytest.raises(InputError):
        page.update(longest=20, horizon=0)
    assert (page.longest, page.horizon, page.heard) == (10, 5, [])


def test_new_options_are_not_taken_for_a_choice(page):
    def options():
        return [*((str(years), years) for years in range(1, page.longest + 1)), ("all", None)]

    horizon = bind(w.Dropdown(), page, "horizon", options=options)
    page.longest = 7
    assert (page.horizon, horizon.control.label, len(page.heard)) == (5, "5", 1)
    horizon.choose(None)
    assert (page.horizon, horizon.control.label) == (None, "all")


def test_a_value_that_is_refused_or_tidied_does_not_stay_on_screen(page):
    errors = []
    typed = bind(w.IntText(), page, "horizon", refused=errors.append)
    typed.choose(0)
    assert (typed.value, str(errors[0])) == (5, "Too short.")
    typed.choose(99)
    assert typed.value == page.horizon == 10


def test_a_listener_that_an_earlier_one_removes_is_not_called():
    class Counter(State):
        count = traitlets.Int(0)

    state, heard = Counter(), []
    state.on_change(lambda _: state.off_change(heard.append))
    state.on_change(heard.append)
    state.count = 1
    assert heard == []


def test_a_dragged_handle_is_not_sent_its_own_position_back():
    class CutOff(State):
        percent = traitlets.Float(40)

    state, slider, moves = CutOff(), w.FloatSlider(step=0.5), []
    bind(slider, state, "percent", write=lambda dragged: state.update(percent=round(dragged, 9)))
    slider.observe(lambda change: moves.append(change.new), "value")
    slider.set_state({"value": 20.000000000000004})
    assert state.percent == 20
    assert moves == [20.000000000000004]
