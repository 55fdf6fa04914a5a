"""What differs where the two sides are those of one table of preferences.

One side's win is the other's loss, so their scores are one piece of evidence and not two.
"""

import shlex
from collections.abc import Iterator, Sequence

from scopestore.comparison.runs.differences import FALSE_ALARMS, Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.errors import NotComparable
from scopestore.measures import grid
from scopestore.measures.figures import Notation, counted
from scopestore.records.preferences import WIN_RATE, holds_preferences, side_of
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run


def are_preferences(pairing: Pairing) -> bool:
    return holds_preferences(pairing.baseline.runs[0])


def refuse_other_tables(baseline: RunSet, challenger: RunSet) -> None:
    """Raise NotComparable if a side holds preferences, and the other is not its opponent."""
    runs = [*baseline.runs, *challenger.runs]
    if not any(map(holds_preferences, runs)):
        return
    if len(runs) > 2 and all(map(holds_preferences, runs)):
        raise NotComparable(
            "several tables of preferences are not repeats",
            hint="Put their rows in one table. The rows of a case then count once, by majority.",
        )
    if len(runs) > 2 or not _are_opponents(*runs):
        raise NotComparable(
            "these are not the two sides of one table of preferences, and a win rate holds only "
            "against its own opponent",
            hint="Judge the two systems against each other in one table, and give that file alone, "
            "or as FILE#A and FILE#B.",
        )


def _are_opponents(old: Run, new: Run) -> bool:
    if not (holds_preferences(old) and holds_preferences(new) and old.source and new.source):
        return False
    if old.source.digest != new.source.digest:
        return False
    # Rows that a program gave have no digest.
    wins, others = (
        dict(zip(run.cases.column("id"), run.cases.scores(WIN_RATE), strict=True))
        for run in (old, new)
    )
    return wins == {case: None if win is None else 1 - win for case, win in others.items()}


def doubted(losses: Sequence[Contrast]) -> list[Contrast]:
    """Return the unconfirmed losses that chance seldom gives.

    Each win counts twice in the difference, so on a few dozen cases a large one is common.
    """
    return [contrast for contrast in losses if contrast.test.p <= FALSE_ALARMS]


def tally(pairing: Pairing, suite: Sequence[Contrast]) -> Iterator[str]:
    """Yield the sentence that gives the wins, the challenger's win rate and the test."""
    contrast = next((one for one in suite if one.metric.name == WIN_RATE), None)
    if contrast is None:
        return
    old, new = _labels(pairing)
    metric, test = contrast.metric, contrast.test
    wins = grid.means(metric.challenger)[grid.known(metric.baseline)]
    won, lost, tied = (int((wins == value).sum()) for value in (1, 0, 0.5))
    notation = Notation(percent=True, places=1)
    figures = []
    if interval := metric.sides[1].interval():
        figures.append(f"95% interval {' to '.join(map(notation.value, interval))}")
    if not metric.exact:
        p = "< 1e-300" if test.p < 1e-300 else f"= {test.p:.2g}"
        figures.append(f"sign test p {p}" if metric.design.is_plain else f"p {p}")
    rate = notation.value(test.challenger) + (f" ({'; '.join(figures)})" if figures else "")
    yield (
        f"Against the baseline {old}, {new} won {counted(won, 'case')}, lost {lost:,} and tied "
        f"{tied:,}: a win rate of {rate}."
    )


def notes(pairing: Pairing) -> Iterator[str]:
    old, new = _labels(pairing)
    swapped = " ".join(f"FILE#{shlex.quote(side)}" for side in (new, old))
    yield f"A tie is half a win. To take {new} as the baseline, compare {swapped}."
    scored = grid.known(pairing.baseline.score(WIN_RATE))
    if blank := int((pairing.paired & ~scored).sum()):
        yield f"Left out, with no preference: {counted(blank, 'case')}."


def _labels(pairing: Pairing) -> tuple[str, str]:
    old, new = (side_of(side.runs[0]) for side in (pairing.baseline, pairing.challenger))
    return old or "A", new or "B"
