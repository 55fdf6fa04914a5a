"""Walks along links."""

from collections import deque
from collections.abc import Iterator
from typing import Literal

from scopestore.store import objects
from scopestore.store.database import Database

Way = Literal["ancestors", "descendants"]

_NEIGHBOURS = """
    SELECT other.hash FROM records this
    JOIN edges ON edges.{0} = this.n JOIN records other ON other.n = edges.{1}
    WHERE this.hash = ?1 AND (?2 IS NULL OR relation = ?2) ORDER BY other.n"""
_QUERIES = {
    "ancestors": _NEIGHBOURS.format("source", "target"),
    "descendants": _NEIGHBOURS.format("target", "source"),
}


def neighbours(
    database: Database, record_id: str, way: Way, relation: str | None = None
) -> list[str]:
    """The ids one link away, oldest first."""
    rows = database.rows(_QUERIES[way], [objects.hash_of(record_id), relation], bytes)
    return [objects.id_from(digest) for (digest,) in rows]


def walk(database: Database, start: str, way: Way) -> Iterator[str]:
    """Every id that can be reached, once each, nearest first."""
    seen, waiting = {start}, deque([start])
    while waiting:
        for record_id in neighbours(database, waiting.popleft(), way):
            if record_id not in seen:
                seen.add(record_id)
                waiting.append(record_id)
                yield record_id
