"""`prune`: freeing old case text, and old runs that nothing needs."""

from datetime import datetime, timedelta

import attrs

from scopestore.errors import InvalidInput, StorageError
from scopestore.records.history import Receipt
from scopestore.records.results import Result
from scopestore.records.runs import CaseDetails
from scopestore.store import Store, StoreLike, as_store, cache, database_of, lineage, pruning
from scopestore.store.catalogue import Entry
from scopestore.store.sweeping import bytes_held_only_by
from scopestore.workflows.upkeep.ages import time_ago

_RELATIONS_TO_PARTS = ("subject", "run", "details")


@attrs.frozen
class Pruning(Result):
    """The `runs` and case `texts` from `before` a time that go, and about how many `bytes` that is.

    `younger_runs` is the number that nothing needs, and that stay only for their age. Once it is
    `applied`, `file_bytes` is the size of the store's file afterwards.
    """

    before: datetime
    runs: list[Entry]
    texts: list[Entry]
    bytes: int
    younger_runs: int
    file_bytes: int
    applied: bool = False

    @property
    def ids(self) -> list[str]:
        return [entry.id for entry in (*self.runs, *self.texts)]


def prune(*, store: StoreLike, older_than: timedelta | str = "90d", yes: bool = False) -> Pruning:
    """Free old case text, and old runs that no name, decision or comparison needs.

    Ids and links stay, and a pull or a put brings the content back.

    Args:
        store: A store, or the path of its folder.
        older_than: The time since it was last imported here, such as "90d", "8w" or "1y".
        yes: Act. By default nothing changes, and the result says what would go.

    Raises:
        NotFound: There is no store at this path.
        WrongUsage: `older_than` is not an age.
        InvalidInput: A transaction is open.
        StorageError: The store cannot be written, or its links are damaged.
    """
    store, before = as_store(store), time_ago(older_than)
    database = database_of(store)
    database.require()
    if not yes:
        return _plan(store, before)
    if database.in_transaction:
        raise InvalidInput("pruning cannot be part of a transaction", hint="Call it after.")
    _require_sound_indexes(store)
    with store.transaction():  # So that nothing comes to need a run between the plan and the act.
        plan = _plan(store, before)
        pruning.free(database, plan.ids)
    cache.clear(database)
    try:
        pruning.share_whole_texts(database)
        database.compact()
    except StorageError as error:
        error.message = f"the store is pruned, but its file is no smaller yet: {error.message}"
        error.hint = "Free twice the store's size, and run the command again."
        raise
    return attrs.evolve(plan, applied=True, file_bytes=database.file.stat().st_size)


def _require_sound_indexes(store: Store) -> None:
    """Refuse where a lost link could make a run that is needed look unneeded."""
    if any(damage.repairable for damage in store.verify().damage):
        raise StorageError(
            "the store's indexes are damaged, so nothing was pruned",
            where=str(store.path),
            hint="Run `scopestore verify --repair` first.",
        )


def _plan(store: Store, before: datetime) -> Pruning:
    database, in_use = database_of(store), _in_use(store, before)
    held = [entry for entry in store.entries(*pruning.PRUNABLE) if entry.state == "held"]
    runs = [entry for entry in held if entry.schema in pruning.RUNS]
    texts = [e for e in held if e.schema == CaseDetails.SCHEMA and e.id not in in_use]
    unneeded = set(pruning.unneeded(database, [run.id for run in runs if run.id not in in_use]))
    return Pruning(
        before=before,
        runs=[run for run in runs if run.id in unneeded],
        texts=texts,
        bytes=bytes_held_only_by(database, unneeded | {text.id for text in texts}),
        younger_runs=len(pruning.unneeded(database, [run.id for run in runs])) - len(unneeded),
        file_bytes=database.file.stat().st_size,
    )


def _in_use(store: Store, since: datetime) -> set[str]:
    """Return what was imported since a time or is a baseline now, with its runs and their text.

    The same results have the same id, so a second import shows only in its receipt.
    """
    entries = store.entries(*pruning.PRUNABLE, Receipt.SCHEMA)
    roots = [entry.id for entry in entries if entry.stored_at > since]
    roots += [move.target for move in store.baselines().values()]
    parts = lineage.walk(database_of(store), roots, "ancestors", relations=_RELATIONS_TO_PARTS)
    return {*roots, *(step.id for step in parts)}
