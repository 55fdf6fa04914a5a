"""What a ref stands for: a name, `name~2`, an id, or a unique prefix of one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

import orjson

from scopestore.canonical import ID_PATTERN, ID_PREFIX, short_id
from scopestore.errors import Damaged, InvalidInput, NotFound, quoted, suggestion
from scopestore.store import objects, partial
from scopestore.store.database import Database
from scopestore.store.names import head_id, is_name, listed_names

_PREFIX = re.compile(rf"(?:{ID_PREFIX})?([0-9a-f]{{6,64}})", re.IGNORECASE)
_STEPS_BACK = re.compile(r"(.+)~([0-9]{0,9})")

_Fields = dict[str, Any]  # A move as JSON, since resolving a ref loads no record class.


class Identified(Protocol):
    """A record, or a result about one, such as an entry or a description."""

    @property
    def id(self) -> str: ...


Ref = str | Identified


def ref_text(ref: Ref) -> str:
    """Return a ref as it is, and a record's id."""
    if isinstance(ref, str):
        return ref
    record_id = getattr(ref, "id", None)
    if isinstance(record_id, str) and ID_PATTERN.fullmatch(record_id):
        return record_id
    hint = "Give a name, an id, or a record that is stored."
    raise InvalidInput(f"{quoted(ref)} is neither a ref nor a record", hint=hint)


def resolve(database: Database, ref: str) -> str:
    if prefix := _PREFIX.fullmatch(ref):
        return _by_prefix(database, prefix[1])
    _, fields = _live_move(database, ref)
    return str(fields["links"]["target"][0])


def is_named(ref: str) -> bool:
    """Whether a ref goes by a baseline's name, and not by an id or a prefix of one."""
    return not _PREFIX.fullmatch(ref)


def name_in(ref: str) -> str:
    """Return the name in `name` or `name~N`. A move from before a rename has another."""
    back = _STEPS_BACK.fullmatch(ref)
    return back[1] if back else ref


def move_at(database: Database, ref: str) -> tuple[str, str]:
    """Return the name and the id of the move that `name` or `name~N` stands for."""
    move_id, fields = _live_move(database, ref)
    return fields["name"], move_id


def _live_move(database: Database, ref: str) -> tuple[str, _Fields]:
    back = _STEPS_BACK.fullmatch(ref)
    name, steps = name_in(ref), int(back[2] or 1) if back else 0
    if not (move_id := head_id(database, name)):
        raise no_such_baseline(database, name)
    fields, see_log = _fields_of(database, name, move_id), f"See `scopestore baseline log {name}`."
    for _ in range(steps):
        old_name = fields.get("renamed_from")
        if not (earlier := fields["links"].get("decision" if old_name else "previous")):
            raise NotFound(
                f"the history of {quoted(name)} does not reach back to {ref}", hint=see_log
            )
        move_id = earlier[0]
        fields = _fields_of(database, old_name or fields["name"], move_id)
    if not fields.get("deleted"):
        return move_id, fields
    if steps:
        raise NotFound(f"{ref} is a deletion, and points at nothing", hint=see_log)
    raise _was_deleted(fields)


def _fields_of(database: Database, name: str, move_id: str) -> _Fields:
    fields: _Fields = orjson.loads(objects.read(database, move_id))
    match fields:
        case {"schema": "scopestore.baseline-move/1", "name": own, "links": dict(links)} if (
            own == name and links.get("target")
        ):
            return fields
    raise database.damage(f"record {short_id(move_id)} is not a move of {quoted(name)}")


def refuse_deleted(database: Database, name: str) -> None:
    """Raise NotFound if a name is deleted, for a caller to whom one that never was is no fault."""
    if head_id(database, name):
        _live_move(database, name)


def _was_deleted(fields: _Fields) -> NotFound:
    name, new_name = fields["name"], fields.get("renamed_to")
    what = f"renamed to {quoted(new_name)}" if new_name else "deleted"
    by = (fields.get("by") or "someone").partition(" <")[0][:60]
    reason = f": {quoted(fields['reason'])}" if fields.get("reason") else ""
    restore = f"`scopestore baseline set {name} {short_id(fields['last_target'])}`"
    return NotFound(
        f"no baseline named {quoted(name)} ({what} by {by} on {fields['at'][:10]}{reason})",
        hint=f"Use the new name, or restore this one with {restore}."
        if new_name
        else f"Restore it with {restore}.",
    )


def _live_names(database: Database) -> Iterator[str]:
    for name in listed_names(database):
        with suppress(NotFound, Damaged):
            _live_move(database, name)
            yield name


def no_such_baseline(database: Database, name: str) -> NotFound:
    if not is_name(name):
        return NotFound(
            f"{quoted(name)} is neither a baseline nor an id",
            hint="A ref is a name, name~2, an id, or 6 or more of an id's hex digits.",
        )
    hint = f"Create it with: scopestore import RESULTS --baseline {name}"
    if known := list(_live_names(database)):
        hint = f"{suggestion(name, known)} {hint}"
    return NotFound(f"no baseline named {quoted(name)} {_place(database)}", hint=hint)


def _by_prefix(database: Database, digits: str) -> str:
    bounds = [bytes.fromhex(digits.ljust(64, filler)) for filler in "0f"]
    rows = database.rows(
        "SELECT hash FROM records WHERE hash BETWEEN ? AND ? LIMIT 2", bounds, bytes
    )
    ids = [objects.id_from(digest) for (digest,) in rows]
    if not ids:
        hint = "`scopestore list` shows what is stored."
        if partial.is_partial(database):
            hint += " A pull with no name brings the rest."
        raise NotFound(f"no record {digits} {_place(database)}", hint=hint)
    if len(ids) > 1:
        raise InvalidInput(
            f"{digits} is ambiguous: it starts both {ids[0]} and {ids[1]}", hint="Give more digits."
        )
    return ids[0]


def _place(database: Database) -> str:
    if database.file.exists():
        return f"in {database.folder}"
    return f"(there is no store at {database.folder})"
