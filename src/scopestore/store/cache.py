"""Files beside the database with what was worked out from records. Any may be deleted at any time.

They may quote a record, so whatever erases a body must `clear` them afterwards.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scopestore.canonical import ID_PREFIX, id_of
from scopestore.errors import StorageError
from scopestore.store import objects
from scopestore.store.database import Database

_FOLDER_NAME = "cache"


def read(database: Database, key: bytes, sources: Sequence[str]) -> bytes | None:
    """Return what was kept under a key, if it is whole and its sources are all still held."""
    with suppress(OSError):
        check, _, data = _file(database, key).read_bytes().partition(b"\n")
        if check == id_of(key + data).encode() and _are_held(database, sources):
            return data
    return None


def write(database: Database, key: bytes, sources: Sequence[str], data: bytes) -> None:
    """Keep data that was worked out from these records, unless the folder cannot be written."""
    file = _file(database, key)
    with suppress(OSError):
        if not os.access(database.file, os.W_OK):
            return
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(id_of(key + data).encode() + b"\n" + data)
    if not _are_held(database, sources):  # It was redacted meanwhile.
        clear(database)


def discard(database: Database, key: bytes) -> None:
    with suppress(OSError):
        _file(database, key).unlink()


def clear(database: Database) -> None:
    folder = database.folder / _FOLDER_NAME
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            for file in folder.iterdir():
                file.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot empty the cache, which may quote what was redacted: {error.strerror}",
            where=str(folder),
            hint="Delete that folder.",
        ) from None


def _file(database: Database, key: bytes) -> Path:
    return database.folder / _FOLDER_NAME / id_of(key).removeprefix(ID_PREFIX)


def _are_held(database: Database, ids: Sequence[str]) -> bool:
    return all(objects.state(database, id) == "held" for id in ids)
