"""Where each name of a remote was last seen."""

from scopestore.store import objects
from scopestore.store.database import Database


def last_seen(database: Database, remote: str) -> dict[str, tuple[int, str]]:
    """Return, for each name of a remote, the slot number and move id that were seen last."""
    sql = "SELECT name, slot, move FROM remote_slots WHERE remote = ?"
    rows = database.rows(sql, [remote], str, int, bytes)
    return {name: (slot, objects.id_from(move)) for name, slot, move in rows}


def remember(database: Database, remote: str, name: str, slot: int, move: str) -> None:
    with database.transaction() as connection:
        sql = "INSERT OR REPLACE INTO remote_slots VALUES (?, ?, ?, ?)"
        connection.execute(sql, [remote, name, slot, objects.hash_of(move)])
