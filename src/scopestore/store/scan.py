"""Every record in turn, with what its bytes say and what the indexes say."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import attrs

from scopestore.errors import Damaged
from scopestore.store import objects
from scopestore.store.database import BATCH_ROWS, Database

# Larger bodies are read one at a time, so that a batch stays small.
_ROWS = f"""
    SELECT n, CAST(hash AS BLOB), schema, {objects.STATE}, length(body) > 65536,
    CASE WHEN length(body) <= 65536 THEN CAST(body AS BLOB) END
    FROM records WHERE n BETWEEN ? AND ? ORDER BY n LIMIT {BATCH_ROWS}"""
_EDGES = """
    SELECT source, relation, target.hash FROM edges
    LEFT JOIN records target ON target.n = edges.target WHERE source BETWEEN ? AND ?"""
_LAST = 2**63 - 1


@attrs.frozen
class ScannedRow:
    """One row of the records table, with the edges that are indexed for it.

    `data` is None unless the body matches the hash. An edge that leads nowhere has None as target.
    """

    number: int
    id: str
    schema: str | None
    state: objects.BodyState
    data: bytes | None
    edges: set[tuple[str, bytes | None]]


@attrs.frozen
class Unreadable:
    """Rows on a page that SQLite cannot read."""

    problem: str


def scan(database: Database) -> Iterator[ScannedRow | Unreadable]:
    """Yield every row in the order stored, and an `Unreadable` for those that cannot be read."""
    first = 0
    while first <= _LAST:
        try:
            batch = _batch(database, first, _LAST)
        except Damaged as error:
            found = list(_one_by_one(database, first))
            yield from found
            if not any(isinstance(row, ScannedRow) for row in found):
                yield Unreadable(f"rows from {first:,} on: {error.message}")
                return
            first += BATCH_ROWS
            continue
        if not batch:
            return
        yield from (_row(database, *fields) for fields in batch)
        first = max(first, batch[-1][0]) + 1


def _one_by_one(database: Database, first: int) -> Iterator[ScannedRow | Unreadable]:
    unread, problem = [], ""
    for number in range(first, min(first + BATCH_ROWS, _LAST)):
        try:
            yield from (_row(database, *fields) for fields in _batch(database, number, number))
        except Damaged as error:
            unread.append(number)
            problem = error.message
    if unread:
        yield Unreadable(f"rows {unread[0]:,} to {unread[-1]:,}: {problem}")


def _batch(database: Database, first: int, last: int) -> list[tuple[Any, ...]]:
    rows = database.query(_ROWS, [first, last])
    if not rows:
        return []
    edges = defaultdict(set)
    for source, *edge in database.query(_EDGES, [first, rows[-1][0]]):
        edges[source].add(tuple(edge))
    return [(*row, edges[row[0]]) for row in rows]


def _row(database: Database, number: int, digest: bytes | None, *fields: Any) -> ScannedRow:
    schema, state, is_large, body, edges = fields
    record_id = objects.id_from(digest or b"")
    if is_large:
        with suppress(Damaged):
            sql = "SELECT CAST(body AS BLOB) FROM records WHERE n = ?"
            body = next((found for (found,) in database.query(sql, [number])), None)
    data = None
    with suppress(Damaged):  # A page of a block that cannot be read is damage to this record only.
        data = objects.checked(database, record_id, body)
    return ScannedRow(number, record_id, schema, state, data, edges)
