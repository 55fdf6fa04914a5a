"""The figures of one run or repeat set on its own."""

import attrs

from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.metrics.resources import PER_CASE
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.repeats import pass_hat_k
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction

_LARGEST_K = 10


@attrs.frozen
class MeasureSummary:
    """A mean over the cases that have a value, each averaged over its repeats first."""

    name: str
    better: Direction
    primary: bool
    pass_fail: bool
    cases: int
    mean: float | None
    by_repeat: list[float | None]
    pass_hat_k: dict[str, float]


@attrs.frozen
class Summary:
    cases: int
    repeats: int
    failed: int  # Cases with an error in any repeat.
    scores: list[MeasureSummary]
    resources: list[MeasureSummary]


def summarise(run_set: RunSet) -> Summary:
    metrics = RunMetrics.of(run_set)
    failed = metrics.grid.failed
    resources = map(metrics.measure, PER_CASE)
    return Summary(
        cases=len(failed),
        repeats=len(run_set.runs),
        failed=int((failed == 1).any(axis=1).sum()),
        scores=[_summary(metrics[name], rule.primary) for name, rule in run_set.rules().items()],
        resources=[_summary(resource, primary=False) for resource in resources if resource.known],
    )


def _summary(metric: MetricValues, primary: bool) -> MeasureSummary:
    return MeasureSummary(
        name=metric.name,
        better=metric.better,
        primary=primary,
        pass_fail=metric.percent,
        cases=metric.known_cases,
        mean=rounded(metric.over_known),
        by_repeat=[rounded(run.over_known) for run in metric.by_run()],
        pass_hat_k=_chances_to_pass(metric),
    )


def _chances_to_pass(metric: MetricValues) -> dict[str, float]:
    """Return, for each k, the chance that k repeats of a case all pass."""
    if not metric.percent or metric.better == "unknown":
        return {}
    known = metric.values[grid.known(metric.values)]
    most = min(int(grid.counts(known).max(initial=0)), _LARGEST_K)
    if most < 2:
        return {}
    passes = 1 - known if metric.better == "lower" else known
    return {str(k): rounded(pass_hat_k(passes, k)) for k in range(1, most + 1)}
