"""Checks that a store still holds what was put in it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import attrs
import orjson

from scopestore.canonical import canonical_bytes, short_id
from scopestore.errors import Damaged, InvalidInput, NotFound, Unavailable
from scopestore.io.progress import Progress
from scopestore.option_names import option
from scopestore.records.base import Links
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove
from scopestore.records.results import Result, plain
from scopestore.store import baselines, blocks, catalogue, lineage, objects, pruning, refs
from scopestore.store.database import Database
from scopestore.store.names import heads, logged_names
from scopestore.store.redaction import pending, redactions_of
from scopestore.store.scan import ScannedRow, Unreadable, scan

_STRAY_EDGES = "SELECT count(*) FROM edges WHERE source NOT IN (SELECT n FROM records)"


@attrs.frozen
class Damage:
    """Something wrong with a record (by id), a baseline (by name) or the file.

    `repairable` if it is only in an index. `dependents` link straight to the record.
    """

    subject: str
    problem: str
    repairable: bool = False
    dependents: list[str] = attrs.field(factory=list)


@attrs.define
class Verification(Result):
    """How much was checked, all the damage found, and all that rests on a damaged record."""

    records: int = 0
    baselines: int = 0
    damage: list[Damage] = attrs.field(factory=list)
    affected_records: list[str] = attrs.field(factory=list)
    affected_baselines: list[str] = attrs.field(factory=list)
    redacted: list[str] = attrs.field(factory=list)
    pending_redactions: list[str] = attrs.field(factory=list)  # Redacted elsewhere, held here.
    on_remote: int = 0
    deleted_rows: int = 0  # Nothing says what they held, and a repair does not bring them back.
    repaired: list[Damage] = attrs.field(factory=list)
    heads: dict[str, str] = attrs.field(factory=dict)  # Each name's move, to keep for `expect`.
    pruned: int = 0

    @property
    def ok(self) -> bool:
        return not self.damage

    def to_json(self) -> Any:
        return {"ok": self.ok, **plain(self)}


def verify(database: Database, expect: Sequence[str], progress: Progress) -> Verification:
    progress("Checking the file")
    result = Verification(damage=list(_file_damage(database)))
    missing: dict[str, list[str]] = {}
    last = catalogue.size(database)
    for row in scan(database):
        if isinstance(row, Unreadable):
            result.damage.append(Damage(database.file.name, row.problem))
            continue
        progress("Checking records", row.number / max(last, row.number, 1))
        if row.state == "remote":
            result.on_remote += 1
            continue
        result.records += 1
        if row.state == "redacted":
            result.redacted.append(row.id)
        if row.state == "pruned":
            result.pruned += 1
        try:
            result.damage += _record_damage(database, row, missing)
        except Damaged as error:
            result.damage.append(Damage(row.id, error.message))
    for record_id, dependents in missing.items():
        result.damage.append(Damage(record_id, "it is missing", dependents=dependents))
    try:
        _check_baselines(database, result, expect)
        _trace_effects(database, result)
        result.pending_redactions = pending(database)
        result.deleted_rows = _deleted_rows(database)
    except Damaged as error:
        result.damage.append(Damage(database.file.name, error.message))
    return result


def content_of(database: Database, row: ScannedRow) -> tuple[str, Links] | None:
    """Return the schema and links that the indexes should show, or None if they are unknown."""
    if row.state == "redacted":
        copies = redactions_of(database, row.id)
        return (copies[0].subject_schema, copies[0].subject_links or {}) if copies else None
    if row.state == "pruned":
        return pruning.left_of(database, row.id)
    fields = row.data and orjson.loads(row.data)
    return (fields["schema"], fields.get("links") or {}) if fields else None


def _file_damage(database: Database) -> Iterator[Damage]:
    file = database.file.name
    try:
        findings = database.query("PRAGMA integrity_check") or [("the file is empty",)]
        for (text,) in findings:
            if text != "ok":  # SQLite gives no code for a finding, only its text.
                yield Damage(file, text, repairable="index" in text)
        if lost := _deleted_rows(database):
            yield Damage(file, f"{lost:,} of its rows were deleted", repairable=True)
        for (strays,) in database.query(_STRAY_EDGES):
            if strays:
                yield Damage(file, "it has links of deleted records", repairable=True)
    except Damaged as error:
        yield Damage(file, error.message)


def _deleted_rows(database: Database) -> int:
    """Count the rows that were deleted, from the gaps in their numbers.

    A row deleted from the end leaves no gap, and shows only if its links remain.
    """
    last = "max(coalesce(max(n), 0), coalesce((SELECT max(source) FROM edges), 0))"
    return sum(lost for (lost,) in database.query(f"SELECT {last} - count(*) FROM records"))


def _record_damage(
    database: Database, row: ScannedRow, missing: dict[str, list[str]]
) -> Iterator[Damage]:
    """Yield what is wrong with one record, and add the targets that it lacks to `missing`."""
    try:
        content = content_of(database, row)
        if row.data and canonical_bytes(orjson.loads(row.data)) != row.data:
            yield Damage(row.id, "its bytes are not in canonical form")
        schema, links = content or ("", {})
        edges = {(name, objects.hash_of(id)) for name, ids in links.items() for id in ids}
    except (ValueError, LookupError, TypeError, AttributeError, InvalidInput):
        yield Damage(row.id, "its bytes are not a record")
        return
    if content is None:
        direct = lineage.walk(database, [row.id], "descendants", depth=1)
        dependents = [step.id for step in direct if not step.again]
        yield Damage(row.id, _why_unmatched(database, row.id), dependents=dependents)
        return
    if schema != row.schema:
        yield Damage(row.id, "it is indexed under another schema", repairable=True)
    if edges != row.edges:
        targets = sorted({id for ids in links.values() for id in ids})
        lost = [id for id in targets if not objects.knows(database, id)]
        for target in lost:
            missing.setdefault(target, []).append(row.id)
        if not lost:
            yield Damage(row.id, "its links are indexed wrongly", repairable=True)


def _why_unmatched(database: Database, record_id: str) -> str:
    with suppress(Damaged):
        spans = blocks.spans_in(objects.body_of(database, record_id))
        if numbers := blocks.damaged_blocks(database, spans):
            return f"its text rests on block {numbers[0]}, which is damaged"
    return "it does not match its hash"


def _check_baselines(database: Database, result: Verification, expect: Sequence[str]) -> None:
    for name in logged_names(database):
        result.baselines += 1
        move, logged = heads(database, name)
        if logged is None:
            result.damage.append(Damage(name, "no move of it was logged", repairable=True))
        elif move != logged:
            problem = f"it is not at the move that was logged last, {short_id(logged)}"
            result.damage.append(Damage(name, problem, repairable=True))
        if move:
            result.heads[name] = move
        result.damage += _broken_history(database, name, move)
    for ref in expect:
        result.damage += (Damage(ref, problem) for problem in _unmet(database, ref))


def _broken_history(database: Database, name: str, head: str | None) -> Iterator[Damage]:
    if not head:
        return
    waiting, seen = [head], {head}
    while waiting:
        try:
            previous = set(baselines.read_move(database, name, waiting.pop()).linked("previous"))
        except Unavailable:
            continue
        except Damaged as error:
            yield Damage(name, f"its history is broken: {error.message}")
            continue
        waiting += previous - seen
        seen |= previous


def _unmet(database: Database, ref: str) -> Iterator[str]:
    """Yield a problem if an expected record is not held, or is a move outside its history."""
    if refs.is_named(ref):
        hint = "A name would only be held to itself."
        raise InvalidInput(f"{option('expect')} takes an id", hint=hint)
    try:
        record_id = refs.resolve(database, ref)
        record = decode(objects.read(database, record_id))
    except Unavailable:
        return
    except (NotFound, Damaged):
        yield "it is expected, and the store does not hold it"
        return
    if isinstance(record, BaselineMove):
        head, _ = heads(database, record.name)
        if record_id not in baselines.leading_to(database, head):
            yield f"it is expected, and is not in the history of {record.name}"


def _trace_effects(database: Database, result: Verification) -> None:
    """Fill in the records and baselines that rest on something damaged."""
    direct = list(dict.fromkeys(id for damage in result.damage for id in damage.dependents))
    further = lineage.walk(database, direct, "descendants")
    result.affected_records = [*direct, *(step.id for step in further if not step.again)]
    affected = {*result.affected_records, *(damage.subject for damage in result.damage)}
    result.affected_baselines = [name for name, move in result.heads.items() if move in affected]
