"""The one loader: a ref, a path, a record, its JSON form, rows or a frame -> typed evidence."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import attrs

from scopestore.errors import InvalidInput, NotFound, StorageError, quoted
from scopestore.importers import registry, results, systems
from scopestore.importers.exports import Export, is_export, read_export
from scopestore.importers.imported import Precedent, ReadingHints
from scopestore.importers.options import Options
from scopestore.importers.reader import Reader
from scopestore.importers.table.rows import rows_of
from scopestore.io import PathLike, files
from scopestore.io.documents import YAML_SUFFIXES
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.base import Record
from scopestore.records.codec import is_record
from scopestore.records.history import BaselineMove
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Frame, RepeatSet, Run
from scopestore.store import Store
from scopestore.workflows.loading.kinds import IMPORTABLE, Content, narrowed, wrong_kind
from scopestore.workflows.loading.labels import label_of
from scopestore.workflows.loading.single_records import given_record, record_in_file
from scopestore.workflows.loading.stored_runs import run_set_of
from scopestore.workflows.loading.windows import exported_window, window_at

T = TypeVar("T", bound=Content)

_Single = PathLike | Record | Mapping[str, Any]
Loadable = _Single | Sequence[_Single] | Frame


@attrs.frozen
class Loader:
    """Finds evidence in a store, in files or in memory.

    A string is a ref or a path, and a string in a list is always a path. Tables are read as those
    of `like` were. `same_cases` makes repeats from several files list the same cases.
    """

    store: Store | None
    options: Options = attrs.field(factory=Options)
    progress: Progress = no_progress
    same_cases: bool = False
    hints: ReadingHints = attrs.field(factory=ReadingHints)

    def load(self, source: Loadable, *kinds: type[T], like: RunSet | None = None) -> Loaded[T]:
        """Load the one thing that a source holds, which must be of one of these kinds."""
        return only_system(self.load_systems(source, *kinds, like=like))

    def load_systems(
        self, source: Loadable, *kinds: type[T], like: RunSet | None = None
    ) -> list[Loaded[T]]:
        """As `load`, with each of the systems that a source holds."""
        found = self.detect(source, kinds, like)
        if isinstance(found, Export):
            found = [self.subject_of(found)]
        return [narrowed(loaded, *kinds) for loaded in found]

    def load_ref(self, ref: str, *kinds: type[T]) -> Loaded[T]:
        """As `load`, for a string that is a ref even if a file has that name too."""
        return narrowed(self._stored(ref), *kinds)

    def detect(
        self,
        source: Loadable,
        wanted: Sequence[type] = IMPORTABLE,
        like: RunSet | None = None,
    ) -> Export | Sequence[Loaded[Content]]:
        """Work out what a source is, and read it once. `wanted` settles what is ambiguous."""
        if isinstance(source, str) and not self.is_path(source):
            return [self._stored(source)]
        items = _items(source)
        precedent = Precedent.of(like.runs[0]) if like else None
        hints = (
            attrs.evolve(self.hints, cases=like.runs[0].cases.values("id")) if like else self.hints
        )
        options = self.options.without(hints.ratios)
        reader = Reader(options, precedent, self.progress, self.same_cases, hints)
        paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
        if len(paths) == len(items):
            return self._from_files(paths, wanted, reader)
        if isinstance(source, Record | Mapping) and (record := given_record(source, wanted)):
            return [self._with_runs(record)]
        if RunSet not in wanted:
            raise wrong_kind("what was given", wanted[0])
        if all(isinstance(item, Record) or is_record(item) for item in items):
            return results.read_runs(items, reader)
        return results.read_rows(items, reader)

    def subject_of(self, export: Export) -> Loaded[Content]:
        if self.options.identity:
            problem = f"{option('identity')} cannot change an export"
            raise InvalidInput(problem, hint="Leave it out.")
        head = export.find(export.move) if export.move else None
        subject = Loaded(
            export.subject,
            export.get(export.subject),
            label=export.file,
            files=[export.file],
            unstored=export.evidence_records(export.subject),
            window=partial(exported_window, export, head)
            if isinstance(head, BaselineMove)
            else None,
        )
        return self._with_runs(subject, export)

    def is_path(self, word: str) -> bool:
        """Whether a string is a path and not a ref. One that is both is refused."""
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
        return on_disk or (not in_store and _looks_like_a_path(word))

    def as_ref(self, source: Loadable) -> str | None:
        """Return the source if it is a ref, for a caller that needs its id and not its content."""
        return source if isinstance(source, str) and not self.is_path(source) else None

    def file_first(self, source: Loadable) -> Loadable:
        """Make a string a path, unless it is a ref and no file has that name."""
        if not isinstance(source, str):
            return source
        is_ref = not files.exists(source) and self.store is not None and source in self.store
        return source if is_ref else [source]

    def look_up(self, ref: str) -> tuple[str, BaselineMove | None]:
        """Return the id behind a ref, and the move too if the ref is a name."""
        store = self._store_for(ref)
        try:
            move = store.baseline_move(ref)
        except NotFound as error:
            error.message += ", and no such file"
            raise
        return move.target if move else store.resolve(ref), move

    def _stored(self, ref: str) -> Loaded[Content]:
        record_id, move = self.look_up(ref)
        self.progress(f"Loading {ref}")
        store = self._store_for(ref)
        record = store.get(record_id)
        label = ref if move else label_of(store, record_id, record)
        found = self._with_runs(Loaded(record_id, record, label=label, move=move))
        if move is None:
            return found
        runs = found.content if isinstance(found.content, RunSet) else None
        return attrs.evolve(found, window=partial(window_at, store, move, runs))

    def _from_files(
        self, paths: Sequence[str], wanted: Sequence[type], reader: Reader
    ) -> Export | Sequence[Loaded[Content]]:
        file = None
        if len(paths) == 1 and (RunSet not in wanted or _is_one_file(paths[0])):
            file = reader.open(paths[0])
            if is_export(file.head) and Path(file.path).is_file():
                return read_export(file.decoded)
            if record := record_in_file(file, wanted):
                return [self._with_runs(attrs.evolve(record, label=file.path, files=[file.path]))]
        if RunSet not in wanted:
            raise wrong_kind(", ".join(paths), wanted[0])
        return results.read_files(paths, reader, opened=file)

    def _with_runs(self, found: Loaded[Record], export: Export | None = None) -> Loaded[Content]:
        """Turn a run or a repeat set into a RunSet, and leave any other record as it is."""
        if not isinstance(found.content, Run | RepeatSet):
            return found
        run_set = run_set_of(export or self._store_for(found.id), found.id, found.content)
        return attrs.evolve(cast(Loaded[Content], found), content=run_set)

    def _store_for(self, ref: str) -> Store:
        if self.store is None:
            raise NotFound(
                f"{quoted(ref)} is not a file, and there is no store to look it up in",
                hint="Check the path, or pass store=scopestore.Store().",
            )
        return self.store


def only_system(found: Sequence[Loaded[T]]) -> Loaded[T]:
    if len(found) > 1:
        raise systems.several_systems([loaded.system for loaded in found], found[0].label)
    return found[0]


def _items(source: Loadable) -> list[Any]:
    if isinstance(source, str | os.PathLike | Record | Mapping):
        return [source]
    if not isinstance(source, Iterable | Frame):
        hint = "Give a ref, a path, a record, rows or a frame."
        raise InvalidInput(f"{quoted(source)} is not evidence", hint=hint)
    if not (items := rows_of(cast(Sequence[Any], source))):
        raise InvalidInput("there are no results", hint="Give paths, runs or rows.")
    return items


def _looks_like_a_path(word: str) -> bool:
    if word.startswith(("./", "../", "/")):
        return True
    suffix = Path(word).suffix.lower()
    return bool(suffix) and suffix in (*YAML_SUFFIXES, *registry.result_suffixes())


def _is_one_file(word: str) -> bool:
    """Whether a word is meant as a single file: not a folder, a glob or `FILE#LABEL`."""
    if files.exists(word):
        return not files.is_folder(word)
    return not files.is_glob(word) and systems.split_label(word)[1] is None
