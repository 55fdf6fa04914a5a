"""`put`: files -> records in a store. JSON and YAML are parsed, and any other is kept as it is."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from scopestore.errors import InvalidInput, located
from scopestore.importers.exports import FORMAT as EXPORT_FORMAT
from scopestore.importers.registry import result_suffixes
from scopestore.io.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.io.files import STDIN, read_text
from scopestore.io.progress import Progress
from scopestore.store import Store
from scopestore.store.links import LinksLike, resolve_links, with_links
from scopestore.workflows.baselines.by_hand import Stored, store_and_promote
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.storing.attaching import read_attachment

# What a shell makes of a pipe, as in `put <(jq …)`. It has no suffix to go by.
_PIPES = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")


@attrs.frozen
class PutReport:
    """What was stored, and a note on each file that may have been meant to be read."""

    stored: Stored
    notes: Sequence[str]


def put_files(
    store: Store, paths: Sequence[str], links: LinksLike, promotion: Promotion, progress: Progress
) -> PutReport:
    """Store every value in the files, or none."""
    added = resolve_links(store, links)
    records = []
    for place, value in (found for path in paths for found in _values(path)):
        progress(f"Checking {place}")
        with located(place):
            if isinstance(value, dict) and value.get("format") == EXPORT_FORMAT:
                raise InvalidInput("this is an export", hint="Use `scopestore import`.")
            records.append(store.check(with_links(value, added) if added else value))
    stored = store_and_promote(store, records, [record.id for record in records], promotion)
    return PutReport(stored, [note for path in paths if (note := _note(path))])


def _values(path: str) -> Sequence[tuple[str, object]]:
    if _is_parsed(path):
        return read_values(read_text(path))
    return [(path, read_attachment(path))]


def _is_parsed(path: str) -> bool:
    if path == STDIN or path.startswith(_PIPES):
        return True
    return Path(path).suffix.lower() in (*JSON_SUFFIXES, *YAML_SUFFIXES)


def _note(path: str) -> str | None:
    if _is_parsed(path):
        return None
    suffix = Path(path).suffix.lower()
    if not suffix:
        return f"{path} was stored as a file. To parse JSON or YAML, give it on standard input."
    if suffix in result_suffixes():
        return f"{path} was stored as a file. To compare results, use `scopestore import`."
    return None
