"""One page of a long list."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

import attrs

T = TypeVar("T")


@attrs.frozen
class Pagination(Generic[T]):
    """One page of items. `total` is None where counting them would mean reading everything."""

    items: Sequence[T]
    number: int
    first: int  # The position of its first item in the whole list, from 1.
    has_next: bool
    total: int | None


def paginate(items: Iterable[T], number: int, size: int) -> Pagination[T]:
    """Return the page with this number, from 1. Past the end of a sequence, return its last."""
    total = len(items) if isinstance(items, Sequence) else None
    if total is not None:
        number = min(number, math.ceil(total / size))
    number = max(number, 1)
    start = (number - 1) * size
    found = list(islice(items, start, start + size + 1))
    return Pagination(found[:size], number, start + 1, len(found) > size, total)
