"""The runs that a name has pointed at, with no challenger beside them."""

from collections.abc import Mapping, Sequence

from scopestore.comparison.history.timeline import Timeline
from scopestore.comparison.runs.rules import judging_rules
from scopestore.measures import grid
from scopestore.measures.grid import CaseIndex, Grid, Matrix
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ScoreRule
from scopestore.records.windows import Window


class PromotedRuns:
    """The primary scores at each move of a window, on the cases of its last."""

    def __init__(self, window: Window, settings: Settings) -> None:
        self.settings = settings
        baseline = window.stops[-1].runs
        traits = baseline.runs[0].traits()
        self.stops = [
            stop
            for stop in window.stops
            if stop.runs.runs[0].traits() == traits and len(stop.runs.runs[0].cases)
        ]
        self.grid = Grid(baseline, CaseIndex(baseline.runs))
        self.rules: Mapping[str, ScoreRule] = judging_rules(
            baseline, baseline, settings.metrics or {}
        )
        self.metrics = metrics = RunMetrics(self.grid, self.rules)
        primary = (name for name, rule in self.rules.items() if rule.primary)
        self.scores = [metrics[name] for name in primary if metrics[name].known]
        self._timeline = self._on_cases([stop.runs for stop in self.stops])

    def values(self, score: MetricValues) -> list[Matrix]:
        return self._timeline.values(score)

    def merits(self, score: MetricValues, other: RunSet | None = None) -> list[Matrix]:
        """Return a score at each move, or in other runs, turned so that higher is better."""
        values = self._on_cases([other]).values(score) if other else self.values(score)
        return [grid.merits(step, score.better, pass_fail=score.percent) for step in values]

    def tolerance(self, score: MetricValues) -> float:
        given = self.rules[score.name].tolerance
        return grid.float_noise(score.values) if given is None else given

    def _on_cases(self, run_sets: Sequence[RunSet]) -> Timeline:
        return Timeline(run_sets, [self.grid], self.rules, by_id=self.settings.pair_by == "id")
