"""A file on its way to the browser, of which only about one piece is in memory at a time."""

from collections.abc import Iterable, Iterator

PIECE_BYTES = 2**21


class Download:
    """Cuts a file into pieces of one size, however its source yields it.

    Parameters
    ----------
    name : str
        The name to save it under.
    data : bytes or iterable of bytes
        Its content.
    """

    def __init__(self, name: str, data: bytes | Iterable[bytes]) -> None:
        self.name = name
        self.at = -1
        self._pieces = _even_pieces([data] if isinstance(data, bytes) else data)
        self._current = b""

    def piece(self, at: int) -> tuple[bytes, bool]:
        """The piece at this position, and whether it is the last. The latest may be asked for again."""
        if at == self.at + 1:
            self._current, self.at = next(self._pieces, b""), at
        return self._current, len(self._current) < PIECE_BYTES

    def read(self) -> bytes:
        """All that has not been sent yet."""
        return b"".join(self._pieces)


def _even_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    for chunk in chunks:
        rest = memoryview(chunk)
        while rest:
            room = PIECE_BYTES - len(piece)
            piece += rest[:room]
            rest = rest[room:]
            if len(piece) == PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
    yield bytes(piece)
