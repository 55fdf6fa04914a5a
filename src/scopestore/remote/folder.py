"""A folder as a bucket. obstore's own never syncs to the disk, and a backup must."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import attrs

from scopestore.errors import StorageError
from scopestore.io.durable import drafts_in, remove_abandoned_drafts, sync_folder, write_whole
from scopestore.io.saving import check_output
from scopestore.remote.bucket import refuse_oversize

# Records are drafted straight in this folder, so that finding drafts takes no walk of them all.
RECORDS = "records"

_NO_ROOM = "Free some space and run it again. What was copied so far is kept."
_NO_LINKS = "A remote needs a file system with hard links."
_HINTS = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EPERM: _NO_LINKS,
    errno.EOPNOTSUPP: _NO_LINKS,
    errno.ENOENT: "Only the last folder of the path is made. Is the share mounted?",
}


class DraftRemoved(StorageError):
    """Another push cleared a draft away before it got its name. Writing it again is safe."""

    def __init__(self, address: str) -> None:
        problem = "a file was removed while it was being written"
        super().__init__(problem, where=address, hint="Run it again.")


@attrs.frozen
class Folder:
    root: Path

    @property
    def address(self) -> str:
        return self.root.as_uri()

    def get(self, key: str) -> bytes | None:
        with self.explained("read"), suppress(FileNotFoundError):
            refuse_oversize(self, key, (self.root / key).stat().st_size)
            return (self.root / key).read_bytes()
        return None

    def has(self, key: str) -> bool:
        with self.explained("read"):
            return (self.root / key).exists()

    def put(self, key: str, data: bytes) -> None:
        with self.explained("write"):
            file = self._with_folders(key)
            drafts = self.root / RECORDS if _is_record(key) else None
            try:
                write_whole(file, [data], drafts=drafts)
            except FileNotFoundError:
                raise DraftRemoved(self.address) from None

    def create(self, key: str, data: bytes) -> bool:
        with self.explained("write"), suppress(FileExistsError):
            check_output(self.root)  # Every push starts by creating a key.
            write_whole(self._with_folders(key), [data], replace=False)
            return True
        return False

    def delete(self, key: str) -> None:
        with self.explained("write"), suppress(FileNotFoundError):
            (self.root / key).unlink()
            sync_folder((self.root / key).parent)

    def keys(self, prefix: str) -> Iterator[tuple[str, float]]:
        with self.explained("read"), suppress(FileNotFoundError):
            for entry in list(os.scandir(self.root / prefix)):
                if entry.is_dir():
                    yield from self.keys(f"{prefix}/{entry.name}")
                elif not entry.name.startswith("."):
                    with suppress(FileNotFoundError):
                        yield f"{prefix}/{entry.name}", entry.stat().st_mtime

    def folders(self, prefix: str) -> list[str]:
        with self.explained("read"), suppress(FileNotFoundError):
            return [entry.name for entry in (self.root / prefix).iterdir() if entry.is_dir()]
        return []

    def sync_records(self) -> None:
        """Make the name of every record durable, before anything is written that rests on one.

        A push that was killed, or is still running, may have named records and not yet synced that.
        """
        with self.explained("write"):
            if names := self.folders(RECORDS):
                for name in names:
                    sync_folder(self.root / RECORDS / name)
                sync_folder(self.root / RECORDS)
                sync_folder(self.root)

    def remove_abandoned_drafts(self, *, everywhere: bool) -> None:
        """Remove old drafts of records. `everywhere` reads through all records and slots too."""
        folders = [self.root / RECORDS]
        if everywhere:
            folders.append(self.root)
            for top in (RECORDS, "baselines"):
                folders += (self.root / top / name for name in self.folders(top))
        with self.explained("write"):
            for folder in folders:
                remove_abandoned_drafts(folder)

    def remove_drafts_of(self, keys: Iterable[str]) -> None:
        """Remove every draft that could hold one of these records, however young it is.

        A push that is running writes its own again. Earlier releases drafted beside the record.
        """
        folders = {self.root / RECORDS, *((self.root / key).parent for key in keys)}
        with self.explained("write"):
            for folder in folders:
                if drafts := drafts_in(folder):
                    for draft in drafts:
                        draft.unlink(missing_ok=True)
                    sync_folder(folder)

    def _with_folders(self, key: str) -> Path:
        """Return the path of a key, after making the folders above it durable."""
        file = self.root / key
        # Another push may have made a folder and not synced it. `sync_records` covers a record's.
        if not (_is_record(key) and file.parent.is_dir()):
            for folder in reversed(Path(key).parents):
                (self.root / folder).mkdir(exist_ok=True)
                sync_folder((self.root / folder).parent)
        return file

    @contextmanager
    def explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            hint = _HINTS.get(error.errno or 0, "Check the path and its permissions.")
            problem = f"cannot {verb}: {error.strerror}"
            raise StorageError(problem, where=self.address, hint=hint) from None


def _is_record(key: str) -> bool:
    return key.startswith(f"{RECORDS}/")
