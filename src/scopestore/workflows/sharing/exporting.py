"""`export`: evidence, and perhaps its history, as one file."""

import os
from collections.abc import Iterator
from pathlib import Path

from scopestore.errors import InvalidInput, StorageError
from scopestore.importers.exports import Export, export_lines, find_export
from scopestore.importers.options import Options
from scopestore.importers.systems import split_label
from scopestore.io.durable import write_whole
from scopestore.io.files import MAX_FILE_BYTES
from scopestore.records.codec import Sealed, as_sealed
from scopestore.store import Store, database_of
from scopestore.store.partial import require_history
from scopestore.workflows.loading.assessments import find_tree
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.sharing.scope import with_lineage


def export(
    ref: str,
    path: str | os.PathLike[str],
    *,
    store: Store,
    lineage: bool = False,
    options: Options | None = None,
) -> str:
    """Write a record or a results file, with all that it links to, and return its id.

    `lineage` adds a name's moves, and the comparisons, outcomes and receipts behind them.
    """
    subject, chunks = exported(ref, store=store, lineage=lineage, options=options)
    try:
        file = Path(path).resolve()
        _refuse_to_replace(file, ref, str(path))
        write_whole(file, chunks)
    except OSError as error:
        hint = "Check the folder and its free space. A file that was there is unchanged."
        raise StorageError(f"cannot write: {error.strerror}", where=str(path), hint=hint) from None
    return subject


def _refuse_to_replace(file: Path, ref: str, given: str) -> None:
    if file.exists() and not file.is_file():
        hint = "Name a file, or leave out -o and redirect the output."
        raise InvalidInput("this is not a regular file", where=given, hint=hint)
    if file == Path(split_label(ref)[0]).resolve() and file.exists():
        raise InvalidInput("this is the file being exported", where=given, hint="Name another.")


def exported(
    ref: str, *, store: Store, lineage: bool, options: Options | None
) -> tuple[str, Iterator[bytes]]:
    loader = Loader(store, options or Options(), same_cases=True)
    is_stored = not loader.is_path(ref)
    if is_stored or find_export(ref):
        loader.options.refuse_for_stored()
    if is_stored:
        found = _from_store(store, ref, lineage)
    elif lineage:
        raise InvalidInput("a file has no lineage", hint="Name a baseline or a stored record.")
    else:
        read = find_tree(loader, ref) or loader.read(ref).evidence
        found = Export(read.id, {record.id: record for record in read.unstored})
    if sum(len(record.data) for record in found.records.values()) > MAX_FILE_BYTES // 2:
        problem = (
            f"the records take more than {MAX_FILE_BYTES // 2**21} MiB, the limit for an export"
        )
        raise InvalidInput(problem, hint="Push to a folder instead.")
    return found.subject, export_lines(found, _order(found))


def _from_store(store: Store, ref: str, lineage: bool) -> Export:
    subject, move = store.resolve(ref), store.baseline_move(ref) if lineage else None
    store.get_raw(subject)  # If it was redacted, there is nothing to export.
    if move:
        require_history(database_of(store), "an export of lineage", move.name)
    ids = with_lineage(store, [move.id if move else subject]) if lineage else [subject]
    ids += [] if lineage else store.ancestors(subject)
    records: dict[str, Sealed] = {}
    for record_id in ids:  # As for a push, a redaction goes in place of its subject.
        for held in store.backlinks(record_id, "subject", "redaction") or [record_id]:
            records[held] = as_sealed(held, store.get_raw(held))
    return Export(subject, records, move.id if move else None)


def _order(export: Export) -> list[str]:
    """The subject, its runs and their text, each in its place; then the rest by type and id."""
    records = export.records
    first = [export.subject]
    for relation in ("run", "details"):
        first += [
            id for one in first if one in records for id in records[one].links.get(relation, ())
        ]
    rest = sorted(records, key=lambda id: (records[id].schema, id))
    return [id for id in dict.fromkeys([*first, *rest]) if id in records and records[id].data]
