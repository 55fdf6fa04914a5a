"""What it takes to define a metric."""

from collections.abc import Callable, Mapping

import attrs

from scopestore.measures.grid import Grid, Mask, Matrix
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES, Aggregation
from scopestore.records.runs import Direction, ScoreRule

ScoreRules = Mapping[str, ScoreRule]


@attrs.frozen(eq=False)
class Observations:
    """What a metric reads from runs, by case and repeat.

    `due` marks where a value belongs; by default, wherever a run lists the case. `beside` has
    further values that the aggregation needs.
    """

    values: Matrix
    due: Mask | None = None
    beside: tuple[Matrix, ...] = ()


@attrs.frozen
class MetricDefinition:
    """An entry of the metric table.

    Attributes:
        read: Takes the runs and the rules of their scores.
        source: The field of a case that it is built on, which a run may mark as an estimate.
        percent: Whether it is a share.
        is_score: Whether it still has a figure where some values are missing.
        for_tasks: Whether only task runs list it.
    """

    name: str
    better: Direction
    read: Callable[[Grid, ScoreRules], Observations]
    aggregation: Aggregation = MEAN_OVER_CASES
    source: str = ""
    percent: bool = False
    is_score: bool = False
    for_tasks: bool = False
