"""Finds the waivers that would let a failed comparison pass. Each suggestion is tried first."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

import attrs

from scopestore.comparison.runs.compare import compare_runs
from scopestore.errors import NotComparable
from scopestore.records.comparison import Difference, RunComparison
from scopestore.records.run_sets import RunSet
from scopestore.records.waivers import Waiver
from scopestore.records.windows import History

_REASON = "say here why this is acceptable"
_MOST_CASES = 50  # More than this is no exception, and no one would read the list.
_ANY_LOSS = 1e300
_TIME_TO_MERGE = timedelta(days=14)


def suggest_waivers(
    baseline: RunSet, challenger: RunSet, history: History, result: RunComparison, today: date
) -> list[Waiver]:
    """Return the narrowest waivers that are enough, or none if no waiver can help."""
    # A waiver cannot settle every need for review, and then one that lifts the rest still helps.
    context = result.context
    if result.blocking or result.incomplete:
        context = attrs.evolve(context, fail_on=None)
    for waivers in _candidates(result):
        in_force = [*(result.settings.waivers or ()), *waivers]
        with suppress(NotComparable):
            tried = compare_runs(
                baseline, challenger, attrs.evolve(result.settings, waivers=in_force), history
            )
            if attrs.evolve(tried, context=context).passed:
                used = (waived for waived in tried.waived or () if waived.waiver in waivers)
                return [_fitted(waived.waiver, waived.losses, result, today) for waived in used]
    return []


def _candidates(result: RunComparison) -> Iterator[list[Waiver]]:
    cases = result.cases
    is_failing_more = any(m.role == "failure" and m.change == "worse" for m in result.metrics)
    lost = []
    if result.incomplete or result.deterministic or is_failing_more:
        lost += cases.newly_failed
    if result.incomplete or not result.blocking:
        lost += [*cases.removed, *cases.unscored, *cases.edited]
    if len(lost) > _MOST_CASES:
        return
    if result.deterministic:
        yield from _naming([*lost, *cases.regressed])
    worse = [part for part in result.slices if part.change == "worse" and not part.waived]
    if worse:
        part = min(worse, key=lambda part: (part.p or 0, -abs(part.difference or 0)))
        yield [*_of_cases(lost), _of_loss(result, part.name, part.label)]
    if any(test.real and test.earlier_runs for test in result.case_tests):
        yield from _naming([*lost, *(one.id for one in result.track_records or () if one.steady)])
    if not result.deterministic:
        # Which cases regressed is partly luck, unless the case test says otherwise.
        are_known = any(test.real for test in result.case_tests)
        yield from _naming([*lost, *cases.regressed] if are_known else lost)
    names = [metric.name for metric in result.metrics if metric.role == "score"]
    names += [figure.name for figure in result.reported if figure.primary]
    yield [*_of_cases(lost), *(_of_loss(result, name) for name in names)]


def _naming(ids: list[str]) -> Iterator[list[Waiver]]:
    if 0 < len(ids) <= _MOST_CASES:
        yield _of_cases(ids)


def _of_cases(ids: list[str]) -> list[Waiver]:
    return [Waiver(cases=sorted(set(ids)), reason=_REASON)] if ids else []


def _of_loss(result: RunComparison, score: str, part: str | None = None) -> Waiver:
    """Return a waiver of any loss, with which to find out how large the loss is."""
    is_rate = any(metric.name == score and metric.pass_fail for metric in result.metrics)
    return Waiver(score=score, slice=part, max_loss=1 if is_rate else _ANY_LOSS, reason=_REASON)


def _fitted(
    waiver: Waiver, losses: dict[str, float] | None, result: RunComparison, today: date
) -> Waiver:
    """Accept the loss that there is, rounded up to two digits, and only for a while.

    Half of the noise is added, since the merge runs the suite again. After the merge, a waiver of
    a loss would accept the same loss again.
    """
    if not losses:
        return waiver
    scope: Sequence[Difference] = result.metrics
    if waiver.slice:
        scope = [part for part in result.slices if part.label == waiver.slice]
    noise = max((one.noise or 0 for one in scope if one.name in losses), default=0)
    loss = max(losses.values())
    loss = min(loss + min(noise, loss) / 2, waiver.max_loss or math.inf)
    accepted = float(f"{loss:.2g}")
    if accepted < loss:
        step = 10.0 ** (math.floor(math.log10(loss)) - 1)
        accepted = float(f"{accepted + step:.2g}")
    return attrs.evolve(waiver, max_loss=accepted, until=(today + _TIME_TO_MERGE).isoformat())
