"""What a reader should know before trusting a verdict, in plain words."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.runs import preferences
from scopestore.comparison.runs.differences import contrast_for
from scopestore.comparison.runs.doubts import rescaled
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.measures.design import stated
from scopestore.measures.figures import counted, listed
from scopestore.records.windows import ENOUGH_RUNS, FEWEST_RUNS, History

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
    before, now = (side.runs[0].unretrieved() for side in (pairing.baseline, pairing.challenger))
    if lacking := sorted(now - before):
        text = f"Queries that the challenger's file lacks score 0: {listed(lacking)}."
        yield Caveat(text, about_challenger=True)
    yield from _other_designs(pairing)
    yield from _other_signatures(pairing)
    worked_out = {s.name for s in pairing.scores if s.by_swaps and all(o.known for o in s.sides)}
    one_sided = set(pairing.baseline.score_names) ^ set(pairing.challenger.score_names)
    one_sided -= worked_out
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
    if pairing.design.weights is not None:
        yield "Scores are weighted. Counts of cases are not."
    if pairing.design.clusters is not None:
        clusters = len(set(pairing.design.clusters[pairing.paired].tolist()))
        yield f"Tests and intervals count {counted(clusters, 'cluster')}, and not their cases."
    if pairing.deterministic:
        yield "The runs are deterministic, so every difference is real."
    if preferences.are_preferences(pairing):
        yield from preferences.notes(pairing)
    elif pairing.deterministic or pairing.has_history:
        return
    elif max(pairing.failures.repeats) == 1:
        yield (
            "One run a side cannot see whole-run shifts, or tell a regressed case from a flaky one."
        )
    elif min(pairing.failures.repeats) < 3:
        yield "Whole-run shifts take three repeats a side to judge well."


def history_notes(pairing: Pairing, history: History) -> Iterator[str]:
    """Yield what the earlier runs could show."""
    tracked = [score for score in pairing.scores if score.track]
    if not tracked or pairing.deterministic:
        return
    promoted = max(score.past.shape[1] for score in tracked)
    blocked = sum(len(one.runs) for one in history.runs if one.id in history.blocked)
    said = f"Judged with the baseline's last {counted(promoted, 'run')}"
    said += f", and {counted(blocked, 'blocked run')}." if blocked else "."
    if promoted < FEWEST_RUNS:
        said += " That history is too short to tell steady cases from flaky ones."
    elif promoted < ENOUGH_RUNS:
        said += f" So short a history helps little; it takes about {ENOUGH_RUNS} runs."
    yield said


def excused_by_shifts(grounds: RunGrounds) -> Iterator[str]:
    """Yield a warning for a loss that would block, if not for the shifts that the history shows."""
    for contrast in grounds.suite:
        score = contrast.metric
        if grounds.blocking or not (score.track and score.track.shift.variance):
            continue
        alone = contrast_for(attrs.evolve(score, track=None))
        if alone and attrs.evolve(alone, level=contrast.level).change == "worse":
            yield (
                f"The two sides alone would show a loss on {score.name}, but earlier runs differ "
                "as much among themselves. If those were real changes, add --no-history."
            )


def _other_designs(pairing: Pairing) -> Iterator[Caveat]:
    """Yield a warning where the sides do not agree on weights or clusters."""
    for field in ("weight", "cluster"):
        old, new = stated(field, pairing.baseline), stated(field, pairing.challenger)
        if bool(old) != bool(new):
            side = "baseline" if old else "challenger"
            yield Caveat(f"Only the {side} has {field}s, and they are used for both sides.")
        elif differing := sum(
            None not in pair and pair[0] != pair[1] for pair in zip(old, new, strict=True)
        ):
            cases = counted(differing, "case")
            yield Caveat(
                f"The {field} of {cases} differs between the sides. The baseline's is used."
            )


def _other_signatures(pairing: Pairing) -> Iterator[Caveat]:
    old, new = pairing.baseline.run_set.metrics, pairing.challenger.run_set.metrics
    for name in sorted(old.keys() & new.keys()):
        before, after = old[name].signature, new[name].signature
        if before and after and before != after:
            yield Caveat(f"{name} was counted with {before} before, and with {after} now.")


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
