"""`record`: log a run case by case, and store it at the end."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import attrs

from scopestore.config import load_config
from scopestore.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    StorageError,
    WrongUsage,
    quoted,
)
from scopestore.git import working_tree
from scopestore.importers.options import Options
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.links import LinksLike, resolve_links
from scopestore.workflows.loading.policy import policy_for
from scopestore.workflows.recording.cases import LoggedCases
from scopestore.workflows.recording.columns import LoggedColumns
from scopestore.workflows.recording.finishing import store_rows
from scopestore.workflows.recording.header import RecordingHeader, overlaid, with_config
from scopestore.workflows.recording.journal import Journal
from scopestore.workflows.recording.rows import line_of, plain_row
from scopestore.workflows.storing.linking import check_run_relations


class Recorder:
    """An open recording, as `record` returns it. Threads and async tasks may share it.

    `case in run` says whether a case is logged, and `(case, repeat) in run` whether that repeat of
    it is. `len(run)` counts the rows. Both include what was logged before a crash. A `with` block
    ends in `finish`, or in `close` if it raises.
    """

    def __init__(self, store: Store, journal: Journal, header: RecordingHeader) -> None:
        self._store, self._journal, self._header = store, journal, header
        self._lock = threading.Lock()
        self._id: str | None = None
        usual = policy_for(load_config(), store, None).options.columns
        self._columns = LoggedColumns(overlaid(Options(columns=usual), header.options))
        self._cases = LoggedCases()
        for row in journal.rows():
            self._columns.add(row)
            self._cases.add(row, self._columns.repeat_column(row))

    def __repr__(self) -> str:
        return f"<Recorder {self.name!r}, {len(self)} logged>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            with suppress(StorageError):  # It must not hide the caller's own error.
                self.close()
        elif self._journal.is_held:
            self.finish()

    def __contains__(self, case: object) -> bool:
        return self._cases.has(case)

    def __len__(self) -> int:
        return self._cases.rows

    @property
    def name(self) -> str:
        """The name that resumes it."""
        return self._journal.name

    @property
    def id(self) -> str:
        """The id of the stored run or repeat set. It raises NotFound until there is one."""
        if self._id is None:
            raise NotFound(
                f"recording {quoted(self.name)} is not stored, so it has no id",
                hint="Read it after the `with` block has ended without an error.",
            )
        return self._id

    def log(self, case: str | int, /, **fields: Any) -> None:
        """Keep one case's result. Once this returns, the result outlives the process.

        Args:
            case: The case's id.
            fields: Its scores, slices and text, as the columns of a table. With `repeat=N`, a case
                may be logged once for each N.

        Raises:
            InvalidInput: The case is logged already, or a value cannot be stored. Nothing is
                written, and the recording stays open.
            StorageError: The write failed. What was logged before is kept.
        """
        self._require_open()  # Before the lock too, which a forked child may find held for ever.
        try:
            row = plain_row(case, fields)
            line = line_of(row)
            with self._lock:
                self._append(row, line)
        except InvalidInput as error:
            raise error.within(f"case {quoted(case)}") from None

    def finish(self) -> str:
        """Store the rows as a complete run, close the recording, and return the run's id.

        Raises:
            InvalidInput: Nothing was logged, or the rows cannot be read as a run. They are kept.
            StorageError: The store cannot be written. The rows are kept.
        """
        if self._id is None:
            self._require_open()
        with self._lock:
            if self._id is None:
                self._require_open()
                try:
                    header = attrs.evolve(self._header, ended=True)
                    self._journal.write_header(header)
                    self._id = store_rows(self._store, self._journal, header)
                finally:
                    self._journal.release()
            return self._id

    def close(self) -> None:
        """Stop without storing anything. The recording stays, to be resumed."""
        if self._journal.is_held:
            with self._lock:
                self._journal.release()

    def _append(self, row: Mapping[str, Any], line: bytes) -> None:
        self._require_open()
        self._columns.check(row)
        repeat_column = self._columns.repeat_column(row)
        self._cases.check(row, repeat_column)
        size, rows = self._journal.size, self._cases.rows
        try:
            self._journal.append(line)
            self._columns.add(row)
            self._cases.add(row, repeat_column)
        except BaseException:  # Ctrl-C too: the file must not hold a case that `in` denies.
            if self._cases.rows == rows:
                self._journal.truncate(size)
            raise

    def _require_open(self) -> None:
        if not self._journal.is_held:
            raise WrongUsage(
                f"recording {quoted(self.name)} is not open in this process",
                hint="Log inside the `with` block. A worker process should return its result to "
                "the one that opened the recording.",
            )


def record(
    name: str,
    *,
    store: StoreLike,
    config: Mapping[str, Any] | None = None,
    links: LinksLike | None = None,
    options: Options | None = None,
) -> Recorder:
    """Open a recording, or resume the unfinished one of this name.

    Args:
        name: What to resume it by. It is no baseline, and no part of the run.
        store: A store, or the path of its folder.
        config: The settings that are being evaluated, such as `{"model": "small-2"}`.
        links: Stored records that the run links to, by relation, as in `{"prompt": ref}`. A name
            stands for what it points at now.
        options: How to read the rows, as for `import_results`. On resuming, all but their
            `identity` may change.

    Raises:
        Conflict: The name is open in a running program, or its unfinished recording has another
            configuration or other links.
        InvalidInput: The name, the configuration or a relation cannot be used.
        NotFound: A link stands for nothing.
        StorageError: The store cannot be written, or the recording is damaged.
    """
    store = as_store(store)
    journal = Journal(store, name)
    options = with_config(options or Options(), config or {})
    header = RecordingHeader(options, resolve_links(store, links), working_tree())
    check_run_relations(header.links)
    with store.transaction():  # This creates the store, and fails now if it cannot be written.
        pass
    journal.acquire()
    try:
        if journal.size:
            earlier = journal.read_header()
            _refuse_changes(name, earlier, header)
            header = header.resuming(earlier)
        recorder = Recorder(store, journal, header)
        journal.write_header(header)
    except BaseException:
        journal.release()
        raise
    return recorder


def _refuse_changes(name: str, earlier: RecordingHeader, header: RecordingHeader) -> None:
    if differences := list(earlier.differences(header)):
        raise Conflict(
            f"recording {quoted(name)} was begun with another configuration: "
            f"{'; '.join(differences[:5])}",
            hint="Resume it as it was, or use another name. `scopestore recording store` keeps it "
            "as a partial run, and `scopestore recording discard` removes it.",
        )
