"""The metric table: what can be measured by name, besides a run's own scores and counts."""

from scopestore.measures.metrics.rates import FAILURE_RATE, RATES
from scopestore.measures.metrics.resources import LATENCIES, PER_CASE, USAGE
from scopestore.measures.metrics.tasks import TASK_FIGURES

# In the order that `show` lists them.
METRICS = {metric.name: metric for metric in (*TASK_FIGURES, *RATES, *LATENCIES, *USAGE)}
ALIASES = {"failed_rate": FAILURE_RATE}
# What a comparison calls its rows can be asked for by name too, although `show` does not list it.
UNLISTED = {metric.name: metric for metric in PER_CASE}


def is_built_on(name: str, field: str) -> bool:
    """Whether a name is that of a metric made from a case's `cost`, `latency_ms` or `tokens`."""
    metric = METRICS.get(name) or UNLISTED.get(name)
    return metric is not None and metric.source == field
