"""The links that a caller adds to a record: refs or records by relation -> ids."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scopestore.errors import InvalidInput, NotFound, quoted
from scopestore.io import files
from scopestore.records.base import Links, Sealed
from scopestore.records.codec import as_record_json, decode
from scopestore.store.raw import RawStore
from scopestore.store.refs import Ref

LinksLike = Mapping[str, Ref | Sequence[Ref]]

_EXAMPLE = 'Write links={"prompt": ref}, with a ref, a record or a list of them.'


def by_relation(pairs: Iterable[tuple[str, str]]) -> Links:
    """Group pairs of a relation and a ref, as a command line gives them."""
    grouped: Links = {}
    for relation, ref in pairs:
        grouped.setdefault(relation, []).append(ref)
    return grouped


def resolve_links(store: RawStore, links: LinksLike | None) -> Links:
    """Return the ids under each relation, each once. All of them must be in the store."""
    if links is None:
        return {}
    if not isinstance(links, Mapping):
        raise InvalidInput(f"{quoted(links)} is not a mapping of links", hint=_EXAMPLE)
    resolved: Links = {}
    for relation, given in links.items():
        if not isinstance(relation, str) or not relation:
            raise InvalidInput(f"{quoted(relation)} cannot name a relation", hint=_EXAMPLE)
        # An entry or a step is a named tuple, and one record.
        targets: Any = given if type(given) in (list, tuple) else [given]
        try:
            ids = [id_to_link(store, target) for target in targets]
        except (InvalidInput, NotFound) as error:
            error.where = f"the link {quoted(relation)}"
            raise
        if ids:
            resolved[relation] = list(dict.fromkeys(ids))
    return resolved


def merged(own: Links, added: Links) -> Links:
    """Return a record's own links, followed by the added ones that it lacks."""
    links = dict(own)
    for relation, ids in added.items():
        listed = own.get(relation, [])
        links[relation] = listed + [new for new in ids if new not in listed]
    return links


def with_links(value: object, added: Links) -> Mapping[str, Any]:
    """Return the JSON form of a record, or of the document around any other value, with links."""
    record = as_record_json(decode(value.data) if isinstance(value, Sealed) else value)
    own = record.get("links") or {}
    if not isinstance(own, dict) or not all(isinstance(ids, list) for ids in own.values()):
        return record  # Checking it will say what is wrong.
    return {**record, "links": merged(own, added)}


def id_to_link(store: RawStore, target: Ref) -> str:
    """Resolve a ref, with a hint for what was not stored before it was linked to."""
    try:
        return store.resolve(target)
    except NotFound as error:
        if not isinstance(target, str):
            error.hint = "Put that record first."
        elif files.exists(target):
            error.hint = "That is a file. Store it with `put` or `import`, and give its id."
        raise
