"""The little that a remote needs of an object store."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from scopestore.canonical import MAX_BYTES
from scopestore.errors import Damaged

_read_limit = ContextVar("read_limit", default=MAX_BYTES)


class Bucket(Protocol):
    """Bytes by key, in a folder or on a server. Threads may share one.

    Each method raises StorageError if it cannot do its work.
    """

    @property
    def address(self) -> str:
        """For messages, and to tell remotes apart. It holds no credential."""

    def get(self, key: str) -> bytes | None:
        """None if the key is absent. It calls `refuse_oversize` before it reads the bytes."""

    def has(self, key: str) -> bool: ...

    def put(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Put if absent. False if the key exists, whoever wrote it."""

    def delete(self, key: str) -> None: ...

    def keys(self, prefix: str) -> Iterator[tuple[str, float]]:
        """Each key below a folder, with the time that it was written, in any order."""

    def folders(self, prefix: str) -> list[str]:
        """The names of the folders straight below a folder."""


class OverReadLimit(Exception):
    """An object was not read, since it is larger than `read_limit` allows."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.size = size


@contextmanager
def read_limit(size: int) -> Iterator[None]:
    """Make each `get` of a larger object in the block, on this thread, raise OverReadLimit."""
    token = _read_limit.set(size)
    try:
        yield
    finally:
        _read_limit.reset(token)


def refuse_oversize(bucket: Bucket, key: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Damaged(f"{key} is larger than any record", where=bucket.address, hint=REPAIR_HINT)
    if size > _read_limit.get():
        raise OverReadLimit(size)


REPAIR_HINT = "Run `scopestore push --repair` from a store that has a good copy."
