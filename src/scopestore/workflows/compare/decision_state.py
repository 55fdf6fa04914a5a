"""What a person needs to know before deciding on a comparison."""

from collections.abc import Sequence

import attrs

from scopestore.git import current_user
from scopestore.records.history import BaselineMove, Outcome
from scopestore.store import Store
from scopestore.workflows.baselines.rejection import Rejection, rejection_of
from scopestore.workflows.baselines.standing import Standing, standing
from scopestore.workflows.compare.reviewing import ReviewedComparison


@attrs.frozen
class DecisionState:
    """Where the names and the challenger stand today.

    Attributes:
        promotable: The heads of the names that point at the old side.
        moved_on: The heads of the names that did, and now point at neither side.
        rejections: Of the names that point at either side, although it was rejected.
    """

    standing: Standing | None
    promotable: Sequence[BaselineMove]
    moved_on: Sequence[BaselineMove]
    rejections: Sequence[Rejection]


def decision_state(review: ReviewedComparison, store: Store) -> DecisionState:
    old, new = review.sides
    heads = list(store.baselines().values())
    rejections = (rejection_of(store, head) for head in heads if head.target in (old, new))
    if review.is_alone or old == new:
        heads = []
    had_old = _names_that_had(store, old)
    return DecisionState(
        standing=standing(new, store=store) if new in store else None,
        promotable=[head for head in heads if head.target == old],
        moved_on=[head for head in heads if head.name in had_old and head.target not in (old, new)],
        rejections=list(filter(None, rejections)),
    )


def own_notes(store: Store, comparison_id: str) -> str:
    """Return what the present user last noted on a comparison, to carry to another."""
    if not comparison_id or comparison_id not in store:
        return ""
    ids = store.backlinks(comparison_id, "comparison", "outcome")
    user = current_user()
    for outcome in map(store.find, reversed(ids)):
        if isinstance(outcome, Outcome) and (outcome.by, outcome.decider) == (user, "person"):
            return outcome.notes or ""
    return ""


def _names_that_had(store: Store, target: str) -> set[str]:
    ids = store.backlinks(target, "target", "baseline-move") if target in store else []
    return {move.name for move in map(store.find, ids) if isinstance(move, BaselineMove)}
