"""`import`: results -> a run or a repeat set in a store."""

from collections.abc import Sequence
from contextlib import suppress

import attrs

from scopestore.config import load_config
from scopestore.errors import InvalidInput, NotComparable, NotFound
from scopestore.git import working_tree
from scopestore.importers.exports import WINDOW_FORMAT, Export
from scopestore.importers.imported import ReadingHints
from scopestore.importers.options import Options
from scopestore.importers.screening import log_hidden
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import Links
from scopestore.records.codec import seal
from scopestore.records.history import BaselineMove, timestamp
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Code
from scopestore.store import Store, StoreLike, as_store, database_of, partial
from scopestore.store.baselines import leading_to, stand_at
from scopestore.store.links import LinksLike, resolve_links
from scopestore.store.names import check_name
from scopestore.store.refs import Ref
from scopestore.workflows.baselines.by_hand import Stored, store_and_promote
from scopestore.workflows.baselines.promotion import promote
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.kinds import IMPORTABLE, narrowed
from scopestore.workflows.loading.loader import Loadable, Loader, only_system
from scopestore.workflows.loading.policy import policy_for
from scopestore.workflows.loading.receipts import code_beside, import_records, receipt
from scopestore.workflows.loading.stored_runs import run_set_of
from scopestore.workflows.storing.linking import linked


@attrs.frozen
class ImportReport:
    """What an import stored, and the runs that it read, by the label of their system."""

    stored: Stored
    systems: dict[str, RunSet] = attrs.field(factory=dict)
    notes: Sequence[str] = ()
    hidden: Sequence[str] = ()


def import_results(
    results: Loadable,
    *,
    store: StoreLike,
    options: Options | None = None,
    links: LinksLike | None = None,
    baseline: str | None = None,
    reason: str | None = None,
    expect: Ref | None = None,
    if_absent: bool = False,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
    allow_incomplete: bool = False,
) -> str:
    """Store results as a run or a repeat set, and return its id.

    Args:
        results: One system's results, an assessment or an export, given as a side of `compare` is.
            A string that is both a file and a ref is the file.
        store: A store, or the path of its folder.
        options: How to read the results.
        links: Stored records that the run, or each run of a repeat set, links to: a ref, a record
            or a list of them by relation, as in `{"prompt": ref}`. They are part of its id.
        baseline: A name to point at them in the same transaction. Tables are then read as those of
            its present target were.
        reason: Why the name moves.
        expect: A ref. The name moves only if it now stands there.
        if_absent: Leave a name that exists where it is.
        allow_dirty: Accept an assessment of uncommitted changes as the baseline.
        allow_rejected: Accept what stands rejected as the baseline. It takes a `reason`.
        allow_incomplete: Accept runs in which under half of the cases are scored as the baseline.

    Raises:
        NotFound: There is no such file, or the store lacks a record in `links`.
        InvalidInput: The results cannot be read, hold several systems, or cannot be the baseline.
            Or `links` is given for a ref or an export.
        Conflict: The name does not stand at `expect`.
        StorageError: The store cannot be written.
    """
    store = as_store(store)
    promotion = Promotion(
        baseline, reason, expect, if_absent, allow_dirty, allow_rejected, allow_incomplete
    )
    source = Loader(store).file_first(results)
    options = options or Options()
    report = import_evidence(store, source, options, promotion, links=links, several=False)
    log_hidden(report.hidden)
    return report.stored.ids[0]


def import_evidence(
    store: Store,
    source: Loadable,
    options: Options,
    promotion: Promotion,
    progress: Progress = no_progress,
    *,
    links: LinksLike | None = None,
    several: bool = True,
    code: Code | None = None,
) -> ImportReport:
    """Store each system in a source, and point the promotion's name at the only one.

    A ref is stored already, so only the name moves. `code` is the working tree that made the
    results, where that may not be the present one.
    """
    added = resolve_links(store, links)
    loader = Loader(store, options, progress, same_cases=True)
    if ref := loader.as_ref(source):
        _refuse_changes(options, added)
        return ImportReport(store_and_promote(store, [], [store.resolve(ref)], promotion))
    # Its columns are read as `compare` would read them, so that both give one id.
    policy = policy_for(load_config(), store, promotion.name)
    loader = attrs.evolve(loader, hints=ReadingHints(columns=policy.options.columns))
    found = loader.detect(source, IMPORTABLE, like=_runs_at(store, promotion.name))
    if isinstance(found, Export):
        _refuse_changes(options, added)
        return ImportReport(_import_export(store, found, promotion))
    systems = [narrowed(loaded, *IMPORTABLE) for loaded in found]
    if promotion.name is not None or not several:
        systems = [only_system(systems)]
    progress("Storing")
    systems = [linked(loaded, added) for loaded in systems]
    code = code or code_beside(systems[:1])
    records = [record for loaded in systems for record in import_records(loaded, code)]
    runs = {one.system: one.content for one in systems if isinstance(one.content, RunSet)}
    ids = [loaded.id for loaded in systems]
    stored = store_and_promote(store, records, ids, promotion, next(iter(runs.values()), None))
    notes = [note for one in systems for note in one.notes]
    return ImportReport(stored, runs, notes, [note for one in systems for note in one.hidden])


def _refuse_changes(options: Options, links: Links) -> None:
    """Refuse what would change the id of a record that is stored or exported already."""
    options.refuse_for_stored()
    if links:
        raise InvalidInput(
            "a stored or exported record cannot be given links, since they are part of its id",
            hint="Import its results file with the links, or use `scopestore attach`.",
        )


def _import_export(store: Store, export: Export, promotion: Promotion) -> Stored:
    """Store an export. Its history gives its name to a store that lacks it.

    A window's history also goes to its name where that is the one to be moved.
    """
    records = list(export.records.values())
    head = export.get(export.move) if export.move else None
    if not isinstance(head, BaselineMove):
        code = working_tree(ignoring=[export.file])
        records.append(seal(receipt("import", export.subject, code, [export.file])))
        return store_and_promote(store, records, [export.subject], promotion)
    check_name(head.name)
    database = database_of(store)
    with store.transaction():
        is_shallow = any(id not in store for id in export.left_out)
        if is_shallow:
            partial.receive(database, records, [head.name])
        else:
            store.put_many(records)
        if export.format == WINDOW_FORMAT and promotion.name not in (None, head.name):
            return store_and_promote(store, records, [export.subject], promotion)
        is_replaced = export.format == WINDOW_FORMAT and promotion.name and not promotion.if_absent
        if head.name not in store:
            stand_at(database, head.name, head.id)
            partial.mark(database, [head.name], shallow=is_shallow)
        elif is_replaced:
            _take_history(store, head, promotion)
            promotion = attrs.evolve(promotion, expect=None)
        stored = store_and_promote(store, records, [export.subject], promotion)
        return attrs.evolve(stored, move=stored.move or store.baseline_move(head.name))


def _take_history(store: Store, theirs: BaselineMove, promotion: Promotion) -> None:
    """Give a name the history of an export. Where its own is no part of that, both are kept."""
    database = database_of(store)
    ours = next(store.baseline_history(theirs.name))
    if promotion.expect is None and ours.id in leading_to(database, theirs.id):
        if ours != theirs:
            stand_at(database, theirs.name, theirs.id)
        return
    moved = promote(store, promotion, theirs.target, by_hand=True)
    if moved and theirs.id not in (moved.id, moved.previous):
        links = {"target": [theirs.target], "previous": [theirs.id, moved.id]}
        joined = attrs.evolve(moved, at=timestamp(), links=links)
        stand_at(database, theirs.name, store.put(joined))


def _runs_at(store: Store, name: str | None) -> RunSet | None:
    """Return the runs that a name points at, since their successor is read and judged alike."""
    if name is None:
        return None
    with suppress(NotFound, NotComparable):
        return run_set_of(store, store.resolve(name))
    return None
