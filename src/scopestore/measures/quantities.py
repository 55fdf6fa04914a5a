"""Everything that can be measured on a set of runs, by name. docs/measures.md defines each."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Counts, Grid, Mask, Matrix
from scopestore.records.runs import Direction, ScoreRule

FAILURE_RATE = "failure_rate"
RATES = ("answered_rate", "abstained_rate", FAILURE_RATE, "scored_rate")
LATENCIES = {"latency_p50": 50, "latency_p95": 95, "latency_mean": None}
COSTS = ("cost_per_1000", "cost_per_correct")
TASK_FIGURES = ("success_rate", "tokens_per_correct", "cost_per_correct")
GENERAL = (*RATES, *LATENCIES, "cost_per_1000", "tokens_per_case")
ALIASES = {"failed_rate": FAILURE_RATE}


@attrs.frozen(eq=False)
class Quantity:
    """Values by case and repeat, and the way from them to one figure.

    That is their mean, a `percentile`, or their sum over the sum of `per`.
    """

    name: str
    better: Direction
    values: Matrix
    due: Mask  # Where a value belongs.
    estimates: Mask
    percent: bool = False
    is_score: bool = False  # A score may be missing. Any other figure is then unknown.
    percentile: int | None = None
    per: Matrix | None = None

    def on(self, rows: Mask | Counts | slice, runs: slice = slice(None)) -> Self:
        return attrs.evolve(
            self,
            values=self.values[rows, runs],
            due=self.due[rows, runs],
            estimates=self.estimates[rows, runs],
            per=None if self.per is None else self.per[rows, runs],
        )

    def by_run(self) -> list[Self]:
        return [self.on(slice(None), slice(run, run + 1)) for run in range(self.values.shape[1])]

    @property
    def is_mean(self) -> bool:
        return self.percentile is None and self.per is None

    @cached_property
    def filled(self) -> Mask:
        result: Mask = ~np.isnan(self.values)
        return result

    @property
    def known(self) -> int:
        return int(self.filled.sum())

    @property
    def lacking(self) -> int:
        return int((self.due & ~self.filled).sum())

    @property
    def estimated(self) -> bool:
        return bool((self.estimates & self.filled).any())

    @property
    def denominators(self) -> Matrix:
        return np.where(self.filled, 1.0 if self.per is None else self.per, 0.0)

    @property
    def value(self) -> float | None:
        """One unknown cost or latency makes the figure unknown, never smaller."""
        return self.over_known if self.is_score or not self.lacking else None

    @cached_property
    def over_known(self) -> float | None:
        values, divisor = self.values[self.filled], float(self.denominators.sum())
        if not divisor:
            return None
        if self.percentile is None:
            return float(values.sum()) / divisor
        return float(np.sort(values)[math.ceil(self.percentile * len(values) / 100) - 1])


class Quantities:
    """A name that the runs have no data for gives a quantity with no value."""

    def __init__(self, layout: Grid, rules: Mapping[str, ScoreRule]) -> None:
        self._grid = layout
        self._rules = rules
        self._listed: Mask = ~np.isnan(layout.failed)
        self._made: dict[str, Quantity] = {}

    @cached_property
    def names(self) -> list[str]:
        """Scores first. A score keeps its name even if a built-in figure has it too."""
        for_tasks = (*TASK_FIGURES, *self._counts) if self._grid.runs[0].kind == "task" else ()
        return list(dict.fromkeys([*self._rules, *for_tasks, *GENERAL]))

    def __getitem__(self, name: str) -> Quantity:
        if name not in self._made:
            self._made[name] = self._make(name if name in self._rules else ALIASES.get(name, name))
        return self._made[name]

    def _make(self, name: str) -> Quantity:
        layout = self._grid
        if name in self._rules:
            values, better = layout.score(name), self._rules[name].better
            score = self._quantity(name, better, values, source=name)
            return attrs.evolve(score, is_score=True, percent=grid.is_pass_fail(values))
        if name in RATES:
            return attrs.evolve(self._rate(name), percent=True)
        if name in LATENCIES:
            latency = self._quantity(name, "lower", layout.resource("latency_ms"), "latency_ms")
            return attrs.evolve(latency, due=layout.failed == 0, percentile=LATENCIES[name])
        if name in TASK_FIGURES:
            return self._task_figure(name)
        if name == "cost_per_1000":
            return self._quantity(name, "lower", 1000 * layout.resource("cost"), "cost")
        if name == "tokens_per_case":
            return self._quantity(name, "lower", layout.resource("tokens"), "tokens")
        return self._quantity(name, "lower", layout.count(name), name)

    def _rate(self, name: str) -> Quantity:
        if name == "scored_rate":
            return self._quantity(name, "higher", np.where(self._listed, self._scored(), np.nan))
        outcome = "failed" if name == FAILURE_RATE else name.removesuffix("_rate")
        better: Direction = "higher" if outcome == "answered" else "lower"
        return self._quantity(name, better, self._grid.outcome(outcome))

    def _scored(self) -> Mask:
        names = [name for name, rule in self._rules.items() if rule.primary] or self._rules
        held = sum((self[name].filled for name in names), np.zeros(self._listed.shape))
        # Where tasks have different scores, no case has them all.
        result: Mask = held >= max(held.max(initial=0), 1)
        return result

    def _task_figure(self, name: str) -> Quantity:
        """An attempt that failed or errored counts. An inconclusive one does not."""
        scores = (self[score] for score, rule in self._rules.items() if rule.primary)
        verdict = next((s for s in scores if s.percent and s.better == "higher"), None)
        passes = np.full(self._listed.shape, np.nan)
        if verdict:
            passes = np.where(self._grid.failed == 1, 0.0, verdict.values)
        if name == "success_rate":
            return attrs.evolve(self._quantity(name, "higher", passes), percent=True, is_score=True)
        resource, counted = name.removesuffix("_per_correct"), ~np.isnan(passes)
        spent = np.where(counted, self._grid.resource(resource), np.nan)
        return attrs.evolve(self._quantity(name, "lower", spent, resource), due=counted, per=passes)

    def _quantity(self, name: str, better: Direction, values: Matrix, source: str = "") -> Quantity:
        return Quantity(name, better, values, self._listed, self._grid.estimated(source))

    @property
    def _counts(self) -> list[str]:
        tallies = (own for run in self._grid.runs for own in run.cases.column("counts") if own)
        return sorted({name for own in tallies for name in own})
