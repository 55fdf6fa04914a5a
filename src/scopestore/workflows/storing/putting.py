"""`put`: files of JSON or YAML -> records in a store."""

from collections.abc import Mapping, Sequence
from typing import Any

from scopestore.errors import InvalidInput, located
from scopestore.importers.exports import FORMAT as EXPORT_FORMAT
from scopestore.io.documents import read_values
from scopestore.io.files import read_text
from scopestore.io.progress import Progress
from scopestore.records.base import Links
from scopestore.records.codec import as_record_json
from scopestore.store import Store
from scopestore.workflows.baselines.by_hand import Stored, store_and_promote
from scopestore.workflows.baselines.request import Promotion


def put_files(
    store: Store,
    paths: Sequence[str],
    links: Sequence[tuple[str, str]],
    promotion: Promotion,
    progress: Progress,
) -> Stored:
    """Store every value in the files, or none. `links` are pairs of a relation and a ref."""
    added: Links = {}
    for relation, ref in links:
        added.setdefault(relation, []).append(store.resolve(ref))
    records = []
    for place, value in (found for path in paths for found in read_values(read_text(path))):
        progress(f"Checking {place}")
        with located(place):
            if isinstance(value, dict) and value.get("format") == EXPORT_FORMAT:
                raise InvalidInput("this is an export", hint="Use `scopestore import`.")
            records.append(store.check(_linked(value, added) if added else value))
    return store_and_promote(store, records, [record.id for record in records], promotion)


def _linked(value: object, added: Links) -> Mapping[str, Any]:
    record = as_record_json(value)
    own = record.get("links") or {}
    if not isinstance(own, dict) or not all(isinstance(ids, list) for ids in own.values()):
        return record  # Checking it will say what is wrong.
    links = dict(own)
    for relation, ids in added.items():
        listed = own.get(relation, [])
        links[relation] = listed + [new for new in dict.fromkeys(ids) if new not in listed]
    return {**record, "links": links}
