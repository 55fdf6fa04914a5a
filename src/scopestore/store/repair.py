"""Rebuilding the indexes from the records. No body is touched."""

from contextlib import suppress

import orjson

from scopestore.errors import Damaged, Unavailable
from scopestore.io.progress import Progress
from scopestore.records.base import Links
from scopestore.records.history import BaselineMove
from scopestore.store import baselines, objects
from scopestore.store.database import BATCH_ROWS, Database
from scopestore.store.names import heads, logged_names
from scopestore.store.scan import ScannedRow, scan
from scopestore.store.verify import content_of

_DROP_STRAY_EDGES = """
    DELETE FROM edges
    WHERE source NOT IN (SELECT n FROM records) OR target NOT IN (SELECT n FROM records)"""
_RENUMBER = (
    "UPDATE records SET n = ? WHERE n = ?",
    "UPDATE edges SET source = ? WHERE source = ?",
    "UPDATE edges SET target = ? WHERE target = ?",
)


def repair(database: Database, progress: Progress) -> None:
    progress("Rebuilding the indexes")
    with database.transaction() as connection:
        connection.execute("REINDEX")
        connection.execute(_DROP_STRAY_EDGES)
        _close_gaps(database)
        # A record is known as redacted only once its redaction is indexed, so those come second.
        for state in ("held", "pruned", "redacted"):
            for row in scan(database):
                if isinstance(row, ScannedRow) and row.state == state:
                    with suppress(Damaged, ValueError, LookupError, TypeError, AttributeError):
                        _index(database, row, content_of(database, row))
        _restore_names(database)


def _index(database: Database, row: ScannedRow, content: tuple[str, Links] | None) -> None:
    if content is None:
        return
    schema, links = content
    edges = {(name, objects.hash_of(id)) for name, ids in links.items() for id in ids}
    if (schema, edges) != (row.schema, row.edges):
        database.query("UPDATE records SET schema = ? WHERE n = ?", [schema, row.number])
        database.query("DELETE FROM edges WHERE source = ?", [row.number])
        objects.index_links(database, {row.id: links})


def _close_gaps(database: Database) -> None:
    """Renumber the rows from 1, since `verify` reads a gap as a deleted row."""
    sql = f"SELECT n FROM records WHERE n > ? ORDER BY n LIMIT {BATCH_ROWS}"
    placed = 0
    while rows := database.query(sql, [placed]):
        for (number,) in rows:
            placed += 1
            if number != placed:
                for statement in _RENUMBER:
                    database.query(statement, [placed, number])


def _restore_names(database: Database) -> None:
    """Where the table and the log differ on a name, put it at the later of the two moves.

    So a repair never rewinds a name.
    """
    for name in logged_names(database):
        listed, in_log = heads(database, name)
        sound = [move for move in (in_log, listed) if move and _is_move(database, name, move)]
        if listed != in_log and sound:
            is_later = sound[0] in baselines.leading_to(database, sound[-1])
            baselines.stand_at(database, name, sound[-1] if is_later else sound[0])


def _is_move(database: Database, name: str, move_id: str) -> bool:
    """Whether an id is that of a move of this name.

    A record whose body is damaged still counts, since a good copy may yet be put.
    """
    with suppress(Damaged, Unavailable):
        fields = orjson.loads(objects.read(database, move_id))
        return (fields["schema"], fields.get("name")) == (BaselineMove.SCHEMA, name)
    return objects.knows(database, move_id)
