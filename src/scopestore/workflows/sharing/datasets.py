"""A store's runs as a Parquet dataset: a folder with a file for each run, all of one schema."""

import re
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

import attrs

from scopestore.errors import InvalidInput, NotComparable, StorageError, located, quoted
from scopestore.io import PathLike
from scopestore.io.durable import remove_abandoned_drafts, sync_folder, write_whole
from scopestore.io.progress import Progress, no_progress
from scopestore.io.saving import check_output
from scopestore.records.base import Record, kind_of
from scopestore.records.results import Result
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store, StoreLike, as_store, database_of
from scopestore.store.redaction import redacted

_RUN_FILE = re.compile(r"run-[0-9a-f]{64}\.parquet")

Listed = str | Record | Mapping[str, Any]


@attrs.frozen(repr=False)
class DatasetExport(Result):
    """What an export did to a dataset, as lists of run ids.

    Attributes:
        added: Written now.
        kept: There already.
        removed: Deleted, since the run was redacted.
        rewritten: Written again without their text, since that was redacted.
        skipped: Not written, since the run or its text was pruned, or left on a remote.
    """

    added: list[str] = attrs.field(factory=list)
    kept: list[str] = attrs.field(factory=list)
    removed: list[str] = attrs.field(factory=list)
    rewritten: list[str] = attrs.field(factory=list)
    skipped: list[str] = attrs.field(factory=list)

    def to_json(self) -> dict[str, list[str]]:
        """Return the lists by name."""
        return attrs.asdict(self)

    def __repr__(self) -> str:
        counts = (f"{len(ids):,} {name}" for name, ids in self.to_json().items())
        return f"<DatasetExport: {', '.join(counts)}>"


def export_dataset(
    folder: PathLike,
    runs: Iterable[Listed] | None = None,
    *,
    store: StoreLike,
    details: bool = True,
    progress: Progress = no_progress,
) -> DatasetExport:
    """Add runs to a Parquet dataset, and take out of it whatever has been redacted since.

    Each run is a file that is whole or absent, so an export that was cut off can be run again.

    Args:
        folder: The dataset, which is created if it is new.
        runs: What `list_records` returned, or refs or stored records. By default, every run.
        store: A store, or the path of its folder.
        details: Whether the files that are added hold the text of cases.
        progress: Called with each step, and the share of it that is done.

    Raises:
        NotFound: There is no such store or ref, or the parquet extra is not installed.
        InvalidInput: A ref is not of runs. Or the folder is in a store, or holds other Parquet
            files.
        StorageError: The folder cannot be written.
    """
    from scopestore.workflows.sharing.dataset_files import run_file

    store, path, done = as_store(store), Path(folder), DatasetExport()
    database_of(store).require()
    ids, gone = _run_ids(store, runs), set(redacted(database_of(store)))
    try:
        check_output(path, store=store.path)
        _prepare(path)
        _apply_redactions(store, path, gone, done)
        for number, run_id in enumerate(ids):
            progress("Writing runs", number / len(ids))
            if run_id in gone:
                continue
            if _file(path, run_id).exists():
                done.kept.append(run_id)
            elif not _is_here(store, run_id, details):
                done.skipped.append(run_id)
            else:
                with located(run_id):
                    data = run_file(store, run_id, gone, with_text=details)
                write_whole(_file(path, run_id), [data])
                done.added.append(run_id)
    except OSError as error:
        hint = "Check the folder and its free space, and export again. What is there is whole."
        raise StorageError(f"cannot write: {error.strerror}", where=str(path), hint=hint) from None
    return done


def _run_ids(store: Store, runs: Iterable[Listed] | None) -> list[str]:
    if runs is None:
        return [entry.id for entry in store.entries(Run.SCHEMA)]
    ids: list[str] = []
    for item in [runs] if isinstance(runs, str | Record) else runs:
        entry = store.entry(_ref(item))
        if entry.schema == RepeatSet.SCHEMA:
            ids += store.ancestors(entry.id, depth=1, relation="run")
        elif entry.schema == Run.SCHEMA or entry.state == "remote":
            ids.append(entry.id)
        elif not isinstance(item, Mapping):  # A list has comparisons and documents too.
            problem = f"{quoted(_ref(item))} is not a run: its type is {kind_of(entry.schema)}"
            raise NotComparable(problem, hint="A dataset holds runs and repeat sets.")
    return list(dict.fromkeys(ids))


def _ref(item: Listed) -> str:
    if isinstance(item, Record):
        return item.id
    ref = item.get("id") if isinstance(item, Mapping) else item
    if not isinstance(ref, str):
        hint = "Give what list_records returned, or a list of refs."
        raise InvalidInput(f"{quoted(item)} is not a ref", hint=hint)
    return ref


def _is_here(store: Store, run_id: str, with_text: bool) -> bool:
    texts = store.ancestors(run_id, depth=1, relation="details") if with_text else ()
    return all(store.entry(id).state not in ("remote", "pruned") for id in (run_id, *texts))


def _file(folder: Path, run_id: str) -> Path:
    return folder / f"run-{run_id.partition(':')[2]}.parquet"


def _prepare(folder: Path) -> None:
    """Make the folder, or check that it is a dataset and clear what a killed export left."""
    if folder.exists() and not folder.is_dir():
        raise InvalidInput("this is not a folder", where=str(folder), hint="Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.glob("*.parquet"):
        if not _RUN_FILE.fullmatch(file.name):
            raise InvalidInput(
                f"{quoted(file.name)} is no part of a dataset, and queries would read it too",
                where=str(folder),
                hint="Give the dataset a folder of its own.",
            )
    remove_abandoned_drafts(folder)


def _apply_redactions(store: Store, folder: Path, gone: Set[str], done: DatasetExport) -> None:
    """Take redacted runs and text out of the whole dataset, whichever runs are being added."""
    from scopestore.workflows.sharing.dataset_files import run_file, texts_in

    for record_id in sorted(gone):
        if _file(folder, record_id).exists():
            _file(folder, record_id).unlink(missing_ok=True)
            done.removed.append(record_id)
    sync_folder(folder)
    for record_id in sorted(gone):
        for run_id in store.backlinks(record_id, "details", Run.SCHEMA):
            file = _file(folder, run_id)
            if not file.exists():
                continue
            held = texts_in(file)
            if held is None or record_id in held:
                write_whole(file, [run_file(store, run_id, gone, with_text=bool(held))])
                done.rewritten.append(run_id)
