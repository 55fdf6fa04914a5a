"""The score test on the suite, its slices and its resources, each family held to its share."""

from collections.abc import Sequence
from typing import Any

import attrs

from scopestore.comparison.runs.pairing import PairedMetric, Pairing
from scopestore.measures.figures import Notation, rounded
from scopestore.measures.holm import holm_levels
from scopestore.measures.paired_means import ScoreTest, score_test
from scopestore.measures.run_shifts import Shift
from scopestore.measures.slicing import Slice
from scopestore.records.comparison import Change, MetricResult, SliceResult

FALSE_ALARMS = 0.05
SUITE_SHARE, SLICE_SHARE, CASE_SHARE = 0.5, 0.25, 0.25


@attrs.frozen
class Contrast:
    """A measure's difference over the suite or one slice, and the level that it is held to."""

    measure: PairedMetric
    test: ScoreTest
    level: float
    slice: Slice | None = None

    @property
    def difference(self) -> float:
        difference = self.test.challenger - self.test.baseline
        return 0.0 if abs(difference) <= self._rounding_error else difference

    @property
    def noise(self) -> float:
        chance = 0.0 if self.measure.exact else self.test.noise(self.level)
        return max(chance, self.measure.least_effect)

    @property
    def real(self) -> bool:
        moved = abs(self.test.effect) > self.measure.least_effect + self._rounding_error
        return moved and (self.measure.exact or self.test.p <= self.level)

    @property
    def change(self) -> Change:
        if not self.real:
            return "none"
        if self.measure.better == "unknown":
            return "unknown"
        return "better" if (self.test.effect > 0) == (self.measure.better == "higher") else "worse"

    @property
    def notation(self) -> Notation:
        means = (self.test.baseline, self.test.challenger)
        visible = self.difference if self.real else self.noise
        return Notation.fitting(*means, percent=self.measure.pass_fail, visible=visible)

    @property
    def _rounding_error(self) -> float:
        return 1e-12 * max(abs(self.test.baseline), abs(self.test.challenger))


def suite_findings(pairing: Pairing) -> list[Contrast]:
    """Each score that both sides have, and the failure rate if any case failed."""
    failures = pairing.failures
    any_failed = (failures.baseline == 1).any() or (failures.challenger == 1).any()
    measures = [*pairing.scores, *([failures] if any_failed else [])]
    return family([finding_for(measure) for measure in measures], FALSE_ALARMS * SUITE_SHARE)


def slice_findings(suite: Sequence[Contrast], slices: Sequence[Slice]) -> list[Contrast]:
    """Each score with a known direction, on each slice."""
    findings = [
        finding_for(whole.measure, part, least_shift=whole.test.shift)
        for whole in suite
        if whole.measure.role == "score" and whole.measure.better != "unknown"
        for part in slices
    ]
    return family(findings, FALSE_ALARMS * SLICE_SHARE)


def resource_findings(pairing: Pairing) -> list[Contrast]:
    return family([finding_for(measure) for measure in pairing.resources], FALSE_ALARMS)


def metric_result(
    measure: PairedMetric, finding: Contrast | None, unit: str | None = None
) -> MetricResult:
    figures = _figures(finding) if finding else _NO_FIGURES
    return MetricResult(
        name=measure.name,
        role=measure.role,
        better=measure.better,
        primary=measure.primary,
        pass_fail=measure.pass_fail,
        tolerance=rounded(measure.tolerance),
        unit=unit,
        **figures,
    )


def slice_result(finding: Contrast) -> SliceResult:
    assert finding.slice
    part = finding.slice
    return SliceResult(
        name=finding.measure.name, slice=part.name, value=part.value, **_figures(finding)
    )


_NO_FIGURES: dict[str, Any] = {
    "cases": 0,
    "baseline": None,
    "challenger": None,
    "change": "unknown",
}


def _figures(finding: Contrast) -> dict[str, Any]:
    test = finding.test
    return {
        "cases": test.cases,
        "baseline": rounded(test.baseline),
        "challenger": rounded(test.challenger),
        "difference": rounded(finding.difference),
        "change": finding.change,
        "p": None if finding.measure.exact else rounded(test.p),
        "noise": rounded(finding.noise),
        "interval": test.interval and [rounded(end) for end in test.interval],
    }


def finding_for(
    measure: PairedMetric, part: Slice | None = None, least_shift: Shift | None = None
) -> Contrast | None:
    rows = part.rows if part else slice(None)
    test = score_test(
        measure.baseline[rows],
        measure.challenger[rows],
        tolerance=min(measure.float_noise, measure.tolerance),
        pass_fail=measure.pass_fail,
        least_shift=least_shift,
    )
    return Contrast(measure, test, FALSE_ALARMS, part) if test else None


def family(candidates: Sequence[Contrast | None], alpha: float) -> list[Contrast]:
    """Hold several tests to one level together."""
    findings = [finding for finding in candidates if finding]
    p_values = [found.test.p if found.test.case_variance else None for found in findings]
    levels = holm_levels(p_values, alpha)
    return [attrs.evolve(found, level=level) for found, level in zip(findings, levels, strict=True)]
