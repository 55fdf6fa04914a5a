"""The shares of cases that were answered, abstained from, failed and scored."""

from functools import partial

import numpy as np

from scopestore.measures.grid import Grid
from scopestore.measures.metrics.definition import MetricDefinition, Observations, ScoreRules
from scopestore.measures.metrics.scores import score_of

FAILURE_RATE = "failure_rate"


def _outcome(outcome: str, runs: Grid, _: ScoreRules) -> Observations:
    return Observations(runs.failed if outcome == "failed" else runs.outcome(outcome))


def _scored(runs: Grid, rules: ScoreRules) -> Observations:
    names = [name for name, rule in rules.items() if rule.primary] or rules
    scores = (score_of(runs, name, rules[name]).values for name in names)
    held = sum((~np.isnan(values) for values in scores), np.zeros(runs.failed.shape))
    # Where tasks have different scores, no case has them all.
    is_scored = held >= max(held.max(initial=0), 1)
    return Observations(np.where(runs.listed, is_scored, np.nan))


RATES = [
    MetricDefinition("answered_rate", "higher", partial(_outcome, "answered"), percent=True),
    MetricDefinition("abstained_rate", "lower", partial(_outcome, "abstained"), percent=True),
    MetricDefinition(FAILURE_RATE, "lower", partial(_outcome, "failed"), percent=True),
    MetricDefinition("scored_rate", "higher", _scored, percent=True),
]
