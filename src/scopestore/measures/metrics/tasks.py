"""How often an agent's tasks pass, and what a pass takes."""

import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Grid, Matrix
from scopestore.measures.metrics.aggregations import RATIO_OF_SUMS
from scopestore.measures.metrics.definition import MetricDefinition, Observations, ScoreRules
from scopestore.measures.metrics.scores import score_of


def _passes(runs: Grid, rules: ScoreRules) -> Matrix:
    """Return 1 for each attempt that passed, 0 if it failed or errored, and NaN if inconclusive."""
    for name, rule in rules.items():
        if (
            rule.primary
            and rule.better == "higher"
            and grid.is_pass_fail(score := score_of(runs, name, rule).values)
        ):
            return np.where(runs.failed == 1, 0.0, score)
    return np.full(runs.failed.shape, np.nan)


def _success(runs: Grid, rules: ScoreRules) -> Observations:
    return Observations(_passes(runs, rules))


def _per_correct(resource: str) -> MetricDefinition:
    def read(runs: Grid, rules: ScoreRules) -> Observations:
        passes = _passes(runs, rules)
        counted = ~np.isnan(passes)
        spent = np.where(counted, runs.resource(resource), np.nan)
        return Observations(spent, due=counted, beside=(passes,))

    name = f"{resource}_per_correct"
    return MetricDefinition(name, "lower", read, RATIO_OF_SUMS, source=resource, for_tasks=True)


TASK_FIGURES = [
    MetricDefinition(
        "success_rate", "higher", _success, percent=True, is_score=True, for_tasks=True
    ),
    _per_correct("tokens"),
    _per_correct("cost"),
]
