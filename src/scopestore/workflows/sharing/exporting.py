"""`export`: evidence, and perhaps its history, as one file; or its cases as a table."""

from collections.abc import Iterator
from pathlib import Path

from scopestore.errors import InvalidInput, WrongUsage, quoted, suggestion
from scopestore.importers.exports import WINDOW_FORMAT, Export, export_lines
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.io.files import MAX_FILE_BYTES
from scopestore.io.inputs import noting_inputs
from scopestore.io.saving import save_as
from scopestore.io.table_files import TABLE_WRITERS
from scopestore.option_names import option
from scopestore.records.base import Record, Sealed
from scopestore.records.codec import as_sealed
from scopestore.records.result_tables import ResultTable
from scopestore.store import Store, StoreLike, as_store, database_of
from scopestore.store.partial import require_history
from scopestore.workflows.loading.loader import Loadable, Loader, only_system
from scopestore.workflows.sharing.scope import window_ids, with_attachments, with_lineage

# Not .jsonl, which people also call an export, since it has a line for each case.
_FORMAT_BY_SUFFIX = {".csv": "csv", ".parquet": "parquet"}


def export(
    ref: Loadable,
    path: PathLike,
    *,
    store: StoreLike,
    format: str | None = None,
    lineage: bool = False,
    history: bool = False,
    options: Options | None = None,
) -> str:
    """Write a record or a results file, with all that it links to, and return its id.

    Args:
        ref: What to write, given as a side of `compare` is.
        path: The file to write. It is replaced whole or not at all.
        store: A store, or the path of its folder.
        format: "json" for the records, or "csv", "jsonl" or "parquet" for the rows of `table`.
            By default "json", unless the path ends in .csv or .parquet.
        lineage: Add a name's moves, and the comparisons, outcomes and receipts behind them.
        history: Add a name's last runs without their text, for challengers to be judged by.
        options: How to read results.

    Raises:
        NotFound: There is no such file or ref, or the record was redacted.
        InvalidInput: The results cannot be read, or are too large for one file. Or `path` is in
            a store, or is one of the files read.
        StorageError: The file cannot be written.
    """
    format = format or _FORMAT_BY_SUFFIX.get(Path(path).suffix.lower())
    store = as_store(store)
    with noting_inputs() as inputs:
        subject, chunks = exported(
            ref, store=store, format=format, lineage=lineage, history=history, options=options
        )
    save_as(path, chunks, store=store.path, inputs=inputs)
    return subject


def exported(
    ref: Loadable,
    *,
    store: Store,
    format: str | None,
    lineage: bool,
    history: bool,
    options: Options | None,
) -> tuple[str, Iterator[bytes]]:
    if isinstance(ref, ResultTable):  # Its figures would be read as the scores of cases.
        hint = "Export the ref that it came from, or write `table.to_pandas()` to a file."
        raise WrongUsage("a table of results is not evidence", hint=hint)
    if format not in (None, "json"):
        if lineage or history:
            other = option("lineage" if lineage else "history")
            raise WrongUsage(f"a table has no room for {other}", hint="Export JSON for that.")
        return _as_table(Loader(store, options or Options()), ref, str(format))
    loader = Loader(store, options or Options(), same_cases=True)
    if lineage and isinstance(ref, Record):
        ref = store.resolve(ref)
    if stored := loader.as_ref(ref):
        loader.options.refuse_for_stored()
        found = _from_store(store, stored, lineage)
        if history and not lineage:  # A lineage has all of the history.
            found = _with_window(store, stored, found)
    elif lineage:
        raise InvalidInput("a file has no lineage", hint="Name a baseline or a stored record.")
    elif history:
        raise InvalidInput("a file has no history", hint="Name a baseline.")
    else:
        found = _from_source(loader, ref)
    if sum(len(record.data) for record in found.records.values()) > MAX_FILE_BYTES // 2:
        problem = (
            f"the records take more than {MAX_FILE_BYTES // 2**21} MiB, the limit for an export"
        )
        raise InvalidInput(problem, hint="Push to a folder instead.")
    return found.subject, export_lines(found, _order(found))


def _as_table(loader: Loader, ref: Loadable, format: str) -> tuple[str, Iterator[bytes]]:
    from scopestore.workflows.compare.evidence_tables import load_table  # It loads numpy.

    if format not in TABLE_WRITERS:
        hint = suggestion(format, ["json", *TABLE_WRITERS])
        raise WrongUsage(f"there is no format {quoted(format)}", hint=hint)
    subject, table = load_table(loader, ref)
    return subject, TABLE_WRITERS[format](table)


def _from_source(loader: Loader, source: Loadable) -> Export:
    found = loader.detect(source)
    if isinstance(found, Export):
        loader.options.refuse_for_stored()
        found = [loader.subject_of(found)]
    loaded = only_system(found)
    records = {record.id: record for record in loaded.unstored}
    linked = (id for record in loaded.unstored for ids in record.links.values() for id in ids)
    for record_id in linked:  # Such as the runs of a repeat set that was given as a record.
        if loader.store and record_id not in records:
            records |= _from_store(loader.store, record_id, lineage=False).records
    return Export(loaded.id, records)


def _from_store(store: Store, ref: str, lineage: bool) -> Export:
    subject, move = store.resolve(ref), store.baseline_move(ref) if lineage else None
    store.get_raw(subject)  # If it was redacted, there is nothing to export.
    if move:
        require_history(database_of(store), "an export of lineage", move.name)
    if lineage:
        ids = with_lineage(store, [move.id if move else subject])
    else:
        ids = with_attachments(store, subject)
    records: dict[str, Sealed] = {}
    for record_id in ids:  # As for a push, a redaction goes in place of its subject.
        for held in store.backlinks(record_id, "subject", "redaction") or [record_id]:
            records[held] = as_sealed(held, store.get_raw(held))
    return Export(subject, records, move.id if move else None)


def _with_window(store: Store, ref: str, export: Export) -> Export:
    if (head := store.baseline_move(ref)) is None:
        raise InvalidInput("only a name has a history", hint="Name a baseline, such as main.")
    window = {id: as_sealed(id, store.get_raw(id)) for id in window_ids(store, head)}
    return Export(export.subject, {**export.records, **window}, head.id, format=WINDOW_FORMAT)


def _order(export: Export) -> list[str]:
    """Return the ids to write: the subject, its runs and their text, then the rest by type."""
    records = export.records
    first = [export.subject]
    for relation in ("run", "details"):
        first += [
            id for one in first if one in records for id in records[one].links.get(relation, ())
        ]
    rest = list(records)  # A window's come oldest first, so that a merge adds to its end.
    if export.format != WINDOW_FORMAT:
        rest.sort(key=lambda id: (records[id].schema, id))
    return [id for id in dict.fromkeys([*first, *rest]) if id in records and records[id].data]
