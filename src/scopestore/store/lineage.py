"""Walks along links."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from scopestore.store import objects
from scopestore.store.database import BATCH_ROWS, Database

Way = Literal["ancestors", "descendants"]

_ENDS = {"ancestors": ("source", "target"), "descendants": ("target", "source")}


class Step(NamedTuple):
    """One link that a walk followed, from `origin` to `id`. `again` if `id` was reached before."""

    id: str
    schema: str
    depth: int
    relation: str
    origin: str
    again: bool


def neighbours(
    database: Database, record_id: str, way: Way, relation: str, schema: str | None = None
) -> list[str]:
    """The ids one link away, oldest first."""
    near, far = _ENDS[way]
    sql = f"""
        SELECT other.hash FROM records this
        CROSS JOIN edges ON edges.{near} = this.n CROSS JOIN records other ON other.n = edges.{far}
        WHERE this.hash = ?1 AND relation = ?2 AND (?3 IS NULL OR other.schema = ?3)
        ORDER BY other.n"""
    rows = database.rows(sql, [objects.hash_of(record_id), relation, schema], bytes)
    return [objects.id_from(digest) for (digest,) in rows]


def held_links(database: Database, schema: str, relation: str) -> list[tuple[str, str]]:
    """Return source and target of each such link from a record that is held, oldest first."""
    sql = f"""
        SELECT records.hash, other.hash FROM records
        CROSS JOIN edges link ON link.source = records.n
        CROSS JOIN records other ON other.n = link.target
        WHERE records.schema = ?1 AND link.relation = ?2 AND {objects.STATE} = 'held'
        ORDER BY records.n"""
    rows = database.rows(sql, [schema, relation], bytes, bytes)
    return [(objects.id_from(source), objects.id_from(target)) for source, target in rows]


def walk(
    database: Database,
    starts: Iterable[str],
    way: Way,
    *,
    depth: int | None = None,
    relations: Collection[str] = (),
) -> Iterator[Step]:
    """Every link that can be reached, once each, nearest first."""
    frontier = list(dict.fromkeys(starts))
    seen = set(frontier)
    level = 0
    while frontier and (depth is None or level < depth):
        level += 1
        reached = []
        for origin, relation, found, schema in _links(database, frontier, way):
            if not relations or relation in relations:
                yield Step(found, schema, level, relation, origin, found in seen)
                if found not in seen:
                    seen.add(found)
                    reached.append(found)
        frontier = reached


def _links(database: Database, ids: list[str], way: Way) -> Iterator[tuple[str, str, str, str]]:
    near, far = _ENDS[way]
    for start in range(0, len(ids), BATCH_ROWS):
        hashes = list(map(objects.hash_of, ids[start : start + BATCH_ROWS]))
        sql = f"""
            SELECT this.hash, relation, other.hash, coalesce(other.schema, '') FROM records this
            CROSS JOIN edges ON edges.{near} = this.n
            CROSS JOIN records other ON other.n = edges.{far}
            WHERE this.hash IN ({", ".join("?" * len(hashes))}) ORDER BY this.n, other.n"""
        for origin, relation, found, schema in database.rows(sql, hashes, bytes, str, bytes, str):
            yield objects.id_from(origin), relation, objects.id_from(found), schema
