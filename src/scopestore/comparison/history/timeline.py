"""Earlier runs, laid out on today's cases."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.design import stated
from scopestore.measures.grid import CaseIndex, Grid, Mask, Matrix
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.repeats import independence
from scopestore.measures.scales import have_two_scales
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Metric, ScoreRule


@attrs.frozen(eq=False)
class _Layer:
    """One set of runs. `rows` has its row for each of today's cases, which counts if `is_same`."""

    metrics: RunMetrics
    rows: grid.Counts
    is_same: Mask

    def laid_out(self, values: Matrix) -> Matrix:
        return np.where(self.is_same[:, None], values[self.rows], np.nan)


class Timeline:
    """Sets of runs, oldest first, on the rows of `today`, whose first side says what a case is.

    A case's history goes back only as far as its input and its label are the same. Cases
    that go `by_id` may have any input.
    """

    def __init__(
        self,
        run_sets: Sequence[RunSet],
        today: Sequence[Grid],
        rules: Mapping[str, ScoreRule],
        *,
        by_id: bool = False,
    ) -> None:
        self._rules = rules
        self._layers: list[_Layer] = []
        row_of = today[0].row_of
        fields = ["label"] if by_id else ["label", "input_digest"]
        now = {field: stated(field, *today) for field in fields}
        unedited = np.ones(len(row_of), bool)
        for run_set in reversed(run_sets):
            own = Grid(run_set, CaseIndex(run_set.runs))
            rows = np.array([own.row_of.get(id, -1) for id in row_of])
            for field, values in now.items():
                if values and (then := stated(field, own)):
                    pairs = zip(values, (then[row] for row in rows.tolist()), strict=True)
                    differs = np.array([None not in pair and pair[0] != pair[1] for pair in pairs])
                    unedited = unedited & ~(differs & (rows >= 0))
            self._layers.insert(0, _Layer(RunMetrics(own, rules), rows, unedited & (rows >= 0)))

    def values(self, today: MetricValues, *, pooled: bool = False) -> list[Matrix]:
        """Return a score in each set of runs, with a column for each repeat that is no copy.

        It is unknown from where it had another meaning or scale. With `pooled`, a formula's
        values are those whose mean moves as its figure does.
        """
        found: list[Matrix] = []
        is_same = True
        for layer in reversed(self._layers):
            own = layer.metrics[today.name]
            is_same = is_same and self._means_the_same(layer.metrics.grid.run_set, own, today)
            if not (is_same and own.known):
                found.append(np.full((len(layer.rows), 1), np.nan))
                continue
            values = _as_mean(own) if pooled and own.formula else own.values
            if values.shape[1] > 1:
                values = independence([(values, grid.float_noise(values))]).apply(values)
            if layer is not self._layers[-1]:
                values = np.where(_is_replayed(layer.metrics.grid)[:, None], np.nan, values)
            found.append(layer.laid_out(values))
        return found[::-1]

    def _means_the_same(self, run_set: RunSet, own: MetricValues, today: MetricValues) -> bool:
        declared = run_set.metrics.get(today.name, Metric())
        if {declared.better, today.better} == {"higher", "lower"}:
            return False
        return own.is_worked_out or not have_two_scales(own.values, today.values, today.better)


def _is_replayed(runs: Grid) -> Mask:
    """Return the cases that came from a cache in every repeat, and so only echo an earlier run."""
    if "cached" not in runs.run_set.case_fields:
        return np.zeros(len(runs.row_of), bool)
    cached = runs.results("cached", lambda cases: list(map(bool, cases.column("cached"))))
    result: Mask = grid.lowest(cached) == 1
    return result


def _as_mean(values: MetricValues) -> Matrix:
    columns = []
    for run in values.by_run():
        if run.formula and run.over_known is not None:
            slopes = run.formula.as_mean(run.values, *run.beside, weights=run.design.weights)
            columns.append(slopes + run.over_known)
        else:
            columns.append(np.full(run.values.shape, np.nan))
    return np.hstack(columns)
