"""Record bodies by hash, and the edges between them."""

import sys
import time
from collections.abc import Sequence

from scopestore.canonical import ID_PREFIX, MAX_BYTES, id_of, short_id
from scopestore.errors import NotFound, StorageError, quoted
from scopestore.records.codec import Sealed
from scopestore.store.database import Database

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESS_FROM_BYTES = 512

# Writing a record again changes nothing, unless the stored copy was damaged: then it heals.
_INSERT = """
    INSERT INTO records (hash, schema, stored_ms, body) VALUES (?, ?, ?, ?)
    ON CONFLICT (hash) DO UPDATE SET body = excluded.body WHERE body IS NOT excluded.body"""
_INSERT_EDGE = """
    INSERT INTO edges SELECT source.n, ?, target.n FROM records source, records target
    WHERE source.hash = ? AND target.hash = ? ON CONFLICT DO NOTHING"""


def hash_of(record_id: str) -> bytes:
    return bytes.fromhex(record_id.removeprefix(ID_PREFIX))


def id_from(digest: bytes) -> str:
    return ID_PREFIX + digest.hex()


def holds(database: Database, record_id: str) -> bool:
    return bool(database.query("SELECT 1 FROM records WHERE hash = ?", [hash_of(record_id)]))


def write(database: Database, records: Sequence[Sealed]) -> None:
    """Store all of the records or none. They may link to one another in any order."""
    edges = [
        (relation, record.id, target)
        for record in records
        for relation, targets in record.links.items()
        for target in targets
    ]
    # Ids never leave a store, so this check needs no lock, and a refusal creates no store.
    known = {record.id for record in records}
    for relation, _, target in edges:
        if target not in known and not holds(database, target):
            raise NotFound(
                f"the link {quoted(relation)} points at {target}, which this store does not hold",
                hint="Put that record first.",
            )
        known.add(target)
    bodies = [(hash_of(record.id), record.schema, _pack(record.data)) for record in records]
    with database.transaction() as connection:
        now = time.time_ns() // 10**6
        connection.executemany(_INSERT, ((key, schema, now, body) for key, schema, body in bodies))
        connection.executemany(
            _INSERT_EDGE,
            ((relation, hash_of(source), hash_of(target)) for relation, source, target in edges),
        )


def read(database: Database, record_id: str) -> bytes:
    """A record's canonical bytes, checked against its id."""
    rows = database.query(
        "SELECT CAST(body AS BLOB) FROM records WHERE hash = ?", [hash_of(record_id)]
    )
    data = _unpack(rows[0][0]) if rows else None
    if data is None or id_of(data) != record_id:
        raise StorageError(
            f"record {short_id(record_id)} "
            + ("does not match its hash" if rows else "is missing"),
            where=str(database.file),
            hint="`scopestore verify` lists all damage. Putting a good copy again repairs it.",
        )
    return data


def _pack(data: bytes) -> bytes:
    return zstd.compress(data, level=1) if len(data) >= _COMPRESS_FROM_BYTES else data


def _unpack(body: bytes | None) -> bytes | None:
    if body is None or body.startswith(b"{"):
        return body
    try:
        return zstd.ZstdDecompressor().decompress(body, max_length=MAX_BYTES)
    except zstd.ZstdError:
        return None
