"""Runs the score test on the suite, its slices and its resources.

Each of these families of tests is held to its own share of the false alarms.
"""

from collections.abc import Sequence
from typing import Any

import attrs

from scopestore.comparison.runs.pairing import PairedMetric, Pairing
from scopestore.measures import grid
from scopestore.measures.figures import Notation, roughly, rounded
from scopestore.measures.grid import Counts
from scopestore.measures.holm import holm_levels
from scopestore.measures.intervals import Interval, around_equal_differences
from scopestore.measures.paired_formulas import formula_test
from scopestore.measures.paired_means import ScoreTest, score_test
from scopestore.measures.run_shifts import Shift
from scopestore.measures.slicing import Slice
from scopestore.records.comparison import Change, MetricResult, SliceResult

FALSE_ALARMS = 0.05
SUITE_SHARE, SLICE_SHARE, CASE_SHARE = 0.5, 0.25, 0.25


@attrs.frozen
class Contrast:
    """A metric's difference over the suite or one slice, and the level that it is held to."""

    metric: PairedMetric
    test: ScoreTest
    level: float
    slice: Slice | None = None

    @property
    def difference(self) -> float:
        difference = self.test.challenger - self.test.baseline
        return 0.0 if abs(difference) <= self._rounding_error else difference

    @property
    def loss(self) -> float:
        """How much worse the challenger's figure is; negative for a gain."""
        return self.difference if self.metric.better == "lower" else -self.difference

    @property
    def noise(self) -> float:
        if self.metric.exact:
            return self.metric.least_effect
        chance = self.test.noise(self.level)
        if self.test.beyond_mean * self.difference > 0:
            chance += abs(self.test.beyond_mean)
        return max(chance, self.metric.least_effect)

    @property
    def interval(self) -> Interval | None:
        """The 95% interval across cases: what to expect on new cases like these."""
        interval = self.test.interval
        if interval and self.metric.pass_fail and interval[1] - interval[0] < 1e-12:
            return around_equal_differences(self.difference, self.test.units)
        return interval

    @property
    def real(self) -> bool:
        moved = abs(self._effect) > self.metric.least_effect + self._rounding_error
        return moved and (self.metric.exact or self.test.p <= self.level)

    @property
    def change(self) -> Change:
        if not self.real:
            return "none"
        if self.metric.better == "unknown":
            return "unknown"
        return "better" if (self._effect > 0) == (self.metric.better == "higher") else "worse"

    @property
    def notation(self) -> Notation:
        means = (self.test.baseline, self.test.challenger)
        visible = self.difference if self.real else self.noise
        return Notation.fitting(*means, percent=self.metric.pass_fail, visible=visible)

    @property
    def _effect(self) -> float:
        return self.test.effect + self.test.beyond_mean

    @property
    def _rounding_error(self) -> float:
        return 1e-12 * max(abs(self.test.baseline), abs(self.test.challenger))


def suite_contrasts(pairing: Pairing) -> list[Contrast]:
    """Test each score that both sides have, and the failure rate if any case failed."""
    failures = pairing.failures
    any_failed = (failures.baseline == 1).any() or (failures.challenger == 1).any()
    metrics = list(pairing.scores)
    if any_failed:
        metrics.append(failures)
    return family([contrast_for(metric) for metric in metrics], FALSE_ALARMS * SUITE_SHARE)


def slice_contrasts(suite: Sequence[Contrast], slices: Sequence[Slice]) -> list[Contrast]:
    """Test each score with a known direction, on each slice."""
    contrasts = [
        contrast_for(whole.metric, part, least_shift=whole.test.shift)
        for whole in suite
        if whole.metric.role == "score" and whole.metric.better != "unknown"
        for part in slices
        if whole.metric.sides[0].applies_to(part)
    ]
    return family(contrasts, FALSE_ALARMS * SLICE_SHARE)


def resource_contrasts(pairing: Pairing) -> list[Contrast]:
    return family([contrast_for(metric) for metric in pairing.resources], FALSE_ALARMS)


def metric_result(
    metric: PairedMetric, contrast: Contrast | None, unit: str | None = None
) -> MetricResult:
    figures = _figures(contrast) if contrast else _NO_FIGURES
    return MetricResult(
        name=metric.name,
        role=metric.role,
        better=metric.better,
        primary=metric.primary,
        pass_fail=metric.pass_fail,
        tolerance=rounded(metric.tolerance),
        unit=unit,
        **figures,
    )


def slice_result(contrast: Contrast) -> SliceResult:
    assert contrast.slice
    part = contrast.slice
    return SliceResult(
        name=contrast.metric.name, slice=part.name, value=part.value, **_figures(contrast)
    )


_NO_FIGURES: dict[str, Any] = {
    "cases": 0,
    "baseline": None,
    "challenger": None,
    "change": "unknown",
}


def _figures(contrast: Contrast) -> dict[str, Any]:
    test, metric, interval = contrast.test, contrast.metric, contrast.interval
    stored = roughly if metric.by_swaps or not metric.design.is_plain else rounded
    return {
        "cases": test.cases,
        "baseline": rounded(test.baseline),
        "challenger": rounded(test.challenger),
        "difference": rounded(contrast.difference),
        "change": contrast.change,
        "p": None if metric.exact else stored(test.p),
        "noise": stored(contrast.noise),
        "interval": interval and [stored(end) for end in interval],
    }


def contrast_for(
    metric: PairedMetric, part: Slice | None = None, least_shift: Shift | None = None
) -> Contrast | None:
    """Test a metric on the suite or a slice. Return None if no case has it on both sides."""
    rows = part.rows if part else slice(None)
    if least_shift is None and metric.track:
        least_shift = metric.track.shift
    if metric.is_pooled:
        old, new = (side.on(rows) for side in metric.sides)
        test = formula_test(old, new, metric.independent, least_shift)
    else:
        test = _mean_test(metric, rows, least_shift)
    return Contrast(metric, test, FALSE_ALARMS, part) if test else None


def _mean_test(
    metric: PairedMetric, rows: Counts | slice, least_shift: Shift | None
) -> ScoreTest | None:
    baseline, challenger = metric.baseline[rows], metric.challenger[rows]
    test = score_test(
        baseline,
        challenger,
        tolerance=min(metric.float_noise, metric.tolerance),
        pass_fail=metric.pass_fail,
        least_shift=least_shift,
        design=metric.design.on(rows),
        by_swaps=metric.by_swaps,
    )
    if test and metric.independent:
        paired = grid.known(baseline) & grid.known(challenger)
        old, new = (side.on(rows).on(paired).over_known for side in metric.sides)
        if old is not None and new is not None:
            return attrs.evolve(test, baseline=old, challenger=new)
    return test


def family(tested: Sequence[Contrast | None], alpha: float) -> list[Contrast]:
    """Return the contrasts with levels that keep their joint false alarms within `alpha`."""
    contrasts = [contrast for contrast in tested if contrast]
    p_values = [one.test.p if one.test.case_variance else None for one in contrasts]
    levels = holm_levels(p_values, alpha)
    return [attrs.evolve(one, level=level) for one, level in zip(contrasts, levels, strict=True)]
