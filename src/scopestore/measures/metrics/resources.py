"""What cases used up: time, money and tokens."""

from functools import partial

from scopestore.measures.grid import Grid
from scopestore.measures.metrics.aggregations import Percentile
from scopestore.measures.metrics.definition import MetricDefinition, Observations, ScoreRules


def _latency(runs: Grid, _: ScoreRules) -> Observations:
    return Observations(runs.resource("latency_ms"), due=runs.failed == 0)


def _used(resource: str, runs: Grid, _: ScoreRules, *, cases: int = 1) -> Observations:
    return Observations(cases * runs.resource(resource))


LATENCIES = [
    MetricDefinition("latency_p50", "lower", _latency, Percentile(50), source="latency_ms"),
    MetricDefinition("latency_p95", "lower", _latency, Percentile(95), source="latency_ms"),
    MetricDefinition("latency_mean", "lower", _latency, source="latency_ms"),
]
USAGE = [
    MetricDefinition("cost_per_1000", "lower", partial(_used, "cost", cases=1000), source="cost"),
    MetricDefinition("tokens_per_case", "lower", partial(_used, "tokens"), source="tokens"),
]
# The means per case, under the names of a case's fields, as comparisons and listings give them.
PER_CASE = [
    MetricDefinition("latency_ms", "lower", _latency, source="latency_ms"),
    MetricDefinition("cost", "lower", partial(_used, "cost"), source="cost"),
    MetricDefinition("tokens", "lower", partial(_used, "tokens"), source="tokens"),
]
