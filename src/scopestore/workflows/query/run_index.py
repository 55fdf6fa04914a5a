"""A short row for each stored run, worked out once so that thousands can be searched at once."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import attrs
import orjson

from scopestore.config import load_config
from scopestore.measures.figures import Notation
from scopestore.records.history import Receipt
from scopestore.records.runs import RepeatSet
from scopestore.store import Store, cache, database_of, lineage
from scopestore.store.catalogue import Entry
from scopestore.workflows.loading.labels import label_of
from scopestore.workflows.loading.receipts import receipts_of
from scopestore.workflows.query.levels import MetricLevel
from scopestore.workflows.query.listed_records import RUN_SCHEMAS, ListedRecord
from scopestore.workflows.query.run_outlines import release

_FEWEST_SAVED = 100  # New rows. Fewer are read again in a moment.

Setting = str | float | bool


@attrs.frozen
class RunRow:
    """A run or a repeat set. `configuration` is by dotted path, such as `config.judge.model`."""

    id: str
    label: str
    files: Sequence[str]
    time: datetime
    commits: Sequence[str]
    branches: Sequence[str]
    cases: int | None
    repeats: int | None
    configuration: Mapping[str, Setting]
    figures: Mapping[str, MetricLevel]

    @cached_property
    def text(self) -> str:
        """Everything but its figures that a search looks at, in lower case."""
        settings = (f"{key}={as_text(value)}" for key, value in self.configuration.items())
        words = (self.id, self.label, *self.files, *self.commits, *self.branches, *settings)
        return " ".join([*words, as_text(self.time)]).casefold()

    @cached_property
    def figures_text(self) -> str:
        sizes = [f"{self.cases} {self.cases:,}"] if self.cases else []
        return " ".join([*sizes, *map(as_text, self.figures.values())])


def as_text(value: object) -> str:
    """Return a value of a row as the table shows it."""
    if isinstance(value, MetricLevel):
        return Notation.fitting(value.value, percent=value.percent).value(value.value)
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M")
    return value if isinstance(value, str) else orjson.dumps(value).decode()


@attrs.frozen
class _Listed:
    """`version` counts the receipts and runs behind a row, which is stale once that changes."""

    entry: Entry
    version: int
    runs: Sequence[str]


class RunIndex:
    """The rows of a store's runs. They are read as they are needed, and kept in its cache."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._key = repr(("run index", release(), load_config().compare.ratios)).encode()
        self._lock = threading.Lock()
        self._unsaved = 0

    def rows(self, newest: int | None = None) -> tuple[list[RunRow], int]:
        """Return the rows, newest first, and how many runs are still unread.

        With `newest`, only so many of the last runs are read now, and the rest only if known.
        """
        listing = self._listing()
        for _ in self._read(listing, listing[:newest]):
            pass
        known = [self._known[one.entry.id][1] for one in listing if self._is_known(one)]
        return sorted(known, key=lambda row: row.time, reverse=True), len(listing) - len(known)

    def read_ahead(self) -> Iterator[None]:
        """Read every unknown row, one for each step."""
        listing = self._listing()
        return self._read(listing, listing)

    def _listing(self) -> list[_Listed]:
        """Return what is held, last stored first. A repeat counts only if it was imported alone."""
        database = database_of(self._store)
        receipts = Counter(id for _, id in lineage.held_links(database, Receipt.SCHEMA, "subject"))
        held = [entry for entry in self._store.entries(*RUN_SCHEMAS) if entry.state == "held"]
        held_ids = {entry.id for entry in held}
        runs_of: dict[str, list[str]] = {}
        for holder, run in lineage.held_links(database, RepeatSet.SCHEMA, "run"):
            if run in held_ids:
                runs_of.setdefault(holder, []).append(run)
        repeats = {run for runs in runs_of.values() for run in runs}
        listing = []
        for entry in held:
            if entry.id not in repeats or receipts[entry.id]:
                runs = runs_of.get(entry.id, [])
                listing.append(_Listed(entry, receipts[entry.id] + len(runs), runs))
        return listing

    def _is_known(self, listed: _Listed) -> bool:
        kept = self._known.get(listed.entry.id)
        return kept is not None and kept[0] == listed.version

    def _read(self, listing: Sequence[_Listed], wanted: Sequence[_Listed]) -> Iterator[None]:
        for listed in wanted:
            with self._lock:
                if self._is_known(listed):
                    continue
                self._known[listed.entry.id] = listed.version, _row(self._store, listed.entry)
                self._unsaved += 1
            yield
        if len(wanted) == len(listing) and self._unsaved >= _FEWEST_SAVED:
            self._save(listing)

    @cached_property
    def _known(self) -> dict[str, tuple[int, RunRow]]:
        # No sources are named, since a row is only used while the listing has its run.
        kept = cache.read(database_of(self._store), self._key, ())
        rows = orjson.loads(kept) if kept else ()
        return {fields[0]: (version, _from_json(*fields)) for version, fields in rows}

    def _save(self, listing: Sequence[_Listed]) -> None:
        self._unsaved = 0
        rows = [(one.version, _as_json(self._known[one.entry.id][1])) for one in listing]
        sources = [id for one in listing for id in (one.entry.id, *one.runs)]
        database = database_of(self._store)
        cache.write(database, self._key, sources, orjson.dumps(rows))
        if [one.version for one in self._listing()] != [one.version for one in listing]:
            cache.discard(database, self._key)  # A receipt may have been redacted meanwhile.


def _row(store: Store, entry: Entry) -> RunRow:
    facts = ListedRecord(store, entry).facts
    files = (file for receipt in receipts_of(store, entry.id) for file in receipt.files or ())
    return RunRow(
        id=entry.id,
        label=label_of(store, entry.id, facts.header),
        files=list(dict.fromkeys(files)),
        time=facts.origin.time,
        commits=facts.origin.commits,
        branches=facts.origin.branches,
        cases=facts.cases,
        repeats=facts.repeats,
        configuration=dict(_flattened(facts.configuration)),
        figures={name: level for name, level in facts.figures.items() if level.value is not None},
    )


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Setting]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, as_text(value) if isinstance(value, list) else value


def _as_json(row: RunRow) -> list[Any]:
    *plain, _ = attrs.astuple(row, recurse=False, filter=lambda field, _: field.init)
    return [*plain, {name: attrs.astuple(level) for name, level in row.figures.items()}]


def _from_json(id: str, label: str, files: list[str], time: str, *rest: Any) -> RunRow:
    commits, branches, cases, repeats, configuration, figures = rest
    return RunRow(
        *(id, label, files, datetime.fromisoformat(time), commits, branches, cases, repeats),
        configuration,
        {name: MetricLevel(*level) for name, level in figures.items()},
    )
