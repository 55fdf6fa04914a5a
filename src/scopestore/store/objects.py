"""Record bodies by hash, and the edges between them."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from scopestore.canonical import ID_PREFIX, id_of, short_id
from scopestore.errors import Damaged, NotFound, ScopestoreError, Unavailable, quoted
from scopestore.store import blocks, pieces
from scopestore.store.database import BATCH_ROWS, Database
from scopestore.store.packing import pack, unpack

if TYPE_CHECKING:
    from scopestore.records.base import Sealed

BodyState = Literal["held", "redacted", "pruned", "remote"]

# A pruned record's body is this text, and then its schema and links as JSON.
PRUNED_MARK = "pruned:"
IS_PRUNED = f"typeof(records.body) = 'text' AND records.body GLOB '{PRUNED_MARK}*'"

_IS_REDACTED = """records.body IS NULL AND EXISTS (
    SELECT 1 FROM edges JOIN records redaction ON redaction.n = edges.source
    WHERE edges.target = records.n AND relation = 'subject'
    AND redaction.schema = 'scopestore.redaction/1')"""
# A record's `BodyState`, in SQL. A body that is gone for no such reason is held, and damaged.
STATE = f"""CASE
    WHEN {_IS_REDACTED} THEN 'redacted'
    WHEN {IS_PRUNED} THEN 'pruned'
    WHEN records.body IS NULL AND records.schema IS NULL AND EXISTS (SELECT 1 FROM partial_pulls)
    THEN 'remote' ELSE 'held' END"""

# Writing a record again changes nothing, unless the stored copy was damaged or pruned.
_INSERT = f"""
    INSERT INTO records (hash, schema, stored_ms, body) VALUES (?, ?, ?, ?)
    ON CONFLICT (hash) DO UPDATE SET body = excluded.body, schema = excluded.schema
    WHERE (body IS NOT excluded.body OR schema IS NOT excluded.schema) AND NOT ({_IS_REDACTED})"""
_INSERT_TOMBSTONE = """
    INSERT INTO records (hash, schema, stored_ms) VALUES (?, ?, ?)
    ON CONFLICT (hash) DO UPDATE SET schema = excluded.schema WHERE schema IS NULL"""
_INSERT_EDGE = """
    INSERT INTO edges SELECT source.n, ?, target.n FROM records source, records target
    WHERE source.hash = ? AND target.hash = ? ON CONFLICT DO NOTHING"""


def hash_of(record_id: str) -> bytes:
    return bytes.fromhex(record_id.removeprefix(ID_PREFIX))


def id_from(digest: bytes) -> str:
    return ID_PREFIX + digest.hex()


def now_ms() -> int:
    return time.time_ns() // 10**6


def knows(database: Database, record_id: str) -> bool:
    return bool(database.query("SELECT 1 FROM records WHERE hash = ?", [hash_of(record_id)]))


def state(database: Database, record_id: str) -> BodyState | None:
    """Return whether a record is held, or else why not; None if its id is unknown here."""
    rows = database.query(f"SELECT {STATE} FROM records WHERE hash = ?", [hash_of(record_id)])
    return rows[0][0] if rows else None


def ids_where(database: Database, condition: str) -> Iterator[str]:
    """Yield the ids of the records that meet an SQL condition, in the order stored."""
    sql = f"SELECT n, hash FROM records WHERE n > ? AND {condition} ORDER BY n LIMIT {BATCH_ROWS}"
    last = 0
    while rows := database.rows(sql, [last], int, bytes):
        yield from (id_from(digest) for _, digest in rows)
        last = rows[-1][0]


def write(database: Database, records: Sequence["Sealed"]) -> None:
    """Store all of the records or none. They may link to one another in any order."""
    linking = {record.id: record.links for record in records if record.links}
    # Ids never leave a store, so this check needs no lock, and a refusal creates no store.
    known = {record.id for record in records} if linking else set()
    for relation, _, target in _edges(linking):
        if target not in known and not knows(database, target):
            raise NotFound(
                f"the link {quoted(relation)} points at {target}, which this store does not hold",
                hint="Put that record first.",
            )
        known.add(target)
    now = now_ms()
    tombstones = [(hash_of(r.id), r.schema, now) for r in records if not r.data]
    with database.transaction() as connection:
        rows = [(hash_of(r.id), r.schema, now, _new_body(database, r)) for r in records if r.data]
        connection.executemany(_INSERT, rows)
        connection.executemany(_INSERT_TOMBSTONE, tombstones)
        index_links(database, linking)


def _new_body(database: Database, record: "Sealed") -> bytes | None:
    """Return the body to store for a record, and add to the blocks any text that it names."""
    if not pieces.is_shared(record.schema, record.data):
        return pack(record.data)
    if state(database, record.id) == "redacted":
        return None
    body = body_of(database, record.id)
    spans = blocks.spans_in(body)
    blocks.restore(database, spans, record.data)
    if blocks.assemble(database, spans) == record.data:
        return body
    return pieces.store(database, record.data)


def index_links(database: Database, links: Mapping[str, Mapping[str, list[str]]]) -> None:
    """Add the edges of records, given by id. A link to an unknown id has none."""
    if links:
        edges = ((name, hash_of(source), hash_of(target)) for name, source, target in _edges(links))
        with database.transaction() as connection:
            connection.executemany(_INSERT_EDGE, edges)


def _edges(by_id: Mapping[str, Mapping[str, list[str]]]) -> Iterable[tuple[str, str, str]]:
    return (
        (relation, source, target)
        for source, links in by_id.items()
        for relation, targets in links.items()
        for target in targets
    )


def read(database: Database, record_id: str) -> bytes:
    """A record's canonical bytes, checked against its id."""
    if data := find(database, record_id):
        return data
    raise why_unreadable(database, record_id)


def find(database: Database, record_id: str) -> bytes | None:
    """Return a record's canonical bytes, or None if they are absent or do not match its id."""
    return checked(database, record_id, body_of(database, record_id))


def body_of(database: Database, record_id: str) -> bytes | None:
    """Return a record's body as it is stored."""
    sql = "SELECT CAST(body AS BLOB) FROM records WHERE hash = ?"
    rows = database.query(sql, [hash_of(record_id)])
    return rows[0][0] if rows else None


def checked(database: Database, record_id: str, body: bytes | None) -> bytes | None:
    """The canonical bytes that a stored body stands for, if they are this record's."""
    spans = blocks.spans_in(body)
    data = blocks.assemble(database, spans) if spans else unpack(body)
    return data if data is not None and id_of(data) == record_id else None


def why_unreadable(database: Database, record_id: str) -> ScopestoreError:
    """Return the error to raise for a record whose bytes could not be read."""
    name = f"record {short_id(record_id)}"
    match found := state(database, record_id):
        case "redacted":
            hint = f"`scopestore show {short_id(record_id)}` says by whom, and why."
            return Unavailable(f"{name} was redacted", hint=hint)
        case "pruned":
            hint = "`scopestore pull [URL]` brings it back, and so does importing its file again."
            return Unavailable(f"{name} was pruned", hint=hint)
        case "remote":
            hint = "Run a full `scopestore pull [URL]`."
            return Unavailable(f"{name} was left on the remote", hint=hint)
    return Damaged(
        f"{name} {'does not match its hash' if found else 'is missing'}",
        where=str(database.file),
        hint="`scopestore verify` lists all damage. Putting a good copy again repairs it.",
    )
