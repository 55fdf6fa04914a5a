"""When a stored record was made, and on which branch and commit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import attrs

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
    holders = store.backlinks(entry.id, "run", RepeatSet.SCHEMA)  # A repeat has its set's receipts.
    receipts = [receipt for id in (entry.id, *holders) for receipt in receipts_of(store, id)]
    receipts.sort(key=lambda receipt: receipt.time)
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
