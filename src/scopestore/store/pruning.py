"""Freeing old records' bodies. Their ids and links stay, and a good copy brings them back."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import orjson

from scopestore.records.base import Links
from scopestore.records.codec import as_sealed
from scopestore.records.history import Receipt, Redaction
from scopestore.records.runs import CaseDetails, RepeatSet, Run
from scopestore.store import blocks, catalogue, lineage, objects, pieces
from scopestore.store.database import Database
from scopestore.store.sweeping import sweep

RUNS = (Run.SCHEMA, RepeatSet.SCHEMA)
PRUNABLE = (*RUNS, CaseDetails.SCHEMA)


def unneeded(database: Database, runs: Collection[str]) -> list[str]:
    """Return those of these runs that nothing needs, but for others among them."""
    candidates, needed = set(runs), set()
    for step in lineage.walk(database, runs, "descendants", depth=1):
        if step.id not in candidates and _needs(database, step):
            needed.add(step.origin)
    needed |= {step.id for step in lineage.walk(database, needed, "ancestors")}
    return [id for id in runs if id not in needed]


def _needs(database: Database, link: lineage.Step) -> bool:
    """Whether a record needs the run that it links to. One that only notes an event does not."""
    if link.schema in (Receipt.SCHEMA, Redaction.SCHEMA):
        return link.relation == "blocked"
    return objects.state(database, link.id) != "pruned"


def free(database: Database, ids: Iterable[str]) -> None:
    """Replace the bodies of these records by their schemas and links."""
    with database.transaction() as connection:
        for record_id in ids:
            schema, links = schema_and_links(database, record_id)
            stub = objects.PRUNED_MARK + orjson.dumps([schema, links]).decode()
            sql = "UPDATE records SET body = ? WHERE hash = ?"
            connection.execute(sql, [stub, objects.hash_of(record_id)])
        sweep(database)


def schema_and_links(database: Database, record_id: str) -> tuple[str, Links]:
    """Return what a record's body says of it, or else what the indexes say."""
    if data := objects.find(database, record_id):
        fields = orjson.loads(data)
        return fields["schema"], fields.get("links") or {}
    links: Links = defaultdict(list)
    for step in lineage.walk(database, [record_id], "ancestors", depth=1):
        links[step.relation].append(step.id)
    return catalogue.entry(database, record_id).schema, dict(links)


def left_of(database: Database, record_id: str) -> tuple[str, Links] | None:
    """Return the schema and links of a pruned record, or None if no such record can be pruned."""
    stub = (objects.body_of(database, record_id) or b"").removeprefix(objects.PRUNED_MARK.encode())
    schema, links = orjson.loads(stub)
    return (schema, links) if schema in PRUNABLE else None


def share_whole_texts(database: Database) -> None:
    """Store in pieces the case text that format 1 stored whole."""
    for record_id in objects.ids_where(
        database, f"{pieces.MAY_BE_SHARED} AND NOT {blocks.HAS_SPANS}"
    ):
        data = objects.find(database, record_id)
        if data and pieces.is_shared(CaseDetails.SCHEMA, data):
            objects.write(database, [as_sealed(record_id, data)])
