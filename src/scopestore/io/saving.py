"""Writing where a user says, but never into a store or over an input."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from scopestore.errors import InvalidInput, StorageError
from scopestore.io import PathLike
from scopestore.io.durable import write_whole

_STORE_FOLDER, _STORE_FILE = ".scopestore", "store.sqlite"
_STORE_APPLICATION_ID = int.from_bytes(b"scop")
_REMOTE_FILE = "scopestore.json"
_REMOTE_PARTS = (_REMOTE_FILE, "records", "baselines", "about", "redactions")


def save_as(
    path: PathLike,
    chunks: Iterable[bytes],
    *,
    store: Path | None = None,
    inputs: Sequence[os.stat_result] = (),
) -> None:
    """Write or replace a regular file, whole or not at all, if `check_output` allows it."""
    try:
        check_output(path, store=store, inputs=inputs)
        file = Path(os.path.realpath(path))
        if file.exists() and not file.is_file():
            hint = "Name a file, or redirect the output."
            raise InvalidInput("this is not a regular file", where=str(path), hint=hint)
        write_whole(file, chunks)
    except OSError as error:
        hint = "Check the folder and its free space. A file that was there is unchanged."
        raise StorageError(f"cannot write: {error.strerror}", where=str(path), hint=hint) from None


def check_output(
    path: PathLike, *, store: Path | None = None, inputs: Sequence[os.stat_result] = ()
) -> None:
    """Refuse a file or folder that is part of any store or remote, or is one of the inputs.

    `store` is the folder of the store in use, which need not exist yet.
    """
    real = Path(os.path.realpath(path))
    own = Path(os.path.realpath(store)) if store else None
    # The path as written counts too, since a part of a store may be a link to another disk.
    for place in dict.fromkeys([real, Path(os.path.abspath(path))]):  # noqa: PTH100
        for folder in (place, *place.parents):
            if folder == own or _is_store(folder):
                raise _refusal(path, f"this is inside the store {folder}")
            if folder.name in _REMOTE_PARTS and _is_remote(folder.parent):
                raise _refusal(path, f"this is a part of the remote {folder.parent}")
    if not os.path.isfile(real):  # noqa: PTH113 (never raises)
        return
    status = real.stat()
    if any(os.path.samestat(status, one) for one in inputs):
        raise _refusal(path, "this file is one of the inputs")
    is_linked = own is not None and status.st_nlink > 1 and _holds(own, status)
    if is_linked or _application_id(real) == _STORE_APPLICATION_ID:
        raise _refusal(path, "this file belongs to a store")


def _refusal(path: PathLike, problem: str) -> InvalidInput:
    return InvalidInput(problem, where=str(path), hint="Name another place. Nothing was written.")


def _is_store(folder: Path) -> bool:
    """Whether a folder is a store, even a damaged one. Other programs have a store.sqlite too."""
    if folder.name.lower() == _STORE_FOLDER:
        return True
    if not os.path.isfile(file := folder / _STORE_FILE):  # noqa: PTH113 (never raises)
        return False
    return _application_id(file) in (_STORE_APPLICATION_ID, None) or file.stat().st_size == 0


def _is_remote(folder: Path) -> bool:
    try:
        with (folder / _REMOTE_FILE).open("rb") as stream:
            start = stream.read(11)
    except OSError:
        return False
    return start[:10] == b'{"format":' and start[10:].isdigit()


def _holds(folder: Path, status: os.stat_result) -> bool:
    return any(os.path.samestat(status, file.lstat()) for file in folder.rglob("*"))


def _application_id(file: Path) -> int | None:
    """Return the mark in a SQLite file's header, or None if it cannot be read as one.

    SQLite is asked, since closing the file in any other way would drop this process's locks on it.
    """
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as connection:
            return int(connection.execute("PRAGMA application_id").fetchone()[0])
    except sqlite3.Error:
        return None
