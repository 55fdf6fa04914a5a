"""Cases that turned: good in every run up to some point, and worse in every run since.

Higher is better in every matrix here, and columns are runs, oldest first.
"""

from collections.abc import Sequence

import attrs
import numpy as np
from scipy import special

from scopestore.measures import grid
from scopestore.measures.grid import Counts, Mask, Matrix, Vector
from scopestore.measures.steady_cases import far_gap

_FEWEST_CASES = 3


@attrs.frozen(eq=False)
class Turns:
    """For each case: the step `at` which it turned or else 0, by how much, and its chance to."""

    at: Counts
    drops: Vector
    chances: Vector

    def p(self, cases: Mask) -> float:
        """Return the chance that so many of these cases turn. One or two are no pattern."""
        turned = np.count_nonzero(self.at[cases])
        if turned < _FEWEST_CASES:
            return 1.0
        return float(special.gammainc(turned, self.chances[cases].sum()))


def find_turns(steps: Sequence[Matrix], tolerance: float, fewest_runs: int) -> Turns:
    """Find the turns between steps, each a matrix of repeats, with so many runs on either side.

    A graded case turns if it falls far, or by more than its values on either side differ.
    """
    values = np.hstack(steps)
    ordered, known, rows = np.sort(values, axis=1), grid.counts(values), np.arange(len(values))
    worst, best, far = grid.lowest(values), grid.highest(values), far_gap(values)
    turns = Turns(np.zeros(len(values), np.intp), np.zeros(len(values)), np.zeros(len(values)))
    start = 0
    for step in range(1, len(steps)):
        start += steps[step - 1].shape[1]
        before, since = values[:, :start], values[:, start:]
        low = grid.counts(since)
        edge, above = ordered[rows, low - 1], ordered[rows, np.minimum(low, known - 1)]
        least = np.minimum(far, np.maximum(edge - worst, best - above)) + tolerance
        is_long = np.minimum(low, known - low) >= fewest_runs
        could_turn = grid.known(steps[step]) & is_long & (above - edge > least)
        turns.chances[could_turn] += 1 / special.comb(known[could_turn], low[could_turn])
        turned = could_turn & (grid.highest(since) < grid.lowest(before))
        drops = grid.means(before) - grid.means(since)
        is_largest = turned & (drops > turns.drops)
        turns.at[is_largest], turns.drops[is_largest] = step, drops[is_largest]
    return turns
