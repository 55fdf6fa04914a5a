"""Files that hold several systems, and `FILE#LABEL`, which picks one."""

from collections.abc import Iterable, Sequence

from scopestore.errors import InvalidInput, NotFound, quoted
from scopestore.importers.imported import ImportedRun
from scopestore.io import files

_LISTED = 30


def split_label(word: str) -> tuple[str, str | None]:
    """The path, and the label after it. A file may have a `#` in its own name."""
    marks = [] if files.exists(word) else [at for at, mark in enumerate(word) if mark == "#"]
    real = [at for at in marks if files.exists(word[:at])]
    at = max(real, default=min(marks, default=0))
    return (word[:at], word[at + 1 :]) if at else (word, None)


def by_system(imported: Iterable[ImportedRun]) -> dict[str, list[ImportedRun]]:
    systems: dict[str, list[ImportedRun]] = {}
    for part in imported:
        systems.setdefault(part.system[0] if part.system else "", []).append(part)
    return systems


def pick(imported: Sequence[ImportedRun], label: str, path: str) -> list[ImportedRun]:
    systems = by_system(imported)
    known_as = [name for name, parts in systems.items() if label in parts[0].system]
    found = [label] if label and label in systems else known_as
    if len(found) > 1:
        raise several_systems(found, path)
    if not found:
        raise NotFound(
            f"there is no system {quoted(label)}",
            where=path,
            hint=f"The labels are: {_listed(systems)}." if any(systems) else "Leave out #LABEL.",
        )
    return systems[found[0]]


def several_systems(labels: Sequence[str], path: str) -> InvalidInput:
    return InvalidInput(
        f"there are {len(labels):,} systems: {_listed(labels)}",
        where=path,
        hint=f"Pick one, as in {quoted(f'{path}#{labels[0]}')}." if path else "Give one's rows.",
    )


def _listed(labels: Iterable[str]) -> str:
    known = list(labels)
    return ", ".join(map(quoted, known[:_LISTED])) + ", …" * (len(known) > _LISTED)
