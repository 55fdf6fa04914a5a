"""A score or a measure across the history of a baseline."""

from collections.abc import Iterator, Sequence

import attrs

from scopestore.comparison.assessments.measuring import measures_alone
from scopestore.config import load_config
from scopestore.errors import NotFound, quoted, suggestion
from scopestore.measures.figures import rounded
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.records.assessments import Assessment
from scopestore.records.history import BaselineMove
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.assessment.judging import AssessmentJudge
from scopestore.workflows.loading.added_metrics import with_added_metrics
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.stored_runs import find_run_set


@attrs.frozen
class MetricLevel:
    """A figure of one piece of evidence. None is unknown."""

    value: float | None
    percent: bool = False
    is_score: bool = True


@attrs.frozen
class Point:
    """A figure at one move. None is unknown."""

    move: BaselineMove
    value: float | None
    percent: bool


def score_history(name: str, metric: str, *, store: StoreLike) -> Iterator[Point]:
    """Yield a figure at each move of a baseline, newest first. It is None where a move has none.

    Args:
        name: The baseline.
        metric: A score, or any other measure or reported total that `show` lists.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such baseline, or nothing that it has pointed at has the metric.
    """
    store = as_store(store)
    known: set[str] = set()
    for move in store.baseline_history(name):
        found = levels(store, move.target, also=[metric])
        known.update(found)
        level = found.get(metric, MetricLevel(None))
        yield Point(move, level.value, level.percent)
    if metric not in known:
        problem = f"nothing that {name} has pointed at has a measure {quoted(metric)}"
        raise NotFound(problem, hint=suggestion(metric, known))


def levels(store: Store, record_id: str, also: Sequence[str] = ()) -> dict[str, MetricLevel]:
    """Return the figures of runs; or those of an assessment, by the active profile and seeds.

    `also` names figures of runs that are only worked out on request.
    """
    if run_set := find_run_set(store, record_id):
        metrics = RunMetrics.of(with_added_metrics(run_set, load_config().compare.ratios))
        names = (*metrics.names, *metrics.reported, *also)
        known = {name: metrics[name] for name in names if metrics[name].known}
        return {
            name: MetricLevel(rounded(m.value), m.percent, m.is_score) for name, m in known.items()
        }
    if isinstance(assessment := store.find(record_id), Assessment):
        judge = AssessmentJudge.of(Loader(store), load_config(), assessment.slug, None)
        measures = measures_alone(judge.inspect(assessment))
        return {m.name: MetricLevel(m.challenger, m.is_share) for m in measures}
    return {}
