"""A case's recent results, as a strip to take in at a glance and in words."""

from collections.abc import Sequence
from itertools import takewhile

import attrs

from scopestore.measures.figures import Notation
from scopestore.records.comparison import MetricResult, TrackRecord
from scopestore.records.runs import Direction
from scopestore.records.windows import FEWEST_RUNS

PASS, FAIL, UNKNOWN = "●", "○", "·"
LEGEND = f"{PASS} passed, {FAIL} failed, oldest first"

_HEIGHTS = "▁▂▃▄▅▆▇█"


@attrs.frozen
class TrackLine:
    """A regressed case, with the strip of its earlier results and the mark of the challenger's."""

    id: str
    earlier: str
    now: str
    words: str
    steady: bool

    @property
    def strip(self) -> str:
        return f"{self.earlier} {self.now}"


def track_line(record: TrackRecord, score: MetricResult, *, name_the_score: bool) -> TrackLine:
    marks = strip([*record.earlier, record.challenger], score.better, pass_fail=score.pass_fail)
    words = _of_passes(marks[:-1], record.steady) if score.pass_fail else _of_grades(record)
    if name_the_score:
        words = f"{record.name}: {words}"
    return TrackLine(record.id, marks[:-1], marks[-1], words, record.steady)


def strip(results: Sequence[float | None], better: Direction, *, pass_fail: bool) -> str:
    """Return a mark for each result. A graded one is a bar, from the lowest to the highest."""
    known = [result for result in results if result is not None]
    low, high = min(known, default=0), max(known, default=0)

    def mark(result: float | None) -> str:
        if result is None:
            return UNKNOWN
        if pass_fail:
            return PASS if result == (better != "lower") else FAIL
        return _HEIGHTS[round((len(_HEIGHTS) - 1) * (result - low) / (high - low or 1))]

    return "".join(map(mark, results))


def _of_passes(marks: str, steady: bool) -> str:
    marks = marks.replace(UNKNOWN, "")
    streak = len(list(takewhile(PASS.__eq__, reversed(marks))))
    if streak == len(marks) > 1:
        return f"passed in all of the last {streak} runs, and fails now"
    if streak == len(marks):
        return "passed in the one run that had it, and fails now"
    if streak >= FEWEST_RUNS and (steady or PASS + FAIL not in marks):
        return f"passed in the last {streak} runs, and fails now"
    if steady:
        return f"passed in {marks.count(PASS)} of the last {len(marks)} runs, and fails now"
    return f"flaky: {marks.count(PASS)} of {len(marks)}"


def _of_grades(record: TrackRecord) -> str:
    known = [result for result in record.earlier if result is not None]
    notation = Notation.fitting(
        *known, record.challenger, percent=False, visible=record.challenger - known[-1]
    )
    span = " to ".join(dict.fromkeys(map(notation.value, (min(known), max(known)))))
    now = notation.value(record.challenger)
    if record.steady:
        return f"was {span} in the last {len(known)} runs, and is {now} now"
    return f"varies: {span}, and is {now} now"
