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
    Loss,
    LossKind,
    TreeChange,
    TreeMeasure,
    Unexplained,
    UnexplainedKind,
)

T = TypeVar("T")

_NAMED = 3
_LOSSES: dict[LossKind, str] = {
    "misplaced": "Moved under the wrong parent",
    "expected-evidence": "No longer citing the evidence expected",
    "no-evidence": "Now citing nothing",
    "no-native-source": "Now citing no native source",
    "missing-file": "Now citing a file that the target does not have",
    "cites-everything": "Now citing most of the other capabilities' files",
}
_UNEXPLAINED: dict[str, str] = {"other-evidence": "with other evidence"}


@attrs.frozen
class AssessmentGrounds:
    old: AssessedSide | None
    new: AssessedSide
    changes: Sequence[TreeChange]
    measures: Sequence[TreeMeasure]
    losses: Sequence[Loss]
    unexplained: Sequence[Unexplained]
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
    def emptied(self) -> bool:
        """Whether the tree is gone. An empty tree has no faults, and no use."""
        return self.old is not None and self.old.nodes > self.new.nodes == 0

    @property
    def blocking(self) -> bool:
        """Whether the challenger has a bad node, or lost something, whatever it gained."""
        if self.new.forbidden or self.new.known_bad:
            return True
        if self.old is None:
            return bool(self.lost_capabilities)
        return bool(self.lost or self.losses or self.emptied)

    @property
    def near_matches(self) -> list[Flag]:
        """The challenger's near matches that the baseline does not have."""
        before = self.old.near_matches if self.old else None
        known = {(flag.rule, flag.path[-1]) for flag in before or ()}
        return [f for f in self.new.near_matches or () if (f.rule, f.path[-1]) not in known]

    @property
    def unbound(self) -> list[str]:
        sides = {"baseline": self.old, "challenger": self.new}
        return [name for name, side in sides.items() if side and side.missing_identity]

    @property
    def verdict(self) -> Verdict:
        if self.unbound:
            return "needs-review"
        if self.old is None:
            return self._verdict_alone()
        if self.changes and not self.has_standards:
            return "needs-review"
        moves = {measure.change for measure in self.measures}
        # A count hides one bad node swapped for another, and a share one loss made up by a gain.
        lost = self.lost or self.losses or self.emptied or _rules(self.new) - _rules(self.old)
        worse = "worse" in moves or bool(lost)
        gained = len(self.old.missing) > len(self.new.missing) - len(self.lost)
        better = "better" in moves or gained or bool(_rules(self.old) - _rules(self.new))
        if worse:  # A share can fall with no node the worse for it. That does not block.
            return "old-better" if self.blocking and not better else "needs-review"
        if self.unexplained or self.near_matches:
            return "needs-review"
        if better:
            return "new-better"
        return "needs-review" if self.changes else "tie"

    def _verdict_alone(self) -> Verdict:
        if self.blocking:
            return "old-better"
        new = self.new
        doubts = [new.misplaced, new.unsupported, new.inferred, new.near_matches, new.weak_sources]
        return "needs-review" if self.lost or any(doubts) else "tie"

    def reasons(self) -> list[str]:
        said = [
            *(
                f"The {name} is unbound, so no release can be credited or blamed."
                for name in self.unbound
            ),
            *_first(self.new.forbidden, self._forbidden),
            *_first(self.new.known_bad, self._known_bad),
            *self._losses(),
            *self._node_losses(),
            *_first(self.near_matches, _near_match),
            *self._movements("worse", "Worse on"),
            *self._movements("better", "Better on"),
        ]
        return [*said, *self._summary(bool(said)), *self._unexplained()]

    def _forbidden(self, flag: Flag) -> str:
        return f'"{flag.path[-1]}" is a forbidden capability{self._also(flag)}.'

    def _known_bad(self, flag: Flag) -> str:
        signs = _signs(flag)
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
        if self.old is None and self.new.weak_sources:
            nodes = {tuple(weak.path) for weak in self.new.weak_sources}
            yield f"With weak sources: {len(nodes):,}."

    def _node_losses(self) -> Iterator[str]:
        if self.emptied:
            yield "The tree is empty."
        for kind, opening in _LOSSES.items():
            if names := [loss.path[-1] for loss in self.losses if loss.kind == kind]:
                more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
                yield f'{opening}: "{names[0]}"{more}.'

    def _unexplained(self) -> Iterator[str]:
        """Yield a reason for the unexplained changes, unless something blocks anyway."""
        if self.blocking or not self.unexplained or (self.changes and not self.has_standards):
            return
        counts = Counter(found.change for found in self.unexplained)
        kinds = (kind for kind in get_args(UnexplainedKind) if counts[kind])
        tally = ", ".join(f"{counts[kind]:,} {_UNEXPLAINED.get(kind, kind)}" for kind in kinds)
        yield f"No profile or seed explains these changes: {tally}."

    def _movements(self, change: str, opening: str) -> Iterator[str]:
        if names := [m.name for m in self.measures if m.change == change]:
            yield f"{opening} {', '.join(names)}."

    def _summary(self, said_more: bool) -> Iterator[str]:
        if self.old is None:
            if not said_more:
                yield "Nothing expected is missing, and nothing is forbidden or known to be bad."
        elif not self.changes:
            yield "The trees have the same nodes in the same places."
        elif not self.has_standards:
            yield f"The tree changed ({_tally(self.changes)}), with no profile or seed to judge by."
        elif not (said_more or self.unexplained):
            yield f"The tree changed ({_tally(self.changes)}), but no measure did."


def _near_match(flag: Flag) -> str:
    return f'"{flag.path[-1]}" may be "{flag.rule}" again, by its {_signs(flag)}.'


def _signs(flag: Flag) -> str:
    *others, last = flag.matched_by
    return f"{', '.join(others)} and {last}" if others else last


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
