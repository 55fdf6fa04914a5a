"""`list`: records by schema, field and date, newest first."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import attrs
import orjson

from scopestore.canonical import canonical_bytes
from scopestore.errors import Unavailable
from scopestore.records.base import Document
from scopestore.records.history import BaselineMove, Receipt
from scopestore.records.retrieval import CaseSet
from scopestore.records.runs import CaseDetails, RepeatSet, Run
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.query.showing import Description, describe, names_by_target

_BOOKKEEPING = (Receipt.SCHEMA, BaselineMove.SCHEMA, CaseDetails.SCHEMA, CaseSet.SCHEMA)


@attrs.frozen
class Query:
    """Bookkeeping and the runs of repeat sets are listed only by schema, or with `everything`."""

    schemas: Sequence[str] = ()
    where: Sequence[tuple[str, str]] = ()
    since: datetime | None = None
    until: datetime | None = None
    everything: bool = False


def list_records(store: Store, query: Query) -> Iterator[Description]:
    names = names_by_target(store)
    for entry in store.entries(*query.schemas):
        in_time = (
            (query.since or entry.stored_at) <= entry.stored_at <= (query.until or entry.stored_at)
        )
        wanted = query.everything or query.schemas or entry.id in names or is_main(store, entry)
        if in_time and wanted and _matches(store, entry, query.where):
            yield describe(store, entry, names)


def is_main(store: Store, entry: Entry) -> bool:
    if entry.schema == Run.SCHEMA and store.backlinks(entry.id, "run"):
        return bool(store.backlinks(entry.id, "subject", "receipt"))  # It was also imported alone.
    return entry.schema not in _BOOKKEEPING


def _matches(store: Store, entry: Entry, where: Sequence[tuple[str, str]]) -> bool:
    """A document also matches by its content, and a repeat set by its first run."""
    if not where or entry.state != "held":
        return not where
    record = orjson.loads(store.get_raw(entry.id))
    views = [record]
    if entry.schema == Document.SCHEMA:
        views.append(record["content"])
    elif entry.schema == RepeatSet.SCHEMA:
        with suppress(Unavailable):
            first = orjson.loads(store.get_raw(record["links"]["run"][0]))
            views.append(first | {"schema": entry.schema})
    return all(
        any(_equals(found, text) for view in views for found in _at(view, path))
        for path, text in where
    )


def _at(value: Any, path: str) -> Iterator[Any]:
    """The values at a dotted path. A list stands for each of its items."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif not path:
        yield value
    elif isinstance(value, Mapping):
        for key, member in value.items():
            if path == key or path.startswith(f"{key}."):
                yield from _at(member, path[len(key) + 1 :])


def _equals(value: Any, text: str) -> bool:
    if isinstance(value, str):
        return value == text
    return text in (canonical_bytes(value).decode(), f"{value}.0")
