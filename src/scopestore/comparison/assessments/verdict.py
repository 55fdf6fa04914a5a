"""Derives a verdict and its reasons from what was found in the trees."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, get_args

import attrs

from scopestore.records.comparison import Verdict
from scopestore.records.tree_comparison import (
    Absent,
    AssessedSide,
    ChangeKind,
    Flag,
    TreeChange,
    TreeMeasure,
)

T = TypeVar("T")

_NAMED = 3


@attrs.frozen
class AssessmentGrounds:
    old: AssessedSide | None
    new: AssessedSide
    changes: Sequence[TreeChange]
    measures: Sequence[TreeMeasure]
    has_standards: bool  # A profile or a seed.

    @property
    def lost(self) -> list[Absent]:
        """The expected items that the challenger lacks and the baseline had.

        With no baseline the profile stands in for it, so all that is missing is lost.
        """
        return [absent for absent in self.new.missing if absent.lost or self.old is None]

    @property
    def lost_capabilities(self) -> list[Absent]:
        return [absent for absent in self.lost if absent.kind == "capability"]

    @property
    def blocking(self) -> bool:
        return bool(self.new.forbidden or self.new.known_bad or self.lost_capabilities)

    @property
    def unbound(self) -> list[str]:
        sides = {"baseline": self.old, "challenger": self.new}
        return [name for name, side in sides.items() if side and side.missing_identity]

    @property
    def verdict(self) -> Verdict:
        if self.unbound:
            return "needs-review"
        if self.old is None:
            flawed = self.lost or self.new.misplaced or self.new.unsupported or self.new.inferred
            if self.blocking:
                return "old-better"
            return "needs-review" if flawed else "tie"
        moves = {measure.change for measure in self.measures}
        # A count hides one bad node swapped for another, and a share one loss made up by a gain.
        worse = "worse" in moves or bool(self.lost or _rules(self.new) - _rules(self.old))
        worse |= self.old.nodes > self.new.nodes == 0  # An empty tree has no faults, and no use.
        gained = len(self.old.missing) > len(self.new.missing) - len(self.lost)
        better = "better" in moves or gained or bool(_rules(self.old) - _rules(self.new))
        if self.changes and not self.has_standards:
            return "needs-review"
        if better != worse:
            return "new-better" if better else "old-better"
        return "needs-review" if better or self.changes else "tie"

    def reasons(self) -> list[str]:
        said = [
            *(
                f"The {name} is unbound, so no release can be credited or blamed."
                for name in self.unbound
            ),
            *_first(self.new.forbidden, self._forbidden),
            *_first(self.new.known_bad, self._known_bad),
            *self._losses(),
            *self._movements("worse", "Worse on"),
            *self._movements("better", "Better on"),
        ]
        return said + list(self._summary(bool(said)))

    def _forbidden(self, flag: Flag) -> str:
        return f'"{flag.path[-1]}" is a forbidden capability{self._also(flag)}.'

    def _known_bad(self, flag: Flag) -> str:
        *others, last = flag.matched_by
        signs = f"{', '.join(others)} and {last}" if others else last
        return f'"{flag.path[-1]}" repeats known-bad/{flag.rule}, by its {signs}{self._also(flag)}.'

    def _also(self, flag: Flag) -> str:
        return ", as in the baseline" if self.old and flag.rule in _rules(self.old) else ""

    def _losses(self) -> Iterator[str]:
        word = "lost" if self.old else "missing"
        yield from _first(
            self.lost_capabilities,
            lambda absent: f'The expected capability "{absent.path[-1]}" is {word}.',
        )
        if others := len(self.lost) - len(self.lost_capabilities):
            yield f"Expected abilities or features {word}: {others:,}."
        if self.old is None and self.new.misplaced:
            yield f"Under the wrong parent: {len(self.new.misplaced):,}."
        if self.old is None and self.new.unsupported:
            yield f"Found without the evidence expected: {len(self.new.unsupported):,}."
        if self.old is None and self.new.inferred:
            yield f"Found by evidence alone, under another name: {len(self.new.inferred):,}."

    def _movements(self, change: str, opening: str) -> Iterator[str]:
        if names := [m.label for m in self.measures if m.change == change]:
            yield f"{opening} {', '.join(names)}."

    def _summary(self, said_more: bool) -> Iterator[str]:
        if self.old is None:
            if not said_more:
                yield "Nothing expected is missing, and nothing is forbidden or known to be bad."
        elif not self.changes:
            yield "The trees have the same nodes in the same places."
        elif not self.has_standards:
            yield f"The tree changed ({_tally(self.changes)}), with no profile or seed to judge by."
        elif not said_more:
            yield f"The tree changed ({_tally(self.changes)}), but no measure did."


def _tally(changes: Sequence[TreeChange]) -> str:
    counts = Counter(change.change for change in changes)
    kinds = get_args(ChangeKind)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds if counts[kind])


def _rules(side: AssessedSide) -> set[str]:
    return {flag.rule for flag in (*side.forbidden, *side.known_bad)}


def _first(items: Sequence[T], say: Callable[[T], str]) -> Iterator[str]:
    yield from map(say, items[:_NAMED])
    if len(items) > _NAMED:
        yield f"There are {len(items) - _NAMED:,} more like that."
