"""Cutting case text into pieces, and storing only those that no block holds yet."""

import zlib
from collections.abc import Iterator, Sequence

from scopestore.store import blocks
from scopestore.store.blocks import Span
from scopestore.store.database import BATCH_ROWS, Database

_SCHEMA = "scopestore.case-details/1"
_SHARE_FROM_BYTES = 16 * 2**10
_PIECE_BYTES = 512
# Large enough to compress well, and small enough that one piece is cheap to read.
_BLOCK_BYTES = 128 * 2**10
_END_OF_KEY = b'":'

# In SQL, the rows of `records` that `is_shared` may hold for.
MAY_BE_SHARED = f"schema = '{_SCHEMA}'"


def is_shared(schema: str | None, data: bytes) -> bool:
    """Whether a record is stored in pieces. Others repeat too little to pay for it."""
    return schema == _SCHEMA and len(data) >= _SHARE_FROM_BYTES


def store(database: Database, data: bytes) -> bytes:
    """Add to the blocks what they lack of some canonical bytes, and return the body for those."""
    pieces = list(_cut(data))
    distinct = list(dict.fromkeys(pieces))
    places = _found(database, distinct)
    for group in _groups([piece for piece in distinct if piece not in places]):
        places |= _added(database, group)
    return blocks.body_of(places[piece] for piece in pieces)


def _cut(data: bytes) -> Iterator[bytes]:
    """Cut JSON after keys, so that a long value is a piece of its own and short ones go together.

    So an input is shared although its output has changed, wherever its case has moved to.
    """
    start = 0
    while start < len(data):
        found = data.find(_END_OF_KEY, start + _PIECE_BYTES)
        end = len(data) if found < 0 else found
        last_value = data.rfind(_END_OF_KEY, start, end)
        if last_value > start and end - last_value >= _PIECE_BYTES:
            end = last_value
        yield data[start:end]
        start = end


def _fingerprint(piece: bytes) -> int:
    return len(piece) << 32 | zlib.crc32(piece)


def _found(database: Database, pieces: Sequence[bytes]) -> dict[bytes, Span]:
    """Return the places of the pieces that are held already.

    Each is read back, so a new record never rests on a damaged block, or on another's text.
    """
    hinted: list[bytes] = []
    spans = []
    for first in range(0, len(pieces), BATCH_ROWS):
        batch = {_fingerprint(piece): piece for piece in pieces[first : first + BATCH_ROWS]}
        sql = f"""
            SELECT fingerprint, CAST(block AS INTEGER), CAST(start AS INTEGER) FROM pieces
            WHERE start >= 0 AND fingerprint IN ({", ".join("?" * len(batch))})"""
        for fingerprint, block, start in database.query(sql, list(batch)):
            hinted.append(batch[fingerprint])
            spans.append(Span(block, start, len(batch[fingerprint])))
    texts = blocks.texts_at(database, spans)
    return {hinted[at]: spans[at] for at, text in texts if text == hinted[at]}


def _groups(pieces: Sequence[bytes]) -> Iterator[list[bytes]]:
    """Yield the pieces of each new block."""
    group: list[bytes] = []
    size = 0
    for piece in pieces:
        if group and size + len(piece) > _BLOCK_BYTES:
            yield group
            group, size = [], 0
        group.append(piece)
        size += len(piece)
    if group:
        yield group


def _added(database: Database, pieces: Sequence[bytes]) -> dict[bytes, Span]:
    number = blocks.write_block(database, None, b"".join(pieces))
    places, start = {}, 0
    for piece in pieces:
        places[piece] = Span(number, start, len(piece))
        start += len(piece)
    hints = ((_fingerprint(piece), span.block, span.start) for piece, span in places.items())
    with database.transaction() as connection:
        connection.executemany("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", hints)
    return places
