"""Finding equal rows, so that each kind of patient is worked on once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def distinct(columns: list[Any], count: int) -> tuple[Rows, Rows]:
    """The first row of each distinct combination, and each row's position among those."""
    key, kinds = np.zeros(count, dtype=np.int64), 1
    for column in columns:
        if count and column.min() != column.max():
            levels = np.unique(column)
            if kinds * len(levels) >= 2**62:
                key, kinds = np.unique(key, return_inverse=True)[1], count
            key, kinds = key * len(levels) + np.searchsorted(levels, column), kinds * len(levels)
    _, first, position = np.unique(key, return_index=True, return_inverse=True)
    return first, position
