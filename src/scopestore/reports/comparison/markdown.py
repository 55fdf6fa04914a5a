"""A comparison as Markdown for a pull-request comment."""

from collections.abc import Iterator, Mapping, Sequence

from scopestore.records.comparison import Comparison
from scopestore.reports.comparison import frame
from scopestore.reports.comparison.predictions import CONFUSIONS_TITLE, ConfusionRow
from scopestore.reports.comparison.tree_layouts import tree_markdown
from scopestore.reports.comparison.view import CaseGroup, Line, RunView
from scopestore.reports.comparison.view_choice import view_of
from scopestore.reports.formats import ReportSettings
from scopestore.reports.markup import code, fitted, folded, more, text
from scopestore.reports.track_records import TrackLine


def markdown_report(comparison: Comparison, settings: ReportSettings) -> str:
    view = view_of(comparison)
    if isinstance(view, RunView):
        return fitted(lambda most: _blocks(view, most))
    return tree_markdown(view)


def _blocks(view: RunView, most: int) -> Iterator[str]:
    yield from frame.markdown_head(view.comparison, most)
    metrics = view.metrics
    if len(metrics) > most:
        metrics = sorted(metrics, key=lambda line: (line.word != "worse", not line.word))
    yield from _table("Score", metrics, most)
    if real := [line for line in view.slices if line.word]:
        yield from _table("Slice", real, most)
    if quiet := [line for line in view.slices if not line.word]:
        title = f"Slices within their noise ({len(quiet):,})"
        yield from folded(title, _table("Slice", quiet, most), is_open=False)
    if ranks := view.ranks():
        yield from folded(f"Ranks that moved ({len(ranks):,})", _ranks(ranks, most), is_open=True)
    if confusions := view.confusions:
        yield from folded(CONFUSIONS_TITLE, _confusions(confusions, most), is_open=False)
    yield f"**Cases:** {view.tally}.\n"
    for group in view.case_groups:
        title = f"{group.title.capitalize()} ({len(group.ids):,})"
        tracks = view.tracks if group.kind == "regressed" else {}
        has_steady = any(track.steady for track in tracks.values())
        is_open = (group.concerning and len(group.ids) <= 10) or (
            has_steady and not view.comparison.passed
        )
        yield from folded(title, _cases(group, tracks, most), is_open)
    yield from frame.markdown_foot(view.comparison, view.facts())


def _table(title: str, lines: Sequence[Line], most: int) -> Iterator[str]:
    yield f"| {title} | Cases | Old | New | Change | Noise | 95% interval | |"
    yield "|:--|--:|--:|--:|--:|--:|--:|:--|"
    for line in lines[:most]:
        label = code(line.label).replace("|", "\\|")
        figures = (line.cases, line.old, line.new, line.change, line.noise)
        interval = " to ".join(line.interval)
        word = f"**{line.word}**" if line.word else ""
        yield f"| {' | '.join([label, *figures, interval, word])} |"
    yield more(len(lines) - most)


def _ranks(ranks: Sequence[Sequence[str]], most: int) -> Iterator[str]:
    yield "| Case | Required item | Old | New | |\n|:--|:--|--:|--:|:--|"
    for case, item, *figures in ranks[:most]:
        names = (code(name).replace("|", "\\|") for name in (case, item))
        yield f"| {' | '.join([*names, *figures])} |"
    yield more(len(ranks) - most)


def _confusions(confusions: Sequence[ConfusionRow], most: int) -> Iterator[str]:
    yield "| Label | Predicted | Old | New | Change |\n|:--|:--|--:|--:|--:|"
    for label, predicted, *counts in confusions[:most]:
        names = (code(name).replace("|", "\\|") for name in (label, predicted))
        yield f"| {' | '.join([*names, *counts])} |"
    yield more(len(confusions) - most)


def _cases(group: CaseGroup, tracks: Mapping[str, TrackLine], most: int) -> Iterator[str]:
    for case in group.ids[:most]:
        if track := tracks.get(case):
            yield f"- `{track.strip}` {code(case)} {text(track.words)}"
        elif case in group.moves:
            yield f"- {code(case)} ({text(group.moves[case])})"
        else:
            yield f"- {code(case)}"
    yield more(len(group.ids) - most)
