"""What a history adds to each score of a comparison."""

from collections.abc import Mapping, Sequence
from itertools import compress

import attrs
import numpy as np

from scopestore.canonical import canonical_bytes
from scopestore.comparison.history.timeline import Timeline
from scopestore.measures import grid
from scopestore.measures.design import Design
from scopestore.measures.grid import Grid, Matrix
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.run_shifts import Shift, shift_over_time, variance_over_time
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ScoreRule
from scopestore.records.windows import ENOUGH_RUNS, FEWEST_RUNS, NO_HISTORY, History


@attrs.frozen(eq=False)
class Track:
    """A score in the promoted runs before the baseline, and the shift that all runs show."""

    earlier: Matrix
    shift: Shift

    @property
    def is_long(self) -> bool:
        return len(self.earlier.T) + 1 >= ENOUGH_RUNS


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
        if grid.known(np.hstack(steps).T).sum() >= FEWEST_RUNS:
            earlier = np.hstack([nothing, *compress(steps, is_earlier)])
            as_means = timeline.values(score, pooled=True) if score.formula else steps
            shift = _shift(history, as_means, score.design)
            found[score.name] = Track(earlier[:, grid.known(earlier.T)], shift)
    return found


def _shift(history: History, steps: Sequence[Matrix], design: Design) -> Shift:
    """Return the shift of all runs, as far as the promoted ones bear it out once there are enough.

    Otherwise a loss that is blocked a few times would come to pass for bad luck.
    """
    dimensions = [canonical_bytes(one.runs[0].dimensions()) for one in history.runs]
    repeats = [step.shape[1] for step in steps]
    configurations = np.repeat(list(map(dimensions.index, dimensions)), repeats)
    promoted = np.repeat([one.id not in history.blocked for one in history.runs], repeats)
    runs = np.hstack(steps)
    shift = shift_over_time(runs, configurations.tolist(), design)
    if promoted.all() or promoted.sum() < ENOUGH_RUNS:
        return shift
    own = variance_over_time(runs[:, promoted], configurations[promoted].tolist(), design)
    return attrs.evolve(shift, variance=min(shift.variance, 3 * own))
