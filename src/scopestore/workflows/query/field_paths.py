"""Matching records by dotted paths, and telling a misspelt path from one that matches nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import orjson

from scopestore.canonical import canonical_bytes
from scopestore.errors import NotFound, Unavailable, quoted, suggestion
from scopestore.records.base import Document
from scopestore.records.codec import RECORD_TYPES, record_type
from scopestore.records.json_schema import Schema, json_schema
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.query.run_outlines import kept_outline

_DEEPEST = 4
_MOST_MEMBERS = 50
_MOST_SUGGESTED = 5_000


def has_fields(store: Store, entry: Entry, where: Sequence[tuple[str, str]]) -> bool:
    """Return whether a record has each of these values at its path."""
    if not where or entry.state != "held":
        return not where
    views = _views(store, entry, [path for path, _ in where])
    return all(any(_equals(found, text) for found in _at(views, path)) for path, text in where)


def refuse_unknown_path(store: Store, schemas: Sequence[str], path: str) -> None:
    """Raise NotFound unless these types of record define the path, or a stored one has it."""
    types = [record_type(name) for name in schemas] or list(RECORD_TYPES.values())
    if RepeatSet in types:
        types.append(Run)
    known: set[str] = set()
    for schema in map(json_schema, types):
        known.update(_declared_paths(schema, schema.get("$defs", {}), _DEEPEST))
    if path in known:
        return
    is_empty = True
    for entry in store.entries(*schemas):
        if entry.state == "held":
            is_empty, views = False, _views(store, entry, [path])
            if any(True for _ in _at(views, path)):
                return
            if len(known) < _MOST_SUGGESTED:
                known.update(_paths(views, _DEEPEST))
    if not is_empty:
        raise NotFound(f"no record has a field {quoted(path)}", hint=_advice(path, known))


def _advice(path: str, known: set[str]) -> str:
    """Suggest the same field somewhere else, as `config.model` for `model`, or one beside it."""
    if deeper := [other for other in known if other.endswith(f".{path}")]:
        nearest = min(deeper, key=lambda other: (other.count("."), other))
        return f"Did you mean {quoted(nearest)}?"
    parent = path.rpartition(".")[0]
    beside = [other for other in known if parent and other.rpartition(".")[0] == parent]
    if beside or get_close_matches(path[:200], known, n=1):
        return suggestion(path, beside or known)
    return "Write a path such as config.model. `scopestore get ID` shows a record's fields."


def _views(store: Store, entry: Entry, paths: Sequence[str]) -> list[Any]:
    """A document also matches by its content, and a repeat set by its first run."""
    header = _cached_header(store, entry, paths)
    if header and entry.schema == Run.SCHEMA:
        return [header]
    record = orjson.loads(store.get_raw(entry.id))
    views = [record]
    if entry.schema == Document.SCHEMA:
        views.append(record["content"])
    elif entry.schema == RepeatSet.SCHEMA:
        with suppress(Unavailable):
            first = header or orjson.loads(store.get_raw(record["links"]["run"][0]))
            views.append(first | {"schema": entry.schema})
    return views


def _cached_header(store: Store, entry: Entry, paths: Sequence[str]) -> dict[str, Any] | None:
    """Return the first run without its cases, if the cache has it and no path leads into those."""
    is_of_runs = entry.schema in (Run.SCHEMA, RepeatSet.SCHEMA)
    if not is_of_runs or any(path.partition(".")[0] == "cases" for path in paths):
        return None
    kept = kept_outline(store, entry)
    return kept.headers.runs[0].to_json() if kept else None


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


def _paths(value: Any, depth: int) -> Iterator[str]:
    """Yield a sample of the paths in a value, which is enough for a suggestion."""
    if isinstance(value, list):
        for item in value[:2]:
            yield from _paths(item, depth)
    elif isinstance(value, Mapping) and depth:
        for key in list(value)[:_MOST_MEMBERS]:
            yield key
            yield from (f"{key}.{path}" for path in _paths(value[key], depth - 1))


def _declared_paths(schema: Schema, parts: Mapping[str, Schema], depth: int) -> Iterator[str]:
    if "$ref" in schema:
        schema = parts[schema["$ref"].rpartition("/")[2]]
    for inner in schema.get("anyOf", []) + ([schema["items"]] if "items" in schema else []):
        yield from _declared_paths(inner, parts, depth)
    if depth:
        for key, member in schema.get("properties", {}).items():
            yield key
            yield from (f"{key}.{path}" for path in _declared_paths(member, parts, depth - 1))
