"""Every metric of one set of runs, by name."""

from functools import cached_property
from typing import Self

from scopestore.measures import grid
from scopestore.measures.design import Design
from scopestore.measures.formulas.names import metric_if_possible, spans_classes
from scopestore.measures.grid import Grid
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES
from scopestore.measures.metrics.definition import MetricDefinition, ScoreRules
from scopestore.measures.metrics.reported import reported_values
from scopestore.measures.metrics.scores import score_of
from scopestore.measures.metrics.table import ALIASES, METRICS, UNLISTED
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.preferences import holds_preferences
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ScoreRule, resolve_rules
from scopestore.records.totals import Total, totals_by_file


class RunMetrics:
    """Each is read on first use. A name that the runs have no data for has no figure."""

    def __init__(self, runs: Grid, rules: ScoreRules, design: Design | None = None) -> None:
        """`design` is for runs that are set against others. By default it is their own."""
        self.grid = runs
        self.design = design or Design.of(runs)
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

    @cached_property
    def reported(self) -> dict[str, list[Total]]:
        """The totals that the runs' tool reported, but for those that another metric shadows."""
        return {
            name: totals
            for name, totals in totals_by_file(self.grid.runs).items()
            if not (name in self.names or name in METRICS or name in ALIASES)
            and not metric_if_possible(name, self.grid.run_set)
        }

    def __getitem__(self, name: str) -> MetricValues:
        """Return a score, else a metric of the table or of predictions, a total or a count."""
        if name not in self._read:
            rule = self._rules.get(name)
            self._read[name] = self._score(name, rule) if rule else self._other(name)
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
            design=self.design if metric.is_score else self.design.unweighted(),
        )

    def _score(self, name: str, rule: ScoreRule) -> MetricValues:
        score = score_of(self.grid, name, rule)
        is_rate = rule.formula in (None, "accuracy") and grid.is_pass_fail(score.values)
        return MetricValues(
            name=name,
            better=rule.better,
            values=score.values,
            due=self.grid.listed,
            estimates=self.grid.estimated(name),
            aggregation=score.pooled or MEAN_OVER_CASES,
            beside=score.beside,
            percent=is_rate or holds_preferences(self.grid.runs[0]),
            is_score=True,
            design=self.design,
            is_worked_out=rule.formula is not None,
            spans_classes=spans_classes(rule.formula),
        )

    def _other(self, name: str) -> MetricValues:
        if metric := METRICS.get(ALIASES.get(name, name)):
            return self[metric.name] if metric.name in self._rules else self.measure(metric)
        if declared := metric_if_possible(name, self.grid.run_set):
            return self._score(name, resolve_rules([name], {name: declared})[name])
        if name in self.reported:
            return reported_values(name, self.reported[name], self.grid)
        if name in UNLISTED and name not in self._count_names():
            return self.measure(UNLISTED[name])
        counts, estimates = self.grid.count(name), self.grid.estimated(name)
        design = self.design.unweighted()
        return MetricValues(name, "lower", counts, self.grid.listed, estimates, design=design)

    def _count_names(self) -> list[str]:
        tallies = (own for run in self.grid.runs for own in run.cases.column("counts") if own)
        return sorted({name for own in tallies for name in own})
