"""A name's history: a chain of moves, advanced by compare-and-swap."""

from collections.abc import Iterator, Sequence

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Conflict, quoted
from scopestore.records.codec import decode, seal
from scopestore.records.history import BaselineMove, timestamp
from scopestore.store import guards, lineage, objects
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
    """The moves of a name, newest first; none if there is no such name."""
    move_id = head_id(database, name)
    while move_id:
        found = read_move(database, name, move_id)
        yield found
        move_id = found.previous


def head(database: Database, name: str) -> BaselineMove | None:
    """Return the latest move of a name, or None if there is no such name."""
    return next(history(database, name), None)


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


@attrs.frozen(kw_only=True)
class MoveTerms:
    """Who moves a name and why, and under which conditions.

    `undone` are outcomes that this same transaction superseded. Their rejections still count.
    """

    by: str | None
    reason: str | None
    decision: str | None
    expected: str | None = None
    if_absent: bool = False
    allow_dirty: bool
    allow_rejected: bool
    undone: Sequence[str] = ()


def move(database: Database, name: str, target: str, terms: MoveTerms) -> BaselineMove:
    """Point a name at a record, and return the move that the name then stands at."""
    with database.transaction():
        current = head(database, name)
        if terms.expected:
            _check_expected(name, current, terms.expected)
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
        sealed = seal(new)
        objects.write(database, [sealed])
        stand_at(database, name, sealed.id)
        return new


def _check_expected(name: str, current: BaselineMove | None, expected: str) -> None:
    if current and expected in (current.target, current.id):
        return
    found = f"points at {short_id(current.target)}" if current else "does not exist"
    raise Conflict(
        f"baseline {quoted(name)} {found}; expected {short_id(expected)}",
        hint=f"See `scopestore baseline log {name}`, and compare again before moving it.",
    )


def _adds_nothing(current: BaselineMove, target: str, terms: MoveTerms) -> bool:
    return (
        current.target == target
        and terms.reason in (None, current.reason)
        and terms.decision in (None, *current.linked("decision"))
    )
