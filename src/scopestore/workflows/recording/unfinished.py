"""Recordings that were never stored: listing, storing and discarding them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Literal

import attrs

from scopestore.errors import Damaged, NotFound, quoted, suggestion
from scopestore.importers.options import Options
from scopestore.records.history import timestamp
from scopestore.records.results import Result
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.recording.finishing import store_rows
from scopestore.workflows.recording.header import overlaid
from scopestore.workflows.recording.journal import Journal, journal_names

RecordingState = Literal["running", "interrupted", "ended", "damaged"]


@attrs.frozen
class UnfinishedRecording(Result):
    """A recording that is not stored yet.

    Attributes:
        name: What resumes it.
        state: "running" if a program has it open, "interrupted" if that stopped part way, "ended"
            if it logged everything but storing failed, and "damaged" if its header is unreadable.
        rows: How many results are logged.
        config: Its settings.
        updated_at: When its rows last changed.
        path: The JSON Lines file of its rows.
    """

    name: str
    state: RecordingState
    rows: int
    config: dict[str, Any]
    updated_at: datetime
    path: str

    def to_json(self) -> dict[str, Any]:
        return attrs.asdict(self) | {"updated_at": timestamp(self.updated_at)}


def recordings(*, store: StoreLike) -> list[UnfinishedRecording]:
    """Return the unfinished recordings, the last written first.

    Args:
        store: A store, or the path of its folder.

    Raises:
        StorageError: A recording's file cannot be read.
    """
    store = as_store(store)
    found = []
    for name in journal_names(store):
        with suppress(FileNotFoundError):  # It was stored meanwhile.
            found.append(_described(Journal(store, name)))
    listed = [one for one in found if one.rows or one.state == "running"]
    return sorted(listed, key=lambda one: one.updated_at, reverse=True)


def store_recording(name: str, *, store: StoreLike, options: Options | None = None) -> str:
    """Store an unfinished recording, remove it, and return the run's id.

    The run is marked as partial, unless the recording had ended and only storing it failed.

    Args:
        name: The recording.
        store: A store, or the path of its folder.
        options: How to read its rows, on top of the options that it was opened with.

    Raises:
        NotFound: There is no such recording.
        Conflict: It is open in a running program.
        InvalidInput: Its rows cannot be read as a run. They are kept.
        StorageError: The store cannot be written, or the recording is damaged.
    """
    store = as_store(store)
    with _held(store, name) as journal:
        header = journal.read_header()
        options = overlaid(header.options, options or Options())
        return store_rows(store, journal, attrs.evolve(header, options=options))


def discard_recording(name: str, *, store: StoreLike) -> int:
    """Delete an unfinished recording, and return how many rows it had.

    Args:
        name: The recording.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such recording.
        Conflict: It is open in a running program.
        StorageError: Its files cannot be removed.
    """
    with _held(as_store(store), name) as journal:
        rows = journal.count_rows()
        journal.truncate(0)
    return rows


def _described(journal: Journal) -> UnfinishedRecording:
    state: RecordingState
    try:
        header = journal.read_header()
        state, identity = "ended" if header.ended else "interrupted", header.options.identity
    except Damaged:
        state, identity = "damaged", {}
    config = {
        path.removeprefix("config."): value
        for path, value in identity.items()
        if path.startswith("config.")
    }
    return UnfinishedRecording(
        name=journal.name,
        state="running" if journal.is_live() else state,
        rows=journal.count_rows(),
        config=config,
        updated_at=datetime.fromtimestamp(journal.path.stat().st_mtime, UTC),
        path=str(journal.path),
    )


@contextmanager
def _held(store: Store, name: str) -> Iterator[Journal]:
    journal = Journal(store, name)
    try:
        if journal.path.exists():
            journal.acquire()
        if not journal.size:
            raise NotFound(
                f"there is no unfinished recording {quoted(name)}",
                hint=suggestion(name, set(journal_names(store)) - {name}),
            )
        yield journal
    finally:
        journal.release()
