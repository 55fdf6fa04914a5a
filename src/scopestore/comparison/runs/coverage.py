"""Checks whether the challenger has enough results to pass."""

from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

from scopestore.comparison.runs.pairing import PairedMetric, Pairing
from scopestore.measures import grid
from scopestore.measures.figures import counted

_MOST_MISSING_SHARE = 0.05
_MOST_MISSING_IN_A_REPEAT = 0.25
_FEWEST_MISSING_CASES = 4

GapKind = Literal[
    "empty-shard",
    "partial",
    "missing-shard",
    "edited-inputs",
    "edited-case-set",
    "no-scores",
    "missing-scores",
    "cases-not-run",
    "no-overlap",
    "thin-repeat",
]


@attrs.frozen
class Gap:
    """One reason why the challenger's results are incomplete."""

    kind: GapKind
    score: str = ""
    cases: int = 0
    baseline_cases: int = 0

    def in_words(self, side: str, subset_option: str) -> str:
        """Return the gap as a clause, to be stored in a comparison or a selection.

        `side` is the caller's word for the challenger, and `subset_option` is its setting that
        accepts a run of only some cases.
        """
        cases = counted(self.cases, "case")
        match self.kind:
            case "empty-shard":
                return f"a shard of the {side} left no results"
            case "partial":
                return f"the {side} is marked as partial"
            case "missing-shard":
                return f"the {side} has {cases} fewer, as if a shard were missing"
            case "edited-inputs":
                advice = "if only their wording changed, add --pair-by id"
                return f"{cases} have another input now; {advice}"
            case "edited-case-set":
                return f"{cases} have another input now; record the baseline again"
            case "no-scores":
                return f"the {side} has no {self.score} for any case that the baseline scored"
            case "missing-scores":
                return self._missing_scores(side)
            case "cases-not-run":
                return f"{self._missing_scores(side)} (for a smoke run, add {subset_option})"
            case "no-overlap":
                return "no case is scored on both sides"
            case "thin-repeat":
                return (
                    f"a {side} repeat has {self.score} for only {cases}, "
                    f"where each baseline run has it for {self.baseline_cases:,} or more"
                )

    def _missing_scores(self, side: str) -> str:
        return (
            f"the {side} has no {self.score} for {self.cases:,} of the "
            f"{counted(self.baseline_cases, 'case')} that the baseline scored"
        )


def gaps(pairing: Pairing, edited: int) -> list[Gap]:
    """Return the reasons why the evidence is incomplete, or none if it is complete."""
    found = list(unfinished(pairing))
    if is_many(edited, edited + int(pairing.baseline.present.sum())):
        is_versioned = pairing.baseline.runs[0].linked("case-set")
        found.append(Gap("edited-case-set" if is_versioned else "edited-inputs", cases=edited))
    for score in pairing.essential:
        if gap := _score_gap(pairing, score):
            found.append(gap)
    if found:
        return found
    if not any(map(_has_overlap, pairing.essential)):
        return [Gap("no-overlap")]
    return list(thin_repeat(pairing))


def is_many(cases: int, of: int) -> bool:
    """Return whether this many missing cases matter, both in number and as a share."""
    return cases >= _FEWEST_MISSING_CASES and cases > _MOST_MISSING_SHARE * of


def _score_gap(pairing: Pairing, score: PairedMetric) -> Gap | None:
    before, after = grid.known(score.baseline), grid.known(score.challenger)
    scored, missing = int(before.sum()), int((before & ~after).sum())
    if scored and missing == scored:
        return Gap("no-scores", score.name)
    newly_scored = int((after & ~before).sum())
    if not is_many(missing - newly_scored, scored):
        return None
    absent = int((pairing.baseline.present & ~pairing.challenger.present).sum())
    may_be_smoke_run = absent >= missing and not any(unfinished(pairing))
    kind: GapKind = "cases-not-run" if may_be_smoke_run else "missing-scores"
    return Gap(kind, score.name, cases=missing, baseline_cases=scored)


def _has_overlap(score: PairedMetric) -> bool:
    return bool((grid.known(score.baseline) & grid.known(score.challenger)).any())


def unfinished(pairing: Pairing) -> Iterator[Gap]:
    """Yield a gap if the challenger is marked as partial, or seems to have lost a shard."""
    runs = pairing.challenger.runs
    shards = [size for run in runs if run.source for size in run.source.shards or ()]
    # One dead job of fifty takes too few cases with it for the share of missing cases to show.
    lost = int(pairing.baseline.present.sum() - pairing.challenger.present.sum())
    if 0 in shards:
        yield Gap("empty-shard")
    elif any(run.partial for run in runs):
        yield Gap("partial")
    elif shards and lost >= min(shards) / 2:
        yield Gap("missing-shard", cases=lost)


def thin_repeat(pairing: Pairing) -> Iterator[Gap]:
    """Yield a gap for each score that one challenger repeat lacks for many cases.

    An outage in some repeats leaves every case scored, and looks like a whole-run shift.
    """
    if len(pairing.challenger.runs) == 1:
        return
    for score in pairing.essential:
        usual, fewest = (
            int((grid.counts(side.score(score.name).T) + side.replayed.sum(axis=0)).min())
            for side in (pairing.baseline, pairing.challenger)
        )
        lacking = usual - fewest
        is_large_share = lacking > _MOST_MISSING_IN_A_REPEAT * usual
        if is_large_share and lacking >= min(_FEWEST_MISSING_CASES, usual):
            yield Gap("thin-repeat", score.name, cases=fewest, baseline_cases=usual)


def uneven_repeats(pairing: Pairing) -> Iterator[str]:
    """Yield warnings for a repeat that lacks many of the results that others of its side have."""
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
    """Return where there is a score or an error, by case and repeat, before copies are merged."""
    found: grid.Mask = (side.failed == 1) | side.replayed
    for score in pairing.essential:
        found |= ~np.isnan(side.score(score.name))
    return found
