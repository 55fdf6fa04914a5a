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
    """Return the page with this number, from 1. Past the end, return the last page."""
    total: int | None
    if isinstance(items, Sequence):
        total = len(items)
    else:
        items = list(islice(items, number * size + 1))
        total = len(items) if len(items) <= number * size else None
    number = max(min(number, math.ceil(len(items) / size)), 1)
    start = (number - 1) * size
    has_next = len(items) > start + size
    return Pagination(items[start : start + size], number, start + 1, has_next, total)
