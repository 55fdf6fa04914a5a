"""Whether the challenger has enough results to pass on."""

from collections.abc import Iterator

import numpy as np

from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures import grid
from scopestore.measures.figures import counted

_MOST_MISSING_SHARE = 0.05
_FEWEST_MISSING_CASES = 4


def gaps(pairing: Pairing) -> list[str]:
    """Why the evidence is incomplete, in words; nothing if it is complete."""
    found = []
    if any(run.partial for run in pairing.challenger.runs):
        found.append("the challenger is marked as partial")
    for score in pairing.essential:
        before, after = grid.known(score.baseline), grid.known(score.challenger)
        scored, missing = int(before.sum()), int((before & ~after).sum())
        net = missing - int((after & ~before).sum())
        if scored and missing == scored:
            found.append(
                f"the challenger has no {score.name} for any case that the baseline scored"
            )
        elif net >= _FEWEST_MISSING_CASES and net > _MOST_MISSING_SHARE * scored:
            found.append(
                f"the challenger has no {score.name} for {missing:,} of the "
                f"{counted(scored, 'case')} that the baseline scored"
            )
    if not any(
        (grid.known(s.baseline) & grid.known(s.challenger)).any() for s in pairing.essential
    ):
        return found or ["no case is scored on both sides"]
    if blank := int((~_has_result(pairing, pairing.challenger).any(axis=0)).sum()):
        found.append(f"{counted(blank, 'challenger repeat')} scored no case")
    return found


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
    found: grid.Mask = side.failed == 1
    for score in pairing.essential:
        found |= ~np.isnan(side.score(score.name))
    return found
