"""`redact --matching`: finding every record that holds some text, and redacting them all."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import attrs
import orjson

from scopestore.errors import InvalidInput, InvalidValue, WrongUsage
from scopestore.git import current_user
from scopestore.option_names import option
from scopestore.records.file_bytes import ATTACHMENT_SCHEMA, bytes_in
from scopestore.records.history import UNREDACTABLE
from scopestore.records.results import Result
from scopestore.store import Store, StoreLike, as_store, database_of, redaction
from scopestore.store.catalogue import Entry
from scopestore.store.scan import ScannedRow, scan
from scopestore.workflows.recording.journal import Journal, journal_names

_SHORTEST = 4
_BOOKKEEPING = ("schema", "links", "subject_schema", "subject_links")


@attrs.define
class TextMatches(Result):
    """The `records` that hold a text, which are redacted if it is `applied`. The text is not here.

    Moves and redactions that hold it are `unredactable`, and unfinished `recordings` keep it too.
    `baselines` point at one of the records. Damaged, pruned and remote records are `unsearched`.
    """

    records: list[Entry] = attrs.field(factory=list)
    unredactable: list[Entry] = attrs.field(factory=list)
    recordings: list[str] = attrs.field(factory=list)
    baselines: list[str] = attrs.field(factory=list)
    unsearched: int = 0
    applied: bool = False

    def assert_ok(self) -> None:
        """Raise InvalidInput if the store was seen to hold the text still, after redacting."""
        if self.applied and (self.unredactable or self.recordings):
            raise InvalidInput("the store still holds the text", hint="Replace a leaked key.")


def redact_matching(
    text: str, *, store: StoreLike, reason: str | None = None, yes: bool = False
) -> TextMatches:
    """List every record that holds a text, and with `yes` redact them all in one pass.

    Args:
        text: What to look for, exactly, in any key, value or attached file.
        store: A store, or the path of its folder.
        reason: Why. It is stored, so it must not hold the text.
        yes: Redact them. By default nothing changes.

    Raises:
        NotFound: There is no store at this path.
        WrongUsage: The text has under four characters, or `reason` holds it.
        InvalidInput: A transaction is open.
        StorageError: The store cannot be written.
    """
    store = as_store(store)
    reason = _checked_reason(text, reason)
    database_of(store).require()
    found = _search(store, text)
    if not yes:
        return found
    by = current_user()
    redaction.redact_all(
        database_of(store),
        [entry.id for entry in found.records],
        by=None if by and text in by else by,
        reason=reason,
    )
    found.records = [store.entry(entry.id) for entry in found.records]
    found.applied = True
    return found


def _checked_reason(text: str, reason: str | None) -> str:
    if not isinstance(text, str) or len(text.strip()) < _SHORTEST:
        problem = f"the text to look for must have {_SHORTEST} characters or more"
        raise WrongUsage(problem, hint="Give all of it: a part would match other records.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise WrongUsage("the text to look for is not valid UTF-8", hint="No record holds such.")
    reason = "it held a text that had to go" if reason is None else reason
    if text in reason:
        hint = f"It is stored for good, so word {option('reason')} without it."
        raise WrongUsage("the reason holds the text to be removed", hint=hint)
    return reason


def _search(store: Store, text: str) -> TextMatches:
    found = TextMatches()
    for row in scan(database_of(store)):
        if not isinstance(row, ScannedRow) or (row.data is None and row.state != "redacted"):
            found.unsearched += 1
        elif row.data and _holds(row.data, text):
            entry = store.entry(row.id)
            (found.unredactable if entry.schema in UNREDACTABLE else found.records).append(entry)
    ids = {entry.id for entry in found.records}
    names = [name for name, move in store.baselines().items() if move.target in ids]
    recordings = [name for name in journal_names(store) if _journal_holds(store, name, text)]
    found.baselines = [name.replace(text, "…") for name in names]
    found.recordings = [name.replace(text, "…") for name in recordings]
    return found


def _holds(data: bytes, text: str) -> bool:
    """Whether a record holds the text, also as JSON within a string, or in a binary file."""
    spellings = _spellings(text)
    may_be_binary = ATTACHMENT_SCHEMA.encode() in data
    if not may_be_binary and not any(_escaped(one).encode() in data for one in spellings):
        return False
    fields = orjson.loads(data)
    if fields["schema"] == ATTACHMENT_SCHEMA:
        with suppress(InvalidValue):
            if text.encode() in bytes_in(fields):
                return True
        fields.pop("base64", None)
    content = [value for key, value in fields.items() if key not in _BOOKKEEPING]
    return any(one in value for value in _texts_in(content) for one in spellings)


def _spellings(text: str) -> set[str]:
    return {text, _escaped(text), json.dumps(text)[1:-1]}


def _escaped(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value
    elif value is not None and not isinstance(value, bool):  # A phone number may be a number.
        yield str(value)


def _journal_holds(store: Store, name: str, text: str) -> bool:
    spellings = [one.encode() for one in _spellings(text)]
    with suppress(FileNotFoundError), Journal(store, name).path.open("rb") as lines:
        return any(one in line for line in lines for one in spellings)
    return False
