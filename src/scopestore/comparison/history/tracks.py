"""What a history adds to each score of a comparison."""

from collections.abc import Mapping, Sequence
from itertools import compress

import attrs
import numpy as np

from scopestore.comparison.history.timeline import Timeline
from scopestore.measures import grid
from scopestore.measures.grid import Grid, Matrix
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.run_shifts import Shift, shift_over_time
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ScoreRule
from scopestore.records.windows import FEWEST_RUNS, NO_HISTORY, History

_LONG = 5


@attrs.frozen(eq=False)
class Track:
    """A score in the promoted runs before the baseline, and the shift that all runs show."""

    earlier: Matrix
    shift: Shift

    @property
    def is_long(self) -> bool:
        return len(self.earlier.T) + 1 >= _LONG


def comparable(history: History, baseline: RunSet) -> History:
    """Return the runs of the baseline's kind, or none if they are too few to help."""
    traits = baseline.runs[0].traits()
    runs = [
        one for one in history.runs if one.runs[0].traits() == traits and len(one.runs[0].cases)
    ]
    if len(runs) < 2 or sum(len(one.runs) for one in runs) < FEWEST_RUNS:
        return NO_HISTORY
    return attrs.evolve(history, runs=runs)


def tracks(
    history: History,
    sides: tuple[Grid, Grid],
    scores: Sequence[MetricValues],
    rules: Mapping[str, ScoreRule],
    *,
    by_id: bool,
) -> dict[str, Track]:
    """Return the track of each of the baseline's scores that the history has."""
    if not history.runs:
        return {}
    old, new = sides
    timeline = Timeline(history.runs, [new, old], rules, by_id=by_id)
    is_earlier = [one.id not in {*history.blocked, old.run_set.id} for one in history.runs]
    nothing, found = np.zeros((len(old.row_of), 0)), {}
    for score in scores:
        steps = timeline.values(score)
        every_run = np.hstack(timeline.values(score, pooled=True) if score.formula else steps)
        if grid.known(every_run.T).sum() < FEWEST_RUNS:
            continue
        earlier = np.hstack([nothing, *compress(steps, is_earlier)])
        found[score.name] = Track(
            earlier[:, grid.known(earlier.T)], shift_over_time(every_run, score.design)
        )
    return found
