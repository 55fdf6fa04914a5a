"""The totals that a tool itself reported, which a run keeps under `reported`."""

from collections.abc import Iterable
from contextlib import suppress

import attrs

from scopestore.errors import InvalidValue
from scopestore.records.base import Part
from scopestore.records.converter import converter
from scopestore.records.runs import Direction, Run


@attrs.frozen(kw_only=True)
class Total(Part):
    """One figure for a whole file. `over` says what the tool counted, in words."""

    value: float
    over: str | None = None
    better: Direction | None = None
    not_a_mean: bool | None = None  # As BLEU is not, so no test of cases applies to it.
    primary: bool | None = None  # A headline figure that no score of single cases stands in for.


def totals_of(run: Run) -> dict[str, Total]:
    """Return the totals that a run's tool reported, by name.

    `reported` may hold anything. Only numbers, and objects with a `value`, are totals.
    """
    totals = {}
    for name, stated in sorted((run.reported or {}).items()):
        with suppress(InvalidValue):
            fields = stated if isinstance(stated, dict) else {"value": stated}
            totals[name] = converter(strict=False).structure(fields, Total)
    return totals


def totals_by_file(runs: Iterable[Run]) -> dict[str, list[Total]]:
    """Return each total once for each source file, since the repeats in one file share it."""
    by_file = {
        (run.source and run.source.digest) or position: run for position, run in enumerate(runs)
    }
    found: dict[str, list[Total]] = {}
    for run in by_file.values():
        for name, total in totals_of(run).items():
            found.setdefault(name, []).append(total)
    return found
