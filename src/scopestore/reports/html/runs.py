"""What the view of two runs shows: differences by score and slice, and the cases."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import attrs

from scopestore.measures.figures import Notation
from scopestore.records.cases import label_values
from scopestore.records.comparison import Difference, MetricResult, SliceResult
from scopestore.reports import case as case_report
from scopestore.reports.comparison.view import Line, RunView, side_facts
from scopestore.reports.html import charts
from scopestore.reports.html.diffs import Marked, marked
from scopestore.reports.text import age, clipped
from scopestore.workflows.compare.case_pairs import Attempt, CasePair, CasePairs

ALL = "all"

_OPEN_SLICES, _MOST_SLICES, _MOST_REPEATS, _SCORES_IN_BRIEF = 6, 600, 20, 3


@attrs.frozen
class Plotted:
    line: Line
    whisker: charts.Whisker | None


@attrs.frozen
class ScoreBlock:
    """A score and its slices, worst first, on one axis that reaches `extent` either way."""

    whole: Plotted
    extent: str = ""
    slices: Sequence[Plotted] = ()
    folded: Sequence[Plotted] = ()
    left_out: int = 0


@attrs.frozen
class TextRow:
    """One text of a case. `new` is None where both sides have the same."""

    name: str
    repeat: str
    old: Marked
    new: Marked | None


@attrs.frozen
class CaseRow:
    id: str
    groups: list[str]
    slices: list[str]
    brief: list[tuple[str, str, str]]
    figures: list[tuple[str, str, str]]
    ranks: list[tuple[str, ...]]
    texts: list[TextRow]


@attrs.frozen
class RunsPage:
    view: RunView
    pairs: CasePairs | None

    @cached_property
    def blocks(self) -> list[ScoreBlock]:
        result = self.view.comparison
        by_score = defaultdict(list)
        for part in result.slices:
            by_score[part.name].append(part)
        room = max(_MOST_SLICES // max(len(by_score), 1), _OPEN_SLICES)
        blocks = [
            self._block(metric, line, by_score[metric.name] if metric.role == "score" else [], room)
            for metric, line in zip(result.metrics, self.view.metrics, strict=False)
        ]
        return blocks + [ScoreBlock(Plotted(one, None)) for one in self.view.metrics[len(blocks) :]]

    @property
    def sides(self) -> dict[str, str]:
        result, context = self.view.comparison, self.view.comparison.context
        old = [clipped(context.baseline_label, 60), *side_facts(result.baseline)]
        new = [clipped(context.challenger_label, 60), *side_facts(result.challenger)]
        if context.baseline_since:
            old.append(age(context.baseline_since))
        return {"Old": ", ".join(filter(None, old)), "New": ", ".join(filter(None, new))}

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The ids under each filter. The first is the one to open on."""
        listed = {group.title: group.ids for group in self.view.case_groups}
        changed = dict.fromkeys(case for ids in listed.values() for case in ids)
        every_id = self.pairs.ids if self.pairs else ()
        return listed | {ALL: list(changed | dict.fromkeys(every_id))}

    def case_ids(self, group: str, part: str, words: str) -> list[str]:
        ids = self.groups.get(group, [])
        if part:
            members = self.pairs.slices.get(part, set()) if self.pairs else set()
            ids = [id for id in ids if id in members]
        wanted = words.strip().casefold()
        return [id for id in ids if wanted in id.casefold()] if wanted else ids

    def case(self, case_id: str) -> CaseRow:
        groups = [title for title, ids in self._members.items() if case_id in ids]
        if self.pairs is None:
            return CaseRow(case_id, groups, [], [], [], self._ranks.get(case_id, []), [])
        pair = self.pairs.pair(case_id)
        figures = list(case_report.figures(pair))
        primary = {
            "outcome",
            "label",
            "prediction",
            *(m.name for m in self.view.comparison.metrics if m.primary),
        }
        brief = sorted((row for row in figures if row[0] in primary), key=lambda r: r[1] == r[2])
        labels = {
            f"{name}={value}"
            for attempt in (*pair.baseline, *pair.challenger)
            for name, values in (attempt.case.slices or {}).items()
            for value in label_values(values)
        }
        texts = [row for field in case_report.texts(pair) for row in _text_rows(pair, field)]
        ranks = self._ranks.get(case_id, [])
        return CaseRow(
            case_id, groups, sorted(labels), brief[:_SCORES_IN_BRIEF], figures, ranks, texts
        )

    @cached_property
    def _members(self) -> dict[str, set[str]]:
        return {title: set(ids) for title, ids in self.groups.items() if title != ALL}

    @cached_property
    def _ranks(self) -> dict[str, list[tuple[str, ...]]]:
        by_case = defaultdict(list)
        for case, *cells in self.view.ranks(moved_only=False):
            by_case[case].append(tuple(cells))
        return dict(by_case)

    def _block(
        self, metric: MetricResult, line: Line, parts: list[SliceResult], room: int
    ) -> ScoreBlock:
        sign = -1 if metric.better == "lower" else 1
        order = {"worse": 0, "better": 1}
        kept = sorted(parts, key=lambda p: (order.get(p.change, 2), sign * (p.difference or 0)))
        left_out, kept = len(kept[room:]), kept[:room]
        results: list[Difference] = [metric, *kept]
        extent = charts.reach(results, 1 if metric.pass_fail else math.inf)
        slices = [
            Plotted(self.view.line(f"{p.slice}={p.value}", p, metric), charts.whisker(p, extent))
            for p in kept
        ]
        shown = len(slices) if len(slices) <= _OPEN_SLICES + 1 else _OPEN_SLICES
        return ScoreBlock(
            Plotted(line, charts.whisker(metric, extent)),
            Notation.fitting(extent, percent=metric.pass_fail).change(extent).removeprefix("+"),
            slices[:shown],
            slices[shown:],
            left_out,
        )


def _text_rows(pair: CasePair, field: case_report.Field) -> Iterator[TextRow]:
    """Yield a row for each distinct pair of texts, labelled with the repeats that have it."""
    if field.new is None:
        text, _ = marked(field.old[0], field.old[0])
        yield TextRow(field.name, "", text, None)
        return
    old, new = _paired(_by_repeat(pair.baseline, field.old), _by_repeat(pair.challenger, field.new))
    repeats = list(old | new)
    names_of = defaultdict(list)
    for repeat in repeats:
        names_of[old.get(repeat, ""), new.get(repeat, "")].append(repeat)
    for texts, names in list(names_of.items())[:_MOST_REPEATS]:
        noun = "repeats" if len(names) > 1 else "repeat"
        label = f"{noun} {', '.join(names)}" if len(repeats) > 1 else ""
        yield TextRow(field.name, label, *marked(*texts))


def _by_repeat(attempts: Sequence[Attempt], texts: Sequence[str]) -> dict[str, str]:
    """Key one side's texts by the name of their repeat, or by its position if it has none."""
    by_repeat = {}
    for position, (attempt, text) in enumerate(zip(attempts, texts, strict=True), 1):
        name = position if attempt.repeat is None else attempt.repeat
        by_repeat[str(name)] = text
    return by_repeat


def _paired(old: dict[str, str], new: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Give both sides the same keys for the repeats that are to be compared.

    A side that ran once is set against each repeat of the other. Sides that have no name in common
    are paired by position.
    """
    if len(old) == 1 or len(new) == 1:
        repeats = max(old, new, key=len)
        if len(old) == 1:
            old = dict.fromkeys(repeats, *old.values())
        if len(new) == 1:
            new = dict.fromkeys(repeats, *new.values())
    elif old.keys().isdisjoint(new):
        old = {str(position): text for position, text in enumerate(old.values(), 1)}
        new = {str(position): text for position, text in enumerate(new.values(), 1)}
    return old, new
