"""What a gate made of its candidates."""

from collections.abc import Sequence
from typing import Literal

import attrs

from scopestore.errors import BlockingRegression, IncompleteEvidence
from scopestore.records.base import Part, Record
from scopestore.records.comparison import DimensionChange, Settings
from scopestore.records.converter import NOT_STORED
from scopestore.records.gates import GateSection
from scopestore.records.slides import Slide

RuleStatus = Literal["holds", "fails", "unknown"]
Qualification = Literal["qualifies", "rejected", "unknown"]


@attrs.frozen(kw_only=True)
class Check(Part):
    """A rule on the whole suite, or on one `slice`.

    `detail` gives the figures in words, and `advice` what would settle an unknown result.
    """

    result: RuleStatus
    detail: str
    slice: str | None = None
    cases: int | None = None
    baseline: float | None = None
    candidate: float | None = None
    p: float | None = None
    noise: float | None = None  # Or the band.
    interval: list[float] | None = None
    advice: str | None = None


@attrs.frozen(kw_only=True)
class RuleResult(Part):
    """`left_out` are the slices with too few cases to be judged."""

    section: GateSection
    rule: str
    result: RuleStatus
    checks: list[Check]
    metric: str | None = None
    left_out: list[str] | None = None


@attrs.frozen(kw_only=True)
class CandidateResult(Part):
    """One candidate's result, rule by rule.

    `figures` are those that candidates are ranked by, where null is unknown. `dimensions` are those
    in which it differs from the baseline.
    """

    id: str
    result: Qualification
    rules: list[RuleResult]
    figures: dict[str, float | None]
    cases: int
    repeats: int
    rank: int | None = None
    estimated: list[str] | None = None
    dimensions: list[DimensionChange] | None = None


@attrs.frozen(kw_only=True)
class Selection(Record):
    """Each candidate rule by rule, in the order given, and the best that qualifies."""

    SCHEMA = "scopestore.selection/1"
    REQUIRED_RELATIONS = ("gate", "baseline", "candidate")
    RELATIONS = (*REQUIRED_RELATIONS, "history", "blocked")

    method: str
    settings: Settings
    provenance: str
    rank_by: list[str]
    candidates: list[CandidateResult]
    winner: str | None
    warnings: list[str]
    evaluations: int | None = None  # Configurations tried on the final-test data, these included.
    # What the caller called the baseline, and then each candidate.
    labels: Sequence[str] = attrs.field(default=(), eq=False, repr=False, metadata=NOT_STORED)
    # Of the baseline, without the cases that the winner mends.
    slide: Slide | None = attrs.field(default=None, eq=False, repr=False, metadata=NOT_STORED)

    def assert_ok(self) -> None:
        """Raise an AssertionError unless a candidate qualifies."""
        __tracebackhide__ = True
        if self.winner is None:
            if any(candidate.result == "unknown" for candidate in self.candidates):
                raise IncompleteEvidence("No candidate qualifies, and not all can be judged.")
            raise BlockingRegression("Every candidate is rejected.")
