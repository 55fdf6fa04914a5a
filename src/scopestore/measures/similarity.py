"""How alike two names, texts or sets are."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Set
from functools import lru_cache

from rapidfuzz import fuzz

_EMPTY_WORDS = frozenset({"a", "an", "and", "the"})
_FILLER = _EMPTY_WORDS | {"of", "for", "to", "in", "on", "or", "with", "by", "from"}
_WORD = re.compile(r"[^\W_]+[+#]*")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|y|ing|ed|es|e|(?<!s)s)$")
_LONGEST_TEXT = 2_000
_NEARLY_SPELT = 0.9


def stems(text: str, filler: Set[str] = _FILLER) -> list[str]:
    """The words that carry meaning, without case, accents or English endings."""
    text = text[:_LONGEST_TEXT]
    if not text.islower():
        text = _HUMP.sub(" ", text)
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    words = _WORD.findall(text.casefold())
    return list(map(_stem, [word for word in words if word not in filler] or words))


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def name_key(name: str) -> str:
    """Return a key shared by names that differ only in case, punctuation, endings or articles."""
    return " ".join(stems(name, _EMPTY_WORDS)) or name


def is_near(words: Set[str], wanted: Set[str]) -> bool:
    """Return whether a name is nearly the wanted one. Both are given as their stems.

    It has two thirds of the wanted words; or half of them, two at least, and no others; or it is
    spelt nearly the same.
    """
    shared = len(words & wanted)
    if not (words and wanted):
        return False
    if 3 * shared >= 2 * len(wanted):
        return True
    if shared == len(words) > 1 and 2 * shared >= len(wanted):
        return True
    return spelling_similarity("".join(sorted(words)), "".join(sorted(wanted))) >= _NEARLY_SPELT


def spelling_similarity(first: str, second: str) -> float:
    return fuzz.ratio(first, second) / 100


class Rarity:
    """Weighs items by how few of the sets hold them, so that common words count for little."""

    def __init__(self, sets: Iterable[Set[str]]) -> None:
        holders: Counter[str] = Counter()
        total = 0
        for items in sets:
            holders.update(items)
            total += bool(items)
        self._weights = {item: math.log(1 + total / count) for item, count in holders.items()}

    def weight(self, items: Iterable[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, items))

    def similarity(self, first: Set[str], second: Set[str]) -> float:
        """The cosine of the two sets: 1 if equal, and in between if one holds the other."""
        shared = first & second
        if not shared:
            return 0.0
        return self.weight(shared) / math.sqrt(self.weight(first) * self.weight(second))
