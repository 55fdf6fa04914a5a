"""Who, when and where: kept beside evidence, whose own id must not depend on them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import attrs

from scopestore import git
from scopestore.errors import NotFound, ReadOnlyStore
from scopestore.records.codec import Sealed, seal
from scopestore.records.comparison import Comparison
from scopestore.records.history import Action, BaselineMove, Receipt, timestamp
from scopestore.records.runs import Code
from scopestore.store import Store

C = TypeVar("C", bound=Comparison)


def receipt(
    action: Action,
    subject: str,
    code: Code | None,
    files: Sequence[str] = (),
    via: Sequence[str] = (),
) -> Receipt:
    return Receipt(
        action=action,
        at=timestamp(),
        by=git.current_user(),
        files=list(map(_portable, files)) or None,
        code=code,
        ci_job=git.ci_job(),
        links={"subject": [subject], **({"via": list(via)} if via else {})},
    )


def import_records(
    subject: str, unstored: Sequence[Sealed], files: Sequence[str], code: Code | None
) -> list[Sealed]:
    """What was just read, with its receipt; nothing for what came from the store."""
    return [*unstored, seal(receipt("import", subject, code, files))] if unstored else []


def comparison_records(
    comparison: Comparison, code: Code | None, via: Sequence[str]
) -> list[Sealed]:
    """All that a store needs in order to hold a comparison, with its receipt."""
    sealed = seal(comparison)
    read = (record for part in comparison.context.inputs if part for record in part.records(code))
    return [*read, sealed, seal(receipt("compare", sealed.id, code, via=via))]


def save_comparison(store: Store, comparison: C, code: Code | None) -> C:
    """Store it all, or add a warning: a verdict is worth having even if it cannot be kept."""
    context = comparison.context
    via = list(dict.fromkeys(part.move.id for part in context.inputs if part and part.move))
    try:
        store.put_many(comparison_records(comparison, code, via))
        context = attrs.evolve(context, stored=True)
    except (ReadOnlyStore, NotFound) as error:
        warning = f"Nothing was stored: {error.message}."
        context = attrs.evolve(context, warnings=(*context.warnings, warning))
    return attrs.evolve(comparison, context=context)


def first_stored(store: Store, record_id: str) -> datetime:
    """By its first receipt or move, which hold in any store; else by this store's own clock."""
    moves = map(store.find, store.backlinks(record_id, "target", "baseline-move")[:1])
    events = [*receipts_of(store, record_id), *(m for m in moves if isinstance(m, BaselineMove))]
    return min((event.time for event in events), default=None) or store.entry(record_id).stored_at


def receipts_of(store: Store, record_id: str) -> Iterator[Receipt]:
    """Oldest first."""
    linked = store.backlinks(record_id, "subject", "receipt") if record_id in store else []
    found = (record for record in map(store.find, linked) if isinstance(record, Receipt))
    return iter(sorted(found, key=lambda receipt: receipt.time))


def only_imported_dirty(store: Store, record_id: str) -> bool:
    dirty = [bool(one.code and one.code.dirty) for one in receipts_of(store, record_id)]
    return bool(dirty) and all(dirty)


def _portable(name: str) -> str:
    """Relative to the working directory if below it, and text even if the name is not UTF-8."""
    path = Path(name)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_posix().encode(errors="replace").decode()
