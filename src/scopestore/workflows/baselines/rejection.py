"""A name that points at a record which has been rejected since, and the way back."""

from contextlib import suppress

import attrs

from scopestore.errors import Conflict, Unavailable, quoted
from scopestore.records.history import BaselineMove, Outcome
from scopestore.store import Store, baselines, database_of
from scopestore.store.outcomes import Decision, decisions
from scopestore.workflows.baselines.promotion import promote
from scopestore.workflows.baselines.request import Promotion


@attrs.frozen
class Rejection:
    """The `outcome` rejects what a name's `head` points at, or prefers what that replaced.

    It is None if it was redacted, and so only may. `last_good` is the nearest earlier target that
    can still be a baseline, `back` moves ago.
    """

    head: BaselineMove
    outcome: Outcome | None
    last_good: str | None = None
    back: int = 0


def rejection_of(store: Store, head: BaselineMove) -> Rejection | None:
    """Return the last word against a name's target, unless the move to it overruled that."""
    live = [] if head.deleted else _live(store, head.target)
    if not live:
        return None
    choice = baselines.last_choice(database_of(store), head)
    against = [one for one in live if _is_against(store, one, choice)]
    if not against:
        return None
    rejection = Rejection(head, against[-1].outcome)
    with suppress(Unavailable):  # A shallow pull left the earlier moves on the remote.
        for back, move in enumerate(store.baseline_history(head.name)):
            if move.target != head.target and _may_be_a_baseline(store, move.target):
                return attrs.evolve(rejection, last_good=move.target, back=back)
    return rejection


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


def _is_against(store: Store, decision: Decision, move: BaselineMove) -> bool:
    said = decision.outcome
    if said is None:
        is_later = store.entry(decision.id).stored_at > store.entry(move.id).stored_at
        is_grounds = decision.id in move.linked("decision")
        return decision.may_reject(move.target) and is_later and not is_grounds
    if said.rejects(move.target):
        return said.time > move.time or not move.rejected
    if said.judgement != "preferred" or said.rival != move.target or said.time <= move.time:
        return False
    before = store.find(move.previous) if move.previous else None
    return isinstance(before, BaselineMove) and before.target == said.subject


def _may_be_a_baseline(store: Store, record_id: str) -> bool:
    is_rejected = any(one.may_reject(record_id) for one in _live(store, record_id))
    return store.entry(record_id).state == "held" and not is_rejected


def _live(store: Store, record_id: str) -> list[Decision]:
    return [one for one in decisions(database_of(store), record_id) if one.is_live]
