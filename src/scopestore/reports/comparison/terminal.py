"""A comparison as terminal text that fits one screen."""

from collections.abc import Mapping, Sequence

import attrs

from scopestore.measures.figures import counted
from scopestore.records.comparison import Comparison
from scopestore.reports.comparison import frame
from scopestore.reports.comparison.predictions import CONFUSIONS_TITLE, ConfusionRow
from scopestore.reports.comparison.tree_layouts import tree_text
from scopestore.reports.comparison.view import CaseGroup, Line, RunView
from scopestore.reports.comparison.view_choice import view_of
from scopestore.reports.formats import ReportSettings
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import clipped
from scopestore.reports.track_records import TrackLine

_AXIS = "-   0   +"
_MOST_METRICS, _MOST_SLICES, _QUIET_SLICES, _MOST_RANKS = 10, 6, 3, 10
_MOST_CONFUSIONS = 3
_MOST_STEADY, _MOST_FLAKY, _STRIP_WIDTH = 6, 2, 12


def text_report(comparison: Comparison, settings: ReportSettings) -> str:
    view = view_of(comparison)
    page = Page(settings.width, settings.color)
    if isinstance(view, RunView):
        return _runs_text(view, page, settings.full)
    return tree_text(view, page, settings.full)


def _runs_text(view: RunView, page: Page, full: bool) -> str:
    frame.text_head(view.comparison, page)
    _metrics(page, view.metrics, full)
    _slices(page, view.slices, full)
    _ranks(page, view.ranks(moved_only=not full), full)
    _confusions(page, view.confusions, full)
    page.gap()
    page.paragraph(view.tally, label="Cases".ljust(frame.LABEL_WIDTH))
    for group in view.case_groups:
        if group.kind == "regressed" and view.tracks:
            _tracked_cases(page, group, view.tracks, full)
        elif full or group.concerning:
            _cases(page, group, full)
    return frame.text_foot(view.comparison, view.facts(), page)


def bar(line: Line) -> str:
    """Draw a difference as a dot, with zero in the middle and the noise shaded around it.

    The dot is outside the shading only for a real change.
    """
    if line.lean is None:
        return ""
    cells = list("  ░░│░░  " if line.has_noise else "    │    ")
    size = abs(line.lean)
    if size < 1:
        steps = round(size * 2)
    elif size < 2:
        steps = 3
    else:
        steps = 4
    cells[4 + (steps if line.lean > 0 else -steps)] = "●"
    return "".join(cells)


def _metrics(page: Page, lines: Sequence[Line], full: bool) -> None:
    shown = list(lines)
    if not full and len(lines) > _MOST_METRICS:
        notable = sorted(lines, key=lambda line: (line.word != "worse", not line.word))
        shown = [line for line in lines if line in notable[:_MOST_METRICS]]
    header = ("", "cases", "old", "new", "change", "noise", "95% interval", _AXIS, "")
    rows = [_row(line, "" if line.is_resource else "..".join(line.interval)) for line in shown]
    page.table([TableRow(header, "dim"), *rows], "<>>>>>><<", spare=header.index(_AXIS))
    if len(shown) < len(lines):
        page.line(f"and {len(lines) - len(shown):,} more (--full)", "dim")


def _slices(page: Page, lines: Sequence[Line], full: bool) -> None:
    if not lines:
        return
    real = sum(bool(line.word) for line in lines)
    shown = lines if full else lines[: min(max(real, _QUIET_SLICES), _MOST_SLICES)]
    title = counted(len(lines), "slice")
    if len(shown) < len(lines):
        title = f"worst {len(shown)} of {title}"
    page.gap()
    header = (title, "cases", "old", "new", "change", "noise", "", "", "")
    rows = (_row(attrs.evolve(line, label=clipped(line.label, page.width)), "") for line in shown)
    page.table([TableRow(header, "dim"), *rows], "<>>>>>><<", wrap=True)


def _ranks(page: Page, ranks: Sequence[Sequence[str]], full: bool) -> None:
    if not ranks:
        return
    shown = ranks if full else ranks[:_MOST_RANKS]
    rows = [
        TableRow(
            (case if full else clipped(case, 28), *cells), frame.WORD_STYLES.get(cells[-1], "")
        )
        for case, *cells in shown
    ]
    page.gap()
    page.table([TableRow(("rank in", "of", "old", "new", ""), "dim"), *rows], "<<>><", flexible=1)
    if len(shown) < len(ranks):
        page.line(f"and {len(ranks) - len(shown):,} more that moved (--full)", "dim")


def _confusions(page: Page, confusions: Sequence[ConfusionRow], full: bool) -> None:
    if not confusions:
        return
    shown = confusions if full else confusions[:_MOST_CONFUSIONS]
    rows = [TableRow((f"{label} taken for {taken}", *counts)) for label, taken, *counts in shown]
    page.gap()
    header = (CONFUSIONS_TITLE.lower(), "old", "new", "change")
    page.table([TableRow(header, "dim"), *rows], "<>>>")


def _row(line: Line, interval: str) -> TableRow:
    figures = (line.cases, line.old, line.new, line.change, line.noise, interval)
    return TableRow(
        (line.label, *figures, bar(line), line.word), frame.WORD_STYLES.get(line.word, "")
    )


def _tracked_cases(
    page: Page, group: CaseGroup, tracks: Mapping[str, TrackLine], full: bool
) -> None:
    """List regressed cases with their track records: the steady ones, then a few others."""
    steady = [track for track in tracks.values() if track.steady]
    others = [track for track in tracks.values() if not track.steady]
    shown = [*steady, *others] if full else [*steady[:_MOST_STEADY], *others[:_MOST_FLAKY]]
    page.line(f"  {group.title}:")
    for track in shown:
        marks = track.strip if full else track.strip[-_STRIP_WIDTH:]
        case = track.id if full else clipped(track.id, 60)
        style = "red" if track.steady else ""
        page.paragraph(f"{case} {track.words}", style, label=f"    {marks}  ")
    if full:
        for case in group.ids[len(shown) :]:
            page.line(f"    {case}")
    elif more := len(group.ids) - len(shown):
        page.line(f"    and {more:,} more (--full)", "dim")


def _cases(page: Page, group: CaseGroup, full: bool) -> None:
    def entry(case: str) -> str:
        name = case if full else clipped(case, 60)
        return f"{name} ({group.moves[case]})" if case in group.moves else name

    if full:
        page.line(f"  {group.title}:")
        for case in group.ids:
            page.line(f"    {entry(case)}")
        return
    label = f"  {group.title}: "
    room = 2 * (page.width - len(label)) - 45
    entries = [entry(group.ids[0])]
    for case in group.ids[1:]:
        if len(", ".join([*entries, entry(case)])) > room:
            break
        entries.append(entry(case))
    text = ", ".join(entries)
    if more := len(group.ids) - len(entries):
        text += f" and {more:,} more (--full)"
    page.paragraph(text, label=label)
