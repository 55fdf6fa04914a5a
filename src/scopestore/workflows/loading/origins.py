"""When a stored record was made, and on which branch and commit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import attrs

from scopestore.records.history import Receipt
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.loading.receipts import receipts_of


@attrs.frozen
class Origin:
    """The same results may have been imported on several branches and commits, earliest first."""

    time: datetime
    branches: list[str]
    commits: list[str]


def origin_of(store: Store, entry: Entry, runs: Sequence[Run]) -> Origin:
    """Return what a record's runs say of themselves, and where they are silent, its receipts."""
    return _origin(entry, runs, _receipts(store, entry))


def occasions_of(store: Store, entry: Entry, runs: Sequence[Run]) -> list[Origin]:
    """Return an origin for each time that these results came about.

    A night that repeats an earlier one has its id, and shows only in another receipt. A file that
    was only read again, as the baseline of a comparison, is no new occasion.
    """
    receipts = _receipts(store, entry)
    if _stated_time(runs) or len(receipts) < 2:
        return [_origin(entry, runs, receipts)]
    comparisons = store.backlinks(entry.id, "baseline", "comparison")
    compared = [receipt.time for id in comparisons for receipt in receipts_of(store, id)]
    first, *later = receipts
    own = [one for one in later if not any(_is_part_of(one, time) for time in compared)]
    return [_origin(entry, runs, [receipt]) for receipt in (first, *own)]


def _is_part_of(receipt: Receipt, compared: datetime) -> bool:
    """Whether a receipt was written along with that of a comparison, which comes just after."""
    return timedelta(0) <= compared - receipt.time <= timedelta(seconds=1)


def _receipts(store: Store, entry: Entry) -> list[Receipt]:
    holders = store.backlinks(entry.id, "run", RepeatSet.SCHEMA)  # A repeat has its set's receipts.
    receipts = [receipt for id in (entry.id, *holders) for receipt in receipts_of(store, id)]
    return sorted(receipts, key=lambda receipt: receipt.time)


def _origin(entry: Entry, runs: Sequence[Run], receipts: Sequence[Receipt]) -> Origin:
    own = [run.code for run in runs if run.code]
    noted = [receipt.code for receipt in receipts if receipt.code]
    return Origin(
        time=_stated_time(runs) or (receipts[0].time if receipts else entry.stored_at),
        branches=_named(code.branch for code in own) or _named(code.branch for code in noted),
        commits=_named(code.commit for code in own) or _named(code.commit for code in noted),
    )


def _stated_time(runs: Sequence[Run]) -> datetime | None:
    for run in runs:
        with suppress(ValueError, OverflowError):
            stated = datetime.fromisoformat(run.recorded_at or "")
            stated = stated if stated.tzinfo else stated.replace(tzinfo=UTC)
            if stated.year > 1:  # Some tools write the first day of year 1 for no time at all.
                return stated.astimezone(UTC)
    return None


def _named(names: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
