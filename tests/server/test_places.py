from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.server import room as rooms
from explorer.server.room import CLAIM_SECONDS, Room, RoomFull


def test_a_place_given_up_by_a_reload_is_kept_for_a_while():
    now = [0]
    room = Room(1, clock=lambda: now[0])
    for returns in (True, False):
        if returns:
            room.enter("ann")
        with pytest.raises(RoomFull) as refusal:
            room.enter("ann")
        assert refusal.value.has_place
        room.leave("ann")
        with pytest.raises(RoomFull) as refusal:
            room.enter("bob")
        assert not refusal.value.has_place
        if returns:
            room.enter("ann")
    now[0] += CLAIM_SECONDS + 1
    room.enter("bob")


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from(["open", "close", "reload"]))))
def test_the_room_never_overfills_and_a_reload_always_gets_back_in(steps):
    room, pages = Room(3, clock=lambda: 0), []

    def tries(visitor):
        with suppress(RoomFull):
            room.enter(visitor)
            pages.append(visitor)
            assert len(pages) <= 3
            return True
        return False

    for visitor, step in steps:
        if step == "open":
            tries(visitor)
        elif visitor in pages:
            was_refused = step == "reload" and not tries(visitor)
            room.leave(visitor)
            pages.remove(visitor)
            if was_refused:
                tries("newcomer")
                assert tries(visitor)


def test_windows_is_capped_by_its_selector(monkeypatch):
    monkeypatch.setattr(rooms.sys, "platform", "win32")
    assert rooms.pages_within(rooms.raise_file_limit(), ready_kernels=2) == 20
