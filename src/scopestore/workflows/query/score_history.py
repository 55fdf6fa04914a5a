"""A score or a measure across the history of a baseline."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs

from scopestore.errors import NotFound, quoted, suggestion
from scopestore.records.history import BaselineMove
from scopestore.records.results import Result, moves_json
from scopestore.records.slides import Slide
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.baselines.rejection import Rejection, rejection_of
from scopestore.workflows.baselines.slides import slide
from scopestore.workflows.query.levels import MetricLevel, levels


@attrs.frozen
class Point:
    """A figure at one move. None is unknown."""

    move: BaselineMove
    value: float | None
    percent: bool


class ScoreHistory(Result, Iterator[Point]):
    """An iterator of a figure at each move of a baseline, newest first."""

    def __init__(self, name: str, metric: str, store: Store) -> None:
        self.name, self.metric, self._store = name, metric, store
        self._rest = _points(store, name, metric)

    def __repr__(self) -> str:
        return f"ScoreHistory({self.name!r}, {self.metric!r})"

    def __next__(self) -> Point:
        return next(self._rest)

    @cached_property
    def points(self) -> list[Point]:
        """Every point, however far the iteration has come."""
        return list(_points(self._store, self.name, self.metric))

    @cached_property
    def slide(self) -> Slide | None:
        return slide(self.name, store=self._store)

    @cached_property
    def rejection(self) -> Rejection | None:
        return rejection_of(self._store, next(self._store.baseline_history(self.name)))

    def to_json(self) -> Any:
        moves = moves_json((point.move for point in self.points), self.slide)
        return [move | {"value": p.value} for move, p in zip(moves, self.points, strict=True)]


def score_history(name: str, metric: str, *, store: StoreLike) -> ScoreHistory:
    """Return a figure at each move of a baseline, newest first. It is None where a move has none.

    Args:
        name: The baseline.
        metric: A score, or any other measure or reported total that `show` lists.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such baseline, or nothing that it has pointed at has the metric. It
            is raised as the points are read.
    """
    return ScoreHistory(name, metric, as_store(store))


def _points(store: Store, name: str, metric: str) -> Iterator[Point]:
    known: set[str] = set()
    for move in store.baseline_history(name):
        found = {} if move.deleted else levels(store, move.target, also=[metric])
        known.update(found)
        level = found.get(metric, MetricLevel(None))
        yield Point(move, level.value, level.percent)
    if metric not in known:
        problem = f"nothing that {name} has pointed at has a measure {quoted(metric)}"
        raise NotFound(problem, hint=suggestion(metric, known))
