"""What repeats are worth: whether they are independent, and how often all of them pass."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import attrs
import numpy as np

from scopestore.measures.grid import Matrix, counts, means, spread

# Where real repeats differ on this many cases, two are alike by chance under 1 time in 1,000.
_TELLING_DIFFERENCES = 10


@attrs.frozen
class Independence:
    """Which of one side's repeats count. Copies, as from a cache, would pass for evidence."""

    all_agree: bool
    kept: list[int]

    def apply(self, matrix: Matrix) -> Matrix:
        return means(matrix)[:, None] if self.all_agree else matrix[:, self.kept]


def independence(
    metrics: Sequence[tuple[Matrix, float]], marks: Sequence[Hashable] | None = None
) -> Independence:
    """Find which of one side's repeats are not copies.

    It looks at several metrics together, each with its tolerance. Repeats with different `marks`
    are never copies of one another.
    """
    values_agree = not any((spread(matrix) > tolerance).any() for matrix, tolerance in metrics)
    if values_agree and marks is None:
        return Independence(all_agree=True, kept=[0])
    repeats = np.flatnonzero(sum(counts(matrix.T) for matrix, _ in metrics)).tolist()
    first_of_its_kind: dict[Hashable, int] = {}
    for repeat in repeats:
        values = b"" if values_agree else b"".join(m[:, repeat].tobytes() for m, _ in metrics)
        first_of_its_kind.setdefault((values, marks and marks[repeat]), repeat)
    distinct = list(first_of_its_kind.values())
    if values_agree:
        return Independence(all_agree=len(distinct) < 2, kept=distinct)
    first, *others = distinct
    differ = np.any([np.abs(m[:, others] - m[:, [first]]) > limit for m, limit in metrics], axis=0)
    differences = differ.sum(axis=0)
    copies_are_telling = differences.min() >= _TELLING_DIFFERENCES
    return Independence(all_agree=False, kept=distinct if copies_are_telling else list(repeats))


def pass_hat_k(passes: Matrix, k: int) -> float:
    """The chance that k repeats of a case all pass, averaged over cases with k repeats or more."""
    enough = passes[counts(passes) >= k]
    wins = np.nansum(enough, axis=1).astype(int)
    tallies = Counter(zip(wins.tolist(), counts(enough).tolist(), strict=True))
    chances = (math.comb(won, k) / math.comb(n, k) * cases for (won, n), cases in tallies.items())
    return math.fsum(chances) / len(enough)
