"""The figures of one stored piece of evidence, be it runs or an assessment."""

from collections.abc import Sequence

import attrs

from scopestore.comparison.assessments.measuring import measures_alone
from scopestore.config import load_config
from scopestore.measures.figures import rounded
from scopestore.measures.intervals import Interval
from scopestore.records.assessments import Assessment
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction
from scopestore.store import Store
from scopestore.workflows.assessment.judging import AssessmentJudge
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.run_figures import known_figures
from scopestore.workflows.loading.stored_runs import find_run_set


@attrs.frozen
class MetricLevel:
    """A figure of one piece of evidence. None is unknown."""

    value: float | None
    percent: bool = False
    is_score: bool = True
    better: Direction = "unknown"
    interval: Interval | None = None


def levels(
    store: Store, record_id: str, also: Sequence[str] = (), *, intervals: bool = False
) -> dict[str, MetricLevel]:
    """Return the figures of runs; or those of an assessment, by the active profile and seeds.

    `also` names figures of runs that are only worked out on request. With `intervals`, the scores
    of runs have their 95% interval.
    """
    if run_set := find_run_set(store, record_id):
        return run_levels(run_set, also, intervals=intervals)
    if isinstance(assessment := store.find(record_id), Assessment):
        judge = AssessmentJudge.of(Loader(store), load_config(), assessment.slug, None)
        measures = measures_alone(judge.inspect(assessment))
        return {m.name: MetricLevel(m.challenger, m.is_share) for m in measures}
    return {}


def run_levels(
    run_set: RunSet, also: Sequence[str] = (), *, intervals: bool = False
) -> dict[str, MetricLevel]:
    return {
        name: MetricLevel(
            rounded(metric.value),
            metric.percent,
            metric.is_score,
            metric.better,
            metric.interval() if intervals and metric.is_score else None,
        )
        for name, metric in known_figures(run_set, also).items()
    }
