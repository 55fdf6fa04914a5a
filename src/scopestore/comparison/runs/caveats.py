"""What a reader should know before trusting a verdict, in plain words."""

from collections.abc import Iterator

from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures import grid
from scopestore.measures.figures import counted, listed

_NAMED = 3


def warnings(pairing: Pairing, disputed: dict[str, int], may_suggest: bool) -> Iterator[str]:
    """`may_suggest`: whether --deterministic could be good advice."""
    if pairing.claimed_deterministic and not pairing.deterministic:
        yield "The runs are said to be deterministic, but repeats disagree, so noise is assumed."
    if not pairing.deterministic:
        yield from _copies(pairing, may_suggest)
    if not pairing.primary:
        yield "No primary score has a known direction. Set one with --better NAME=higher or =lower."
    before, now = (side.runs[0].unretrieved() for side in (pairing.baseline, pairing.challenger))
    if lacking := sorted(now - before):
        yield f"Queries that the challenger's file lacks score 0: {listed(lacking)}."
    one_sided = set(pairing.baseline.score_names) ^ set(pairing.challenger.score_names)
    if one_sided:
        yield f"Not compared, since only one side has it: {listed(sorted(one_sided))}."
    for name, cases in list(disputed.items())[:_NAMED]:
        yield f"Runs disagree on the {name} of {counted(cases, 'case')}, left out of its slices."
    for score in pairing.primary:
        low, high = sorted(map(grid.largest_magnitude, (score.baseline, score.challenger)))
        if 0 < low <= 1 and 20 * low < high <= 100 and high > 1:
            yield f"{score.name} may be a fraction on one side and a percentage on the other."


def notes(pairing: Pairing) -> Iterator[str]:
    """The limits of what these runs can show."""
    if pairing.deterministic:
        yield "The runs are deterministic, so every difference is real."
    elif max(pairing.failures.repeats) == 1:
        yield (
            "One run a side cannot see whole-run shifts, or tell a regressed case from a flaky one."
        )
    elif min(pairing.failures.repeats) < 3:
        yield "Whole-run shifts take three repeats a side to judge well."


def _copies(pairing: Pairing, suggest: bool) -> Iterator[str]:
    sides = {"baseline": pairing.baseline, "challenger": pairing.challenger}
    replays = sum(int(side.replayed.sum()) for side in sides.values())
    if replays:
        yield f"Cached repeats count once, which leaves out {counted(replays, 'result')}."
    merged = [
        f"the {name}'s {len(side.runs)} repeats count as {kept}"
        for (name, side), kept in zip(sides.items(), pairing.failures.repeats, strict=True)
        if kept < len(side.runs) and not side.replayed.any()
    ]
    if merged:
        agreed = f"Repeats agree on every case, as if cached, so {' and '.join(merged)}."
        suggest = (
            suggest and not pairing.claimed_deterministic and max(pairing.failures.repeats) == 1
        )
        yield f"{agreed} If the system has no noise, add --deterministic." if suggest else agreed
