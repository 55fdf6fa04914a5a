"""Checks that a store still holds what was put in it."""

from collections import deque
from collections.abc import Iterator

import attrs
import orjson

from scopestore.canonical import canonical_bytes, short_id
from scopestore.errors import StorageError
from scopestore.local.progress import Progress
from scopestore.store import baselines, catalogue, objects
from scopestore.store.database import Database

_EDGES = """
    SELECT relation, target.hash FROM records source JOIN edges ON edges.source = source.n
    LEFT JOIN records target ON target.n = edges.target WHERE source.hash = ?"""
_MISPLACED_NAMES = """
    SELECT name, move FROM baseline_log WHERE n IN (SELECT max(n) FROM baseline_log GROUP BY name)
    EXCEPT SELECT name, move FROM baselines"""


@attrs.frozen
class Damage:
    """Something wrong with a record (by id), a baseline (by name) or the file."""

    subject: str
    problem: str


@attrs.frozen
class Verification:
    """How much was checked, and all the damage found."""

    records: int
    baselines: int
    damage: list[Damage]

    @property
    def ok(self) -> bool:
        return not self.damage


def verify(database: Database, progress: Progress) -> Verification:
    findings = database.query("PRAGMA integrity_check") or [("the file is empty",)]
    damage = [Damage(database.file.name, text) for (text,) in findings if text != "ok"]
    records = 0
    for records, entry in enumerate(catalogue.entries(database), start=1):
        progress(f"Checking record {records:,}")
        damage += (Damage(entry.id, problem) for problem in _record_problems(database, entry))
    names = baselines.names(database)
    damage += _baseline_damage(database, names)
    return Verification(records, len(names), damage)


def _record_problems(database: Database, entry: catalogue.Entry) -> Iterator[str]:
    try:
        data = objects.read(database, entry.id)
    except StorageError as error:
        yield error.message
        return
    record = orjson.loads(data)
    if canonical_bytes(record) != data:
        yield "its bytes are not in canonical form"
    if record["schema"] != entry.schema:
        yield "it is indexed under another schema"
    links = {
        (relation, objects.hash_of(target))
        for relation, targets in (record.get("links") or {}).items()
        for target in targets
    }
    if links != set(database.query(_EDGES, [objects.hash_of(entry.id)])):
        targets = sorted(objects.id_from(target) for _, target in links)
        missing = [target for target in targets if not objects.holds(database, target)]
        yield from (f"it links to {target}, which is missing" for target in missing)
        if not missing:
            yield "its links are indexed wrongly"


def _baseline_damage(database: Database, names: list[str]) -> Iterator[Damage]:
    for name, move in database.rows(_MISPLACED_NAMES, (), str, bytes):
        yield Damage(name, f"it should stand at its move {short_id(objects.id_from(move))}")
    for name in names:
        try:
            deque(baselines.history(database, name), maxlen=0)
        except StorageError as error:
            yield Damage(name, f"its history is broken: {error.message}")
