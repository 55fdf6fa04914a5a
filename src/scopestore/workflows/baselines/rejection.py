"""A name that points at a record which has been rejected since, and the way back."""

from contextlib import suppress

import attrs

from scopestore.errors import Conflict, Unavailable, quoted
from scopestore.records.history import BaselineMove, Outcome
from scopestore.store import Store, baselines, database_of
from scopestore.workflows.baselines.promotion import promote
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.windows import live_outcomes


@attrs.frozen
class Rejection:
    """The `outcome` rejects what a name's `head` points at.

    `last_good` is the nearest earlier target that can still be a baseline, `back` moves ago.
    """

    head: BaselineMove
    outcome: Outcome
    last_good: str | None = None
    back: int = 0


def rejection_of(store: Store, head: BaselineMove) -> Rejection | None:
    """Return the rejection of a name's target, unless the move to it overruled that."""
    rejections = [] if head.deleted else _rejections(store, head.target)
    if not rejections:
        return None
    choice = baselines.last_choice(database_of(store), head)
    if choice.rejected and rejections[-1].time <= choice.time:
        return None
    with suppress(Unavailable):  # A shallow pull left the earlier moves on the remote.
        for back, move in enumerate(store.baseline_history(head.name)):
            if store.entry(move.target).state == "held" and not _rejections(store, move.target):
                return Rejection(head, rejections[-1], move.target, back)
    return Rejection(head, rejections[-1])


def move_back(store: Store, name: str, seen_move: str) -> None:
    """Point a name at its last good target, if it still stands at the move that was seen."""
    with store.transaction():
        head = baselines.live_head(database_of(store), name)
        rejection = rejection_of(store, head) if head.id == seen_move else None
        if rejection is None or rejection.last_good is None:
            hint = "Look at its history again."
            raise Conflict(f"baseline {quoted(name)} has changed since it was shown", hint=hint)
        request = Promotion(name, "moved back from a rejected record")
        promote(store, request, rejection.last_good, by_hand=True)


def _rejections(store: Store, record_id: str) -> list[Outcome]:
    return [one for one in live_outcomes(store, record_id) if one.rejects(record_id)]
