"""Baselines' names, and the move that each stands at."""

import re

from scopestore.errors import InvalidInput, quoted
from scopestore.store import objects
from scopestore.store.database import Database

_NAME = re.compile(r"(?!-)[\w.-]+(/[\w.-]+)*")
_HEX = re.compile(r"[0-9a-fA-F]{6,}")
_MAX_NAME_LENGTH = 200
_HEADS = """SELECT
    (SELECT CAST(move AS BLOB) FROM baselines WHERE name = ?1),
    (SELECT CAST(move AS BLOB) FROM baseline_log WHERE name = ?1 ORDER BY n DESC LIMIT 1)"""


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


def listed_names(database: Database) -> list[str]:
    """Return every name that has a history, deleted ones too."""
    return [name for (name,) in database.rows("SELECT name FROM baselines ORDER BY name", (), str)]


def logged_names(database: Database) -> list[str]:
    """Return every name that is listed or logged, since damage can take one off the list."""
    sql = "SELECT name FROM baselines UNION SELECT name FROM baseline_log"
    return [name for (name,) in database.rows(sql, (), str)]


def heads(database: Database, name: str) -> tuple[str | None, str | None]:
    """The move that a name is listed at, and the one logged last. They differ only by damage."""
    rows = database.query(_HEADS, [name]) if is_name(name) else []
    if not rows:
        return None, None
    listed, logged = rows[0]
    return listed and objects.id_from(listed), logged and objects.id_from(logged)


def head_id(database: Database, name: str) -> str | None:
    listed, logged = heads(database, name)
    if listed != logged:
        raise database.damage(f"baseline {quoted(name)} is not at the move that was logged last")
    return listed
