"""The words that people use for the two sides of a preference, and for a tie."""

import re
from collections.abc import Iterable, Sequence

from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column

Pair = tuple[str, str]

# Places, where a row may show either system; and roles, which name the systems themselves.
PLACES: Sequence[Pair] = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
ROLES: Sequence[Pair] = (
    ("baseline", "challenger"),
    ("baseline", "candidate"),
    ("baseline", "new"),
    ("old", "new"),
    ("before", "after"),
    ("control", "treatment"),
)

_NOUN = r"model|system|output|response|answer|assistant|option|variant|version|candidate|side"
_CHOICE = re.compile(
    rf"(?:prefer )?(?:(?:{_NOUN}) ?)?(\w+?)(?: (?:{_NOUN}))?"
    r"(?: (?:is )?(?:(?:much|slightly) )?(?:better|preferred)| wins?| won)?"
)
_RANKING = re.compile(r"\W*([ab]) ?(?:>+ ?(?!\1)[ab])\W*")  # Such as `[[A>>B]]`.
_TIE = re.compile(
    r"(tie|tied|draw|both|neither|equal|equally|same)( .*)?|bothbad|bothgood|about the same|"
    r"no (preference|difference)"
)
_NO_JUDGEMENT = cells.UNKNOWN | cells.SKIPPED | cells.ERRORED
_LAST_DIGIT = re.compile(r"(?<=[a-z])(?=[12]$)")
_LAST_CAPITAL = re.compile(r"(?<=[a-z])(?=[AB]$)")


def is_blank(cell: str) -> bool:
    return cell.casefold() in _NO_JUDGEMENT


def is_tie(cell: str) -> bool:
    bare = cell.casefold().replace(" ", "").strip("[]")
    return bare in ("=", "a=b", "1.5", "1,5") or bool(_TIE.fullmatch(" ".join(names.words(cell))))


def side_word(cell: str) -> str | None:
    """Return the word for a side in a cell: `a` for `A`, `model_a` or `A is better`."""
    if cells.is_number(cell):
        return {1.0: "1", 2.0: "2"}.get(cells.rough_value(cell) or 0)
    if ranking := _RANKING.fullmatch(cell.casefold()):
        return ranking[1]
    found = _CHOICE.fullmatch(" ".join(names.words(cell)))
    if found and any(found[1] in pair for pair in (*PLACES, *ROLES)):
        return found[1]
    return None


def paired_columns(columns: Iterable[Column], pair: Pair) -> dict[str, tuple[Column, Column]]:
    """Return the columns that come once for each side, by the rest of their name.

    `output_a` and `output_b` are `output`, and so are two columns called just `a` and `b`.
    """
    first: dict[str, Column] = {}
    second: dict[str, Column] = {}
    for column in columns:
        for found, side in zip((first, second), pair, strict=True):
            if stem := _without(column.header, side):
                found[stem] = column
    return {
        stem: (first[stem], second[stem])
        for stem in sorted(first.keys() & second.keys())
        if first[stem] is not second[stem]
    }


def _without(header: str, side: str) -> str | None:
    """Return a name without the side's words; None if it does not have them."""
    name, mark = (f"_{'_'.join(_words(text))}_" for text in (header, side))
    if mark not in name:
        return None
    return name.replace(mark, "_", 1).strip("_") or "output"


def _words(name: str) -> list[str]:
    return names.words(_LAST_DIGIT.sub(" ", _LAST_CAPITAL.sub(" ", name)))
