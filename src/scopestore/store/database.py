"""The SQLite file: finding it, creating it, and transactions on it."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scopestore.errors import Damaged, NotFound, ReadOnlyStore, StorageError
from scopestore.io.durable import sync_folder
from scopestore.option_names import option
from scopestore.store.formats import FORMAT_VERSION, upgrade

FOLDER_NAME = ".scopestore"
FILE_NAME = "store.sqlite"
BATCH_ROWS = 256  # Long reads go in batches, so that they never hold writers up.

_APPLICATION_ID = int.from_bytes(b"scop")
_BUSY_TIMEOUT_SECONDS = 30
_FAILURES = (sqlite3.Error, UnicodeDecodeError)  # Damage can garble any text.
_DAMAGE_HINT = (
    "Check the disk, and run `scopestore verify`. If that cannot repair it, move the folder aside, "
    "and pull or copy it back."
)

# A connection that crossed a fork must be neither used nor closed, so it is parked here.
_inherited: list[sqlite3.Connection] = []


def default_folder() -> Path:
    """The folder that SCOPESTORE names, else the nearest store above, else a new one here."""
    if named := os.environ.get("SCOPESTORE"):
        return Path(named)
    here = Path.cwd()
    candidates = (folder / FOLDER_NAME for folder in (here, *here.parents))
    return next((folder for folder in candidates if folder.is_dir()), here / FOLDER_NAME)


class Database:
    """One connection per process, opened on first use and shared by threads in turn.

    The connection is closed by `close`, or else when this object is dropped.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / FILE_NAME
        self.created = False
        self._connection: sqlite3.Connection | None = None
        self._finalizer: weakref.finalize[Any, Database] | None = None
        self._has_tables = False
        self._lock = threading.RLock()
        self._process = os.getpid()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """All rows of a query. A store that does not exist has none, and is not created."""
        with self._own_lock():
            try:
                if self._connection is None and not self.file.exists():
                    return []
                connection = self._connection or self._open()
                self._has_tables = self._has_tables or self._is_set_up(connection)
                return connection.execute(sql, parameters).fetchall() if self._has_tables else []
            except _FAILURES as error:
                raise self._explain(error) from error

    def rows(self, sql: str, parameters: Sequence[object], *types: type) -> list[Any]:
        """Return all rows of a query. Raise Damaged unless each row's values have `types`."""
        rows = self.query(sql, parameters)
        if any(tuple(map(type, row)) != types for row in rows):
            raise self.damage("an index holds a value of the wrong type")
        return rows

    def require(self) -> None:
        """Raise NotFound if there is no store, so that a mistyped path is not taken as empty."""
        if not self.file.exists():
            hint = f"Name one with {option('store')}."
            raise NotFound(f"there is no store at {self.folder}", hint=hint)

    def damage(self, message: str) -> Damaged:
        return Damaged(message, where=str(self.file), hint=_DAMAGE_HINT)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. A nested transaction commits with the outer one.

        A store of an older format is upgraded as part of its first write.
        """
        with self._access():
            if not self._has_tables:
                self._set_up()
            connection = self._open()
            if connection.in_transaction:
                with _savepoint(connection):
                    yield connection
            else:
                with _immediate(connection):
                    upgrade(connection, self._version(connection))
                    yield connection

    def compact(self) -> None:
        """Write the file anew, so that no page holds anything that was removed."""
        with self._access():
            self._open().execute("VACUUM")

    @property
    def in_transaction(self) -> bool:
        with self._own_lock():
            return self._connection is not None and self._connection.in_transaction

    def close(self) -> None:
        with self._access():
            if self._connection is not None:
                self._connection.close()
            if self._finalizer is not None:
                self._finalizer.detach()
            self._connection, self._has_tables = None, False

    def _own_lock(self) -> "threading.RLock":
        """Return this process's lock, first setting aside what a fork inherited."""
        if self._process != os.getpid():
            if self._connection is not None:
                _inherited.append(self._connection)
            self._connection, self._lock, self._process = None, threading.RLock(), os.getpid()
        return self._lock

    @contextmanager
    def _access(self) -> Iterator[None]:
        with self._own_lock():
            try:
                yield
            except _FAILURES as error:
                raise self._explain(error) from error

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(
                self.file,
                timeout=_BUSY_TIMEOUT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                # Deleting the journal is the commit. Only EXTRA waits for that to reach the disk.
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA fullfsync = ON")
                connection.execute("PRAGMA secure_delete = ON")
            except BaseException:
                connection.close()
                raise
            self._connection = connection
            self._finalizer = weakref.finalize(self, _release, connection, os.getpid())
            # Not at exit, when a daemon thread or another exit handler may still be using it.
            self._finalizer.atexit = False
        return self._connection

    def _is_set_up(self, connection: sqlite3.Connection) -> bool:
        application, tables = connection.execute(
            "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            hint = f"Name another folder with {option('store')}."
            raise self._error("this is not a scopestore file", hint)
        self._version(connection)
        return bool(tables)

    def _version(self, connection: sqlite3.Connection) -> int:
        """Return the store's format. Raise StorageError if it is newer than this release."""
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise self._error(
                f"the store has format {version}, and this release reads format {FORMAT_VERSION}",
                "Upgrade scopestore. The store was not touched.",
            )
        return version

    def _set_up(self) -> None:
        self._make_folder()
        with _immediate(connection := self._open()):
            if not self._is_set_up(connection):
                upgrade(connection, 0)
                connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self.created = True
        self._has_tables = True

    def _make_folder(self) -> None:
        missing = [folder for folder in (self.folder, *self.folder.parents) if not folder.is_dir()]
        if not missing:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".gitignore").write_text("*\n")
            for folder in missing:
                sync_folder(folder.parent)
        except OSError as error:
            raise StorageError(
                f"cannot create the store: {error.strerror}",
                where=str(self.folder),
                hint=f"Name a folder that you can write to, with {option('store')}.",
            ) from error

    def _explain(self, error: Exception) -> StorageError:
        """Turn an error of SQLite into one that says what to do next."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_READONLY:
            hint = f"Make it writable, or name another folder with {option('store')}."
            return ReadOnlyStore("the store is read-only", where=str(self.file), hint=hint)
        hints = {
            sqlite3.SQLITE_BUSY: f"It was held for {_BUSY_TIMEOUT_SECONDS} s. Try again.",
            sqlite3.SQLITE_FULL: "Free some space and try again. Nothing was written.",
            sqlite3.SQLITE_IOERR: "Check the disk, its free space and quotas, and try again.",
            sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder.",
        }
        return self._error(str(error), hints[code]) if code in hints else self.damage(str(error))

    def _error(self, message: str, hint: str) -> StorageError:
        return StorageError(message, where=str(self.file), hint=hint)


def _release(connection: sqlite3.Connection, opened_by: int) -> None:
    """Close the connection of a dropped `Database`, unless another process opened it.

    Any thread may run this. It needs no lock, since nothing can reach the connection any more.
    """
    if opened_by == os.getpid():
        connection.close()
    else:
        _inherited.append(connection)


@contextmanager
def _immediate(connection: sqlite3.Connection) -> Iterator[None]:
    # A deferred transaction that reads first can fail at once, whatever the busy timeout.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


@contextmanager
def _savepoint(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("SAVEPOINT inner")
    try:
        yield
    except BaseException:
        if connection.in_transaction:  # SQLite rolls everything back after some errors.
            connection.execute("ROLLBACK TO inner")
            connection.execute("RELEASE inner")
        raise
    connection.execute("RELEASE inner")
