"""What a person needs to know before deciding on a comparison."""

from collections.abc import Sequence

import attrs

from scopestore.git import current_user
from scopestore.records.history import BaselineMove
from scopestore.store import Store
from scopestore.workflows.baselines.rejection import Rejection, rejection_of
from scopestore.workflows.baselines.standing import Standing, standing
from scopestore.workflows.compare.reviewing import ReviewedComparison
from scopestore.workflows.loading.windows import live_outcomes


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
    is_gone = new in store and store.entry(new).state != "held"
    if review.is_alone or old == new or is_gone:
        heads = []
    had_old = _names_that_had(store, old)
    return DecisionState(
        standing=standing(new, store=store) if new in store else None,
        promotable=[head for head in heads if head.target == old],
        moved_on=[head for head in heads if head.name in had_old and head.target not in (old, new)],
        rejections=list(filter(None, rejections)),
    )


def own_notes(store: Store, old: str | None, new: str) -> str:
    """Return what the present user last noted on two records, to carry to another comparison."""
    if old is None or new not in store:
        return ""
    user = current_user()
    for outcome in reversed(live_outcomes(store, new)):
        if old in outcome.linked("subject") and (outcome.by, outcome.decider) == (user, "person"):
            return outcome.notes or ""
    return ""


def _names_that_had(store: Store, target: str) -> set[str]:
    """Return the names that have pointed at a record, and what they were renamed to."""
    ids = store.backlinks(target, "target", "baseline-move") if target in store else []
    waiting = [move.name for move in map(store.find, ids) if isinstance(move, BaselineMove)]
    deleted, names = store.baselines(deleted=True), set()
    while waiting:
        names.add(name := waiting.pop())
        if name in deleted and (renamed := deleted[name].renamed_to) and renamed not in names:
            waiting.append(renamed)
    return names
