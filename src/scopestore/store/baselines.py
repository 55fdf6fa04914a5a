"""Names with a history: chains of moves, advanced by compare-and-swap."""

import re
from collections.abc import Iterator

from scopestore.canonical import short_id
from scopestore.errors import Conflict, InvalidInput, StorageError, quoted
from scopestore.records.codec import decode, seal
from scopestore.records.history import BaselineMove, timestamp
from scopestore.store import guards, objects
from scopestore.store.database import Database

_NAME = re.compile(r"(?!-)[\w.-]+(/[\w.-]+)*")
_HEX = re.compile(r"[0-9a-fA-F]{6,}")
_MAX_NAME_LENGTH = 200
_RECORD_MOVE = (
    "INSERT INTO baselines VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET move = excluded.move",
    "INSERT INTO baseline_log (name, move) VALUES (?, ?)",
)


def is_name(word: str) -> bool:
    return (
        len(word) <= _MAX_NAME_LENGTH
        and bool(_NAME.fullmatch(word))
        and not _HEX.fullmatch(word)
        and not {".", ".."} & set(word.split("/"))
    )


def check_name(name: str) -> None:
    if not is_name(name):
        raise InvalidInput(
            f"{quoted(name)} cannot name a baseline",
            hint="Use letters, digits and ._-/ as in release/2.3. "
            "Six or more hex digits alone would read as an id.",
        )


def names(database: Database) -> list[str]:
    return [name for (name,) in database.rows("SELECT name FROM baselines ORDER BY name", (), str)]


def history(database: Database, name: str) -> Iterator[BaselineMove]:
    """The moves of a name, newest first; none if there is no such name."""
    if not is_name(name):
        return
    rows = database.rows("SELECT move FROM baselines WHERE name = ?", [name], bytes)
    move_id = objects.id_from(rows[0][0]) if rows else None
    while move_id:
        found = decode(objects.read(database, move_id))
        if not isinstance(found, BaselineMove) or found.name != name:
            raise StorageError(
                f"record {short_id(move_id)} is not a move of baseline {quoted(name)}",
                where=str(database.file),
                hint="Restore the store from a copy, or use another name.",
            )
        yield found
        move_id = found.previous


def head(database: Database, name: str) -> BaselineMove | None:
    return next(history(database, name), None)


def move(
    database: Database,
    name: str,
    target: str,
    *,
    by: str | None,
    reason: str | None,
    expected: str | None,
    if_absent: bool,
    allow_dirty: bool,
    decision: str | None,
) -> BaselineMove:
    """Point a name at a record, and return the move that the name then stands at."""
    with database.transaction() as connection:
        current = head(database, name)
        if expected and not (current and expected in (current.target, current.id)):
            found = f"points at {short_id(current.target)}" if current else "does not exist"
            raise Conflict(
                f"baseline {quoted(name)} {found}; expected {short_id(expected)}",
                hint=f"See `scopestore baseline log {name}`, and compare again before moving it.",
            )
        if current and (
            if_absent or (current.target == target and reason in (None, current.reason))
        ):
            return current
        links = {"target": [target], **({"previous": [current.id]} if current else {})}
        links |= {"decision": [decision]} if decision else {}
        dirty = guards.check_move(database, name, current, target, allow_dirty=allow_dirty)
        new = BaselineMove(
            name=name, at=timestamp(), by=by, reason=reason, dirty=dirty or None, links=links
        )
        sealed = seal(new)
        objects.write(database, [sealed])
        for statement in _RECORD_MOVE:
            connection.execute(statement, [name, objects.hash_of(sealed.id)])
        return new
