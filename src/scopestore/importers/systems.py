"""Files that hold several systems, and `FILE#LABEL`, which picks one."""

from collections.abc import Iterable, Sequence

from scopestore.errors import InvalidInput, NotFound, quoted
from scopestore.importers.imported import ImportedRun
from scopestore.io import files

_LISTED = 30


def split_label(word: str) -> tuple[str, str | None]:
    """Split `FILE#LABEL` into the path and the label, which is None if there is none.

    A file may have a `#` in its own name, so the longest path that exists wins.
    """
    if "#" not in word or files.exists(word):
        return word, None
    marks = [at for at, character in enumerate(word) if character == "#"]
    at = max((at for at in marks if files.exists(word[:at])), default=marks[0])
    if at == 0:
        return word, None
    return word[:at], word[at + 1 :]


def by_system(imported: Iterable[ImportedRun]) -> dict[str, list[ImportedRun]]:
    systems: dict[str, list[ImportedRun]] = {}
    for part in imported:
        systems.setdefault(part.system[0] if part.system else "", []).append(part)
    return systems


def pick(imported: Sequence[ImportedRun], label: str, path: str) -> list[ImportedRun]:
    """Return the runs of the one system that has this label, or else this other name."""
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
    listed = ", ".join(map(quoted, known[:_LISTED]))
    return f"{listed}, …" if len(known) > _LISTED else listed
