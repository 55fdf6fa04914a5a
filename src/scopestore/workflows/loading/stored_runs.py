"""The runs behind an id, in a store or an export."""

from contextlib import suppress

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput, NotComparable, Unavailable
from scopestore.importers.exports import Export
from scopestore.records.base import Record, UnknownRecord, kind_of
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store


def run_set_of(holder: Store | Export, record_id: str, record: Record | None = None) -> RunSet:
    """Return a run, or a repeat set with its runs. `record` spares reading it again."""
    record = record or holder.get(record_id)
    if isinstance(record, RepeatSet):
        return RunSet(record_id, [_as_run(run, holder.get(run)) for run in record.linked("run")])
    return RunSet(record_id, [_as_run(record_id, record)])


def find_run_set(store: Store, record_id: str, record: Record | None = None) -> RunSet | None:
    """As `run_set_of`, but None for another type, or for runs that are gone or do not agree."""
    with suppress(InvalidInput, Unavailable):
        return run_set_of(store, record_id, record)
    return None


def _as_run(record_id: str, record: Record) -> Run:
    if isinstance(record, Run):
        return record
    if isinstance(record, UnknownRecord):
        raise written_by_a_newer_release(record_id)
    raise NotComparable(
        f"{short_id(record_id)} is not a run: its type is {kind_of(record.schema)}",
        hint="Give a repeat set only runs.",
    )


def written_by_a_newer_release(record_id: str) -> NotComparable:
    problem = f"{short_id(record_id)} was written by a newer release"
    return NotComparable(problem, hint="Upgrade scopestore.")
