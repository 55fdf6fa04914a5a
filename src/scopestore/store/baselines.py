"""A name's history: a chain of moves, advanced by compare-and-swap."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Conflict, Unavailable, quoted
from scopestore.records.codec import decode, seal
from scopestore.records.history import BaselineMove, timestamp
from scopestore.store import guards, lineage, objects, refs
from scopestore.store.database import Database
from scopestore.store.names import head_id

_RECORD_MOVE = (
    "INSERT INTO baselines VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET move = excluded.move",
    "INSERT INTO baseline_log (name, move) VALUES (?, ?)",
)


def read_move(database: Database, name: str, move_id: str) -> BaselineMove:
    """Return the move with this id. Raise Damaged if it is not a move of `name`."""
    found = decode(objects.read(database, move_id))
    if not isinstance(found, BaselineMove) or found.name != name:
        raise database.damage(f"record {short_id(move_id)} is not a move of {quoted(name)}")
    return found


def history(database: Database, name: str) -> Iterator[BaselineMove]:
    """The moves of a name, newest first and on through a rename; none if there is no such name."""
    return back_from(database, head(database, name))


def back_from(database: Database, move: BaselineMove | None) -> Iterator[BaselineMove]:
    """Yield a move and those before it, on through a rename."""
    while move:
        yield move
        if move.earlier is None:
            return
        move = read_move(database, move.renamed_from or move.name, move.earlier)


def head(database: Database, name: str) -> BaselineMove | None:
    """Return the latest move of a name, which may be its deletion; None if it never had one."""
    move_id = head_id(database, name)
    return read_move(database, name, move_id) if move_id else None


def live_head(database: Database, name: str) -> BaselineMove:
    """Return the latest move of a name. Raise NotFound if there is none, or it is a deletion."""
    if refs.name_in(name) != name:
        raise refs.no_such_baseline(database, name)
    return read_move(database, *refs.move_at(database, name))


def last_choice(database: Database, move: BaselineMove) -> BaselineMove:
    """Return the move that chose this one's target, which a rename or a deletion only inherits."""
    with suppress(Unavailable):
        return next(
            (one for one in back_from(database, move) if not one.is_deletion_or_rename), move
        )
    return move


def every_move(database: Database, last: BaselineMove) -> Iterator[BaselineMove]:
    """Yield a move and all before it, once each: both sides of each conflict and of each rename."""
    waiting, seen = [(last.name, last.id)], set[str]()
    while waiting:
        name, start = waiting.pop()
        for move_id in leading_to(database, start):
            if move_id not in seen:
                seen.add(move_id)
                yield (found := read_move(database, name, move_id))
                if found.renamed_from and found.earlier:
                    waiting.append((found.renamed_from, found.earlier))


def leading_to(database: Database, move_id: str | None) -> Iterator[str]:
    """Yield the id of a move and of all before it, nearest first.

    Both sides of each resolved conflict are included.
    """
    if move_id:
        yield move_id
        steps = lineage.walk(database, [move_id], "ancestors", relations=["previous"])
        yield from (step.id for step in steps if not step.again)


def stand_at(database: Database, name: str, move_id: str) -> None:
    """Make a stored move the latest of its name, and log that."""
    with database.transaction() as connection:
        for statement in _RECORD_MOVE:
            connection.execute(statement, [name, objects.hash_of(move_id)])


def append(database: Database, new: BaselineMove) -> BaselineMove:
    """Store a move, and make it the latest of its name."""
    sealed = seal(new)
    with database.transaction():
        objects.write(database, [sealed])
        stand_at(database, new.name, sealed.id)
    return new


@attrs.frozen(kw_only=True)
class MoveTerms:
    """Who moves a name and why, and under which conditions.

    `undone` are outcomes that this same transaction superseded. Their rejections still count.
    Only a move that `may_restore` brings a deleted name back.
    """

    by: str | None
    reason: str | None
    decision: str | None
    expected: str | None = None
    if_absent: bool = False
    allow_dirty: bool
    allow_rejected: bool
    undone: Sequence[str] = ()
    may_restore: bool = False


def move(database: Database, name: str, target: str, terms: MoveTerms) -> BaselineMove:
    """Point a name at a record, and return the move that the name then stands at."""
    with database.transaction():
        current = head(database, name)
        if terms.if_absent or not terms.may_restore:
            refs.refuse_deleted(database, name)
        check_expected(name, current, terms.expected)
        if current and (terms.if_absent or _adds_nothing(current, target, terms)):
            return current
        links = {"target": [target]}
        if current:
            links["previous"] = [current.id]
        if terms.decision:
            links["decision"] = [terms.decision]
        dirty = guards.check_move(database, name, current, target, allow_dirty=terms.allow_dirty)
        rejected = guards.check_rejection(
            database,
            target,
            allowed=terms.allow_rejected,
            reason=terms.reason,
            undone=terms.undone,
        )
        new = BaselineMove(
            name=name,
            at=timestamp(),
            by=terms.by,
            reason=terms.reason,
            dirty=dirty or None,
            rejected=rejected or None,
            links=links,
        )
        return append(database, new)


def check_expected(name: str, current: BaselineMove | None, expected: str | None) -> None:
    """Raise Conflict unless a name stands at the expected record or move, if there is one."""
    if expected is None or (current and expected == current.id):
        return
    if current is None:
        found = "does not exist"
    elif current.deleted:
        found = "was deleted"
    elif current.target != expected:
        found = f"points at {short_id(current.target)}"
    else:
        return
    raise Conflict(
        f"baseline {quoted(name)} {found}; expected {short_id(expected)}",
        hint=f"See `scopestore baseline log {name}`, and compare again before moving it.",
    )


def _adds_nothing(current: BaselineMove, target: str, terms: MoveTerms) -> bool:
    return (
        not current.deleted
        and current.target == target
        and terms.reason in (None, current.reason)
        and terms.decision in (None, *current.linked("decision"))
    )
