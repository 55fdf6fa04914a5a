"""The tables of each store format. A new store and an old one take the same steps."""

import sqlite3

_FORMAT_1 = (
    # With no body, a record was redacted; with no schema either, a pull left it on the remote.
    """CREATE TABLE records (
        n INTEGER PRIMARY KEY,
        hash BLOB NOT NULL UNIQUE,
        schema TEXT,
        stored_ms INTEGER NOT NULL,
        body BLOB)""",
    "CREATE INDEX records_by_schema ON records (schema)",
    """CREATE TABLE edges (
        source INTEGER NOT NULL,
        relation TEXT NOT NULL,
        target INTEGER NOT NULL,
        PRIMARY KEY (source, relation, target)) WITHOUT ROWID""",
    "CREATE INDEX edges_by_target ON edges (target, relation)",
    "CREATE TABLE baselines (name TEXT PRIMARY KEY, move BLOB NOT NULL) WITHOUT ROWID",
    # Each move that a name has stood at here: `baselines` is checked against it.
    "CREATE TABLE baseline_log (n INTEGER PRIMARY KEY, name TEXT NOT NULL, move BLOB NOT NULL)",
    "CREATE INDEX baseline_log_by_name ON baseline_log (name)",
    # The names pulled since the last whole pull, and whether their history came too.
    "CREATE TABLE partial_pulls (name TEXT PRIMARY KEY, shallow INTEGER NOT NULL) WITHOUT ROWID",
    # Where each remote name was last seen, which shows if it is rewound.
    """CREATE TABLE remote_slots (
        remote TEXT NOT NULL,
        name TEXT NOT NULL,
        slot INTEGER NOT NULL,
        move BLOB NOT NULL,
        PRIMARY KEY (remote, name)) WITHOUT ROWID""",
)
# No row of format 1 changes, so the step is quick however large the store.
_FORMAT_2 = (
    # A number is never used again, since a damaged record may still name it.
    "CREATE TABLE blocks (n INTEGER PRIMARY KEY AUTOINCREMENT, body BLOB NOT NULL)",
    # Where a piece of text may be found. It is only a hint: no read depends on it.
    """CREATE TABLE pieces (
        fingerprint INTEGER PRIMARY KEY,
        block INTEGER NOT NULL,
        start INTEGER NOT NULL)""",
)
_STEPS = (_FORMAT_1, _FORMAT_2)

FORMAT_VERSION = len(_STEPS)


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """Bring a store from a format, or from 0 if it is empty, to the latest. Commit nothing."""
    for number, statements in enumerate(_STEPS[version:], start=version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
