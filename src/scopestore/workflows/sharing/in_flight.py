"""Bounds on the bytes that a push or a pull holds at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

import attrs

from scopestore.remote.bucket import OverReadLimit, read_limit

T = TypeVar("T")

GROUP_BYTES = 2**24
_SMALL_BYTES = 2**19


@attrs.frozen
class _Unread:
    size: int


def by_size(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Group items in order. A group ends with the item that takes it to `GROUP_BYTES`."""
    group: list[T] = []
    size = 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def read_in_groups(
    pool: Executor, read: Callable[[str], T], ids: Sequence[str]
) -> Iterator[dict[str, T]]:
    """Call `read`, which gets from a bucket, for each id. Yield the results in groups, in order.

    A size is known only once an object is asked for. So the small ones are all read at once, and
    the large ones are asked for again, a few at a time.
    """
    first = dict(zip(ids, pool.map(partial(_if_small, read), ids), strict=True))
    sizes = {id: found.size for id, found in first.items() if isinstance(found, _Unread)}

    def result_of(record_id: str) -> T:
        found = first[record_id]
        return read(record_id) if isinstance(found, _Unread) else found

    for group in by_size(first, lambda id: sizes.get(id, 0)):
        # Memory that a thread has freed is not given to the others, so the largest go to just one.
        is_shared = sum(id in sizes for id in group) > 1
        yield dict(zip(group, (pool.map if is_shared else map)(result_of, group), strict=True))


def _if_small(read: Callable[[str], T], record_id: str) -> T | _Unread:
    try:
        with read_limit(_SMALL_BYTES):
            return read(record_id)
    except OverReadLimit as error:
        return _Unread(error.size)
