"""Whether the challenger has enough results to pass on."""

from collections.abc import Iterator

import numpy as np

from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures import grid
from scopestore.measures.figures import counted

_MOST_MISSING_SHARE = 0.05
_MOST_MISSING_IN_A_REPEAT = 0.25
_FEWEST_MISSING_CASES = 4
_IF_REWORDED = "if only their wording changed, add --pair-by id"


def gaps(pairing: Pairing, edited: int) -> list[str]:
    """Why the evidence is incomplete, in words; nothing if it is complete."""
    found = list(unfinished(pairing))
    if is_many(edited, edited + int(pairing.baseline.present.sum())):
        is_versioned = pairing.baseline.runs[0].linked("case-set")
        advice = "record the baseline again" if is_versioned else _IF_REWORDED
        found.append(f"{counted(edited, 'case')} have another input now; {advice}")
    for score in pairing.essential:
        before, after = grid.known(score.baseline), grid.known(score.challenger)
        scored, missing = int(before.sum()), int((before & ~after).sum())
        net = missing - int((after & ~before).sum())
        if scored and missing == scored:
            found.append(
                f"the challenger has no {score.name} for any case that the baseline scored"
            )
        elif is_many(net, scored):
            found.append(
                f"the challenger has no {score.name} for {missing:,} of the "
                f"{counted(scored, 'case')} that the baseline scored"
                + _subset_hint(pairing, missing)
            )
    if not any(
        (grid.known(s.baseline) & grid.known(s.challenger)).any() for s in pairing.essential
    ):
        return found or ["no case is scored on both sides"]
    return found or list(thin_repeat(pairing))


def is_many(cases: int, of: int) -> bool:
    return cases >= _FEWEST_MISSING_CASES and cases > _MOST_MISSING_SHARE * of


def _subset_hint(pairing: Pairing, missing: int) -> str:
    absent = int((pairing.baseline.present & ~pairing.challenger.present).sum())
    is_whole = not any(unfinished(pairing))
    return " (for a smoke run, add --subset)" if is_whole and absent >= missing else ""


def unfinished(pairing: Pairing) -> Iterator[str]:
    runs = pairing.challenger.runs
    shards = [size for run in runs if run.source for size in run.source.shards or ()]
    # One dead job of fifty takes too few cases with it for the share of missing cases to show.
    lost = int(pairing.baseline.present.sum() - pairing.challenger.present.sum())
    if 0 in shards:
        yield "a shard of the challenger left no results"
    elif any(run.partial for run in runs):
        yield "the challenger is marked as partial"
    elif shards and lost >= min(shards) / 2:
        yield f"the challenger has {counted(lost, 'case')} fewer, as if a shard were missing"


def thin_repeat(pairing: Pairing) -> Iterator[str]:
    """An outage in some repeats leaves every case scored, and looks like a whole-run shift."""
    if len(pairing.challenger.runs) == 1:
        return
    for score in pairing.essential:
        usual, fewest = (
            int((grid.counts(side.score(score.name).T) + side.replayed.sum(axis=0)).min())
            for side in (pairing.baseline, pairing.challenger)
        )
        lacking = usual - fewest
        if lacking > _MOST_MISSING_IN_A_REPEAT * usual and lacking >= min(
            _FEWEST_MISSING_CASES, usual
        ):
            yield (
                f"a challenger repeat has {score.name} for only {counted(fewest, 'case')}, "
                f"where each baseline run has it for {usual:,} or more"
            )


def uneven_repeats(pairing: Pairing) -> Iterator[str]:
    """Warnings for a repeat that lacks many of the results that others of its side have."""
    for name, side in (("baseline", pairing.baseline), ("challenger", pairing.challenger)):
        if len(side.runs) > 1:
            results = _has_result(pairing, side)
            fewest, cases = int(results.sum(axis=0).min()), int(results.any(axis=1).sum())
            if fewest < (1 - _MOST_MISSING_SHARE) * cases:
                yield (
                    f"The {name}'s repeats are uneven: one has results for only {fewest:,} of "
                    f"{counted(cases, 'case')}."
                )


def _has_result(pairing: Pairing, side: grid.Grid) -> grid.Mask:
    """By case and repeat, before copies are merged: whether there is a score or an error."""
    found: grid.Mask = (side.failed == 1) | side.replayed
    for score in pairing.essential:
        found |= ~np.isnan(side.score(score.name))
    return found
