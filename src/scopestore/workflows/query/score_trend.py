"""The result of `score_history`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from scopestore.records.results import Result, moves_json
from scopestore.records.slides import Slide
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.baselines.slides import slide
from scopestore.workflows.query.score_history import Point
from scopestore.workflows.query.score_history import score_history as read_points


class ScoreHistory(Result, Iterator[Point]):
    """An iterator of a figure at each move of a baseline, newest first."""

    def __init__(self, name: str, metric: str, store: Store) -> None:
        self.name, self.metric, self._store = name, metric, store
        self._rest = read_points(name, metric, store=store)

    def __repr__(self) -> str:
        return f"ScoreHistory({self.name!r}, {self.metric!r})"

    def __next__(self) -> Point:
        return next(self._rest)

    @cached_property
    def points(self) -> list[Point]:
        """Every point, however far the iteration has come."""
        return list(read_points(self.name, self.metric, store=self._store))

    @cached_property
    def slide(self) -> Slide | None:
        return slide(self.name, store=self._store)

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
