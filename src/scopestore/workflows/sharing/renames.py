"""A rename is a move of each of two names, which must travel together."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from scopestore.errors import Damaged, Unavailable
from scopestore.records.history import BaselineMove
from scopestore.store import Store, baselines, database_of
from scopestore.store.names import is_name


def with_renames(
    heads: Mapping[str, BaselineMove], head_of: Callable[[str], BaselineMove | None], store: Store
) -> dict[str, BaselineMove]:
    """Add the names that these were renamed to, and those that they were renamed from.

    An old name that has since been put to another use stays out.
    """
    found, waiting, asked = dict(heads), list(heads.values()), set(heads)
    while waiting:
        move = waiting.pop()
        for name in _other_names(store, move):
            if name in asked or not is_name(name):
                continue
            asked.add(name)
            other = head_of(name)
            if other and (other.renamed_to or name == move.renamed_to):
                found[name] = other
                waiting.append(other)
    return found


def _other_names(store: Store, head: BaselineMove) -> Iterator[str]:
    if head.renamed_to:
        yield head.renamed_to
    with suppress(Unavailable, Damaged):  # Damage is reported where records are copied.
        for move in baselines.back_from(database_of(store), head):
            if move.renamed_from:
                yield move.renamed_from
