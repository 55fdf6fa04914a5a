"""What every report of a comparison of runs says, before any of it is laid out."""

import math
from collections.abc import Iterator
from functools import cached_property

import attrs

from scopestore.measures.figures import Notation, counted
from scopestore.records.cases import CLASS_SLICE
from scopestore.records.comparison import (
    Difference,
    MetricResult,
    ReportedFigure,
    RunComparison,
    Side,
    SliceResult,
    TaskFigure,
)
from scopestore.reports.columns import describe_columns
from scopestore.reports.comparison.frame import changed_dimensions
from scopestore.reports.comparison.predictions import ConfusionRow, confusion_rows, kind_in_words
from scopestore.reports.text import (
    ESTIMATE_NOTE,
    age,
    clipped,
    estimate_mark,
    named,
    provenance_mark,
)
from scopestore.reports.track_records import TrackLine, track_line


@attrs.frozen(kw_only=True)
class Line:
    """One row of figures. `lean` is the change in units of noise, positive where the mean rose."""

    label: str
    cases: str = ""
    old: str
    new: str
    change: str
    noise: str
    interval: tuple[str, ...] = ()  # Its two ends, if there is one.
    word: str = ""
    lean: float | None = None
    has_noise: bool = False
    is_resource: bool = False


@attrs.frozen
class CaseGroup:
    kind: str  # Also the class name of its tests in a JUnit report.
    ids: list[str]
    concerning: bool  # Whether a short report names its cases.
    moves: dict[str, str] = attrs.field(factory=dict)  # By id: what it scored before and after.

    @property
    def title(self) -> str:
        return self.kind.replace("-", " ")


@attrs.frozen
class RunView:
    comparison: RunComparison

    @cached_property
    def metrics(self) -> list[Line]:
        tested = (self.line(_label(metric), metric, metric) for metric in self.comparison.metrics)
        rates = [(score.baseline, score.challenger) for score in self._scores.values()]
        of_tasks = (
            _task_line(figure)
            for figure in self.comparison.task_figures or ()
            if figure.name != "success_rate" or (figure.baseline, figure.challenger) not in rates
        )
        return [*tested, *of_tasks, *map(_reported_line, self.comparison.reported)]

    @cached_property
    def slices(self) -> list[Line]:
        """The slices: real losses, real gains, then the rest, the worst for its noise first."""
        several = len({part.name for part in self.comparison.slices}) > 1
        ranked = []
        for part in self.comparison.slices:
            score = self._scores[part.name]
            label = f"{estimate_mark(score.estimated)}{part.label}"
            if self._is_recall(part):
                label += ": recall"
            elif several:
                label += f": {part.name}"
            line = self.line(label, part, score)
            merit = line.lean or 0
            if score.better == "lower":
                merit = -merit
            size = -abs(part.difference or 0)
            ranked.append(((["worse", "better", "none"].index(part.change), merit, size), line))
        return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]

    @cached_property
    def tracks(self) -> dict[str, TrackLine]:
        """The track records of regressed cases by id, the steady ones first."""
        several = sum(score.primary for score in self._scores.values()) > 1
        return {
            record.id: track_line(record, self._scores[record.name], name_the_score=several)
            for record in self.comparison.track_records or ()
        }

    @property
    def case_groups(self) -> list[CaseGroup]:
        cases = self.comparison.cases
        worst = [drop.id for drop in self.comparison.worst_cases]
        regressed = list(dict.fromkeys([*self.tracks, *worst, *cases.regressed]))
        new_errors = set(cases.newly_failed)
        old_errors = [case for case in cases.failed if case not in new_errors]
        groups = [
            CaseGroup("regressed", regressed, concerning=True, moves=self._drops()),
            CaseGroup("newly-errored", cases.newly_failed, concerning=True),
            CaseGroup("errored", old_errors, concerning=True),
            CaseGroup("missing", cases.removed, concerning=True),
            CaseGroup("unscored", cases.unscored, concerning=True),
            CaseGroup("edited", cases.edited, concerning=True),
            CaseGroup("improved", cases.improved, concerning=False),
            CaseGroup("flaky", cases.flaky, concerning=False),
            CaseGroup("added", cases.added, concerning=False),
        ]
        return [group for group in groups if group.ids]

    def ranks(self, *, moved_only: bool = True) -> list[tuple[str, str, str, str, str]]:
        """Return rows of case, required item, old rank, new rank and change; the worse first."""
        rows = []
        for rank in self.comparison.ranks or ():
            old, new = (position or math.inf for position in (rank.baseline, rank.challenger))
            word = _rank_change(old, new)
            if word or not moved_only:
                ends = (str(rank.baseline or "none"), str(rank.challenger or "none"))
                rows.append((rank.case, rank.item, *ends, word))
        return sorted(rows, key=lambda row: ["worse", "better", ""].index(row[-1]))

    @property
    def confusions(self) -> list[ConfusionRow]:
        return confusion_rows(self.comparison)

    @property
    def tally(self) -> str:
        counts = [f"{len(group.ids):,} {group.title}" for group in self.case_groups]
        text = ", ".join(counts) + self._added_scores()
        if not text and self.comparison.waived:
            return "none regressed or improved, but for what is waived"
        return text or "none regressed or improved"

    def facts(self) -> Iterator[tuple[str, str]]:
        """Yield what was compared, each fact with its label."""
        result, context = self.comparison, self.comparison.context
        since = [age(context.baseline_since)] if context.baseline_since else []
        yield "Old", self._side("baseline", result.baseline, context.baseline_label, *since)
        yield "New", self._side("challenger", result.challenger, context.challenger_label)
        yield from changed_dimensions(result)
        yield from self.background()

    def background(self) -> Iterator[tuple[str, str]]:
        """Yield the facts other than the sides and what changed, which HTML shows at the top."""
        result = self.comparison
        better = {name: score.better for name, score in self._scores.items()}
        if columns := {**(result.challenger.columns or {}), **(result.baseline.columns or {})}:
            yield "Columns", describe_columns(columns, better)
        if result.predictions:
            yield "Predicts", kind_in_words(result.predictions)
        if any(figure.estimated for figure in (*result.metrics, *(result.task_figures or ()))):
            yield "Note", ESTIMATE_NOTE

    @cached_property
    def _scores(self) -> dict[str, MetricResult]:
        return {metric.name: metric for metric in self.comparison.metrics if metric.role == "score"}

    def _is_recall(self, part: SliceResult) -> bool:
        is_of_a_class = self.comparison.predictions is not None and part.slice == CLASS_SLICE
        return is_of_a_class and part.name == "accuracy"

    def _side(self, relation: str, side: Side, label: str, *more: str) -> str:
        name = named(label, self.comparison.linked(relation)[0])
        return ", ".join([name, *side_facts(side, len(self.comparison.cases.edited)), *more])

    def _added_scores(self) -> str:
        """Return the scores of the added cases, in brackets to follow their count in the tally."""
        added = self.comparison.added_scores
        primary = [a for a in added if a.name in self._scores and self._scores[a.name].primary]
        figures = []
        for score in (primary or added)[:3]:
            percent = score.name in self._scores and self._scores[score.name].pass_fail
            notation = Notation.fitting(score.mean, percent=percent and 0 <= score.mean <= 1)
            figures.append(f"{clipped(score.name, 30)} {notation.value(score.mean)}")
        return f" ({', '.join(figures)} on those)" if figures else ""

    def _drops(self) -> dict[str, str]:
        """Return, by id, how each of the worst cases fell. Of several scores, say on which."""
        several = sum(score.primary for score in self._scores.values()) > 1
        moves = {}
        for drop in self.comparison.worst_cases:
            if not self._scores[drop.name].pass_fail:
                change = drop.challenger - drop.baseline
                notation = Notation.fitting(
                    drop.baseline, drop.challenger, percent=False, visible=change
                )
                figures = f"{notation.value(drop.baseline)} → {notation.value(drop.challenger)}"
                moves[drop.id] = f"{clipped(drop.name, 30)} {figures}" if several else figures
            elif several:
                moves[drop.id] = clipped(drop.name, 30)
        return moves | {case: track.words for case, track in self.tracks.items()}

    def line(self, label: str, result: Difference, metric: MetricResult) -> Line:
        real = result.change != "none" and result.noise is not None
        notation = Notation.fitting(
            result.baseline,
            result.challenger,
            percent=metric.pass_fail,
            visible=result.difference if real else result.noise,
        )
        interval = result.interval or []
        if metric.pass_fail:  # On a few cases, the t interval runs past what a rate can do.
            interval = [min(max(end, -1.0), 1.0) for end in interval]
        return Line(
            label=label,
            cases=f"{result.cases:,}",
            old=notation.value(result.baseline),
            new=notation.value(result.challenger),
            change="" if result.difference is None else notation.change(result.difference),
            noise=_noise_text(result.noise, notation, metric.pass_fail),
            interval=tuple(map(notation.change, interval)),
            word=_change_word(result, real),
            lean=_lean(result, real),
            has_noise=bool(result.noise),
            is_resource=metric.role == "resource",
        )


def side_facts(side: Side, edited: int) -> list[str]:
    """Describe a side. Its stored count of cases leaves out those that were edited."""
    size = counted(side.subset_of or side.cases + edited, "case")
    if side.subset_of:
        size = f"{side.cases:,} of {size}"
    if side.repeats > 1:
        size += f" x {side.repeats} repeats"
    facts = list(filter(None, [size, provenance_mark(side.provenance)]))
    if side.commit:
        facts.append(f"commit {side.commit[:10]}")
    return facts


def _rank_change(old: float, new: float) -> str:
    if new == old:
        return ""
    return "worse" if new > old else "better"


def _change_word(result: Difference, real: bool) -> str:
    if result.waived:
        return "waived"
    if result.change == "none":
        return ""
    if result.change == "unknown":
        return "changed" if real else ""
    return result.change


def _noise_text(noise: float | None, notation: Notation, pass_fail: bool) -> str:
    if not noise:
        return ""
    if pass_fail and noise > 1:  # More than a rate can change by.
        return "too few"
    return notation.noise(noise)


def _lean(result: Difference, real: bool) -> float | None:
    """Return the difference in units of noise: 1 or more in size only for a real change."""
    if result.difference is None or result.noise is None:
        return None
    if result.difference == 0:
        return 0.0
    if not result.noise:
        size = 2.0 if real else 0.0
    else:
        size = abs(result.difference) / result.noise
        # The mark must agree with the verdict, also where a dead repeat decided it.
        size = max(size, 1.0) if real else min(size, 0.99)
    return math.copysign(size, result.difference)


def _reported_line(figure: ReportedFigure) -> Line:
    change = figure.challenger - figure.baseline
    notation = Notation.fitting(figure.baseline, figure.challenger, percent=False, visible=change)
    return Line(
        label=figure.name,
        old=notation.value(figure.baseline),
        new=notation.value(figure.challenger),
        change=notation.change(change),
        noise="untested",
    )


def _task_line(figure: TaskFigure) -> Line:
    old, new = figure.baseline, figure.challenger
    notation = Notation.fitting(old, new, percent=figure.name == "success_rate")
    return Line(
        label=estimate_mark(figure.estimated) + figure.name,
        old=notation.value(old),
        new=notation.value(new),
        change="" if old is None or new is None else notation.change(new - old),
        noise="untested",
        is_resource=True,
    )


def _label(metric: MetricResult) -> str:
    unit = f" ({metric.unit})" if metric.unit else ""
    return estimate_mark(metric.estimated) + metric.name + unit
