"""A verdict and its grounds."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import attrs

from scopestore.canonical import short_id
from scopestore.errors import BlockingRegression, IncompleteEvidence
from scopestore.records.assessments import Assessment
from scopestore.records.base import Part, Record, Sealed
from scopestore.records.converter import NOT_STORED
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ColumnReading, Direction, Metric, Predictions
from scopestore.records.slides import Slide
from scopestore.records.waivers import Waived, Waiver

if TYPE_CHECKING:
    from scopestore.records.result_tables import ResultTable
    from scopestore.store import StoreLike

Verdict = Literal["new-better", "old-better", "tie", "needs-review"]
Change = Literal["better", "worse", "none", "unknown"]
PairBy = Literal["id"]
FailOn = Literal["regression", "needs-review"]
Role = Literal["score", "failure", "resource"]


@attrs.frozen(kw_only=True)
class Settings(Part):
    """What the caller overrode. With the two sides, it is all that a comparison depends on."""

    deterministic: bool | None = None
    metrics: dict[str, Metric] | None = None
    subset: bool | None = None
    pair_by: PairBy | None = None
    max_missing: float | None = None
    max_regressed: int | None = None
    waivers: list[Waiver] | None = None


@attrs.frozen(kw_only=True)
class Difference(Part):
    """Two means over the cases that both sides scored, and whether they really differ."""

    name: str
    cases: int
    baseline: float | None
    challenger: float | None
    change: Change
    difference: float | None = None
    p: float | None = None
    noise: float | None = None
    interval: list[float] | None = None
    waived: bool | None = None  # It is worse, and the verdict does not count that.


@attrs.frozen(kw_only=True)
class MetricResult(Difference):
    """A score, the failure rate, or a resource such as cost, over the whole suite."""

    role: Role
    better: Direction
    primary: bool
    pass_fail: bool
    tolerance: float
    unit: str | None = None
    estimated: bool | None = None


@attrs.frozen(kw_only=True)
class SliceResult(Difference):
    """One score over the cases whose `slice` has `value`."""

    slice: str
    value: str

    @property
    def label(self) -> str:
        """The slice as reports and waivers name it, such as `language=de`."""
        return f"{self.slice}={self.value}"


@attrs.frozen(kw_only=True)
class CaseTest(Part):
    """Whether more cases regressed on a score than chance explains."""

    name: str
    regressed: int
    real: bool
    expected: float | None = None
    p: float | None = None
    of_clusters: bool | None = None  # It counts clusters, and not their cases.
    earlier_runs: int | None = None  # It counts only the cases that were steady in so many runs.
    slice: str | None = None


@attrs.frozen(kw_only=True)
class CaseDrop(Part):
    """One of the cases that regressed most."""

    id: str
    name: str
    baseline: float
    challenger: float


@attrs.frozen(kw_only=True)
class TrackRecord(Part):
    """A regressed case in the promoted runs, oldest first, and now. Null is unknown."""

    id: str
    name: str
    earlier: list[float | None]
    challenger: float
    steady: bool


@attrs.frozen(kw_only=True)
class CaseLists(Part):
    """Case ids by what happened to them. `newly_failed` is the part of `failed` that is new."""

    regressed: list[str]
    improved: list[str]
    flaky: list[str]
    failed: list[str]
    newly_failed: list[str]
    unscored: list[str]
    added: list[str]
    removed: list[str]
    edited: list[str]  # Their input changed, so they are not compared.


@attrs.frozen(kw_only=True)
class AddedScore(Part):
    """A score's mean over the cases that only the challenger has."""

    name: str
    cases: int
    mean: float


@attrs.frozen(kw_only=True)
class ReportedFigure(Part):
    """A tool's total that is not a mean over cases, so it has no noise and no interval."""

    name: str
    baseline: float
    challenger: float
    better: Direction
    primary: bool


@attrs.frozen(kw_only=True)
class TaskFigure(Part):
    """The success rate, or what a correct task took. Null is unknown."""

    name: str
    baseline: float | None
    challenger: float | None
    estimated: bool | None = None


@attrs.frozen(kw_only=True)
class RankChange(Part):
    """A required item's 1-based position on each side, at its worst repeat. Null is not found."""

    case: str
    item: str
    baseline: int | None
    challenger: int | None


@attrs.frozen(kw_only=True)
class Confusion(Part):
    """How many cases of one class each side took for another, as a mean over its repeats."""

    label: str
    predicted: str
    baseline: float
    challenger: float


@attrs.frozen(kw_only=True)
class DimensionChange(Part):
    """One dimension's value on each side; null where that side does not give it."""

    name: str
    baseline: Any
    challenger: Any


@attrs.frozen(kw_only=True)
class Side(Part):
    """The baseline or the challenger in brief. Repeats that agree are not `counted_repeats`."""

    cases: int
    repeats: int
    counted_repeats: int
    provenance: str
    commit: str | None = None
    subset_of: int | None = None  # How many cases it has in all, where only some were compared.
    columns: dict[str, ColumnReading] | None = None


@attrs.frozen
class Context:
    """Where and when a comparison was asked for: shown in reports, but no part of its id."""

    baseline_label: str = ""
    challenger_label: str = ""
    profile_label: str = ""
    baseline_since: datetime | None = None
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    slide: Slide | None = None  # Of the baseline, without the cases that the challenger mends.
    stored: bool = False
    store_path: Path | None = None  # Of the store that it was made with, which has the text.
    with_text: bool = True  # Whether a report may show the text of cases.
    fail_on: FailOn | None = None
    # What would let a failed comparison pass, and whether the policy is in a pyproject.toml.
    suggested_waivers: Sequence[Waiver] = ()
    policy_in_pyproject: bool = False
    # What was compared. A comparison that is read from a store has none of it.
    baseline: Loaded[RunSet | Assessment] | None = attrs.field(default=None, repr=False)
    challenger: Loaded[RunSet | Assessment] | None = attrs.field(default=None, repr=False)
    profile: Loaded[Profile] | None = attrs.field(default=None, repr=False)
    seeds: Sequence[Loaded[RegressionSeed]] = attrs.field(default=(), repr=False)
    window_records: Sequence[Sealed] = attrs.field(default=(), repr=False)  # From an export.

    @property
    def loaded(self) -> list[Loaded[RunSet | Record]]:
        """Everything that the comparison was worked out from."""
        parts = (self.baseline, self.challenger, self.profile, *self.seeds)
        return [part for part in parts if part is not None]


@attrs.frozen(kw_only=True, repr=False)
class Comparison(Record):
    """A verdict on a challenger, and its reasons. Each kind of evidence adds its own grounds."""

    SCHEMA = "scopestore.comparison/1"
    RELATIONS = ("baseline", "challenger", "profile", "seed", "history", "blocked")

    method: str
    verdict: Verdict
    blocking: bool
    incomplete: bool
    reasons: list[str]
    warnings: list[str]
    notes: list[str]
    dimensions_changed: list[str]
    dimensions: list[DimensionChange]
    context: Context = attrs.field(default=Context(), eq=False, repr=False, metadata=NOT_STORED)

    @property
    def passed(self) -> bool:
        """Whether a check is green, and automation may promote the challenger."""
        if self.blocking or self.incomplete or self.verdict == "old-better":
            return False
        return self.verdict != "needs-review" or self.context.fail_on != "needs-review"

    def assert_ok(self) -> None:
        """Raise an AssertionError unless the comparison passed.

        Raises:
            BlockingRegression: There is a real loss.
            IncompleteEvidence: The evidence cannot tell, or the verdict is needs-review and the
                comparison was made to fail on that.
        """
        __tracebackhide__ = True  # pytest then points at the caller's line.
        reasons = " ".join(self.reasons)
        if self.blocking or self.verdict == "old-better":
            raise BlockingRegression(f"Blocking regression. {reasons}")
        if self.incomplete:
            raise IncompleteEvidence(f"Incomplete evidence. {reasons}")
        if not self.passed:
            raise IncompleteEvidence(f"Needs review. {reasons}")

    def table(self, *, store: "StoreLike | None" = None) -> "ResultTable":
        """Return a row for each case, with both sides and its `change`.

        A comparison of assessments has a row for each node that changed.

        Args:
            store: A store, or the path of its folder. It supplies the runs and the text of a
                comparison that was read from it. By default, the one that it was made with.

        Raises:
            NotFound: The runs are not at hand or in the store, or were redacted.
            InvalidInput: The table is too large.
        """
        from scopestore.workflows.compare.change_tables import change_table

        return change_table(self, store)

    def __repr__(self) -> str:
        words = [
            self.verdict,
            *(flag for flag in ("blocking", "incomplete") if getattr(self, flag)),
        ]
        return f"<{type(self).__name__} {short_id(self.id)}: {', '.join(words)}>"

    def _repr_html_(self) -> str:
        from scopestore.reports.notebook import comparison_html

        return comparison_html(self)


@attrs.frozen(kw_only=True, repr=False)
class RunComparison(Comparison):
    """Whether new runs beat the old, where they are worse, and whether that is noise."""

    REQUIRED_RELATIONS = ("baseline", "challenger")

    settings: Settings
    deterministic: bool
    baseline: Side
    challenger: Side
    metrics: list[MetricResult]
    slices: list[SliceResult]
    case_tests: list[CaseTest]
    cases: CaseLists
    worst_cases: list[CaseDrop]
    added_scores: list[AddedScore]
    reported: list[ReportedFigure]
    task_figures: list[TaskFigure] | None = None
    ranks: list[RankChange] | None = None
    waived: list[Waived] | None = None
    predictions: Predictions | None = None
    confusions: list[Confusion] | None = None
    track_records: list[TrackRecord] | None = None
