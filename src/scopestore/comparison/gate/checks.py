"""The tests that a rule can ask for. Each gives a check for every part that it covers."""

import math
import statistics
from collections.abc import Iterator

import attrs
import numpy as np

from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.comparison.runs import cases, doubts
from scopestore.comparison.runs.differences import (
    FALSE_ALARMS,
    SLICE_SHARE,
    SUITE_SHARE,
    Contrast,
    family,
)
from scopestore.comparison.runs.track_records import SLICE_LEVEL, SUITE_LEVEL, SteadyFalls, falls_of
from scopestore.measures import grid
from scopestore.measures.figures import Notation, about, counted, listed, rounded
from scopestore.measures.margins import MarginTest
from scopestore.measures.metrics.table import is_built_on
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.slicing import Slice
from scopestore.records.gates import DEFAULT_K, DEFAULT_MIN_CASES, GateRule
from scopestore.records.selections import Check, RuleStatus

Parts = list[Slice | None]  # None is the whole suite.

_MOST_CASES = 10**7  # To ask for more is no advice.
_BASELINE_PREFIX = "the baseline: "
_MORE_CASES = "Run more cases on both sides."
_MORE_REPEATS = "Run each side several times."


def unknown(detail: str, advice: str) -> Check:
    """Return a check that cannot be told, with why and what to do."""
    return Check(result="unknown", detail=detail, advice=advice)


def bound_check(rule: GateRule, metric: MetricValues, *, of_baseline: bool = False) -> Check:
    """Check one side's figure against the rule's `at_least` and `at_most`."""
    prefix = _BASELINE_PREFIX if of_baseline else ""
    if (value := rounded(metric.value)) is None:
        return _without_figure(metric, prefix)
    low = -math.inf if rule.at_least is None else rule.at_least
    high = math.inf if rule.at_most is None else rule.at_most
    nearest = min(abs(value - low), abs(value - high))
    notation = Notation.fitting(value, percent=metric.percent, visible=nearest)
    detail = prefix + _figure(metric, notation, value)
    if metric.lacking:
        detail += f" over {metric.known:,} of {metric.known + metric.lacking:,} results"
    return Check(
        result=_result(low <= value <= high),
        detail=detail,
        cases=metric.known_cases,
        baseline=value if of_baseline else None,
        candidate=None if of_baseline else value,
    )


def bounds(pairing: CandidatePairing, rule: GateRule, parts: Parts) -> Iterator[Check]:
    """Check the candidate's figure on each part against fixed limits."""
    return (bound_check(rule, pairing.own(rule.metric, part)[1]) for part in parts)


def regressed_cases(pairing: CandidatePairing, rule: GateRule, parts: Parts) -> Iterator[Check]:
    """Check the number of regressed cases in each part against `max_regressed`.

    A case regresses if its mean falls by more than `by`, or it now errors in every repeat.
    """
    run_pairing, metric = pairing.run_pairing, pairing.paired_metric(rule.metric)
    before, after = map(grid.means, metric.merits)
    errors = (grid.lowest(run_pairing.challenger.failed) == 1) & np.isnan(after) & ~np.isnan(before)
    fell = (before - after > max((rule.by or 0) + metric.float_noise, metric.tolerance)) | errors
    ids = np.array(list(run_pairing.row_of), dtype=object)
    for part in parts:
        rows = part.rows if part else slice(None)
        found = ids[rows][fell[rows]].tolist()
        too_many = len(found) > (rule.max_regressed or 0)
        if not too_many and (problem := _lacking(*pairing.shared(rule.metric, part))):
            yield problem
            continue
        detail = f"{counted(len(found), 'case')} regressed"
        if found:
            detail += f": {listed(found)}"
        yield Check(
            result=_result(not too_many),
            detail=detail,
            cases=int((~np.isnan(before - after) | errors)[rows].sum()),
            candidate=len(found),
        )


def bands(pairing: CandidatePairing, rule: GateRule, parts: Parts) -> Iterator[Check]:
    """Check each part's difference against a band of standard deviations or an interval's width."""
    for part in parts:
        old, new = pairing.shared(rule.metric, part)
        yield _lacking(old, new) or _band_check(rule, old, new)


def noise(pairing: CandidatePairing, rule: GateRule, parts: Parts, tries: int) -> Iterator[Check]:
    """Check each part's difference against what noise explains.

    `tries` is the number of such tests in the whole selection, which share its false alarms.
    """
    found = list(pairing.contrasts(rule.metric, parts))
    whole = family(
        [one for one in found if one and not one.slice], FALSE_ALARMS * SUITE_SHARE / tries
    )
    sliced = family([one for one in found if one and one.slice], FALSE_ALARMS * SLICE_SHARE / tries)
    corrected = {contrast.slice: contrast for contrast in (*whole, *sliced)}
    is_dead = any(
        dead.metric.name == rule.metric for dead in cases.dead_repeats(pairing.run_pairing)
    )
    metric = pairing.paired_metric(rule.metric)
    falls = None if metric.exact else falls_of(metric)
    for part in parts:
        old, new = pairing.shared(rule.metric, part)
        if is_dead and part is None:
            yield Check(result="fails", detail="a repeat passes no case at all")
        elif problem := _untestable(old, new, corrected.get(part)):
            yield problem
        else:
            check = _noise_check(rule, corrected[part], old, new)
            if falls and check.result == "holds" and corrected[part].change != "better":
                level = SLICE_LEVEL / len(parts) if part else SUITE_LEVEL
                check = _failed_if_steady_cases_fell(check, falls, part, level / tries)
            yield check


def margins(
    pairing: CandidatePairing, rule: GateRule, parts: Parts, margin: float
) -> Iterator[Check]:
    """Check that the whole interval of each part's difference clears a fixed margin."""
    values = np.hstack([side.values for side in pairing.own(rule.metric, None)])
    scale = 1.0 if pairing.old[rule.metric].percent else _range(values)
    slices = sum(part is not None for part in parts)
    for part, contrast in zip(parts, pairing.contrasts(rule.metric, parts), strict=True):
        old, new = pairing.shared(rule.metric, part)
        level = FALSE_ALARMS / slices if part else FALSE_ALARMS
        if problem := _untestable(old, new, contrast):
            yield problem
        elif contrast and (test := MarginTest.of(contrast.test, scale, level)):
            yield _margin_check(rule, test, margin, old, new)
        else:
            yield unknown("one case gives no interval", _MORE_CASES)


def _noise_check(rule: GateRule, contrast: Contrast, old: MetricValues, new: MetricValues) -> Check:
    notation, test = contrast.notation, contrast.test
    result = _result(contrast.change == "better" if rule.better else contrast.change != "worse")
    remark = f"; noise is {notation.noise(contrast.noise)}" if contrast.noise else ""
    advice = None
    if rule.max_noise is not None and contrast.noise > rule.max_noise:
        result, remark = "unknown", f"{remark}, over max_noise"
        advice = "Add cases or repeats, or raise max_noise."
    elif result == "holds" and not contrast.slice and doubts.is_large_loss(contrast):
        result, remark = "unknown", f"{remark}; a large loss, on too little data to confirm"
        advice = "Add cases or repeats."
    elif rule.not_worse and result == "holds" and test.run_variance > test.case_variance:
        remark += ", mostly from whole runs differing; max_noise limits that"
    return attrs.evolve(
        _change(result, old, new, test.baseline, test.challenger, notation, remark),
        p=None if contrast.metric.exact else rounded(test.p),
        noise=rounded(contrast.noise),
        advice=advice,
    )


def _failed_if_steady_cases_fell(
    check: Check, falls: SteadyFalls, part: Slice | None, level: float
) -> Check:
    """Fail a figure that is within its noise, if the history shows that cases have broken."""
    if (part and falls.of_clusters) or (test := falls.test(part)).p > level:
        return check
    steady = counted(int(test.fell.sum()), "steady cluster" if falls.of_clusters else "steady case")
    return attrs.evolve(check, result="fails", detail=f"{check.detail}, but {steady} regressed")


def _margin_check(
    rule: GateRule, test: MarginTest, margin: float, old: MetricValues, new: MetricValues
) -> Check:
    sign = -1 if old.better == "lower" else 1
    edge = sign * (-margin if rule.better is None else margin)
    worst, best = sorted(sign * (end - edge) for end in test.interval)
    fewest = DEFAULT_MIN_CASES if rule.min_cases is None else rule.min_cases
    is_settled = best < 0 or (worst > 0 and test.test.cases >= fewest)
    result = _result(worst > 0) if is_settled else "unknown"
    means = (test.test.baseline, test.test.challenger)
    notation = Notation.fitting(*means, percent=old.percent, visible=min(abs(worst), abs(best)))
    remark = "; interval " + " to ".join(map(notation.change, test.interval))
    advice = "" if is_settled else _to_settle(test, edge, fewest, old, new)
    check = _change(result, old, new, *means, notation, remark)
    return attrs.evolve(
        check, detail=check.detail + advice, interval=[rounded(end) for end in test.interval]
    )


def _to_settle(
    test: MarginTest, edge: float, fewest: int, old: MetricValues, new: MetricValues
) -> str:
    """Return a sentence to append, on how much more data would decide a margin."""
    have, repeats = test.test.cases, max(side.values.shape[1] for side in (old, new))
    needed, growth = test.cases_to_settle(edge), test.growth_of_repeats(edge)
    ways = []
    if needed and needed < _MOST_CASES:
        ways.append(f"{about(max(needed - have, fewest - have, 1))} more cases")
    if growth and repeats > 1 and have >= fewest and growth * have < _MOST_CASES:
        ways.append(f"{about(max(repeats * (growth - 1), 1))} more repeats a side")
    if not ways and test.test.run_variance:
        return ". Whole runs differ too much: it would take both more cases and more repeats"
    if not ways:
        return ". It is too near the margin for more data to settle it"
    return f". About {' or '.join(ways)} would settle it"


def _band_check(rule: GateRule, old: MetricValues, new: MetricValues) -> Check:
    before, after = (side.run_figures() for side in (old, new))
    if rule.allowance == "sd":
        if min(len(before), len(after)) < 2:
            return unknown("one repeat has no standard deviation", _MORE_REPEATS)
        k = DEFAULT_K if rule.k is None else rule.k
        widths = [k * statistics.stdev(runs) for runs in (before, after)]
    else:
        widths = [ends[1] - ends[0] for ends in (old.interval(), new.interval()) if ends]
        if len(widths) < 2 or not (before and after):
            return unknown("too few cases for an interval", _MORE_CASES)
    band = max(*widths, rule.floor or 0)
    assert old.value is not None  # `_lacking` has seen to both.
    assert new.value is not None
    means = (old.value, new.value)
    rise = means[1] - means[0]
    gain = -rise if old.better == "lower" else rise
    slack = 1e-12 * max(map(abs, means))
    holds = gain > band + slack if rule.better else gain >= -band - slack
    notation = Notation.fitting(*means, percent=old.percent, visible=band)
    remark = f"; the band is {notation.noise(band)}"
    check = _change(_result(holds), old, new, means[0], means[1], notation, remark)
    return attrs.evolve(check, noise=rounded(band))


def _change(
    result: RuleStatus,
    old: MetricValues,
    new: MetricValues,
    before: float,
    after: float,
    notation: Notation,
    remark: str,
) -> Check:
    change = notation.change(rounded(after) - rounded(before)) + notation.points
    return Check(
        result=result,
        detail=f"{_figure(old, notation, before)} → {_figure(new, notation, after)} "
        f"({change}{remark})",
        cases=len(old.values),
        baseline=rounded(before),
        candidate=rounded(after),
    )


def _untestable(old: MetricValues, new: MetricValues, contrast: Contrast | None) -> Check | None:
    """Return an unknown check if the difference cannot be tested, and None if it can."""
    if problem := _lacking(old, new):
        return problem
    if contrast is None:
        return unknown("too few cases to test", _MORE_CASES)
    is_timing = not old.is_score and is_built_on(old.name, "latency_ms")
    if is_timing and min(contrast.metric.repeats) == 1:
        return unknown("one repeat cannot tell a slow system from a slow machine", _MORE_REPEATS)
    return None


def _lacking(old: MetricValues, new: MetricValues) -> Check | None:
    """Return an unknown check if a side has no figure, and None if both have one."""
    if not len(old.values):
        return unknown("no case has it on both sides", f"Record {old.name} on both sides.")
    if new.value is None:
        return _without_figure(new)
    if old.value is None:
        return _without_figure(old, _BASELINE_PREFIX)
    return None


def _without_figure(metric: MetricValues, prefix: str = "") -> Check:
    advice = f"Record what {metric.name} needs for every result."
    if metric.over_known is None and metric.known:
        return unknown(f"{prefix}no task is correct", "Judge success_rate first.")
    if metric.pooled is None:
        return unknown(f"{prefix}it was not recorded", advice)
    notation = Notation.fitting(metric.pooled, percent=metric.percent)
    over = "over" if rounded(metric.pooled) == rounded(metric.over_known) else "pooled over"
    detail = (
        f"{prefix}unknown for {metric.lacking:,} of {metric.known + metric.lacking:,} results; "
        f"{_figure(metric, notation, metric.pooled)} {over} the other {metric.known:,}"
    )
    return unknown(detail, advice)


def _figure(metric: MetricValues, notation: Notation, value: float) -> str:
    text = notation.value(value)
    return f"{text} (estimated)" if metric.estimated else text


def _range(values: grid.Matrix) -> float:
    """Return the range of the values together with zero, or 1 if that range is empty.

    Zero is included since values that lie close together do not show how far they could fall.
    """
    return float(np.ptp(np.append(values[~np.isnan(values)], 0.0))) or 1.0


def _result(holds: bool) -> RuleStatus:
    return "holds" if holds else "fails"
