"""The recent past of a name, with its runs at hand."""

from collections.abc import Sequence, Set

import attrs

from scopestore.records.base import Links, Sealed
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Code

# A history helps a little from the fewest, and well from enough.
FEWEST_RUNS, ENOUGH_RUNS, MOST_RUNS = 3, 5, 20


@attrs.frozen
class History:
    """The runs that a challenger is judged by, oldest first, with the baseline in its place.

    Those that are `blocked` were refused a promotion. They only show how much whole runs vary:
    without them a history lacks its unlucky runs.
    """

    runs: Sequence[RunSet] = ()
    blocked: Set[str] = frozenset()

    @property
    def promoted(self) -> list[RunSet]:
        return [run_set for run_set in self.runs if run_set.id not in self.blocked]

    @property
    def links(self) -> Links:
        ids = [run_set.id for run_set in self.runs]
        links = {"history": ids, "blocked": [id for id in ids if id in self.blocked]}
        return {relation: ids for relation, ids in links.items() if ids}


NO_HISTORY = History()


@attrs.frozen
class Stop:
    """One move of a name, `back` moves before the latest.

    `accepted` are the cases whose loss up to here someone has accepted, and `blocked` the
    challengers that were refused while the name stood here.
    """

    move: BaselineMove
    back: int
    runs: RunSet
    code: Code | None
    accepted: Set[str]
    blocked: Sequence[RunSet]


@attrs.frozen
class Window:
    """A name's last moves, oldest first. `unstored` is what a store needs in order to hold them."""

    stops: Sequence[Stop]
    unstored: Sequence[Sealed] = attrs.field(default=(), repr=False)

    @property
    def run_count(self) -> int:
        return sum(len(stop.runs.runs) for stop in self.stops)

    def history(self, challengers: Set[str]) -> History:
        """Return what to judge these by. No run is part of its own history."""
        if not self.stops:
            return NO_HISTORY
        baseline = self.stops[-1].runs.id
        promoted = {stop.runs.id for stop in self.stops}
        runs = {
            run_set.id: run_set
            for stop in self.stops
            for run_set in (stop.runs, *(one for one in stop.blocked if one.id not in promoted))
            if run_set.id == baseline or run_set.id not in challengers
        }
        blocked = runs.keys() - promoted
        too_old = [id for id in runs if id in promoted][: max(len(runs) - MOST_RUNS, 0)]
        return History([runs[id] for id in runs if id not in too_old], blocked)
