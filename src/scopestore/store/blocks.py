"""Blocks of text that records share, and the bodies that name spans of them.

A record names its spans itself, so no record rests on another. A NUL, which JSON never holds,
marks a byte of a block that was erased or lost.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scopestore.canonical import MAX_BYTES
from scopestore.store.database import Database
from scopestore.store.packing import compress, decompress

_MARK = b"spans:"
_SPAN = struct.Struct("<QII")

# In SQL, whether a row of `records` has a body of spans.
HAS_SPANS = f"substr(body, 1, {len(_MARK)}) = x'{_MARK.hex()}'"


class Span(NamedTuple):
    block: int
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


def body_of(spans: Iterable[Span]) -> bytes:
    """Return the body that stands for these spans, in order."""
    joined: list[Span] = []
    for span in spans:
        if joined and (joined[-1].block, joined[-1].end) == (span.block, span.start):
            joined[-1] = joined[-1]._replace(size=joined[-1].size + span.size)
        else:
            joined.append(span)
    return _MARK + compress(b"".join(_SPAN.pack(*span) for span in joined))


def spans_in(body: bytes | None) -> list[Span]:
    """Return the spans that a body names: none if it is of another kind, or damaged."""
    if body is None or not body.startswith(_MARK):
        return []
    packed = decompress(body.removeprefix(_MARK))
    if packed is None or len(packed) % _SPAN.size:
        return []
    spans = list(map(Span._make, _SPAN.iter_unpack(packed)))
    return spans if sum(span.size for span in spans) <= MAX_BYTES else []


def texts_at(database: Database, spans: Sequence[Span]) -> Iterator[tuple[int, bytes]]:
    """Yield the position of each span with its text, in the order that unpacks each block once."""
    positions = defaultdict(list)
    for position, span in enumerate(spans):
        positions[span.block].append(position)
    for number, own in positions.items():
        text = read_block(database, number)
        for position in own:
            yield position, text[spans[position].start : spans[position].end]


def assemble(database: Database, spans: Sequence[Span]) -> bytes:
    """Return the text of spans. Only a hash can tell if it is right."""
    texts = [b""] * len(spans)
    for position, text in texts_at(database, spans):
        texts[position] = text
    return b"".join(texts)


def damaged_blocks(database: Database, spans: Sequence[Span]) -> list[int]:
    """Return the numbers of the blocks that lack some of these spans."""
    lacking = (
        spans[position].block
        for position, text in texts_at(database, spans)
        if _is_lost(text, spans[position])
    )
    return sorted(set(lacking))


def restore(database: Database, spans: Sequence[Span], data: bytes) -> None:
    """Fill in what the blocks have lost of these spans, from a good copy of their text.

    That also heals the other records that share it.
    """
    if sum(span.size for span in spans) != len(data):
        return
    offsets, offset = defaultdict(list), 0
    for span in spans:
        offsets[span.block].append((span, offset))
        offset += span.size
    for number in damaged_blocks(database, spans):
        size = max(span.end for span, _ in offsets[number])
        text = bytearray(read_block(database, number).ljust(size, b"\0"))
        for span, offset in offsets[number]:
            if _is_lost(text[span.start : span.end], span):
                text[span.start : span.end] = data[offset : offset + span.size]
        write_block(database, number, text)


def _is_lost(text: bytes | bytearray, span: Span) -> bool:
    return len(text) < span.size or 0 in text


def read_block(database: Database, number: int) -> bytes:
    """Return a block's text, which is empty if it is missing or damaged."""
    rows = database.query("SELECT CAST(body AS BLOB) FROM blocks WHERE n = ?", [number])
    return (decompress(rows[0][0] or b"") if rows else None) or b""


def write_block(database: Database, number: int | None, text: bytes | bytearray) -> int:
    """Replace a block, or with no number add one. Return its number."""
    with database.transaction() as connection:
        sql = "INSERT OR REPLACE INTO blocks VALUES (?, ?)"
        written = connection.execute(sql, [number, compress(text)]).lastrowid
    assert written is not None
    return written
