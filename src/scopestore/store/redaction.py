"""Removing a record's content for good. Its id and links stay."""

from collections.abc import Sequence

from scopestore.errors import InvalidInput, InvalidValue, StorageError
from scopestore.records.base import Sealed
from scopestore.records.codec import decode, seal
from scopestore.records.history import Redaction, timestamp
from scopestore.store import cache, catalogue, lineage, objects
from scopestore.store.database import Database
from scopestore.store.pruning import schema_and_links
from scopestore.store.sweeping import sweep


def redactions_of(database: Database, record_id: str) -> list[Redaction]:
    ids = lineage.neighbours(database, record_id, "descendants", "subject", Redaction.SCHEMA)
    found = (decode(objects.read(database, id)) for id in ids)
    return [record for record in found if isinstance(record, Redaction)]


def redacted(database: Database) -> list[str]:
    """Return the ids of the records that a redaction names."""
    redactions = [entry.id for entry in catalogue.entries(database, [Redaction.SCHEMA])]
    steps = lineage.walk(database, redactions, "ancestors", depth=1)
    return [step.id for step in steps if not step.again]


def pending(database: Database) -> list[str]:
    """Return the ids of redacted records whose bodies this store still holds, or would take."""
    return [id for id in redacted(database) if objects.state(database, id) in ("held", "pruned")]


def redacted_among(database: Database, records: Sequence[Sealed]) -> list[str]:
    """Return the ids of those of `records` that are redacted in this store."""
    if not next(catalogue.entries(database, [Redaction.SCHEMA]), None):
        return []
    return [record.id for record in records if objects.state(database, record.id) == "redacted"]


def redact(database: Database, record_id: str, *, by: str | None, reason: str) -> Redaction:
    """Store a redaction, erase the record's body, and rewrite the file."""
    return redact_all(database, [record_id], by=by, reason=reason)[0]


def redact_all(
    database: Database, ids: Sequence[str], *, by: str | None, reason: str
) -> list[Redaction]:
    """Redact all of these records or none, and rewrite the file once.

    A second call finishes a redaction that was cut off, and records nothing new.
    """
    if not reason.strip():
        raise InvalidInput("a redaction needs a reason", hint="Say why, without the secret itself.")
    if database.in_transaction:
        raise InvalidInput("a redaction cannot be part of a transaction", hint="Call it after.")
    with database.transaction():
        redactions = [_stored_redaction(database, id, by, reason) for id in ids]
        erase(database, *ids)
    scrub(database)
    return redactions


def _stored_redaction(database: Database, record_id: str, by: str | None, reason: str) -> Redaction:
    if earlier := redactions_of(database, record_id):
        return earlier[0]
    if objects.state(database, record_id) == "remote":
        raise objects.why_unreadable(database, record_id)
    schema, links = schema_and_links(database, record_id)
    redaction = Redaction(
        at=timestamp(),
        by=by,
        reason=reason,
        subject_schema=schema,
        subject_links=links or None,
        links={"subject": [record_id]},
    )
    try:
        redaction.check()
    except InvalidValue as error:
        raise InvalidInput(error.message, hint=error.hint) from None
    objects.write(database, [seal(redaction)])
    return redaction


def erase(database: Database, *ids: str) -> None:
    """Remove the bodies of records, and the text that no other record shares."""
    with database.transaction() as connection:
        sql = "UPDATE records SET body = NULL WHERE hash = ?"
        connection.executemany(sql, [[objects.hash_of(id)] for id in ids])
        sweep(database)


def scrub(database: Database) -> None:
    """Empty the cache and rewrite the file, so that neither holds a trace of an erased body.

    SQLite zeroes what it frees, but a row that once moved may have left a copy behind.
    """
    try:
        database.compact()
    except StorageError as error:
        error.message = f"the body is removed, but traces may be left in the file: {error.message}"
        error.hint = "Free twice the store's size, and run the command again."
        raise
    finally:
        cache.clear(database)
