"""Both sides' values, case by case, with the rule that each metric is judged by."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from scopestore.comparison.history.tracks import Track, tracks
from scopestore.comparison.runs.reported import reported_figures
from scopestore.errors import NotComparable, quoted
from scopestore.measures import grid
from scopestore.measures.design import Design
from scopestore.measures.grid import Grid, Mask, Matrix
from scopestore.measures.metrics.rates import FAILURE_RATE
from scopestore.measures.metrics.resources import PER_CASE
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.table import METRICS
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.repeats import Independence, independence
from scopestore.measures.slicing import Slicing, slice_cases
from scopestore.option_names import option
from scopestore.records.comparison import Role, Settings
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction, ScoreRule
from scopestore.records.windows import NO_HISTORY, History


@attrs.frozen(eq=False)
class PairedMetric:
    """A score, the failure rate or a resource, on both sides."""

    name: str
    role: Role
    better: Direction
    baseline: Matrix
    challenger: Matrix
    pass_fail: bool
    float_noise: float
    sides: tuple[MetricValues, MetricValues]  # With their copies: the figures are those of files.
    given_tolerance: float | None = None
    primary: bool = False
    exact: bool = False  # There is no noise, so every difference is real.
    independent: tuple[Independence, Independence] | None = None  # Set if copies were merged.
    by_swaps: bool = False  # Whether one run a side is tested by swaps, whatever its values are.
    track: Track | None = None

    @property
    def tolerance(self) -> float:
        """The distance within which two values of a case are equal."""
        return self.float_noise if self.given_tolerance is None else self.given_tolerance

    @property
    def least_effect(self) -> float:
        """The difference of means that is too small to count: the user's tolerance, or zero."""
        return self.given_tolerance or 0.0

    @property
    def merits(self) -> tuple[Matrix, Matrix]:
        """Both sides turned so that higher is better; pass/fail stays 1 for a pass."""
        return self.as_merits(self.baseline), self.as_merits(self.challenger)

    def as_merits(self, values: Matrix) -> Matrix:
        return grid.merits(values, self.better, pass_fail=self.pass_fail)

    @property
    def past(self) -> Matrix:
        """The promoted runs' values, oldest first and the baseline's last."""
        return np.hstack([self.track.earlier, self.baseline]) if self.track else self.baseline

    @property
    def design(self) -> Design:
        return self.sides[0].design

    @property
    def is_pooled(self) -> bool:
        """Whether its figure is a formula's, so that its values only stand in for single cases."""
        return all(side.formula for side in self.sides)

    @property
    def repeats(self) -> tuple[int, int]:
        return self.baseline.shape[1], self.challenger.shape[1]


@attrs.frozen(eq=False)
class Pairing:
    """Both sides' metrics on shared rows, for the tests. Repeats that are copies are merged."""

    row_of: grid.CaseIndex
    baseline: Grid
    challenger: Grid
    scores: list[PairedMetric]
    failures: PairedMetric
    resources: list[PairedMetric]
    claimed_deterministic: bool
    design: Design

    @property
    def deterministic(self) -> bool:
        return self.failures.exact

    @property
    def primary(self) -> list[PairedMetric]:
        return [score for score in self.scores if score.primary]

    @property
    def essential(self) -> list[PairedMetric]:
        """The scores that the challenger must not lack."""
        return self.primary or self.scores

    @property
    def has_history(self) -> bool:
        return any(score.track for score in self.scores)

    @property
    def paired(self) -> Mask:
        return self.baseline.present & self.challenger.present

    def slicing(self) -> Slicing:
        return slice_cases([*self.baseline.runs, *self.challenger.runs], self.row_of, self.paired)

    def ids(self, cases: Mask) -> list[str]:
        every_id = list(self.row_of) if cases.any() else []
        return [every_id[row] for row in np.flatnonzero(cases).tolist()]


def pair(
    baseline: RunSet,
    challenger: RunSet,
    rules: Mapping[str, ScoreRule],
    settings: Settings,
    history: History = NO_HISTORY,
) -> Pairing:
    """Lay out both sides case by case, or raise NotComparable if they share no case or score."""
    runs = [*baseline.runs, *challenger.runs]
    row_of = grid.CaseIndex(runs)
    old, new = Grid(baseline, row_of), Grid(challenger, row_of)
    _refuse_without_shared_cases(old, new)
    _refuse_without_shared_scores(old, new)
    design = Design.of(old, new)
    before, after = RunMetrics(old, rules, design), RunMetrics(new, rules, design)
    by_id = settings.pair_by == "id"
    past = tracks(history, (old, new), [before[name] for name in rules], rules, by_id=by_id)
    scores = [_score(rules[name], before[name], after[name], past.get(name)) for name in rules]
    failure_rate = METRICS[FAILURE_RATE]
    failures = paired_metric("failure", before.measure(failure_rate), after.measure(failure_rate))

    claimed = settings.deterministic
    if claimed is None:
        claimed = all(run.deterministic for run in runs)
    # A number of unknown direction may be a timing, which varies even when results are cached.
    judged = [score for score in scores if score.better != "unknown"] or scores
    together = _independence([failures, *judged])
    deterministic = claimed and all(side.all_agree for side in together)
    if not deterministic:
        together = _independence([failures, *judged], _marks(old), _marks(new))

    def settle(metric: PairedMetric) -> PairedMetric:
        sides = together if metric is failures or metric in judged else None
        return settled(metric, deterministic and metric.name != "latency_ms", sides)

    resources = [settle(resource) for resource in _resources(before, after)]
    return Pairing(
        row_of, old, new, list(map(settle, scores)), settle(failures), resources, claimed, design
    )


def settled(
    metric: PairedMetric,
    deterministic: bool,
    sides: tuple[Independence, Independence] | None = None,
) -> PairedMetric:
    """Return the metric with repeats that are copies merged.

    `sides` says which are copies. Without it, the metric's own values decide.
    """
    old, new = sides or _independence([metric])
    before, after = old.apply(metric.baseline), new.apply(metric.challenger)
    is_merged = (before.shape[1], after.shape[1]) != metric.repeats
    return attrs.evolve(
        metric,
        baseline=before,
        challenger=after,
        independent=(old, new) if is_merged else None,
        exact=deterministic and old.all_agree and new.all_agree,
    )


def _refuse_without_shared_cases(old: Grid, new: Grid) -> None:
    if (old.present & new.present).any():
        return
    if any(run.partial for run in new.runs):
        hint = "The challenger did not finish. Look at its errors, and run it again."
    else:
        id_column = option("Options.columns", {"NAME": "id"})
        hint = f"Check that both ran the same cases, or name their column with {id_column}."
    raise NotComparable(
        f"the two sides have no case in common: the baseline starts with {_first_case(old)}, "
        f"and the challenger with {_first_case(new)}",
        hint=hint,
    )


def _refuse_without_shared_scores(old: Grid, new: Grid) -> None:
    shared = set(old.score_names)
    # A challenger whose every case errored has no scores, and that is a result.
    if (new.failed == 0).any():
        shared &= set(new.score_names)
    if not shared and not reported_figures(old.run_set, new.run_set):
        raise NotComparable(
            f"the two sides have no score in common: the baseline has {_first_scores(old)}, "
            f"and the challenger has {_first_scores(new)}",
            hint="Give the score the same name on both sides.",
        )


def _first_case(side: Grid) -> str:
    return next((quoted(case.id) for run in side.runs for case in run.cases), "no case at all")


def _first_scores(side: Grid) -> str:
    return ", ".join(map(quoted, side.score_names[:5])) or "none"


def _score(
    rule: ScoreRule, old: MetricValues, new: MetricValues, track: Track | None
) -> PairedMetric:
    score = paired_metric("score", old, new)
    return attrs.evolve(score, primary=rule.primary, given_tolerance=rule.tolerance, track=track)


def _resources(old: RunMetrics, new: RunMetrics) -> Iterator[PairedMetric]:
    for resource in PER_CASE:
        if (before := old.measure(resource)).known:
            yield paired_metric("resource", before, new.measure(resource))


def paired_metric(role: Role, old: MetricValues, new: MetricValues) -> PairedMetric:
    pass_fail, noise = old.percent and new.percent, grid.float_noise(old.values, new.values)
    return PairedMetric(
        name=old.name,
        role=role,
        better=old.better,
        baseline=old.values,
        challenger=new.values,
        pass_fail=pass_fail,
        float_noise=noise,
        sides=(old, new),
        by_swaps=old.is_worked_out,
    )


def _independence(
    metrics: list[PairedMetric],
    old_marks: Sequence[Hashable] | None = None,
    new_marks: Sequence[Hashable] | None = None,
) -> tuple[Independence, Independence]:
    return (
        independence([(metric.baseline, metric.tolerance) for metric in metrics], old_marks),
        independence([(metric.challenger, metric.tolerance) for metric in metrics], new_marks),
    )


def _marks(side: Grid) -> list[Hashable] | None:
    """Return what tells repeats with equal scores apart: the id of their text, and their tokens."""
    if len(side.runs) == 1:
        return None
    tokens = side.resource("tokens").T
    return [
        (*run.linked("details"), own.tobytes()) for run, own in zip(side.runs, tokens, strict=True)
    ]
