"""A loss that has built up in a baseline. It is worked out when asked for, and never stored."""

from collections.abc import Sequence

import attrs

from scopestore.records.results import Result


@attrs.frozen
class Turn:
    """The cases that turned at one move, which is `ref` now, and the commit of its run."""

    move: str
    ref: str
    commit: str | None
    cases: Sequence[str]


@attrs.frozen
class Slide(Result):
    """Cases that did well up to some move of `name`, and have done worse in every run since.

    `loss` is what they take from the score, and `expected` how many would turn by chance.
    """

    name: str
    score: str
    pass_fail: bool
    loss: float
    expected: float
    turns: Sequence[Turn]

    @property
    def cases(self) -> list[str]:
        return [case for turn in self.turns for case in turn.cases]
