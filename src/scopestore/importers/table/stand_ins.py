"""Values that stand in for a missing figure, such as -1 for no rating."""

from array import array
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from scopestore.importers.table import cells
from scopestore.importers.table.table import Column

_HIGH_STAND_INS = (99, 999, 9_999, 99_999)


def without(column: Column, stand_ins: Collection[str]) -> Column:
    """Return the column with these values left empty. `-1` matches `-1.0` too."""
    found = set(filter(_matcher(tuple(stand_ins)), column.values))
    return Column(column.header, ["" if cell in found else cell for cell in column.cells])


def is_among(cell: str, stand_ins: Collection[str]) -> bool:
    return _matcher(tuple(stand_ins))(cell)


@lru_cache
def _matcher(stand_ins: tuple[str, ...]) -> Callable[[str], bool]:
    words = {value.casefold() for value in stand_ins}
    numbers = {cells.rough_value(value) for value in stand_ins if cells.is_number(value)}

    def matches(cell: str) -> bool:
        if cell.casefold() in words:
            return True
        return cells.is_number(cell) and cells.rough_value(cell) in numbers

    return matches


def suspect(values: Sequence[float | None]) -> float | None:
    """Return a value that looks like a stand-in: the only negative one, or a 999 far above all."""
    known = values if isinstance(values, array) else {v for v in set(values) if v is not None}
    lowest, highest = min(known, default=0), max(known, default=0)
    if lowest == highest:
        return None
    if lowest < 0 and lowest == int(lowest) and all(v >= 0 for v in known if v != lowest):
        return lowest
    if highest in _HIGH_STAND_INS and all(5 * v < highest for v in known if v != highest):
        return highest
    return None
