"""The figures that runs have, by name."""

from collections.abc import Sequence

from scopestore.config import load_config
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.added_metrics import with_added_metrics


def known_figures(run_set: RunSet, also: Sequence[str] = ()) -> dict[str, MetricValues]:
    """Return each figure that the runs have data for, with the policy's ratios.

    `also` names figures that are only worked out on request.
    """
    metrics = RunMetrics.of(with_added_metrics(run_set, load_config().compare.ratios))
    names = (*metrics.names, *metrics.reported, *also)
    return {name: metrics[name] for name in names if metrics[name].known}
