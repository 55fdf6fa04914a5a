"""Pairs a candidate with the baseline, to give any metric of both on the whole or a slice."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from scopestore.comparison.runs import doubts, identity
from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.coverage import is_many
from scopestore.comparison.runs.differences import FALSE_ALARMS, Contrast, contrast_for
from scopestore.comparison.runs.pairing import PairedMetric, pair, paired_metric, settled
from scopestore.comparison.runs.rules import judging_rules
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.table import is_built_on
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.paired_bootstrap import resampled_test
from scopestore.measures.slicing import Slice, Slicing, slice_cases
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet
from scopestore.records.windows import History


class CandidatePairing:
    """One candidate and the baseline, case by case. `old` and `new` hold their figures."""

    def __init__(
        self, baseline: RunSet, candidate: RunSet, settings: Settings, history: History
    ) -> None:
        identity.refuse_unlike(baseline, candidate)
        self.settings = settings
        self.alignment = align(baseline, candidate, settings)
        baseline, self.candidate = self.alignment.baseline, self.alignment.challenger
        rules = judging_rules(baseline, self.candidate, settings.metrics or {})
        self.run_pairing = pair(baseline, self.candidate, rules, settings, history)
        rules |= {name: rule for name, rule in candidate.rules().items() if name not in rules}
        self.old = RunMetrics(self.run_pairing.baseline, rules, self.run_pairing.design)
        self.new = RunMetrics(self.run_pairing.challenger, rules, self.run_pairing.design)
        self._replaced: dict[str, tuple[MetricValues, MetricValues]] = {}

    def with_values(self, metric: str, old: MetricValues, new: MetricValues) -> Self:
        """Return a pairing of the same cases and slices, in which one metric has other values."""
        other = copy.copy(self)
        other._replaced = {metric: (old, new)}
        return other

    @cached_property
    def slicing(self) -> Slicing:
        """The slices by the baseline's labels, then any others that the runs agree on.

        Using the baseline's labels means that dropping or relabelling a case escapes no slice.
        """
        old = self.run_pairing.baseline
        own = slice_cases(old.runs, self.run_pairing.row_of, old.present)
        names = {part.name for part in own.slices}
        added = [part for part in self._agreed.slices if part.name not in names]
        return Slicing(own.slices + added, self._agreed.disputed, own.cases)

    @cached_property
    def rescaled(self) -> list[str]:
        return [score.name for score in doubts.rescaled(self.run_pairing)]

    @cached_property
    def _agreed(self) -> Slicing:
        return self.run_pairing.slicing()

    def is_relabelled(self, part: Slice) -> bool:
        """Return whether the candidate gives many of a slice's cases another label."""
        kept = sum(
            len(agreed.rows)
            for agreed in self._agreed.slices
            if agreed.name == part.name and agreed.value == part.value
        )
        paired = int(self.run_pairing.paired[part.rows].sum())
        return is_many(paired - kept, paired)

    def coverage(self, score: str, part: Slice | None = None) -> tuple[int, int]:
        """Return how many cases' worth of a score the candidate has, and how many it should have.

        A case that is scored in one repeat of three counts as a third.
        """
        rows = part.rows if part else slice(None)
        before, after = (
            (side[score].filled.sum(axis=1) / (~layout.replayed).sum(axis=1))[rows]
            for side, layout in (
                (self.old, self.run_pairing.baseline),
                (self.new, self.run_pairing.challenger),
            )
        )
        if not self.old[score].known:
            before = self.run_pairing.baseline.present[rows].astype(float)
        due = before > 0
        share = after[due].sum() / before.sum() if due.any() else 0.0
        return min(int((after[due] > 0).sum()), round(share * due.sum())), int(due.sum())

    def own(self, metric: str, part: Slice | None) -> tuple[MetricValues, MetricValues]:
        """Return a metric of the baseline and of the candidate, each over its own cases."""
        old, new = self._replaced.get(metric) or (self.old[metric], self.new[metric])
        return (old.on(part.rows), new.on(part.rows)) if part else (old, new)

    def shared(self, metric: str, part: Slice | None) -> tuple[MetricValues, MetricValues]:
        """Return a metric of both sides over the cases where both have, or should have, a value."""
        old, new = self.own(metric, part)
        before, after = ((side.filled if side.is_score else side.due) for side in (old, new))
        rows = np.flatnonzero(before.any(axis=1) & after.any(axis=1))
        return old.on(rows), new.on(rows)

    def contrasts(self, metric: str, parts: list[Slice | None]) -> Iterator[Contrast | None]:
        """Yield the test of each part, not yet corrected for the others, or None if it has none."""
        paired = self.paired_metric(metric)
        if self.old[metric].is_mean or paired.is_pooled:
            whole = contrast_for(paired)
            for part in parts:
                if whole and part:
                    yield contrast_for(paired, part, whole.test.shift)
                else:
                    yield whole
        else:
            for part in parts:
                test = resampled_test(*self.shared(metric, part))
                yield Contrast(paired, test, FALSE_ALARMS, part) if test else None

    def paired_metric(self, metric: str) -> PairedMetric:
        """Return a metric's values on both sides, with repeats that are copies merged."""
        old, new = self.own(metric, None)
        for known in (*self.run_pairing.scores, self.run_pairing.failures):
            if known.name == old.name and metric in self._replaced:
                other = paired_metric(known.role, old, new)
                other = attrs.evolve(
                    other, given_tolerance=known.given_tolerance, track=known.track
                )
                return settled(other, known.exact)
            if known.name == old.name:
                return known
        is_exact = self.run_pairing.deterministic and not is_built_on(metric, "latency_ms")
        return settled(paired_metric("score" if old.is_score else "resource", old, new), is_exact)
