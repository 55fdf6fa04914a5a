"""Whatever a caller gives as evidence -> its runs, and where they came from."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import attrs

from scopestore.canonical import canonical_bytes, short_id
from scopestore.errors import InvalidInput, NotComparable, NotFound, StorageError, quoted
from scopestore.importers import registry, results, systems
from scopestore.importers.exports import Export, find_export
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.reader import Reader
from scopestore.importers.table.rows import rows_of
from scopestore.io import files
from scopestore.io.documents import YAML_SUFFIXES
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import Record, UnknownRecord, kind_of
from scopestore.records.codec import Sealed, is_record, seal, validate
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Code, Frame, RepeatSet, Run
from scopestore.store import Store
from scopestore.workflows.loading.receipts import import_records

_Single = str | os.PathLike[str] | Record | Mapping[str, Any]
Loadable = _Single | Sequence[_Single] | Frame


@attrs.frozen
class Input:
    evidence: RunSet
    label: str = ""  # What the caller called it.
    files: Sequence[str] = ()
    move: BaselineMove | None = None  # The move that a name stood at.

    @property
    def is_new(self) -> bool:
        return bool(self.evidence.unstored)

    def records(self, code: Code | None) -> list[Sealed]:
        return import_records(self.evidence.id, self.evidence.unstored, self.files, code)


@attrs.frozen
class Loader:
    """Finds evidence in a store, in files or in memory."""

    store: Store | None
    options: Options
    progress: Progress = no_progress
    same_cases: bool = False

    def load(self, source: Loadable, like: RunSet | None = None) -> Input:
        """A string is a ref or a path. Tables are read as those of `like` were."""
        if isinstance(source, str) and not self.is_path(source):
            return self._stored(source)
        return self.read(source, like)

    def read(self, source: Loadable, like: RunSet | None = None) -> Input:
        """As `load`, but a string is always a path."""
        return only(self.read_systems(source, like))

    def read_systems(self, source: Loadable, like: RunSet | None = None) -> dict[str, Input]:
        """As `read`, with each of the systems that the source holds under its label."""
        is_single = isinstance(source, str | os.PathLike | Record | Mapping)
        items = [source] if is_single else rows_of(cast(Sequence[Any], source))
        if not items:
            raise InvalidInput("there are no results", hint="Give paths, runs or rows.")
        if repeat_set := _as_repeat_set(source):
            sealed = seal(repeat_set)
            evidence = stored_evidence(self._store_for(sealed.id), sealed.id, repeat_set)
            return {"": Input(attrs.evolve(evidence, unstored=[sealed]))}
        precedent = Precedent.of(like.runs[0]) if like else None
        reader = Reader(self.options, precedent, self.progress, self.same_cases)
        paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
        names: list[str] = []
        if len(items) == len(paths) == 1 and (export := find_export(paths[0])):
            return {"": Input(self._exported(export), paths[0], paths)}
        if len(paths) == len(items):
            found, names = results.read_files(paths, reader)
        elif all(isinstance(item, Record) or is_record(item) for item in items):
            found = results.read_runs(items, reader)
        else:
            found = results.read_rows(cast(Sequence[Any], items), reader)
        return {label: Input(runs, ", ".join(paths), names) for label, runs in found.items()}

    def is_path(self, word: str) -> bool:
        if "#" in word:  # No ref has one.
            return True
        on_disk = word == files.STDIN or files.exists(word) or files.is_glob(word)
        try:
            in_store = self.store is not None and word in self.store
        except StorageError:
            if not on_disk:
                raise
            in_store = False  # A damaged store must not stand in the way of a file.
        if on_disk and in_store:
            raise InvalidInput(
                f"{quoted(word)} is both a ref in the store and a file or folder",
                hint=f"Write ./{word} for the one on disk, or {word}~0 for the baseline.",
            )
        looks_like_a_path = word.startswith(("./", "../", "/")) or (
            Path(word).suffix.lower() in (*registry.result_suffixes(), *YAML_SUFFIXES)
        )
        return on_disk or (looks_like_a_path and not in_store)

    def look_up(self, ref: str) -> tuple[Store, str, BaselineMove | None]:
        """The id behind a ref, and the move too if the ref is a name."""
        store = self._store_for(ref)
        try:
            move = store.baseline_move(ref)
        except NotFound as error:
            error.message += ", and no such file"
            raise
        return store, move.target if move else store.resolve(ref), move

    def _exported(self, export: Export) -> RunSet:
        if self.options.identity:
            raise InvalidInput("--set cannot change an export", hint="Leave it out.")
        evidence = stored_evidence(export, export.subject, export.get(export.subject))
        return attrs.evolve(evidence, unstored=export.evidence_records())

    def _stored(self, ref: str) -> Input:
        store, record_id, move = self.look_up(ref)
        self.progress(f"Loading {ref}")
        evidence = stored_evidence(store, record_id, store.get(record_id))
        return Input(evidence, ref if move else "", move=move)

    def _store_for(self, ref: str) -> Store:
        if self.store is None:
            raise NotFound(
                f"{quoted(ref)} is not a file, and there is no store to look it up in",
                hint="Check the path, or pass store=scopestore.Store().",
            )
        return self.store


def only(found: Mapping[str, Input]) -> Input:
    first, *others = found.values()
    if others:
        raise systems.several_systems(list(found), first.label)
    return first


def stored_evidence(store: Store | Export, record_id: str, record: Record) -> RunSet:
    """A run, or a repeat set with its runs."""
    if isinstance(record, RepeatSet):
        return RunSet(record_id, [_as_run(run, store.get(run)) for run in record.linked("run")])
    return RunSet(record_id, [_as_run(record_id, record)])


def _as_repeat_set(value: object) -> RepeatSet | None:
    if isinstance(value, Mapping) and value.get("schema") == RepeatSet.SCHEMA:
        value = validate(canonical_bytes(value))
    return value if isinstance(value, RepeatSet) else None


def _as_run(record_id: str, record: Record) -> Run:
    if isinstance(record, Run):
        return record
    if isinstance(record, UnknownRecord):
        raise NotComparable(
            f"{short_id(record_id)} was written by a newer release", hint="Upgrade scopestore."
        )
    raise NotComparable(
        f"{short_id(record_id)} is not a run: its type is {kind_of(record.schema)}",
        hint="Runs compare with runs, and assessments with assessments.",
    )
