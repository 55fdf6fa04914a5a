"""Whether pulls have left a store with only a part of what its remote holds."""

from scopestore.errors import Unavailable
from scopestore.store.database import Database

EVERYTHING = ""  # Stands for all names while a whole pull is under way.


def is_partial(database: Database) -> bool:
    return bool(database.query("SELECT 1 FROM partial_pulls LIMIT 1"))


def require_all(database: Database, what: str) -> None:
    if is_partial(database):
        raise Unavailable(
            f"{what} needs a full pull, and this store has only a part of its remote",
            hint="Run `scopestore pull`, with no name.",
        )


def require_history(database: Database, what: str, name: str) -> None:
    sql = "SELECT 1 FROM partial_pulls WHERE shallow AND name IN (?, ?)"
    if database.query(sql, [name, EVERYTHING]):
        raise Unavailable(
            f"{what} needs a full pull, and the history of {name} was left on the remote",
            hint="Run `scopestore pull`, without --shallow.",
        )
