"""What a retriever returned for a case, against what the case expects."""

from collections.abc import Iterator, Sequence
from typing import Self

import attrs
import numpy as np

from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES
from scopestore.measures.ranking import retrieval_scores
from scopestore.records.retrieval import RetrievalCase


@attrs.frozen
class Item:
    id: str
    tokens: float | None = None
    tier: str | None = None


@attrs.frozen(kw_only=True)
class CaseResult:
    """One call of the retriever. With an `error` it gave no ranking, and the case does not pass."""

    case: RetrievalCase  # With the budget that was asked for.
    error: str | None = None
    ranking: Sequence[Item] = attrs.field(default=(), repr=False)
    positions: dict[str, int] = attrs.field(factory=dict)
    missing: list[str] = attrs.field(factory=list)
    forbidden: list[str] = attrs.field(factory=list)
    wrong_tiers: dict[str, str | None] = attrs.field(factory=dict)  # The tiers that they came in.
    tokens: float | None = None

    @classmethod
    def of(cls, case: RetrievalCase, ranking: Sequence[Item]) -> Self:
        first: dict[str, int] = {}
        for position, item in enumerate(ranking, 1):
            first.setdefault(item.id, position)
        required = dict.fromkeys(case.required or ())
        positions = {id: first[id] for id in required if id in first}
        tiers = {id: ranking[position - 1].tier for id, position in positions.items()}
        sizes = [item.tokens for item in ranking if item.tokens is not None]
        return cls(
            case=case,
            ranking=ranking,
            positions=positions,
            missing=[id for id in required if id not in first],
            forbidden=[id for id in dict.fromkeys(case.forbidden or ()) if id in first],
            wrong_tiers={
                id: tiers[id]
                for id, tier in (case.tiers or {}).items()
                if tiers.get(id, tier) != tier
            },
            tokens=sum(sizes) if sizes else None,
        )

    @property
    def over_budget(self) -> bool:
        return self.case.budget is not None and (self.tokens or 0) > self.case.budget

    @property
    def passed(self) -> bool:
        has_fault = self.missing or self.forbidden or self.wrong_tiers or self.over_budget
        return self.error is None and not has_fault

    @property
    def scores(self) -> dict[str, float]:
        if self.error is not None:
            return {}
        required = len(self.positions) + len(self.missing)
        ranked = retrieval_scores(list(self.positions.values()), required)
        return {"pass": int(self.passed), **ranked}

    def faults(self) -> Iterator[str]:
        """Yield each reason why the case does not pass, in words."""
        if self.error is not None:
            yield self.error
        if self.missing:
            yield f"missing {', '.join(self.missing)}"
        if self.forbidden:
            yield f"forbidden {', '.join(self.forbidden)}"
        for id, tier in self.wrong_tiers.items():
            found = "no tier" if tier is None else f"tier {tier}"
            yield f"{id} has {found}, not {(self.case.tiers or {})[id]}"
        if self.over_budget:
            yield f"{self.tokens:,} tokens, over the budget of {self.case.budget:,}"


def means_with_errors(repeats: Sequence[Sequence[CaseResult]]) -> dict[str, float]:
    """Return each score's mean with an error counted as an empty ranking; nothing if none errored.

    Each repeat must have the same cases in the same order.
    """
    if all(result.error is None for results in repeats for result in results):
        return {}
    cases = [list(map(_scores_even_of_an_error, tries)) for tries in zip(*repeats, strict=True)]
    means = {}
    for name in dict.fromkeys(name for tries in cases for name in tries[0]):
        values = np.array([[scores.get(name, np.nan) for scores in tries] for tries in cases])
        if (mean := MEAN_OVER_CASES.figure(values)) is not None:
            means[name] = mean
    return means


def _scores_even_of_an_error(result: CaseResult) -> dict[str, float]:
    if result.error is None:
        return result.scores
    return CaseResult.of(result.case, ()).scores | {"pass": 0}
