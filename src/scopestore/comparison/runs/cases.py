"""What happened to single cases, so that gains cannot hide losses."""

from collections.abc import Iterable, Sequence, Set
from functools import reduce
from itertools import compress

import attrs
import numpy as np

from scopestore.comparison.runs.differences import CASE_SHARE, FALSE_ALARMS, Contrast
from scopestore.comparison.runs.pairing import PairedMetric, Pairing
from scopestore.comparison.runs.preferences import are_preferences
from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.grid import Mask, Matrix
from scopestore.measures.holm import holm_levels
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.regressed_cases import below, largest_other_split, split_test
from scopestore.records.comparison import AddedScore, CaseDrop, CaseLists, CaseTest

_WORST_CASES = 50
_REPEATS_TO_BE_STEADY = 3


@attrs.frozen
class DeadRepeat:
    """A challenger repeat that passes nothing, where each baseline repeat passes several cases."""

    metric: PairedMetric
    baseline_passes: int


def case_lists(pairing: Pairing, edited: Sequence[str]) -> CaseLists:
    """Sort the cases into lists by what happened to them.

    Of failed, flaky, regressed and improved, each case falls in the first list that fits.
    """

    def any_of(masks: Iterable[Mask]) -> Mask:
        return reduce(np.logical_or, masks, np.zeros(len(pairing.row_of), dtype=bool))

    old, new, primary = pairing.baseline, pairing.challenger, pairing.primary
    failed_before, failed_now = grid.highest(old.failed) == 1, grid.highest(new.failed) == 1
    failed = failed_before | failed_now
    mixed = (grid.spread(side) > 0 for score in primary if score.pass_fail for side in score.merits)
    flaky = any_of(mixed) & ~failed
    regressed = any_of(map(regressed_on, primary)) & ~failed & ~flaky
    rises = (below(*score.merits, score.tolerance) for score in primary)
    improved = any_of(rises) & ~failed & ~flaky & ~regressed
    lost = (
        grid.known(score.baseline) & ~grid.known(score.challenger) for score in pairing.essential
    )
    return CaseLists(
        regressed=pairing.ids(regressed),
        improved=pairing.ids(improved),
        flaky=pairing.ids(flaky),
        failed=pairing.ids(failed),
        newly_failed=pairing.ids(failed_now & ~failed_before & old.present),
        unscored=pairing.ids(any_of(lost) & new.present & ~failed_now),
        added=pairing.ids(new.present & ~old.present),
        removed=pairing.ids(old.present & ~new.present),
        edited=list(edited),
    )


def also_regressed(lists: CaseLists, cases: Set[str]) -> CaseLists:
    """Return the lists with these cases moved to `regressed`, unless they failed."""
    return _as_regressed(lists, cases - set(lists.failed))


def with_counted(lists: CaseLists, pairing: Pairing, tests: Sequence[CaseTest]) -> CaseLists:
    """Return the lists with every case that a real loss counts under `regressed`.

    Such a case may be flaky on another score, or have errored once. The verdict's count must
    still agree with the list.
    """
    real = {test.name for test in tests if test.real and not test.of_clusters}
    scores = (score for score in pairing.primary if score.name in real)
    return _as_regressed(lists, {id for score in scores for id in pairing.ids(regressed_on(score))})


def _as_regressed(lists: CaseLists, cases: Set[str]) -> CaseLists:
    if cases <= set(lists.regressed):
        return lists
    return attrs.evolve(
        lists,
        regressed=sorted({*lists.regressed, *cases}),
        improved=[case for case in lists.improved if case not in cases],
        flaky=[case for case in lists.flaky if case not in cases],
    )


def added_scores(pairing: Pairing) -> list[AddedScore]:
    """Return the challenger's means on cases that the baseline lacks, which no test covers."""
    added = pairing.challenger.present & ~pairing.baseline.present
    if not added.any():
        return []
    results = []
    metrics = RunMetrics(pairing.challenger, pairing.challenger.run_set.rules(), pairing.design)
    for name in pairing.challenger.score_names:
        own = metrics[name].on(added)
        if own.over_known is not None:
            results.append(
                AddedScore(name=name, cases=own.known_cases, mean=rounded(own.over_known))
            )
    return results


def worst_cases(pairing: Pairing, regressed: Sequence[str]) -> list[CaseDrop]:
    """Return the regressed cases that dropped furthest, relative to their score's scale."""
    scores = pairing.primary
    if not regressed or not scores:
        return []
    # A retrieval case can regress by a new fault, with no score falling.
    fell = np.any([regressed_on(score) for score in scores], axis=0)
    rows = np.array([pairing.row_of[case_id] for case_id in regressed])
    regressed, rows = list(compress(regressed, fell[rows].tolist())), rows[fell[rows]]
    if not regressed:
        return []
    before = np.array([grid.means(score.baseline[rows]) for score in scores])
    after = np.array([grid.means(score.challenger[rows]) for score in scores])
    scales = [[grid.largest_magnitude(s.baseline, s.challenger) or 1.0] for s in scores]
    drops = np.where([regressed_on(s)[rows] for s in scores], np.abs(after - before) / scales, 0.0)
    worst = np.argsort(-drops.max(axis=0).round(12), kind="stable")[:_WORST_CASES]
    return [
        CaseDrop(
            id=regressed[case],
            name=scores[score].name,
            baseline=rounded(float(before[score, case])),
            challenger=rounded(float(after[score, case])),
        )
        for case, score in zip(worst, drops.argmax(axis=0)[worst], strict=True)
    ]


def case_tests(pairing: Pairing, suite: Sequence[Contrast]) -> list[CaseTest]:
    """Test, for each primary score, whether its regressed cases are a real loss."""
    contrasts = [contrast for contrast in suite if contrast.metric.primary]
    if pairing.deterministic:
        tallies = {
            contrast.metric.name: int(regressed_on(contrast.metric).sum()) for contrast in contrasts
        }
        return [CaseTest(name=name, regressed=n, real=n > 0) for name, n in tallies.items()]
    if sum(pairing.failures.repeats) < 3:
        return []
    tests = [
        split_test(*_unit_merits(contrast.metric), contrast.metric.tolerance)
        for contrast in contrasts
    ]
    levels = holm_levels(
        [test.p if test.expected else None for test in tests], FALSE_ALARMS * CASE_SHARE
    )
    return [
        CaseTest(
            name=contrast.metric.name,
            regressed=test.regressed,
            expected=rounded(test.expected),
            p=rounded(test.p),
            real=(test.p <= level and _stands_out_from_shifts(contrast, test.regressed))
            or _breaks_without_noise(contrast.metric),
            of_clusters=_counts_clusters(contrast.metric) or None,
        )
        for contrast, test, level in zip(contrasts, tests, levels, strict=True)
    ]


def dead_repeats(pairing: Pairing) -> list[DeadRepeat]:
    """Return the primary scores on which a challenger repeat passes no case.

    A small suite, or one dead run among good ones, would hide such a loss from the tests.
    """
    if are_preferences(pairing):  # Losing a few cases in a row is no sign of an outage.
        return []
    found = (_dead_repeat(score, pairing.failures) for score in pairing.primary)
    return [dead for dead in found if dead]


def regressed_on(score: PairedMetric) -> Mask:
    old, new = score.merits
    return below(new, old, score.tolerance)


def _counts_clusters(score: PairedMetric) -> bool:
    """Return whether the case test counts clusters. Without noise, none moves by chance."""
    return score.design.clusters is not None and not _breaks_without_noise(score)


def _unit_merits(score: PairedMetric) -> tuple[Matrix, Matrix]:
    old, new = score.merits
    if not _counts_clusters(score):
        return old, new
    paired = score.design.counted(grid.known(old) & grid.known(new))
    design = score.design.on(paired)
    return design.by_unit(old[paired]), design.by_unit(new[paired])


def _breaks_without_noise(score: PairedMetric) -> bool:
    """Return whether a case regressed, while none varies among three or more repeats a side.

    By chance that happens at most 1 time in 64: when just one case is noisy, and is a fair coin.
    """
    sides = (score.baseline, score.challenger)
    if any((grid.spread(side) > score.tolerance).any() for side in sides):
        return False
    repeats = np.minimum(*map(grid.counts, sides))
    return bool((regressed_on(score) & (repeats >= _REPEATS_TO_BE_STEADY)).any())


def added_misses(pairing: Pairing) -> list[str]:
    """Return the cases that only the challenger has, and that fail a primary pass/fail score."""
    misses = np.zeros(len(pairing.row_of), dtype=bool)
    for score in pairing.primary:
        if score.pass_fail:
            misses |= grid.highest(score.merits[1]) == 0
    return pairing.ids(misses & ~pairing.baseline.present)


def _stands_out_from_shifts(contrast: Contrast, regressed: int) -> bool:
    """Return whether more cases regressed than whole-run shifts explain.

    When whole runs shift, the cases move together, and any split of the runs looks telling.
    """
    if contrast.test.run_variance <= contrast.test.case_variance:
        return True
    return regressed > 2 * largest_other_split(
        *_unit_merits(contrast.metric), contrast.metric.tolerance
    )


def _dead_repeat(score: PairedMetric, failures: PairedMetric) -> DeadRepeat | None:
    old, new = score.merits
    # Where a score counts up from zero, zero is no pass. Elsewhere only an error is certainly none.
    counts_up = score.pass_fail or score.better == "higher"
    from_zero = counts_up and not (np.hstack([old, new]) < 0).any()
    floor = score.float_noise if from_zero else -np.inf
    for repeat, errors in zip(new.T, failures.challenger.T == 1, strict=True):
        if not (repeat > floor).any():
            attempted = errors | ~np.isnan(repeat)
            clear = max(floor, score.least_effect) if from_zero else floor
            passes = int((old[attempted] > clear).sum(axis=0).min())
            if passes >= new.shape[1] + 2:
                return DeadRepeat(score, passes)
    return None
