"""A recording on disk: its rows as JSON Lines, a header beside them, and a lock.

A row is handed to the system in one write, with no buffer between, so it outlives the process. A
last line that is cut short was never acknowledged, and is dropped. The header is written before the
first row and removed after the last, so a crash never leaves rows without one.
"""

import json
import os
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from typing import Any
from urllib.parse import quote, unquote

from scopestore.errors import Conflict, Damaged, InvalidInput, StorageError, quoted
from scopestore.io.durable import write_whole
from scopestore.io.files import MAX_FILE_BYTES
from scopestore.store import Store
from scopestore.workflows.recording.header import RecordingHeader
from scopestore.workflows.recording.rows import MAX_ROW_BYTES

_FOLDER = "recordings"
_ROWS = ".jsonl"
_LONGEST_FILE_NAME = 240
# A listing takes the lock for a moment, so the first refusal does not prove a writer.
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 25, 0.02

_open_files: weakref.WeakSet[FileIO] = weakref.WeakSet()


def _close_inherited() -> None:
    """Close a forked child's copies, or a worker that outlives a crash would keep the lock."""
    for file in list(_open_files):
        file.close()


if os.name == "posix":
    os.register_at_fork(after_in_child=_close_inherited)


def journal_names(store: Store) -> list[str]:
    return sorted(unquote(file.stem) for file in (store.path / _FOLDER).glob(f"*{_ROWS}"))


class Journal:
    """The files of one recording. Only the holder of the lock may change them."""

    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self.path = store.path / _FOLDER / f"{_file_name(name)}{_ROWS}"
        self._header_path = self.path.with_suffix(".header")
        self._file: FileIO | None = None
        self.size = 0

    @property
    def is_held(self) -> bool:
        return self._file is not None and not self._file.closed

    def acquire(self) -> None:
        """Take the lock, creating the file if need be. Raise Conflict if another has it."""
        with self._explained():
            self.path.parent.mkdir(exist_ok=True)
            for _ in range(_LOCK_TRIES):
                if self._try_to_acquire():
                    return
                time.sleep(_LOCK_PAUSE_SECONDS)
        raise Conflict(
            f"recording {quoted(self.name)} is open in a running program",
            hint="Wait for it to end, stop it, or call its recorder's close(). Jobs that run at "
            "the same time each need their own name.",
        )

    def release(self) -> None:
        """Give up the lock. A recording with no rows is removed, since it has nothing to keep."""
        if self._file is None or self._file.closed:
            return
        with self._explained(), self._file as file:
            if os.fstat(file.fileno()).st_size:
                os.fsync(file.fileno())
            else:
                self._header_path.unlink(missing_ok=True)
                self.path.unlink(missing_ok=True)

    def is_live(self) -> bool:
        """Whether a running program holds the lock."""
        with self._explained(), suppress(FileNotFoundError), self.path.open("rb", 0) as file:
            return not _lock(file, shared=True)
        return False

    def read_header(self) -> RecordingHeader:
        try:
            return RecordingHeader.from_bytes(self._header_path.read_bytes())
        except (OSError, ValueError, TypeError, KeyError, InvalidInput):
            raise Damaged(
                "the recording's header is missing or cannot be read",
                where=str(self._header_path),
                hint=f"Its rows are in {self.path.name} beside it. Import that file, and then "
                "discard the recording.",
            ) from None

    def write_header(self, header: RecordingHeader) -> None:
        with self._explained():
            write_whole(self._header_path, [header.to_bytes()])

    def count_rows(self) -> int:
        with self._explained(), suppress(FileNotFoundError), self.path.open("rb") as file:
            return sum(line.endswith(b"\n") for line in file)
        return 0

    def rows(self) -> Iterator[dict[str, Any]]:
        with self._explained(), self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield self._row(line, number)

    def append(self, line: bytes) -> None:
        if self.size + len(line) > MAX_FILE_BYTES:
            raise InvalidInput(
                f"the recording would pass the limit of {MAX_FILE_BYTES // 2**20:,} MiB",
                hint="Log less text, or split the cases between recordings.",
            )
        assert self._file is not None
        with self._explained():
            written = 0
            while written < len(line):  # A disk that fills up takes only a part.
                written += self._file.write(line[written:])
        self.size += len(line)

    def truncate(self, size: int) -> None:
        assert self._file is not None
        with self._explained():
            self._file.truncate(size)
        self.size = size

    def _try_to_acquire(self) -> bool:
        # The rows may hold keys that the importer has yet to hide, so only the owner reads them.
        file = FileIO(self.path, "a+", opener=lambda path, flags: os.open(path, flags, 0o600))
        _open_files.add(file)
        try:
            # The last holder may have removed the file between our opening and our locking it.
            if _lock(file) and os.fstat(file.fileno()).st_nlink:
                self.size = _mend_last_line(file)
                self._file = file
        finally:
            if self._file is not file:
                file.close()
        return self.is_held

    def _row(self, line: bytes, number: int) -> dict[str, Any]:
        if row := _parsed(line):
            return row
        raise Damaged(
            "this line is not a case",
            where=f"{self.path}, line {number}",
            hint="Correct or delete the line, and try again. The other cases are kept.",
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                error.strerror or str(error),
                where=str(self.path),
                hint="Check the free space and the permissions. What was logged before is kept.",
            ) from error


def _file_name(name: str) -> str:
    if isinstance(name, str) and name.strip() and name.isprintable():
        escaped = quote(name, safe="")
        if len(escaped) <= _LONGEST_FILE_NAME:
            return escaped
    raise InvalidInput(
        f"{quoted(name)} cannot name a recording",
        hint=f"Use printable text of up to {_LONGEST_FILE_NAME} characters. Any but ASCII letters, "
        "digits and ._- count as three for each byte.",
    )


def _lock(file: FileIO, *, shared: bool = False) -> bool:
    """Try for a lock that the system lifts when its holder dies."""
    import fcntl  # Only POSIX has it, and `list` must work anywhere.

    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _mend_last_line(file: FileIO) -> int:
    """Remove a last line that is cut short, and return the file's size."""
    size = file.seek(0, os.SEEK_END)
    start = max(0, size - MAX_ROW_BYTES)
    last = os.pread(file.fileno(), size - start, start).rpartition(b"\n")[2]
    if not last:
        return size
    if _parsed(last) is None:
        return file.truncate(size - len(last))
    return size + file.write(b"\n")  # It lacks only this, as after some editors.


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) and "id" in row else None
