"""Ranks several systems by one score, and separates only those that a paired test separates."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import attrs
import numpy as np

from scopestore.comparison.runs import identity
from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.coverage import is_many
from scopestore.comparison.runs.differences import (
    FALSE_ALARMS,
    SUITE_SHARE,
    Contrast,
    contrast_for,
    family,
)
from scopestore.comparison.runs.pairing import paired_metric, settled
from scopestore.comparison.runs.rules import direction_option, judging_rules
from scopestore.errors import InvalidInput, NotComparable, located, quoted, suggestion
from scopestore.measures import grid
from scopestore.measures.design import Design
from scopestore.measures.figures import counted, listed, rounded
from scopestore.measures.grid import CaseIndex, Grid, Mask
from scopestore.measures.metrics.resources import PER_CASE
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.run_shifts import usual_shift
from scopestore.measures.scales import have_two_scales
from scopestore.option_names import option
from scopestore.records.comparison import Settings
from scopestore.records.rankings import RankedSystem, Ranking
from scopestore.records.run_sets import RunSet, cost_units
from scopestore.records.runs import ScoreRule

MOST_SYSTEMS = 200

Wins = set[tuple[str, str]]  # The name of a system, and that of one which it really beats.


def rank_systems(systems: Mapping[str, RunSet], by: str | None, settings: Settings) -> Ranking:
    """Rank systems by name. The first says what the cases are, and how each score is judged."""
    aligned, rules = _aligned(systems, settings)
    by = _score_to_rank_by(rules, by)
    rule = rules[by]
    row_of = CaseIndex(run for system in aligned.values() for run in system.runs)
    grids = {name: Grid(system, row_of) for name, system in aligned.items()}
    design = Design.of(*grids.values())
    metrics = {name: RunMetrics(own, rules, design) for name, own in grids.items()}
    scores = {name: own[by] for name, own in metrics.items()}
    shared = _shared_cases(scores, design)
    figures = {name: _figure(name, score.on(shared)) for name, score in scores.items()}
    runs = [run for system in aligned.values() for run in system.runs]
    deterministic = settings.deterministic
    if deterministic is None:
        deterministic = all(run.deterministic for run in runs)
    has_errors = any((own.failed == 1).any() for own in grids.values())
    tests = _PairTests(rule, deterministic, len(rules) + has_errors)
    wins = tests.wins(scores, shared)

    used = {
        name: {one.name: rounded(own.measure(one).on(shared).value) for one in PER_CASE}
        for name, own in metrics.items()
    }
    units = cost_units(runs)
    costs = {name: own["cost"] for name, own in used.items() if len(units) < 2}
    scored = np.any([grid.known(score.values) for score in scores.values()], axis=0)
    order = sorted(figures, key=figures.__getitem__, reverse=rule.better == "higher")

    def ranked(name: str) -> RankedSystem:
        above = [other for other in order if (other, name) in wins]
        below = [other for other in order if (name, other) in wins]
        interval = scores[name].on(shared).interval()
        return RankedSystem(
            name=name,
            id=systems[name].id,
            value=figures[name],
            interval=interval and (rounded(interval[0]), rounded(interval[1])),
            rank=(1 + len(above), len(order) - len(below)),
            beats=below,
            dominated_by=[other for other in above if _is_less(costs.get(other), costs.get(name))],
            cost=costs.get(name),
            latency_ms=used[name]["latency_ms"],
            repeats=len(systems[name].runs),
            unscored=int((scored & ~grid.known(scores[name].values)).sum()),
        )

    ranking = Ranking(
        metric=by,
        better=rule.better,
        pass_fail=all(score.percent for score in scores.values()),
        cases=int(shared.sum()),
        cost_unit=units[0] if len(units) == 1 else None,
        deterministic=deterministic,
        systems=list(map(ranked, order)),
        warnings=(),
    )
    return attrs.evolve(
        ranking, warnings=list(_warnings(ranking, scores, int(scored.sum()), units))
    )


@attrs.frozen
class _PairTests:
    """Tests every two systems. `compare` would make `in_a_comparison` tests of two suites."""

    rule: ScoreRule
    deterministic: bool
    in_a_comparison: int

    def wins(self, scores: Mapping[str, MetricValues], shared: Mask) -> Wins:
        """Return the pairs that differ after Holm's correction, and that `compare` would part."""
        on_shared = {name: score.on(shared) for name, score in scores.items()}
        tests = {
            (old, new): test
            for old, new in combinations(scores, 2)
            if (test := self._test(on_shared[old], on_shared[new]))
        }
        # Of many pairs, some vary little from run to run by luck, and would look far apart.
        usual = usual_shift([pair.test.shift for pair in tests.values()], len(scores))
        for (old, new), pair in tests.items():
            if pair.test.shift.variance < usual.variance:
                tests[old, new] = contrast_for(pair.metric, least_shift=usual) or pair
        level, wins = FALSE_ALARMS * SUITE_SHARE / self.in_a_comparison, set()
        for (old, new), test in zip(tests, family([*tests.values()], FALSE_ALARMS), strict=True):
            if not test.real:
                continue
            own = test if shared.all() else self._test(scores[old], scores[new])
            if own and attrs.evolve(own, level=level).change == test.change:
                wins.add((new, old) if test.change == "better" else (old, new))
        return wins

    def _test(self, old: MetricValues, new: MetricValues) -> Contrast | None:
        metric = attrs.evolve(paired_metric("score", old, new), given_tolerance=self.rule.tolerance)
        return contrast_for(settled(metric, self.deterministic))


def _aligned(
    systems: Mapping[str, RunSet], settings: Settings
) -> tuple[dict[str, RunSet], dict[str, ScoreRule]]:
    """Return every system under the first one's case ids, and the rules of its scores."""
    if not 2 <= len(systems) <= MOST_SYSTEMS:
        raise InvalidInput(
            f"a ranking takes from 2 to {MOST_SYSTEMS} systems, and there are {len(systems):,}",
            hint="Give refs or files, or a table with a column of systems, which "
            f"{option('Options.split_by', 'COLUMN')} can name.",
        )
    (name, first), *others = systems.items()
    aligned = {name: first}
    for name, other in others:
        with located(name):
            identity.refuse_unlike(first, other)
            aligned[name] = align(first, other, settings).challenger
            rules = judging_rules(first, other, settings.metrics or {})
    return aligned, rules


def _score_to_rank_by(rules: Mapping[str, ScoreRule], by: str | None) -> str:
    if by is not None and by not in rules:
        raise InvalidInput(f"there is no score {quoted(by)}", hint=suggestion(by, rules))
    by = by or next((name for name, rule in rules.items() if rule.primary), None)
    if by is None or rules[by].better == "unknown":
        raise InvalidInput(
            f"which way {quoted(by) if by else 'any score'} is better is unknown",
            hint=f"Add {direction_option()}.",
        )
    return by


def _shared_cases(scores: Mapping[str, MetricValues], design: Design) -> Mask:
    shared = None
    for name, score in scores.items():
        own = design.counted(grid.known(score.values))
        shared = own if shared is None else shared & own
        if not shared.any():
            problem = "no case in common with those before it" if own.any() else "no such score"
            raise NotComparable(
                f"{quoted(name)} cannot be ranked by {score.name}: it has {problem}",
                hint="Leave it out, or give every system the same cases and scores.",
            )
    assert shared is not None
    return shared


def _figure(name: str, score: MetricValues) -> float:
    if score.over_known is None:
        raise NotComparable(
            f"{score.name} is not defined for {quoted(name)} on the shared cases",
            hint="Leave it out, or rank by another score.",
        )
    return rounded(score.over_known)


def _is_less(cost: float | None, other: float | None) -> bool:
    return cost is not None and other is not None and cost < other


def _warnings(
    ranking: Ranking, scores: Mapping[str, MetricValues], scored: int, units: Sequence[str]
) -> Iterator[str]:
    if left_out := scored - ranking.cases:
        lacking = sorted(ranking.systems, key=lambda system: -system.unscored)
        tallies = [f"{one.name} lacks {one.unscored:,}" for one in lacking if one.unscored]
        said = f"The ranking leaves out {left_out:,} of {counted(scored, 'case')}"
        said += f": {listed(tallies)}." if tallies else ", which weigh nothing."
        if tallies and is_many(left_out, scored):
            said += " A system that skips or errors on hard cases loses nothing by it here."
        yield said
    (first, score), *others = scores.items()
    for name, other in others:
        if not score.is_worked_out and have_two_scales(score.values, other.values, score.better):
            yield f"{first} and {name} seem to have {score.name} on different scales."
    if len(units) > 1:
        yield f"Costs are left out, since they are in {listed(units)}."
