"""Finds a loss that has built up over the moves of a name, each too small to block."""

import numpy as np

from scopestore.comparison.history.promoted import PromotedRuns
from scopestore.comparison.runs.waiving import matching_cases
from scopestore.measures import grid
from scopestore.measures.figures import roughly
from scopestore.measures.grid import Mask
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.slicing import slice_cases
from scopestore.measures.turns import Turns, find_turns
from scopestore.records.run_sets import RunSet
from scopestore.records.slides import Slide, Turn
from scopestore.records.windows import FEWEST_RUNS

_LEVEL = 0.001  # It is looked at after every merge.


def find_slide(runs: PromotedRuns, challenger: RunSet | None = None) -> Slide | None:
    """Return the clearest slide on a primary score, if there is one.

    Cases are left out if their loss was accepted, is waived, or is mended by the challenger.
    """
    found = []
    for score in runs.scores:
        steps = runs.merits(score)
        turns = find_turns(steps, runs.tolerance(score), FEWEST_RUNS)
        cases = score.design.counted(~_accepted(runs, turns))
        if _p(turns, cases, score) > _LEVEL / len(runs.scores):
            continue
        if challenger:
            (now,) = runs.merits(score, challenger)
            cases &= ~((turns.at > 0) & (grid.means(now) - grid.means(steps[-1]) > turns.drops / 2))
        cases &= ~_waived(runs, score, turns, cases)
        if (p := _p(turns, cases, score)) <= _LEVEL / len(runs.scores):
            found.append((p, _slide(runs, score, turns, cases)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def fallen_cases(runs: PromotedRuns) -> set[str]:
    """Return every case that has turned, however lately. To accept a level is to accept these."""
    ids, fallen = list(runs.grid.row_of), set()
    for score in runs.scores:
        turns = find_turns(runs.merits(score), runs.tolerance(score), fewest_runs=1)
        fallen |= {ids[row] for row in np.flatnonzero(turns.at)}
    return fallen


def _p(turns: Turns, cases: Mask, score: MetricValues) -> float:
    """Return the p-value of the turns. Those of one cluster at one move count once."""
    if score.design.clusters is None:
        return turns.p(cases)
    turned = np.flatnonzero(cases & (turns.at > 0))
    events = np.column_stack([score.design.clusters[turned], turns.at[turned]])
    once = cases & (turns.at == 0)
    once[turned[np.unique(events, axis=0, return_index=True)[1]]] = True
    return turns.p(once)


def _accepted(runs: PromotedRuns, turns: Turns) -> Mask:
    row_of = runs.grid.row_of
    up_to = np.zeros(len(row_of), np.intp)
    for step, stop in enumerate(runs.stops):
        up_to[[row_of[case] for case in stop.accepted if case in row_of]] = step
    result: Mask = (turns.at > 0) & (turns.at <= up_to)
    return result


def _waived(runs: PromotedRuns, score: MetricValues, turns: Turns, cases: Mask) -> Mask:
    row_of, present = runs.grid.row_of, runs.grid.present
    waived = np.zeros(len(row_of), bool)
    for waiver in runs.settings.waivers or ():
        for pattern in waiver.patterns:
            waived[[row_of[case] for case in matching_cases(pattern, row_of)]] = True
    for waiver in runs.settings.waivers or ():
        if waiver.max_loss is None or waiver.score not in (None, score.name):
            continue
        scope = present.copy()
        if waiver.slice:
            parts = slice_cases(runs.grid.runs, row_of, present).slices
            rows = [row for part in parts if part.has_label(waiver.slice) for row in part.rows]
            scope = np.isin(np.arange(len(row_of)), rows)
        if scope.any() and _loss(score, turns, cases & ~waived, scope) <= waiver.max_loss:
            waived |= scope
    return waived


def _loss(score: MetricValues, turns: Turns, cases: Mask, scope: Mask) -> float:
    """Return what the turns among some cases take from the mean over a scope."""
    weights = score.design.case_weights(len(cases)) * (scope & grid.known(score.values))
    return roughly(float((weights * turns.drops)[cases].sum() / (weights.sum() or 1)))


def _slide(runs: PromotedRuns, score: MetricValues, turns: Turns, cases: Mask) -> Slide:
    ids, name = list(runs.grid.row_of), runs.stops[-1].move.name
    by_move = [
        Turn(
            move=stop.move.id,
            ref=f"{name}~{stop.back}",
            commit=stop.code.commit if stop.code else None,
            cases=[ids[row] for row in np.flatnonzero(cases & (turns.at == step))],
        )
        for step, stop in enumerate(runs.stops)
        if step
    ]
    return Slide(
        name=name,
        score=score.name,
        pass_fail=score.percent,
        loss=_loss(score, turns, cases, runs.grid.present),
        expected=roughly(float(turns.chances[cases].sum())),
        turns=[turn for turn in by_move if turn.cases],
    )
