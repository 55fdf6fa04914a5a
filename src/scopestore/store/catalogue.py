"""What a store holds, without reading the bodies."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime

import attrs

from scopestore.store import objects
from scopestore.store.database import BATCH_ROWS, Database

_LAST_TIME = 2**37  # No hash covers the time, so a damaged one must still be a date.
_COLUMNS = f"hash, coalesce(schema, ''), stored_ms, {objects.STATE}"


@attrs.frozen
class Entry:
    """A record's place in one store. The time is the store's own, and no part of the id.

    `state` is `held`, `redacted`, `pruned` or `remote`. What was left on a remote has no schema.
    """

    id: str
    schema: str
    stored_at: datetime
    state: objects.BodyState


def entry(database: Database, record_id: str) -> Entry:
    sql = f"SELECT {_COLUMNS} FROM records WHERE hash = ?"
    for row in database.rows(sql, [objects.hash_of(record_id)], bytes, str, int, str):
        return _entry(*row)
    raise database.damage(f"the index has lost record {record_id}")


def entries(database: Database, schemas: Collection[str] = ()) -> Iterator[Entry]:
    """Yield the entries of these schemas, or of all if none is named, newest first."""
    # One ordered query for each schema, which SQLite merges. With IN it would sort them all.
    tests = [f"schema = ?{number + 2}" for number in range(len(schemas))] or ["+schema NOTNULL"]
    parts = (f"SELECT n, {_COLUMNS} FROM records WHERE n < ?1 AND {test}" for test in tests)
    sql = f"{' UNION ALL '.join(parts)} ORDER BY n DESC LIMIT {BATCH_ROWS}"
    before = 2**63 - 1
    while rows := database.rows(sql, [before, *schemas], int, bytes, str, int, str):
        yield from (_entry(*row[1:]) for row in rows)
        before = rows[-1][0]


def ids_in_order(database: Database) -> Iterator[str]:
    """Yield ids oldest first, which puts nearly every record after those that it links to."""
    return objects.ids_where(database, "+schema NOTNULL")


def size(database: Database) -> int:
    """Return the number of the last row, which is the count of records unless some were lost."""
    rows = database.rows("SELECT coalesce(max(n), 0) FROM records", (), int)
    return rows[0][0] if rows else 0


def _entry(digest: bytes, schema: str, stored_ms: int, state: objects.BodyState) -> Entry:
    stored_at = datetime.fromtimestamp(min(max(stored_ms / 1000, 0), _LAST_TIME), UTC)
    return Entry(objects.id_from(digest), schema, stored_at, state)
