"""Storing records and pointing a name at one of them, all or nothing."""

from collections.abc import Sequence

import attrs

from scopestore.errors import InvalidInput
from scopestore.records.base import Sealed
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.store import Store, database_of
from scopestore.store.redaction import redacted_among
from scopestore.workflows.baselines.promotion import promote
from scopestore.workflows.baselines.request import Promotion


@attrs.frozen
class Stored:
    """The ids to tell the user, and the move that the baseline now stands at."""

    ids: list[str]
    move: BaselineMove | None
    redacted: Sequence[str] = ()  # Given again, and not brought back.


def store_and_promote(
    store: Store,
    records: Sequence[Sealed],
    ids: list[str],
    promotion: Promotion,
    runs: RunSet | None = None,
) -> Stored:
    """Store records, and point the promotion's name, if it has one, at the only one of `ids`.

    `runs` are those behind that id, if they are at hand.
    """
    move = None
    if promotion.name is None:
        store.put_many(records)
    elif len(ids) != 1:
        raise InvalidInput(
            f"a baseline points at one record, and there are {len(ids)}",
            hint="For repeats of a run, use `scopestore import`.",
        )
    else:
        if promotion.expect is not None:  # A wrong ref should not create a store.
            promotion = attrs.evolve(promotion, expect=store.resolve(promotion.expect))
        with store.transaction():
            store.put_many(records)
            move = promote(store, promotion, ids[0], by_hand=True, runs=runs)
    return Stored(ids, move, redacted_among(database_of(store), records))
