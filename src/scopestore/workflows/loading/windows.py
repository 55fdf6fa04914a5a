"""Reads the recent past of a name, from a store or an export."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import attrs

from scopestore.errors import InvalidInput, Unavailable
from scopestore.importers.exports import Export
from scopestore.records.base import Record
from scopestore.records.comparison import RunComparison
from scopestore.records.history import BaselineMove, Outcome, Receipt
from scopestore.records.run_sets import RunSet
from scopestore.records.windows import MOST_RUNS, Stop, Window
from scopestore.store import Store
from scopestore.workflows.loading.receipts import code_of
from scopestore.workflows.loading.stored_runs import run_set_of

Holder = Store | Export
Event = TypeVar("Event", Outcome, Receipt)

# Blocked runs must not push the promoted ones out, or a loss that lasts would come to pass.
_MOST_BLOCKED = 8
_MOST_REPEATS = 60  # In all, to bound the cost where each move has many.


def window_at(holder: Holder, head: BaselineMove, at_head: RunSet | None = None) -> Window:
    """Return the last moves up to this one. Runs that are gone, or are no runs, are left out.

    `at_head` spares reading the head's runs again.
    """
    moves = list(recent_moves(holder, head))
    targets = {move.id: move.target for move in moves}
    refused = {
        id: targets[one.linked("subject")[0]]
        for one in recent_refusals(holder, moves)
        for id in one.linked("blocked")
    }
    stops: dict[str, Stop] = {}
    last_choices = {move.target: move for move in reversed(moves) if not move.is_deletion_or_rename}
    repeats = 0
    for back, move in enumerate(moves):
        if move.is_deletion_or_rename and move is not head:
            continue
        if move.target in stops:
            if move is not last_choices[move.target]:
                stops = _without_rolled_back(stops, last_choices[move.target])
            continue
        runs = at_head if at_head and move is head else _runs(holder, move.target)
        if runs is None:
            if move is head:
                break
            continue
        repeats += len(runs.runs)
        if repeats > _MOST_REPEATS and len(stops) > 1:
            break
        own = [id for id, at in refused.items() if at == move.target]
        outcomes = live_outcomes(holder, move.target)
        stops[move.target] = Stop(
            move=move,
            back=back,
            runs=runs,
            code=code_of(runs.runs, about(holder, move.target, Receipt)),
            accepted={case for outcome in outcomes for case in _accepted(holder, outcome)},
            blocked=[found for id in own if (found := _runs(holder, id))],
        )
    return Window(list(stops.values())[::-1])


def _without_rolled_back(newest_first: dict[str, Stop], later: BaselineMove) -> dict[str, Stop]:
    """Drop what came between two moves to one target, if the later was a rollback by hand."""
    if later.linked("decision"):  # Results may come out alike by chance.
        return newest_first
    kept = list(newest_first)[: list(newest_first).index(later.target) + 1]
    return {id: newest_first[id] for id in kept}


def exported_window(export: Export, head: BaselineMove) -> Window:
    window = window_at(export, head)
    run_sets = (one for stop in window.stops for one in (stop.runs, *stop.blocked))
    records = [record for one in run_sets for record in export.evidence_records(one.id)]
    return attrs.evolve(window, unstored=records)


def recent_moves(holder: Holder, head: BaselineMove) -> Iterator[BaselineMove]:
    """Yield a move and those before it, newest first, as far as a window reaches."""
    move: Record | None = head
    for _ in range(MOST_RUNS):
        if not isinstance(move, BaselineMove):
            return
        yield move
        move = holder.find(move.earlier) if move.earlier else None


def recent_ref(store: Store, target: str, preferred: str | None = None) -> str | None:
    """Return a ref such as `main~2` for a record in the window of a name, if it is in any."""
    found = (
        (name != preferred, back, name)
        for name, head in store.baselines().items()
        for back, move in enumerate(recent_moves(store, head))
        if move.target == target and not move.deleted
    )
    if (nearest := min(found, default=None)) is None:
        return None
    _, back, name = nearest
    return f"{name}~{back}"


def recent_refusals(holder: Holder, moves: Sequence[BaselineMove]) -> list[Receipt]:
    """Return the last refusals while the name stood at these moves, oldest first."""
    found = (one for move in reversed(moves) for one in about(holder, move.id, Receipt))
    return [one for one in found if one.action == "refusal"][-_MOST_BLOCKED:]


def live_outcomes(holder: Holder, record_id: str) -> list[Outcome]:
    outcomes = about(holder, record_id, Outcome)
    superseded = {id for outcome in outcomes for id in outcome.linked("supersedes")}
    return [outcome for outcome in outcomes if outcome.id not in superseded]


def about(holder: Holder, record_id: str, kind: type[Event]) -> list[Event]:
    """Return the outcomes or the receipts that have a record as a subject, oldest first."""
    ids = holder.backlinks(record_id, "subject", kind.SCHEMA)
    found = [record for record in map(holder.find, ids) if isinstance(record, kind)]
    return sorted(found, key=lambda event: (event.time, event.id))


def _accepted(holder: Holder, outcome: Outcome) -> list[str]:
    """Return the cases that an outcome accepts. An earlier release did not list them."""
    if outcome.accepts or outcome.decider != "person" or not outcome.favours(outcome.subject):
        return outcome.accepts or []
    for grounds in map(holder.find, outcome.linked("comparison")):
        is_for_the_new = grounds is not None and grounds.linked("challenger") == [outcome.subject]
        if is_for_the_new and isinstance(grounds, RunComparison) and grounds.blocking:
            return grounds.cases.regressed
    return []


def _runs(holder: Holder, record_id: str) -> RunSet | None:
    with suppress(InvalidInput, Unavailable):
        return run_set_of(holder, record_id)
    return None
