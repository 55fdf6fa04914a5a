"""Erasing from the blocks the text that no record holds any more."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable

from scopestore.store import blocks, objects
from scopestore.store.blocks import Span
from scopestore.store.database import BATCH_ROWS, Database

_BODIES = f"""
    SELECT n, CAST(hash AS BLOB), CAST(body AS BLOB) FROM records
    WHERE n > ? AND {blocks.HAS_SPANS} ORDER BY n LIMIT {BATCH_ROWS}"""


def sweep(database: Database) -> None:
    """Blank the unused bytes of every block, and delete those blocks of which nothing is left.

    What stays keeps its place, so no other record changes. A block that cannot be read goes too,
    since it may hold what was redacted.
    """
    with database.transaction() as connection:
        used = _spans_in_use(database)
        # For the time of the sweep only: every write would pay for an index that stayed.
        connection.execute("CREATE INDEX pieces_by_block ON pieces (block)")
        for (number,) in database.query("SELECT n FROM blocks"):
            text = blocks.read_block(database, number)
            kept = _only(text, used[number])
            if not kept:
                connection.execute("DELETE FROM blocks WHERE n = ?", [number])
            elif kept != text:
                blocks.write_block(database, number, kept)
            if not kept or kept != text:
                _forget_erased_pieces(connection, number, kept)
        connection.execute("DROP INDEX pieces_by_block")


def bytes_held_only_by(database: Database, ids: Collection[str]) -> int:
    """Return about how many bytes of the file these records take, without what others share."""
    total, own_blocks = 0, set()
    for record_id in ids:
        body = objects.body_of(database, record_id)
        total += len(body or b"")
        own_blocks |= {span.block for span in blocks.spans_in(body)}
    used = _spans_in_use(database, but=ids) if own_blocks else {}
    for number in own_blocks:
        text = blocks.read_block(database, number)
        if held := len(text) - text.count(0):
            kept = _only(text, used.get(number, ()))
            ((size,),) = database.query("SELECT length(body) FROM blocks WHERE n = ?", [number])
            total += size - size * (len(kept) - kept.count(0)) // held
    return total


def _spans_in_use(database: Database, but: Collection[str] = ()) -> dict[int, set[Span]]:
    """Return the spans that records name, by block. It trusts the bodies alone, and no index."""
    used, last = defaultdict(set), 0
    while rows := database.query(_BODIES, [last]):
        for _, digest, body in rows:
            if objects.id_from(digest) not in but:
                for span in blocks.spans_in(body):
                    used[span.block].add(span)
        last = rows[-1][0]
    return used


def _only(text: bytes, spans: Iterable[Span]) -> bytearray:
    kept = bytearray(len(text))
    for span in spans:
        kept[span.start : span.end] = text[span.start : span.end]
    return kept.rstrip(b"\0")


def _forget_erased_pieces(connection: sqlite3.Connection, block: int, kept: bytearray) -> None:
    sql = "SELECT fingerprint, CAST(start AS INTEGER) FROM pieces WHERE block = ?"
    hints = connection.execute(sql, [block]).fetchall()
    erased = [(fingerprint,) for fingerprint, start in hints if not any(kept[start : start + 1])]
    connection.executemany("DELETE FROM pieces WHERE fingerprint = ?", erased)
