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
_FEWEST_UNSCORED_CASES = 2  # One case may end in an error by chance, in a suite of any size.

GapKind = Literal[
    "empty-shard",
    "partial",
    "missing-shard",
    "edited-inputs",
    "edited-case-set",
    "no-scores",
    "missing-scores",
    "cases-not-run",
    "absent",
    "no-overlap",
    "little-overlap",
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
                return f"the {side} lacks {cases}, as if a shard were missing"
            case "edited-inputs" | "edited-case-set":
                return self._edited()
            case "no-scores":
                return f"the {side} has no {self.score} for any case that the baseline scored"
            case "missing-scores":
                return self._missing_scores(side)
            case "cases-not-run":
                return f"{self._missing_scores(side)} (for a smoke run, add {subset_option})"
            case "absent":
                return f"the {side} lacks {self.cases:,} of the baseline's {self._of_all}"
            case "little-overlap":
                return f"the sides share {self._of_all}, and both scored only {self.cases:,}"
            case "no-overlap":
                return "no case is scored on both sides"
            case "thin-repeat":
                return (
                    f"a {side} repeat has {self.score} for only {cases}, "
                    f"where each baseline run has it for {self.baseline_cases:,} or more"
                )

    @property
    def advice(self) -> str:
        """What the caller of a comparison can do about it, as a sentence."""
        if self.kind in ("empty-shard", "partial", "missing-shard", "thin-repeat"):
            return "Run what is missing again."
        if self.kind == "no-scores":
            return "Run it again. If that score is retired, name the others with --primary."
        if self.kind in ("no-overlap", "little-overlap"):
            return "Run the side that lacks scores again. If that is the baseline, replace it."
        if self.kind in ("edited-inputs", "edited-case-set"):
            return "If the edits are meant, waive those cases."
        return "Run those cases again, or waive them if they are retired or flaky."

    @property
    def _of_all(self) -> str:
        return counted(self.baseline_cases, "case")

    def _edited(self) -> str:
        edited = (
            f"{counted(self.cases, 'case')} {'has' if self.cases == 1 else 'have'} another input"
        )
        if self.kind == "edited-case-set":
            return f"{edited} now; record the baseline again"
        return f"{edited} now; if only their wording changed, add --pair-by id"

    def _missing_scores(self, side: str) -> str:
        return (
            f"the {side} has no {self.score} for {self.cases:,} of the "
            f"{counted(self.baseline_cases, 'case')} that the baseline scored"
        )


def gaps(pairing: Pairing, edited: int, max_missing: float | None = None) -> list[Gap]:
    """Return the reasons why the evidence is incomplete, or none if it is complete.

    `max_missing` is the share of the baseline's cases that may be lost, or from 1 up their number.
    """
    found = list(unfinished(pairing))
    cases = edited + int(pairing.baseline.present.sum())
    if _exceeds(edited, cases, max_missing):
        is_versioned = pairing.baseline.runs[0].linked("case-set")
        found.append(Gap("edited-case-set" if is_versioned else "edited-inputs", cases=edited))
    for score in pairing.essential:
        if gap := _score_gap(pairing, score, max_missing):
            found.append(gap)
    if found:
        return found
    # Added cases make up for none that are gone, since nothing is known of them.
    absent = edited + int((pairing.baseline.present & ~pairing.challenger.present).sum())
    if _exceeds(absent, cases, max_missing):
        return [Gap("absent", cases=absent, baseline_cases=cases)]
    shared, scored = int(pairing.paired.sum()), _scored_on_both(pairing)
    if not scored:
        return [Gap("no-overlap")]
    if 2 * scored < shared:
        return [Gap("little-overlap", cases=scored, baseline_cases=shared)]
    return list(thin_repeat(pairing))


def is_many(cases: int, of: int) -> bool:
    """Return whether this many missing cases matter, both in number and as a share."""
    return cases >= _FEWEST_MISSING_CASES and cases > _MOST_MISSING_SHARE * of


def _exceeds(cases: int, of: int, max_missing: float | None) -> bool:
    limit = _MOST_MISSING_SHARE if max_missing is None else max_missing
    return cases > (limit if limit >= 1 else limit * of + 1e-9)


def _score_gap(pairing: Pairing, score: PairedMetric, max_missing: float | None) -> Gap | None:
    before, after = grid.known(score.baseline), grid.known(score.challenger)
    scored, missing = int(before.sum()), int((before & ~after).sum())
    if scored and missing == scored:
        return Gap("no-scores", score.name)
    absent = int((before & ~pairing.challenger.present).sum())
    # Errors come and go at random, so those that went make up for those that came.
    recovered = int((after & ~before & pairing.baseline.present).sum())
    lost = absent + max(missing - absent - recovered, 0)
    if max_missing is None and lost < _FEWEST_UNSCORED_CASES:
        return None
    if not _exceeds(lost, scored, max_missing):
        return None
    may_be_smoke_run = absent == missing and not any(unfinished(pairing))
    kind: GapKind = "cases-not-run" if may_be_smoke_run else "missing-scores"
    return Gap(kind, score.name, cases=missing, baseline_cases=scored)


def _scored_on_both(pairing: Pairing) -> int:
    """Return how many cases have some essential score on both sides."""
    scored = np.zeros(len(pairing.row_of), dtype=bool)
    for score in pairing.essential:
        scored |= grid.known(score.baseline) & grid.known(score.challenger)
    return int(scored.sum())


def unfinished(pairing: Pairing) -> Iterator[Gap]:
    """Yield a gap if the challenger is marked as partial, or seems to have lost a shard."""
    runs = pairing.challenger.runs
    shards = [size for run in runs if run.source for size in run.source.shards or ()]
    # One dead job of fifty takes too few cases with it for the share of missing cases to show.
    lost = int((pairing.baseline.present & ~pairing.challenger.present).sum())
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
            int((own.filled | side.replayed).sum(axis=0).min())
            for own, side in zip(score.sides, (pairing.baseline, pairing.challenger), strict=True)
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
        found |= score.sides[side is pairing.challenger].filled
    return found
