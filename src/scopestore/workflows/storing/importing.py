"""`import`: results -> a run or a repeat set in a store."""

import os
from contextlib import suppress
from pathlib import Path

import attrs

from scopestore.errors import NotComparable, NotFound
from scopestore.git import working_tree
from scopestore.importers.exports import Export, find_export
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.store import Store, database_of, partial
from scopestore.store.baselines import stand_at
from scopestore.store.names import check_name
from scopestore.workflows.baselines.promotion import Promotion, Stored, store_and_promote
from scopestore.workflows.loading.assessments import find_tree
from scopestore.workflows.loading.loader import Loadable, Loader, only, stored_evidence
from scopestore.workflows.loading.receipts import import_records


@attrs.frozen
class ImportOutcome:
    systems: dict[str, RunSet]
    stored: Stored


def import_results(
    results: Loadable,
    *,
    store: Store,
    options: Options | None = None,
    baseline: str | None = None,
    reason: str | None = None,
    expect: str | None = None,
    if_absent: bool = False,
) -> str:
    """Store files, runs or rows as a run or a repeat set, and return its id.

    With `baseline`, that name moves to it in the same transaction, as by `Store.set_baseline`,
    and tables are read as those of its present target were.
    """
    promotion = Promotion(baseline, reason, expect, if_absent)
    outcome = import_evidence(store, results, options or Options(), promotion, several=False)
    return outcome.stored.ids[0]


def import_evidence(
    store: Store,
    results: Loadable,
    options: Options,
    promotion: Promotion,
    progress: Progress = no_progress,
    *,
    several: bool = True,
) -> ImportOutcome:
    """Store each system in the results. A baseline can point at only one."""
    path = results[0] if isinstance(results, list | tuple) and len(results) == 1 else results
    if isinstance(path, str | os.PathLike) and (export := find_export(os.fspath(path))):
        options.refuse_for_stored()
        return ImportOutcome({}, _import_export(store, export, os.fspath(path), promotion))
    loader = Loader(store, options, progress, same_cases=True)
    if isinstance(path, str | os.PathLike) and (tree := find_tree(loader, Path(path))):
        records = tree.records(working_tree(ignoring=tree.files))
        return ImportOutcome({}, store_and_promote(store, records, [tree.id], promotion))
    found = loader.read_systems(results, like=_standing(store, promotion.name))
    inputs = list(found.values()) if several and promotion.name is None else [only(found)]
    progress("Storing")
    code = working_tree(ignoring=inputs[0].files)
    records = [record for read in inputs for record in read.records(code)]
    stored = store_and_promote(store, records, [read.evidence.id for read in inputs], promotion)
    return ImportOutcome({label: read.evidence for label, read in found.items()}, stored)


def _import_export(store: Store, export: Export, path: str, promotion: Promotion) -> Stored:
    """A history gives its name to a store that has no such name, and moves no other."""
    records = list(export.records.values())
    head = export.get(export.move) if export.move else None
    if not isinstance(head, BaselineMove):
        records = import_records(export.subject, records, [path], working_tree(ignoring=[path]))
        return store_and_promote(store, records, [export.subject], promotion)
    check_name(head.name)
    with store.transaction():
        store.put_many(records)
        if head.name not in store:
            stand_at(database_of(store), head.name, head.id)
            partial.mark(database_of(store), [head.name], shallow=False)
        stored = store_and_promote(store, records, [export.subject], promotion)
        return attrs.evolve(stored, move=stored.move or store.baseline_move(head.name))


def point_baseline(
    store: Store, ref: str, options: Options, promotion: Promotion, progress: Progress
) -> Stored:
    """Move a name to a stored record, or to results that are imported for it."""
    if Loader(store, options).is_path(ref):
        return import_evidence(store, ref, options, promotion, progress).stored
    options.refuse_for_stored()
    return store_and_promote(store, [], [store.resolve(ref)], promotion)


def _standing(store: Store, name: str | None) -> RunSet | None:
    """The runs that a name points at. Their successor is read, and judged, as they are."""
    with suppress(NotFound, NotComparable):
        if name:
            target = store.resolve(name)
            return stored_evidence(store, target, store.get(target))
    return None
