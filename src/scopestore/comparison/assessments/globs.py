"""Matches paths against patterns, which are written as in a .gitignore file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from scopestore.errors import InvalidInput

_SPECIAL = re.compile(r"[*?\[\\]|^[#!]|^\s|\s$")
_HERE = re.compile(r"^(!?)\./(?=.)")


def globs(patterns: Sequence[str] | None) -> Callable[[str], bool]:
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(_HERE.sub(r"\1/", p) for p in patterns).match_file
    except ValueError as error:
        raise InvalidInput(f"a profile has a bad glob: {error}", hint="Correct it.") from None


def literal(path: str) -> str:
    """Return a pattern for this path alone: it starts at the root, and no character is special."""
    escaped = re.sub(r"[\[\]*?]|^[#!]", r"\\\g<0>", path)
    return escaped if "/" in path.rstrip("/") else f"/{escaped}"


class PathIndex:
    """Finds the paths that match without trying them all, by the plain folder or file names."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._all = list(paths)
        self._with_name: dict[str, list[str]] = defaultdict(list)
        for path in self._all:
            for name in path.split("/"):
                self._with_name[name].append(path)

    def matching(self, patterns: Sequence[str]) -> set[str]:
        possible = {path for pattern in patterns for path in self._possible(pattern)}
        return set(filter(globs(patterns), possible))

    def _possible(self, pattern: str) -> list[str]:
        names = (
            name for name in pattern.split("/") if name.strip(".") and not _SPECIAL.search(name)
        )
        return min((self._with_name[name] for name in names), key=len, default=self._all)
