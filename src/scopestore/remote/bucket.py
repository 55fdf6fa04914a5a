"""The little that a remote needs of an object store."""

from collections.abc import Iterator
from typing import Protocol

from scopestore.canonical import MAX_BYTES
from scopestore.errors import Damaged


class Bucket(Protocol):
    """Bytes by key, in a folder or on a server. Threads may share one.

    Each method raises StorageError if it cannot do its work.
    """

    @property
    def address(self) -> str:
        """For messages, and to tell remotes apart. It holds no credential."""

    def get(self, key: str) -> bytes | None: ...

    def has(self, key: str) -> bool: ...

    def put(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Put if absent. False if the key exists, whoever wrote it."""

    def delete(self, key: str) -> None: ...

    def keys(self, prefix: str) -> Iterator[tuple[str, float]]:
        """Each key below a folder, with the time that it was written, in any order."""

    def folders(self, prefix: str) -> list[str]:
        """The names of the folders straight below a folder."""


def refuse_oversize(bucket: Bucket, key: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Damaged(f"{key} is larger than any record", where=bucket.address, hint=REPAIR_HINT)


REPAIR_HINT = "Run `scopestore push --repair` from a store that has a good copy."
