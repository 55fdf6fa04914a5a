"""Several systems in order, with the ranks that the evidence allows. A ranking is not stored."""

from collections.abc import Sequence

import attrs

from scopestore.records.result_tables import ResultTable
from scopestore.records.results import Result
from scopestore.records.runs import Direction


@attrs.frozen(kw_only=True)
class RankedSystem:
    """One system's figures on the shared cases. None is unknown.

    Attributes:
        id: That of its run or repeat set.
        rank: The best and the worst place that the paired tests leave it.
        beats: The systems that it is really better than.
        dominated_by: Those of the really better systems that cost less too.
        cost: The mean per case, as `latency_ms` is.
        unscored: How many cases it lacks a score for, of those that any system has scored.
    """

    name: str
    id: str
    value: float
    interval: tuple[float, float] | None
    rank: tuple[int, int]
    beats: Sequence[str]
    dominated_by: Sequence[str]
    cost: float | None
    latency_ms: float | None
    repeats: int
    unscored: int


@attrs.frozen(kw_only=True, repr=False)
class Ranking(Result):
    """Systems by one `metric` on the `cases` that all have scored, the best figure first."""

    metric: str
    better: Direction
    pass_fail: bool
    cases: int
    cost_unit: str | None
    deterministic: bool
    systems: Sequence[RankedSystem]
    warnings: Sequence[str]

    def __repr__(self) -> str:
        names = ", ".join(system.name for system in self.systems[:3])
        more = ", …" if len(self.systems) > 3 else ""
        return f"<Ranking of {len(self.systems)} systems by {self.metric}: {names}{more}>"

    def _repr_html_(self) -> str:
        from scopestore.reports.notebook import ranking_summary_html

        return ranking_summary_html(self)

    def table(self) -> ResultTable:
        """Return a row for each system, with its figures and its best and worst rank."""
        rows = []
        for system in self.systems:
            low, high = system.interval or (None, None)
            rows.append(
                {"name": system.name, "best_rank": system.rank[0], "worst_rank": system.rank[1]}
                | {"value": system.value, "low": low, "high": high, "cost": system.cost}
                | {"latency_ms": system.latency_ms, "dominated": bool(system.dominated_by)}
                | {"id": system.id}
            )
        return ResultTable(rows[0], rows)

    @property
    def leaders(self) -> list[RankedSystem]:
        """The systems that none is really better than."""
        return [system for system in self.systems if system.rank[0] == 1]
