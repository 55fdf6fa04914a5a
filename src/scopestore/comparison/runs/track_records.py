"""Judges a challenger's cases by their track records, and keeps those of the ones that fell."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from scopestore.comparison.runs.cases import regressed_on
from scopestore.comparison.runs.pairing import PairedMetric, Pairing
from scopestore.measures import grid
from scopestore.measures.figures import roughly
from scopestore.measures.grid import Counts, Mask
from scopestore.measures.holm import holm_levels
from scopestore.measures.slicing import Slice
from scopestore.measures.steady_cases import SteadyTest, steady_tests
from scopestore.records.comparison import CaseTest, TrackRecord
from scopestore.records.windows import FEWEST_RUNS, MOST_RUNS

SUITE_LEVEL, SLICE_LEVEL = 0.02, 0.005

_MOST_RECORDS = 100


@attrs.frozen(eq=False)
class SteadyFalls:
    """The steady-case tests of one score, and the steady cases that fell."""

    score: PairedMetric
    tests: Sequence[SteadyTest]
    fell: Mask

    @property
    def of_clusters(self) -> bool:
        return self.score.design.clusters is not None

    def test(self, part: Slice | None = None) -> SteadyTest:
        rows: Counts | slice = part.rows if part else slice(None)
        return _clearest([test.on(rows) for test in self.tests])


def steady_falls(pairing: Pairing) -> list[SteadyFalls]:
    return [falls for falls in map(falls_of, pairing.primary) if falls]


def steady_case_tests(
    pairing: Pairing, falls: Sequence[SteadyFalls], slices: Sequence[Slice]
) -> Iterator[CaseTest]:
    """Yield each score's test; and where that finds no loss, those of the slices that have one."""
    if pairing.deterministic:
        return
    # With repeats, the case test takes a share of the false alarms too.
    scale = 0.5 if sum(pairing.failures.repeats) >= 3 else 1.0
    for one in falls:
        whole = _case_test(one, one.test(), scale * SUITE_LEVEL / len(falls))
        yield whole
        if whole.real or one.of_clusters:
            continue
        tests = [one.test(part) for part in slices]
        p_values = [test.p if test.expected else None for test in tests]
        levels = holm_levels(p_values, scale * SLICE_LEVEL / len(falls))
        for part, test, level in zip(slices, tests, levels, strict=True):
            if test.p <= level:
                yield attrs.evolve(_case_test(one, test, level), slice=part.label)


def track_records(
    pairing: Pairing, falls: Sequence[SteadyFalls], regressed: Sequence[str]
) -> list[TrackRecord]:
    """Return the records of regressed cases: the steady ones, and then the least flaky first."""
    rows = np.array([pairing.row_of[case] for case in regressed], np.intp)
    ranked, pasts = [], [one.score.past for one in falls]
    for number, one in enumerate(falls):
        past, now = (one.score.as_merits(m[rows]) for m in (one.score.past, one.score.challenger))
        scale = grid.largest_magnitude(past, now) or 1.0
        drops = ((grid.means(past) - grid.means(now)) / scale).round(9)
        for place in np.flatnonzero(regressed_on(one.score)[rows]).tolist():
            ranked.append((not one.fell[rows[place]], -drops[place], place, number))
    records: dict[str, TrackRecord] = {}
    for is_flaky, _, place, number in sorted(ranked):
        case, row, score = regressed[place], rows[place], falls[number].score
        if len(records) < _MOST_RECORDS and case not in records:
            earlier = pasts[number][row, -MOST_RUNS:].tolist()
            records[case] = TrackRecord(
                id=case,
                name=score.name,
                earlier=[None if np.isnan(value) else roughly(value) for value in earlier],
                challenger=roughly(float(np.nanmean(score.challenger[row]))),
                steady=not is_flaky,
            )
    return list(records.values())


def falls_of(score: PairedMetric) -> SteadyFalls | None:
    """Test a score, if it has enough promoted runs and some of them are before the baseline."""
    if not (score.track and score.track.earlier.size) or score.past.shape[1] < FEWEST_RUNS:
        return None
    old, new = score.as_merits(score.past), score.merits[1]
    paired = score.design.counted(grid.known(score.baseline) & grid.known(new))
    tests = steady_tests(old, np.where(paired[:, None], new, np.nan), score.tolerance)
    fell = tests[0].fell | _clearest(tests).fell
    if score.design.clusters is not None and paired.any():
        by_unit = score.design.on(paired).by_unit
        tests = steady_tests(by_unit(old[paired]), by_unit(new[paired]), score.tolerance)
    return SteadyFalls(score, tests, fell)


def _clearest(tests: Sequence[SteadyTest]) -> SteadyTest:
    return min(tests, key=lambda test: roughly(test.p))


def _case_test(falls: SteadyFalls, test: SteadyTest, level: float) -> CaseTest:
    return CaseTest(
        name=falls.score.name,
        regressed=int(test.fell.sum()),
        real=test.p <= level,
        expected=roughly(test.expected),
        p=roughly(test.p),
        of_clusters=falls.of_clusters or None,
        earlier_runs=falls.score.past.shape[1],
    )
