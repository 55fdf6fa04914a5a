"""What a reader should know before trusting a verdict, in plain words."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.runs.doubts import rescaled
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.ranks import unretrieved
from scopestore.measures.figures import counted, listed

_NAMED = 3


@attrs.frozen
class Caveat:
    """A warning about two sets of runs. A gate names the candidate if it is `about_challenger`."""

    text: str
    about_challenger: bool = False


def warnings(pairing: Pairing, disputed: dict[str, int], may_suggest: bool) -> Iterator[Caveat]:
    """Yield the warnings about the paired values.

    `may_suggest` says whether --deterministic could be good advice.
    """
    if pairing.claimed_deterministic and not pairing.deterministic:
        yield Caveat(
            "The runs are said to be deterministic, but repeats disagree, so noise is assumed."
        )
    if not pairing.deterministic:
        yield from _copies(pairing, may_suggest)
    if not pairing.primary:
        yield Caveat(
            "No primary score has a known direction. Set one with --better NAME=higher or =lower."
        )
    before, now = (unretrieved(side.runs[0]) for side in (pairing.baseline, pairing.challenger))
    if lacking := sorted(now - before):
        text = f"Queries that the challenger's file lacks score 0: {listed(lacking)}."
        yield Caveat(text, about_challenger=True)
    one_sided = set(pairing.baseline.score_names) ^ set(pairing.challenger.score_names)
    if one_sided:
        yield Caveat(f"Not compared, since only one side has it: {listed(sorted(one_sided))}.")
    for name, cases in list(disputed.items())[:_NAMED]:
        yield Caveat(
            f"Runs disagree on the {name} of {counted(cases, 'case')}, left out of its slices."
        )
    for score in rescaled(pairing):
        if (
            min(score.baseline, score.challenger) <= 1
            and max(score.baseline, score.challenger) > 20
        ):
            yield Caveat(
                f"{score.name} may be a fraction on one side and a percentage on the other."
            )


def notes(pairing: Pairing) -> Iterator[str]:
    """Yield notes on the limits of what these runs can show."""
    if pairing.deterministic:
        yield "The runs are deterministic, so every difference is real."
    elif max(pairing.failures.repeats) == 1:
        yield (
            "One run a side cannot see whole-run shifts, or tell a regressed case from a flaky one."
        )
    elif min(pairing.failures.repeats) < 3:
        yield "Whole-run shifts take three repeats a side to judge well."


def _copies(pairing: Pairing, may_suggest: bool) -> Iterator[Caveat]:
    """Yield warnings about repeats that are copies of others, and so count only once."""
    sides = {"baseline": pairing.baseline, "challenger": pairing.challenger}
    replays = sum(int(side.replayed.sum()) for side in sides.values())
    if replays:
        yield Caveat(f"Cached repeats count once, which leaves out {counted(replays, 'result')}.")
    merged_by_side = {
        name: f"the {name}'s {len(side.runs)} repeats count as {kept}"
        for (name, side), kept in zip(sides.items(), pairing.failures.repeats, strict=True)
        if kept < len(side.runs) and not side.replayed.any()
    }
    if not merged_by_side:
        return
    text = f"Repeats agree on every case, as if cached, so {' and '.join(merged_by_side.values())}."
    if may_suggest and not pairing.claimed_deterministic and max(pairing.failures.repeats) == 1:
        text += " If the system has no noise, add --deterministic."
    yield Caveat(text, about_challenger="challenger" in merged_by_side)
