"""Receipts: who stored evidence, when and from where, which its own id must not depend on."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import attrs

from scopestore import git
from scopestore.errors import NotFound, ReadOnlyStore
from scopestore.importers.secrets import hide_in_name
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record, Sealed
from scopestore.records.codec import seal
from scopestore.records.comparison import Comparison
from scopestore.records.history import Action, BaselineMove, Receipt, timestamp
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Code, Run
from scopestore.store import Store

C = TypeVar("C", bound=Comparison)


def receipt(
    action: Action,
    subject: str,
    code: Code | None,
    files: Sequence[str] = (),
    via: Sequence[str] = (),
) -> Receipt:
    job = git.ci_job()
    return Receipt(
        action=action,
        at=timestamp(),
        by=git.current_user(),
        files=_stored_names(files),
        code=code and attrs.evolve(code, branch=code.branch and hide_in_name(code.branch)),
        ci_job=job and hide_in_name(job),
        links={"subject": [subject], **({"via": list(via)} if via else {})},
    )


def import_records(loaded: Loaded[RunSet | Record], code: Code | None) -> list[Sealed]:
    """Return what a store needs in order to hold what was loaded. Evidence gets a receipt."""
    if not loaded.is_new or not isinstance(loaded.content, RunSet | Assessment):
        return list(loaded.unstored)
    own = attrs.evolve(
        receipt("import", loaded.id, code, loaded.files),
        system=hide_in_name(loaded.system) or None,
        repeat_files=_stored_names(loaded.repeat_files),
    )
    return [*loaded.unstored, seal(own)]


def code_beside(parts: Iterable[Loaded[object]]) -> Code | None:
    """Return the state of the working tree, which the files that were read do not make dirty."""
    return git.working_tree(ignoring=[name for part in parts for name in part.files])


def moves_read(parts: Iterable[Loaded[object]]) -> list[str]:
    """Return the moves that names stood at when they were loaded."""
    return list(dict.fromkeys(part.move.id for part in parts if part.move))


def comparison_records(
    comparison: Comparison, code: Code | None, via: Sequence[str]
) -> list[Sealed]:
    """Return all that a store needs in order to hold a comparison, with its receipt."""
    sealed = seal(comparison)
    read = (record for part in comparison.context.loaded for record in import_records(part, code))
    return [
        *comparison.context.window_records,
        *read,
        sealed,
        seal(receipt("compare", sealed.id, code, via=via)),
    ]


def save_comparison(store: Store, comparison: C, code: Code | None) -> C:
    """Store a comparison with its sides. If that fails it only warns: the verdict still holds."""
    context = comparison.context
    via = moves_read(context.loaded)
    try:
        store.put_many(comparison_records(comparison, code, via))
        context = attrs.evolve(context, stored=True)
    except (ReadOnlyStore, NotFound) as error:
        warning = f"Nothing was stored: {error.message}."
        if isinstance(error, NotFound) and context.window_records:
            warning = "Nothing was stored, since the export lacks the text of its earlier runs."
        context = attrs.evolve(context, warnings=(*context.warnings, warning))
    return attrs.evolve(comparison, context=context)


def first_stored(store: Store, record_id: str) -> datetime:
    """Return when a record was first stored: by its receipts and moves, else by this store."""
    moves = map(store.find, store.backlinks(record_id, "target", "baseline-move")[:1])
    events = [*receipts_of(store, record_id), *(m for m in moves if isinstance(m, BaselineMove))]
    return min((event.time for event in events), default=None) or store.entry(record_id).stored_at


def receipts_of(store: Store, record_id: str) -> Iterator[Receipt]:
    """Return a record's receipts, oldest first."""
    linked = store.backlinks(record_id, "subject", "receipt") if record_id in store else []
    found = (record for record in map(store.find, linked) if isinstance(record, Receipt))
    return iter(sorted(found, key=lambda receipt: receipt.time))


def only_imported_dirty(receipts: Iterable[Receipt]) -> bool:
    dirty = [bool(one.code and one.code.dirty) for one in receipts]
    return bool(dirty) and all(dirty)


def code_of(runs: Iterable[Run], receipts: Sequence[Receipt]) -> Code | None:
    """Return the commit that runs name, or else the one that they were imported at."""
    if stated := [run.code for run in runs if run.code]:
        return max(stated, key=lambda code: bool(code.dirty))
    is_dirty = only_imported_dirty(receipts)
    codes = (receipt.code for receipt in receipts)
    return next((code for code in codes if code and bool(code.dirty) == is_dirty), None)


def _stored_names(files: Sequence[str]) -> list[str] | None:
    return [hide_in_name(_portable(name)) for name in files] or None


def _portable(name: str) -> str:
    """Return a path as text, relative to the working directory if it is below it."""
    path = Path(name)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_posix().encode(errors="replace").decode()
