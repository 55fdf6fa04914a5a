"""One page of a long list."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

import attrs

T = TypeVar("T")


@attrs.frozen
class Pagination(Generic[T]):
    """`total` is None where counting would mean reading everything."""

    items: Sequence[T]
    number: int
    first: int
    has_next: bool
    total: int | None


def leaf(items: Iterable[T], number: int, size: int) -> Pagination[T]:
    """Pages count from 1. Past the end of a list, it is the last."""
    total = len(items) if isinstance(items, Sequence) else None
    number = max(1, number if total is None else min(number, -(-total // size)))
    start = (number - 1) * size
    found = list(islice(items, start, start + size + 1))
    return Pagination(found[:size], number, start + 1, len(found) > size, total)
