"""Runs every test on two aligned sides, to give the grounds of a verdict."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from scopestore.comparison.runs import (
    cases,
    coverage,
    differences,
    doubts,
    predictions,
    preferences,
    track_records,
)
from scopestore.comparison.runs.pairing import PairedMetric, Pairing, pair
from scopestore.comparison.runs.ranks import new_faults
from scopestore.comparison.runs.reported import may_be_a_loss
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.measures import grid, worst_case
from scopestore.measures.grid import Mask
from scopestore.measures.slicing import Slicing
from scopestore.records.comparison import ReportedFigure, Settings
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ScoreRule
from scopestore.records.windows import History


@attrs.frozen
class AlignedRuns:
    """Both sides under one set of case ids, with all else that a verdict depends on."""

    baseline: RunSet
    challenger: RunSet
    rules: Mapping[str, ScoreRule]
    settings: Settings
    reported: Sequence[ReportedFigure]
    edited: Sequence[str]
    edited_passes: Sequence[str]
    history: History

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.baseline, self.challenger, self.rules, self.settings, self.history)

    @cached_property
    def slicing(self) -> Slicing:
        return self.pairing.slicing()

    def without(self, case_ids: Set[str]) -> Self:
        return attrs.evolve(
            self,
            baseline=_without(self.baseline, case_ids),
            challenger=_without(self.challenger, case_ids),
            edited=[case for case in self.edited if case not in case_ids],
            edited_passes=[case for case in self.edited_passes if case not in case_ids],
        )

    def weigh(self, untested: Mapping[str, Mask] | None = None) -> RunGrounds:
        """Test everything. `untested` has, by score, the cases whose values are left out."""
        pairing = self.pairing
        if untested:
            scores = [_masked(score, untested.get(score.name)) for score in pairing.scores]
            pairing = attrs.evolve(pairing, scores=scores)
        suite = differences.suite_contrasts(pairing)
        slices = differences.slice_contrasts(suite, self.slicing.proper)
        unconfirmed = doubts.unconfirmed_losses(suite)
        if preferences.are_preferences(pairing):
            unconfirmed = preferences.doubted(unconfirmed)
        # A steady baseline never has a fault by chance, however much the challenger wobbles.
        is_steady = self.settings.deterministic is None and all(
            run.deterministic for run in self.baseline.runs
        )
        faults = {}
        if pairing.deterministic or is_steady:
            faults = new_faults(self.baseline, self.challenger)
        falls = track_records.steady_falls(pairing)
        by_repeats = cases.case_tests(pairing, suite)
        by_history = track_records.steady_case_tests(pairing, falls, self.slicing.proper)
        lists = cases.also_regressed(cases.case_lists(pairing, self.edited), faults.keys())
        return RunGrounds(
            pairing=pairing,
            suite=suite,
            slices=slices,
            case_tests=[*by_repeats, *by_history],
            steady_falls=falls,
            dead_repeats=cases.dead_repeats(pairing),
            cases=cases.with_counted(lists, pairing, by_repeats),
            gaps=coverage.gaps(self.pairing, len(self.edited), self.settings.max_missing),
            untested_losses=list(filter(may_be_a_loss, self.reported)),
            new_faults=faults,
            unconfirmed_losses=unconfirmed,
            collapsed_classes=predictions.collapsed_classes(slices),
            undefined=doubts.undefined(pairing, suite),
            rescaled=doubts.rescaled(pairing),
            edited_passes=list(self.edited_passes),
            added_misses=cases.added_misses(pairing) if pairing.deterministic else [],
            max_regressed=self.settings.max_regressed,
        )


def _without(side: RunSet, case_ids: Set[str]) -> RunSet:
    runs = [
        attrs.evolve(run, cases=run.cases.where(lambda id: id not in case_ids)) for run in side.runs
    ]
    return attrs.evolve(side, runs=runs)


def _masked(score: PairedMetric, rows: Mask | None) -> PairedMetric:
    """Leave out some cases' values where both sides have one, so that none seems to be lost."""
    if rows is None:
        return score
    hidden = rows & grid.known(score.baseline) & grid.known(score.challenger)
    old, new = (worst_case.without(side, hidden) for side in score.sides)
    return attrs.evolve(
        score,
        baseline=np.where(hidden[:, None], np.nan, score.baseline),
        challenger=np.where(hidden[:, None], np.nan, score.challenger),
        sides=(old, new),
    )
