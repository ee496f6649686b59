"""How many pages this computer can serve, and who holds the places."""

import sys
import time
from collections import Counter
from collections.abc import Callable

# While a page loads, it costs the server up to six connections and about fourteen for its kernel.
_FILES_PER_PAGE = 22
_FILES_PER_READY_KERNEL = 8
_FILES_IN_RESERVE = 48
# The most that macOS grants a process, and the most that Python's select() watches on Windows.
_UNIX_FILES, _WINDOWS_FILES = 10_240, 512

CLAIM_SECONDS = 30


def raise_file_limit() -> int:
    """Ask for as many open files as the system allows, and return how many that is."""
    if sys.platform == "win32":
        return _WINDOWS_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _UNIX_FILES if hard == resource.RLIM_INFINITY else min(hard, _UNIX_FILES)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(soft, allowed)


def pages_within(files: int, ready_kernels: int) -> int:
    """The number of pages that can be open with this many files."""
    spare = files - _FILES_IN_RESERVE - ready_kernels * _FILES_PER_READY_KERNEL
    return max(1, spare // _FILES_PER_PAGE)


class RoomFull(Exception):
    """`has_place` says whether the visitor holds one, which they may be about to leave."""

    def __init__(self, has_place: bool) -> None:
        self.has_place = has_place


class Room:
    """Counts the open pages of each visitor.

    A browser that reloads, or follows a link, asks for the new page before it closes the old one. In a
    full room it is refused, but the place that it then gives up is kept for it for `CLAIM_SECONDS`.
    """

    def __init__(self, places: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.places = places
        self._clock = clock
        self._pages: Counter[str] = Counter()
        self._claims: dict[str, tuple[int, float]] = {}
        """How many places are kept for a visitor, and until when."""

    def enter(self, visitor: str) -> None:
        """Take a place, or raise RoomFull."""
        now = self._clock()
        self._claims = {who: claim for who, claim in self._claims.items() if claim[1] > now}
        kept_for_others = Counter({who: count for who, (count, _) in self._claims.items() if who != visitor})
        if (self._pages | kept_for_others).total() >= self.places:
            if self._pages[visitor]:
                self._claims[visitor] = (self._pages[visitor], now + CLAIM_SECONDS)
            raise RoomFull(has_place=visitor in self._claims)
        self._claims.pop(visitor, None)
        self._pages[visitor] += 1

    def leave(self, visitor: str) -> None:
        """Give up one of a visitor's places."""
        self._pages -= Counter([visitor])
