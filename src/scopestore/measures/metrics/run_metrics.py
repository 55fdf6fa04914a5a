"""Every metric of one set of runs, by name."""

from functools import cached_property
from typing import Self

from scopestore.measures import grid
from scopestore.measures.grid import Grid
from scopestore.measures.metrics.definition import MetricDefinition, ScoreRules
from scopestore.measures.metrics.table import ALIASES, METRICS
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.run_sets import RunSet


class RunMetrics:
    """Each is read on first use. A name that the runs have no data for has no figure."""

    def __init__(self, runs: Grid, rules: ScoreRules) -> None:
        self.grid = runs
        self._rules = rules
        self._read: dict[str, MetricValues] = {}

    @classmethod
    def of(cls, run_set: RunSet) -> Self:
        """Return the metrics of runs on their own, with each score judged as they say."""
        return cls(Grid(run_set, grid.CaseIndex(run_set.runs)), run_set.rules())

    @cached_property
    def names(self) -> list[str]:
        """The scores, then what a task run adds, then the rest of the table."""
        names = list(self._rules)
        if self.grid.runs[0].kind == "task":
            names += [name for name, metric in METRICS.items() if metric.for_tasks]
            names += self._count_names()
        names += [name for name, metric in METRICS.items() if not metric.for_tasks]
        return list(dict.fromkeys(names))

    def __getitem__(self, name: str) -> MetricValues:
        """Return a score, else a metric of the table, else a count."""
        if name not in self._read:
            self._read[name] = self._score(name) if name in self._rules else self._other(name)
        return self._read[name]

    def measure(self, metric: MetricDefinition) -> MetricValues:
        """Return the values of a definition, even if a score has the same name."""
        observed = metric.read(self.grid, self._rules)
        return MetricValues(
            name=metric.name,
            better=metric.better,
            values=observed.values,
            due=self.grid.listed if observed.due is None else observed.due,
            estimates=self.grid.estimated(metric.source),
            aggregation=metric.aggregation,
            beside=observed.beside,
            percent=metric.percent,
            is_score=metric.is_score,
        )

    def _score(self, name: str) -> MetricValues:
        values = self.grid.score(name)
        return MetricValues(
            name=name,
            better=self._rules[name].better,
            values=values,
            due=self.grid.listed,
            estimates=self.grid.estimated(name),
            percent=grid.is_pass_fail(values),
            is_score=True,
        )

    def _other(self, name: str) -> MetricValues:
        if metric := METRICS.get(ALIASES.get(name, name)):
            return self[metric.name] if metric.name in self._rules else self.measure(metric)
        counts = self.grid.count(name)
        return MetricValues(name, "lower", counts, self.grid.listed, self.grid.estimated(name))

    def _count_names(self) -> list[str]:
        tallies = (own for run in self.grid.runs for own in run.cases.column("counts") if own)
        return sorted({name for own in tallies for name in own})
