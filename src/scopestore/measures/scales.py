"""Whether two sets of values of one score seem to be on different scales."""

import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Matrix
from scopestore.records.runs import Direction

_USUAL_TOPS = (1, 5, 10)  # Of the scales that a score may have left.
_NEXT_SCALE = 1.6  # A score has left its scale only if it goes this far over the top.


def have_two_scales(first: Matrix, second: Matrix, better: Direction) -> bool:
    narrow, wide = sorted((first, second), key=grid.largest_magnitude)
    low, high = grid.largest_magnitude(narrow), grid.largest_magnitude(wide)
    if 0 < low <= 1 < high <= 100 and high > 20 * low:  # A fraction, and a percentage.
        return True
    is_all_over = high > 1 and bool(np.median(wide[np.abs(wide) > 0]) > 1)
    if 0 < low <= 1 and 10 * low < high <= 100 and is_all_over:
        return True
    # An error or a time has no top, and may well shrink several times over.
    top = next((top for top in _USUAL_TOPS if top / 2 <= low <= top), None)
    if better == "lower" or top is None or not _NEXT_SCALE * top <= high <= 100:
        return False
    return bool(np.median(wide[np.abs(wide) > 0]) > top)
