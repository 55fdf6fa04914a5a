"""Taking in a part of what a remote holds, and remembering that it is only a part."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scopestore.errors import Unavailable
from scopestore.store import objects
from scopestore.store.database import Database

if TYPE_CHECKING:
    from scopestore.records.base import Sealed

EVERYTHING = ""  # Stands for all names while a whole pull is under way.


_NOTE_ID = "INSERT INTO records (hash, stored_ms) VALUES (?, ?) ON CONFLICT DO NOTHING"


def receive(database: Database, records: Sequence["Sealed"], names: Sequence[str]) -> None:
    """Store records in any order. What they link to and is not here yet is noted as remote.

    So the store verifies at any moment, and a later pull knows what is still to come.
    """
    own = {record.id for record in records}
    linked = (id for record in records for ids in record.links.values() for id in ids)
    now = objects.now_ms()
    with database.transaction() as connection:
        mark(database, names, shallow=True)
        connection.executemany(
            _NOTE_ID, ((objects.hash_of(id), now) for id in linked if id not in own)
        )
        objects.write(database, records)


def mark(database: Database, names: Sequence[str], *, shallow: bool) -> None:
    """Note that the store holds only what these names need, and if their history is left out."""
    with database.transaction() as connection:
        sql = "INSERT OR REPLACE INTO partial_pulls VALUES (?, ?)"
        connection.executemany(sql, ((name, shallow) for name in names))


def unmark(database: Database, name: str | None = None) -> None:
    """Remove the mark of one name, or of all. The last stays while any record is still to come."""
    with database.transaction() as connection:
        others = name is not None and database.query(
            "SELECT 1 FROM partial_pulls WHERE name != ?", [name]
        )
        if others or not next(left_on_remote(database), None):
            connection.execute("DELETE FROM partial_pulls WHERE ?1 IS NULL OR name = ?1", [name])


def left_on_remote(database: Database) -> Iterator[str]:
    """Yield the ids that a pull left on the remote, including any noted during the iteration."""
    return objects.ids_where(database, "schema IS NULL")


def is_partial(database: Database) -> bool:
    return bool(database.query("SELECT 1 FROM partial_pulls LIMIT 1"))


def is_shallow(database: Database) -> bool:
    return bool(database.query("SELECT 1 FROM partial_pulls WHERE shallow LIMIT 1"))


def require_all(database: Database, what: str) -> None:
    """Raise Unavailable if the store has only part of its remote. `what` names the work."""
    if is_partial(database):
        raise Unavailable(
            f"{what} needs a full pull, and this store has only a part of its remote",
            hint="Run `scopestore pull [URL]`, with no name.",
        )


def require_history(database: Database, what: str, name: str) -> None:
    """Raise Unavailable if a shallow pull left this name's history out. `what` names the work."""
    sql = "SELECT 1 FROM partial_pulls WHERE shallow AND name IN (?, ?)"
    if database.query(sql, [name, EVERYTHING]):
        raise Unavailable(
            f"{what} needs a full pull, and the history of {name} was left on the remote",
            hint="Run `scopestore pull [URL]`, without --shallow.",
        )
