"""How good one ranking is, by trec_eval's definitions."""

import math
from collections.abc import Iterable, Sequence

import attrs

from scopestore.measures.figures import rounded


@attrs.frozen
class GradedRanking:
    """One query's ranking, as grades of relevance.

    `grades` are those of the items retrieved, in rank order, and `judged` all that exist.
    """

    grades: Sequence[float]
    judged: Sequence[float]
    least_relevant: float = 1

    def average_precision(self) -> float:
        precisions = (found / rank for found, rank in enumerate(self._hits(), 1))
        return self._share_of_relevant(math.fsum(precisions))

    def reciprocal_rank(self) -> float:
        return 1 / min(self._hits(), default=math.inf)

    def precision(self, depth: int) -> float:
        return len(self._hits(depth)) / depth

    def recall(self, depth: int | None = None) -> float:
        return self._share_of_relevant(len(self._hits(depth)))

    def ndcg(self, depth: int | None = None) -> float:
        """Return the nDCG. A grade is its own gain, whatever `least_relevant` is."""
        ideal = _discounted(sorted(self.judged, reverse=True)[:depth])
        return _discounted(self.grades[:depth]) / ideal if ideal else 0.0

    def _hits(self, depth: int | None = None) -> list[int]:
        ranked = enumerate(self.grades[:depth], 1)
        return [rank for rank, grade in ranked if grade >= self.least_relevant]

    def _share_of_relevant(self, amount: float) -> float:
        relevant = sum(grade >= self.least_relevant for grade in self.judged)
        return amount / relevant if relevant else 0.0


def _discounted(gains: Iterable[float]) -> float:
    return math.fsum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1) if gain > 0)


def retrieval_scores(positions: Sequence[int], required: int) -> dict[str, float]:
    """Return recall, reciprocal rank and nDCG, or no scores if no item is required.

    `positions` are the 1-based positions of the required items that were found.
    """
    if not required:
        return {}
    ideal = math.fsum(1 / math.log2(rank + 1) for rank in range(1, required + 1))
    return {
        "recall": rounded(len(positions) / required),
        "reciprocal_rank": rounded(1 / min(positions, default=math.inf)),
        "ndcg": rounded(math.fsum(1 / math.log2(rank + 1) for rank in positions) / ideal),
    }
