"""A folder as a bucket. obstore's own never syncs to the disk, and a backup must."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import attrs

from scopestore.errors import StorageError
from scopestore.io.durable import sync_folder, write_whole
from scopestore.remote.bucket import refuse_oversize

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


@attrs.frozen
class Folder:
    root: Path

    @property
    def address(self) -> str:
        return self.root.as_uri()

    def get(self, key: str) -> bytes | None:
        with self._explained("read"), suppress(FileNotFoundError):
            refuse_oversize(self, key, (self.root / key).stat().st_size)
            return (self.root / key).read_bytes()
        return None

    def has(self, key: str) -> bool:
        with self._explained("read"):
            return (self.root / key).exists()

    def put(self, key: str, data: bytes) -> None:
        with self._explained("write"):
            write_whole(self._with_folders(key), [data])

    def create(self, key: str, data: bytes) -> bool:
        with self._explained("write"), suppress(FileExistsError):
            write_whole(self._with_folders(key), [data], replace=False)
            return True
        return False

    def delete(self, key: str) -> None:
        with self._explained("write"), suppress(FileNotFoundError):
            (self.root / key).unlink()
            sync_folder((self.root / key).parent)

    def keys(self, prefix: str) -> Iterator[tuple[str, float]]:
        with self._explained("read"), suppress(FileNotFoundError):
            for entry in list(os.scandir(self.root / prefix)):
                if entry.is_dir():
                    yield from self.keys(f"{prefix}/{entry.name}")
                elif not entry.name.startswith("."):
                    with suppress(FileNotFoundError):
                        yield f"{prefix}/{entry.name}", entry.stat().st_mtime

    def folders(self, prefix: str) -> list[str]:
        with self._explained("read"), suppress(FileNotFoundError):
            return [entry.name for entry in (self.root / prefix).iterdir() if entry.is_dir()]
        return []

    def _with_folders(self, key: str) -> Path:
        """Return the path of a key, after making the folders above it."""
        file = self.root / key
        if not file.parent.is_dir():
            for folder in reversed(Path(key).parents):
                (self.root / folder).mkdir(exist_ok=True)
                sync_folder((self.root / folder).parent)
        return file

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            hint = _HINTS.get(error.errno or 0, "Check the path and its permissions.")
            problem = f"cannot {verb}: {error.strerror}"
            raise StorageError(problem, where=self.address, hint=hint) from None
