"""Who, when and where: kept beside evidence, whose own id must not depend on them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from scopestore.local import identity
from scopestore.records.history import Receipt, timestamp
from scopestore.records.runs import Code
from scopestore.store import Store


def receipt(
    action: Literal["import", "compare"],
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
