"""What the view of two runs shows: differences by score and slice, and the cases."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import attrs

from scopestore.measures.figures import Notation
from scopestore.records.comparison import Difference, MetricResult, SliceResult
from scopestore.reports.comparison.view import Line, RunView, side_facts
from scopestore.reports.html import charts
from scopestore.reports.html.cases import CaseList
from scopestore.reports.html.confusions import ConfusionChange
from scopestore.reports.text import age

_OPEN_SLICES, _MOST_SLICES = 6, 600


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
class RunsPage:
    view: RunView
    cases: CaseList
    confusions: ConfusionChange | None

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
        edited = len(result.cases.edited)
        old, new = side_facts(result.baseline, edited), side_facts(result.challenger, edited)
        if context.baseline_since:
            old.append(age(context.baseline_since))
        return {"baseline": ", ".join(old), "challenger": ", ".join(new)}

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
            Plotted(self.view.line(p.label, p, metric), charts.whisker(p, extent)) for p in kept
        ]
        shown = len(slices) if len(slices) <= _OPEN_SLICES + 1 else _OPEN_SLICES
        return ScoreBlock(
            Plotted(line, charts.whisker(metric, extent)),
            Notation.fitting(extent, percent=metric.pass_fail).change(extent).removeprefix("+"),
            slices[:shown],
            slices[shown:],
            left_out,
        )
