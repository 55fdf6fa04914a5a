"""Writing many records to a folder with a few syncs, as safely as with two for each.

1. Every record is written as a draft, and the file system is synced.
2. The drafts get their names a level at a time, with a sync after each level.

So whenever the power fails, a name stands only for whole bytes, and only beside the names of all
that the record links to. Later pushes trust a name without reading the file.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import attrs

from scopestore.io.durable import draft_name, sync_folder
from scopestore.io.file_system import FileSystem, syncable
from scopestore.remote.folder import RECORDS, DraftRemoved, Folder

_COMMIT_BYTES = 2**26  # A killed push loses no more work than this.
_FEW_FOLDERS = 8


@attrs.define
class _Drafts:
    """Each level maps a key to the path of its draft."""

    levels: list[dict[str, str]] = attrs.field(factory=lambda: [{}])
    size: int = 0


@attrs.frozen
class FolderBatch(Folder):
    """A folder whose records appear only at `commit`. It is for one thread.

    An empty file, which is an index entry, cannot be torn. It is made at once, before any record.
    """

    _system: FileSystem
    _drafts: _Drafts = attrs.field(factory=_Drafts)
    _made: set[str] = attrs.field(factory=set)

    def start_level(self) -> None:
        """Make the records that follow wait until those so far are durable."""
        self._drafts.levels.append({})

    def put(self, key: str, data: bytes) -> None:
        folder = key.rpartition("/")[0]
        if folder not in self._made:
            (self.root / folder).mkdir(parents=True, exist_ok=True)
            self._made.add(folder)
        if not data:
            with suppress(FileExistsError):
                (self.root / key).touch(exist_ok=False)
            return
        # Paths are text here, since making a Path takes as long as writing a small file.
        draft = self._drafts.levels[-1][key] = f"{self.root}/{RECORDS}/{draft_name()}"
        _write_new(draft, data)
        self._drafts.size += len(data)
        if self._drafts.size >= _COMMIT_BYTES:
            self.commit()

    def commit(self) -> None:
        self._system.sync()
        for level in self._drafts.levels:
            for key, draft in level.items():
                try:
                    os.replace(draft, f"{self.root}/{key}")  # noqa: PTH105
                except FileNotFoundError:
                    raise DraftRemoved(self.address) from None
            self._sync({key.rpartition("/")[0] for key in level})
        self._drafts.levels, self._drafts.size = [{}], 0

    def discard(self) -> None:
        for level in self._drafts.levels:
            for draft in level.values():
                Path(draft).unlink(missing_ok=True)

    def _sync(self, folders: set[str]) -> None:
        if len(folders) > _FEW_FOLDERS:
            self._system.sync()
        else:
            for folder in folders:
                sync_folder(self.root / folder)


def _write_new(path: str, data: bytes) -> None:
    """Write a file in three system calls, where `open` takes six."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


@contextmanager
def batch_in(folder: Folder) -> Iterator[FolderBatch | None]:
    """Open a batch, or give None if the file system allows none. What is not committed is lost."""
    with folder.explained("write"), syncable(folder.root) as system:
        if system is None:
            yield None
            return
        batch = FolderBatch(folder.root, system)
        try:
            yield batch
        finally:
            batch.discard()
