"""Where a record stands today, derived from outcomes and baseline moves. Nothing stores it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

import attrs

from scopestore.canonical import short_id
from scopestore.records.assessments import Assessment
from scopestore.records.comparison import Comparison
from scopestore.records.history import BaselineMove, Outcome, timestamp
from scopestore.records.results import Result
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store, StoreLike, as_store, baselines, database_of, partial
from scopestore.store.names import head_id
from scopestore.store.outcomes import Decision, decisions
from scopestore.store.retired_seeds import seeds_marking
from scopestore.workflows.baselines.outcomes import given_reason, outcome_in_words
from scopestore.workflows.loading.labels import file_label
from scopestore.workflows.loading.loader import Loadable
from scopestore.workflows.loading.stored_ids import stored_id

Word = Literal[
    "baseline",
    "challenger",
    "preferred",
    "tied",
    "rejected",
    "superseded",
    "needs-human",
    "known-bad",
]

_EVIDENCE = (Run.SCHEMA, RepeatSet.SCHEMA, Assessment.SCHEMA)


@attrs.frozen
class Event:
    """An outcome or a move, and the standing that it alone would give."""

    id: str
    at: datetime
    by: str | None
    what: str
    notes: str | None = None
    gives: Word | None = None
    live: bool = True
    agent: bool = False


@attrs.frozen
class Standing(Result):
    """`word` is None for what is not evidence and was never judged. `events` are oldest first.

    `unsettled` are the outcomes that ask for a human, or disagree with another. After a shallow
    pull it is `partial`: the remote may hold outcomes that change it.
    """

    word: Word | None
    events: list[Event]
    unsettled: list[str]
    partial: bool

    def to_json(self) -> Any:
        """Return the members that `show --format json` has about a record's standing."""
        events = [attrs.asdict(event) | {"at": timestamp(event.at)} for event in self.events]
        fields: dict[str, Any] = {
            "standing": self.word,
            "unsettled": list(self.unsettled),
            "events": events,
        }
        if self.partial:
            fields["standing_is_partial"] = True
        return fields


def standing(ref: Loadable, *, store: StoreLike) -> Standing:
    """Return a record's standing today, and the outcomes and moves that led to it.

    Args:
        ref: A stored record, given as a side of `compare` is. A comparison has its challenger's.
        store: A store, or the path of its folder.

    Raises:
        NotFound: The store does not hold it.
    """
    store = as_store(store)
    entry = store.entry(stored_id(store, ref))
    if entry.schema == Comparison.SCHEMA:
        for challenger in store.ancestors(entry.id, depth=1, relation="challenger"):
            entry = store.entry(challenger)
    record_id = entry.id
    said = decisions(database_of(store), record_id)
    moves, heads = _moves(store, record_id)
    events = [*(_outcome_event(store, one, record_id) for one in said)]
    events += (_move_event(store, move, record_id) for move in moves)
    events.sort(key=lambda event: event.at)
    live = [one for one in said if one.is_live]
    doubts = (one for one in _unsettled(live) if _is_objection(store, one, record_id, heads))
    unsettled = [one.id for one in doubts]
    word: Word | None = "challenger" if entry.schema in _EVIDENCE else None
    if entry.schema == Assessment.SCHEMA and seeds_marking(database_of(store), record_id):
        word = "known-bad"
    elif unsettled:
        word = "needs-human"
    elif any(one.rejects(record_id) and not _is_overruled(one, heads) for one in live):
        word = "rejected"
    elif heads:
        word = "baseline"
    else:
        past = (e.gives for e in reversed(events) if e.live and e.gives not in (None, "baseline"))
        word = next(past, word)
    return Standing(word, events, unsettled, partial.is_shallow(database_of(store)))


def is_unsettled(outcome: Outcome, live: Sequence[Outcome]) -> bool:
    """Whether an outcome asks for a human, or disagrees with another that still counts."""
    return outcome.judgement == "needs-human" or any(map(outcome.contradicts, live))


def _unsettled(live: Sequence[Decision]) -> Iterator[Decision]:
    """Yield the outcomes that are unsettled, or can no longer be read."""
    known = [one.outcome for one in live if one.outcome]
    return (one for one in live if not one.outcome or is_unsettled(one.outcome, known))


def _is_overruled(rejection: Decision, heads: Sequence[BaselineMove]) -> bool:
    said = rejection.outcome
    return any(move.rejected and said and said.time <= move.time for move in heads)


def _is_objection(
    store: Store, doubt: Decision, record_id: str, heads: Sequence[BaselineMove]
) -> bool:
    """Whether an unsettled outcome binds a record. One about a challenger spares its baseline."""
    if not heads:
        return True
    if doubt.outcome is None:
        promoted_it = any(doubt.id in move.linked("decision") for move in heads)
        return doubt.subject == record_id and not promoted_it
    is_against = doubt.subject == record_id and not doubt.outcome.favours(record_id)
    return is_against or not _is_old_side(store, doubt.outcome, record_id)


def _is_old_side(store: Store, outcome: Outcome, record_id: str) -> bool:
    return any(
        record_id in store.ancestors(comparison, depth=1, relation="baseline")
        for comparison in outcome.linked("comparison")
    )


def _outcome_event(store: Store, decision: Decision, record_id: str) -> Event:
    said = decision.outcome
    if said is None:
        stored_at = store.entry(decision.id).stored_at
        return Event(decision.id, stored_at, None, "judged, in words that cannot be read here")
    gives: Word | None = said.judgement
    what = outcome_in_words(said, lambda id: _named(store, id))
    if said.subject != record_id and said.judgement != "tied":
        lost = said.judgement == "preferred" and _is_old_side(store, said, record_id)
        gives = "superseded" if lost else None
    is_agent = said.decider == "agent"
    return Event(
        decision.id, said.time, said.by, what, said.notes, gives, decision.is_live, is_agent
    )


def _named(store: Store, record_id: str) -> str:
    label = file_label(store, record_id)
    return f"{label} ({short_id(record_id)})" if label else short_id(record_id)


def _move_event(store: Store, move: BaselineMove, record_id: str) -> Event:
    what = f"{move.name} moved to {_named(store, move.target)}"
    gives: Word | None = "baseline" if move.target == record_id else "superseded"
    if move.renamed_from:
        what = f"{move.name} took over from {move.renamed_from}"
    elif move.renamed_to:
        what, gives = f"{move.name} was renamed to {move.renamed_to}", None
    elif move.deleted:
        what, gives = f"{move.name} was deleted", "superseded"
    return Event(move.id, move.time, move.by, what, given_reason(store, move), gives)


def _moves(store: Store, record_id: str) -> tuple[list[BaselineMove], list[BaselineMove]]:
    """Return the moves to a record and on from it, and those by which a name now points at it.

    A move that was only put is in no name's history, and does not count.
    """
    database = database_of(store)
    by_name: dict[str, dict[str, BaselineMove]] = {}
    for arrival in store.backlinks(record_id, "target", "baseline-move"):
        for move_id in (arrival, *store.backlinks(arrival, "previous", "baseline-move")):
            move = store.get(move_id)
            if isinstance(move, BaselineMove) and (
                move.target == record_id or not move.is_deletion_or_rename
            ):
                by_name.setdefault(move.name, {})[move_id] = move
    moves, heads = [], []
    for name, waiting in by_name.items():
        head = head_id(database, name)
        if head in waiting and waiting[head].target == record_id and not waiting[head].deleted:
            heads.append(baselines.last_choice(database, waiting[head]))
        for move_id in baselines.leading_to(database, head):
            if move_id in waiting:
                moves.append(waiting.pop(move_id))
            if not waiting:
                break
    return moves[::-1], heads
