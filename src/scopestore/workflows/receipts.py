"""Who, when and where: kept beside evidence, whose own id must not depend on them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import attrs

from scopestore.errors import NotFound, ReadOnlyStore
from scopestore.local import identity
from scopestore.records.codec import Sealed, seal
from scopestore.records.comparison import Comparison, Context
from scopestore.records.history import Action, BaselineMove, Receipt, timestamp
from scopestore.records.runs import Code
from scopestore.store import Store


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
        by=identity.current_user(),
        files=list(map(_portable, files)) or None,
        code=code,
        ci_job=identity.ci_job(),
        links={"subject": [subject], **({"via": list(via)} if via else {})},
    )


def import_records(
    subject: str, unstored: Sequence[Sealed], files: Sequence[str], code: Code | None
) -> list[Sealed]:
    """What was just read, with its receipt; nothing for what came from the store."""
    return [*unstored, seal(receipt("import", subject, code, files))] if unstored else []


def save_comparison(
    store: Store,
    comparison: Comparison,
    records: Sequence[Sealed],
    moves: Sequence[BaselineMove | None],
    code: Code | None,
    context: Context,
) -> Context:
    """Store it all, or add a warning: a verdict is worth having even if it cannot be kept."""
    sealed = seal(comparison)
    via = list(dict.fromkeys(move.id for move in moves if move))
    try:
        store.put_many([*records, sealed, seal(receipt("compare", sealed.id, code, via=via))])
    except (ReadOnlyStore, NotFound) as error:
        warning = f"Nothing was stored: {error.message}."
        return attrs.evolve(context, warnings=(*context.warnings, warning))
    return attrs.evolve(context, stored=True)


def first_stored(store: Store, record_id: str) -> datetime:
    """By its first receipt, which holds in any store; else by this store's own clock."""
    first = next(receipts_of(store, record_id), None)
    return first.time if first else store.entry(record_id).stored_at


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
