"""Canonical bytes to a stored body, and back.

The standard library's zstd makes a new context for each frame that it reads, which takes a third
of a small `get`. This library's can be kept, one for each thread.
"""

import threading

import zstandard

from scopestore.canonical import MAX_BYTES

_COMPRESS_FROM_BYTES = 512


class _Contexts(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.compress_checked = zstandard.ZstdCompressor(level=3, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_contexts = _Contexts()


def pack(data: bytes) -> bytes:
    return _contexts.compress(data) if len(data) >= _COMPRESS_FROM_BYTES else data


def unpack(body: bytes | None) -> bytes | None:
    """Return the canonical bytes in a stored body; None if there is no body, or it is damaged."""
    if body is None or body.startswith(b"{"):
        return body
    return decompress(body)


def compress(data: bytes | bytearray) -> bytes:
    """Return a frame with a checksum, for bytes that have no id to be checked against."""
    return _contexts.compress_checked(data)


def decompress(frame: bytes) -> bytes | None:
    """Return what a frame holds, or None if it is damaged."""
    try:
        # The library believes the size that a frame states, whatever limit it is given.
        is_sane = zstandard.frame_content_size(frame) <= MAX_BYTES
        return _contexts.decompress(frame) if is_sane else None
    except zstandard.ZstdError:
        return None
