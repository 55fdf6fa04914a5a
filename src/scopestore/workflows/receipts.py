"""Who, when and where: kept beside evidence, whose own id must not depend on them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from scopestore.errors import NotFound, ReadOnlyStore
from scopestore.local import identity
from scopestore.records.codec import Sealed, seal
from scopestore.records.comparison import Comparison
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
) -> list[str]:
    """Store it all, or return a warning: a verdict is worth having even if it cannot be kept."""
    sealed = seal(comparison)
    via = list(dict.fromkeys(move.id for move in moves if move))
    try:
        store.put_many([*records, sealed, seal(receipt("compare", sealed.id, code, via=via))])
    except (ReadOnlyStore, NotFound) as error:
        return [f"Nothing was stored: {error.message}."]
    return []


def first_stored(store: Store, record_id: str) -> datetime:
    """By its first receipt, which holds in any store; else by this store's own clock."""
    first = next(receipts_of(store, record_id), None)
    return first.time if first else store.entry(record_id).stored_at


def receipts_of(store: Store, record_id: str) -> Iterator[Receipt]:
    """Oldest first."""
    linked = store.backlinks(record_id, "subject") if record_id in store else []
    return (record for record in map(store.get, linked) if isinstance(record, Receipt))


def _portable(name: str) -> str:
    """Relative to the working directory if below it, and text even if the name is not UTF-8."""
    path = Path(name)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_posix().encode(errors="replace").decode()
