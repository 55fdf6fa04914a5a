"""Which spellings of a label are one slice."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from scopestore.records.cases import label_values

_JOINT = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=\w)|(?<=\w)[\s_-]+(?=[^\W\d_])")
_SHORTEST_MISSPELT = 6


def folded(value: str) -> str:
    """Return a label without what does not tell slices apart: case, outer spaces, Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", value).casefold()).strip()


class Spellings:
    """Gives each slice the spelling that it is first seen with."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}

    def of(self, name: str, label: str | list[str]) -> list[str]:
        """Return the slices that a label puts a case in."""
        values = sorted(label_values(label))
        return [self._first.setdefault((name, folded(value)), value.strip()) for value in values]


def near_twins(values: Iterable[str]) -> tuple[str, str] | None:
    """Return two labels that are separate slices and may be meant as one; None if none are.

    They differ in a hyphen or a space, a plural's s, or one letter that is left out or swapped.
    """
    by_letters: dict[str, str] = {}
    for value in values:
        twin = by_letters.setdefault(_JOINT.sub("", folded(value)), value)
        if folded(twin) != folded(value):
            return twin, value
    for letters, value in by_letters.items():
        for slip in _slips(letters):
            if slip != letters and slip in by_letters:
                return by_letters[slip], value
    return None


def _slips(word: str) -> Iterator[str]:
    if not word.isalpha():
        return
    if len(word) > 3 and word.endswith("s"):
        yield word[:-1]
    if len(word) >= _SHORTEST_MISSPELT:
        for at in range(1, len(word) - 1):
            yield word[:at] + word[at + 1 :]
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
