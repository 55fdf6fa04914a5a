"""What tighter budgets take out of a retriever's answers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import attrs

from scopestore.measures.retrieval import CaseResult, Item

_NUMBER = re.compile("[0-9]{1,9}")


@attrs.frozen
class TierInversion:
    """An item that a budget dropped, and one of a lower tier that it kept. Tier 0 is highest."""

    dropped: Item
    kept: Item


@attrs.frozen
class BudgetStep:
    """One budget against the next wider one. The widest has none, so its `trimmed` is None."""

    budget: int
    passed: int
    over_budget: int
    errors: int
    trimmed: dict[str, list[str]] | None = None  # By case, from the lowest rank up.
    trimmed_tiers: dict[str, int] = attrs.field(factory=dict)
    falls_out: dict[str, list[str]] = attrs.field(factory=dict)  # Required, and lost first here.
    inversions: dict[str, TierInversion] = attrs.field(factory=dict)  # By case, the widest one.

    @property
    def tested_nothing(self) -> bool:
        return self.trimmed == {} and not (self.over_budget or self.errors)


def budget_steps(by_budget: Mapping[int, Sequence[CaseResult]]) -> list[BudgetStep]:
    """Return a step for each budget, widest first.

    Each budget must have the same cases in the same order.
    """
    budgets = sorted(by_budget, reverse=True)
    if not budgets:
        return []
    steps = [_tally(budgets[0], by_budget[budgets[0]])]
    has_fallen: dict[tuple[str, str], bool] = {}  # For each required item found at a wider budget.
    wider = list(by_budget[budgets[0]])  # Each case's last answer.
    for budget in budgets[1:]:
        trimmed, falls_out, tiers = {}, {}, Counter[str]()
        inversions = {}
        for before, after in zip(wider, by_budget[budget], strict=True):
            case, kept = after.case.id, {item.id for item in after.ranking}
            for id in before.positions:
                has_fallen.setdefault((case, id), False)
            gone = [item for item in reversed(before.ranking) if item.id not in kept]
            if gone and after.error is None:
                trimmed[case] = list(dict.fromkeys(item.id for item in gone))
                tiers.update(item.tier for item in gone if item.tier is not None)
                if inversion := _inversion(gone, after.ranking):
                    inversions[case] = inversion
            if lost := [id for id in after.missing if has_fallen.get((case, id)) is False]:
                falls_out[case] = lost
                has_fallen |= {(case, id): True for id in lost}
        answers = zip(wider, by_budget[budget], strict=True)
        wider = [after if after.error is None else before for before, after in answers]
        step = _tally(budget, by_budget[budget])
        by_tier = dict(tiers.most_common())
        steps.append(
            attrs.evolve(
                step,
                trimmed=trimmed,
                trimmed_tiers=by_tier,
                falls_out=falls_out,
                inversions=inversions,
            )
        )
    return steps


def _inversion(dropped: Sequence[Item], kept: Sequence[Item]) -> TierInversion | None:
    """Return the highest dropped and the lowest kept item, if they are the wrong way round."""
    gone, stayed = _by_tier(dropped), _by_tier(kept)
    if gone and stayed and min(gone) < max(stayed):
        return TierInversion(gone[min(gone)], stayed[max(stayed)])
    return None


def _by_tier(items: Sequence[Item]) -> dict[int, Item]:
    """Return an item of each tier that is a number. Tiers that are words have no order."""
    return {int(item.tier): item for item in items if item.tier and _NUMBER.fullmatch(item.tier)}


def _tally(budget: int, results: Sequence[CaseResult]) -> BudgetStep:
    return BudgetStep(
        budget,
        passed=sum(result.passed for result in results),
        over_budget=sum(result.over_budget for result in results),
        errors=sum(result.error is not None for result in results),
    )
