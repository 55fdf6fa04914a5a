"""What a store holds, without reading the bodies."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime

import attrs

from scopestore.store import objects
from scopestore.store.database import BATCH_ROWS, Database

_LAST_TIME = 2**37  # No hash covers the time, so a damaged one must still be a date.


@attrs.frozen
class Entry:
    """A record's place in one store. The time is the store's own, and no part of the id."""

    id: str
    schema: str
    stored_at: datetime


def entry(database: Database, record_id: str) -> Entry:
    sql = "SELECT hash, schema, stored_ms FROM records WHERE hash = ?"
    for row in database.rows(sql, [objects.hash_of(record_id)], bytes, str, int):
        return _entry(*row)
    raise database.damage(f"the index has lost record {record_id}")


def entries(database: Database, schemas: Collection[str] = ()) -> Iterator[Entry]:
    """Newest first; of any schema if none is named."""
    of_schema = f"AND schema IN ({', '.join('?' * len(schemas))})" if schemas else ""
    sql = (
        f"SELECT n, hash, schema, stored_ms FROM records WHERE n < ? {of_schema}"
        f" ORDER BY n DESC LIMIT {BATCH_ROWS}"
    )
    before = 2**63 - 1
    while rows := database.rows(sql, [before, *schemas], int, bytes, str, int):
        yield from (_entry(*row[1:]) for row in rows)
        before = rows[-1][0]


def _entry(digest: bytes, schema: str, stored_ms: int) -> Entry:
    return Entry(
        objects.id_from(digest),
        schema,
        datetime.fromtimestamp(min(max(stored_ms / 1000, 0), _LAST_TIME), UTC),
    )
