"""Baseline moves, and a score across them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation
from scopestore.records.history import BaselineMove
from scopestore.records.slides import Slide
from scopestore.reports import bars
from scopestore.reports.page import Page, TableRow
from scopestore.reports.slide import write_slide
from scopestore.reports.text import dirty_mark, local_time, who, with_names
from scopestore.workflows.loading.labels import file_label

if TYPE_CHECKING:
    from scopestore.workflows.baselines.history import MoveHistory
    from scopestore.workflows.baselines.rejection import Rejection
    from scopestore.workflows.query.score_history import Point, ScoreHistory


def baselines_text(moves: Iterable[BaselineMove], page: Page) -> str:
    rows = [TableRow((m.name, _target(m), local_time(m.time), _remark(m))) for m in moves]
    if rows:
        page.table(rows, "<<<<", flexible=3, headed=False, wrap=True)
    return str(page)


def log_text(history: "MoveHistory", page: Page) -> str:
    write_rejection(page, history.rejection)
    write_slide(page, history.slide)
    for steps, details in enumerate(history.from_the_start()):
        move, ref = details.move, f"{history.name}~{steps}"
        page.line(f"{ref}  {_target(move)}  {local_time(move.time)}  {move.by or ''}".rstrip())
        reason = move.reason
        if reason and not details.given_reason:  # It names both sides, and only by their ids.
            sides = filter(None, [move.target, details.replaced])
            reason = with_names(reason, {id: file_label(history.store, id) for id in sides})
        page.prose(": ".join(filter(None, [naming(move), reason])), label="    ")
        if details.notes and details.notes != move.reason:
            page.prose(details.notes, label="    ")
        if any(outcome.rejects(move.target) for outcome in details.since):
            page.line("    rejected since", "red")
    return str(page)


def rejection_in_words(rejection: "Rejection") -> str:
    name, outcome = rejection.head.name, rejection.outcome
    if outcome is None:
        return f"{name} points at a record that may stand rejected, by a decision that was redacted"
    by = who(outcome.by, agent=outcome.decider == "agent")
    verb = "rejected" if outcome.judgement == "rejected" else "decided against"
    return f"{name} points at a record that {by} {verb} on {local_time(outcome.time)}"


def write_rejection(page: Page, rejection: "Rejection | None") -> None:
    if rejection is None:
        return
    page.paragraph(f"{rejection_in_words(rejection)}.", "bold red")
    page.line(way_back(rejection))
    page.gap()


def way_back(rejection: "Rejection") -> str:
    command = f"scopestore baseline set {rejection.head.name}"
    if rejection.last_good is None:
        return f"It has no earlier target to go back to. To move it: {command} REF"
    return f"To move it back: {command} {short_id(rejection.last_good)}"


def score_history_text(history: "ScoreHistory", page: Page) -> str:
    write_rejection(page, history.rejection)
    return points_text(history.points, history.metric, page, history.slide)


def points_text(points: Sequence["Point"], metric: str, page: Page, slide: Slide | None) -> str:
    """Tabulate a metric at each move, with its change and its place among the others.

    A change is measured from the last earlier move that has a value.
    """
    write_slide(page, slide)
    values = [point.value for point in points if point.value is not None]
    percent = all(point.percent for point in points if point.value is not None)
    notation = Notation.fitting(*values, percent=percent)
    dots = bars.dots_on_a_line([point.value for point in points])
    rows, before = [], None
    for steps, point in reversed(list(enumerate(points))):
        move, value = point.move, point.value
        change = "" if value is None or before is None else notation.change(value - before)
        figures = (notation.value(value), change, dots[steps])
        ref = f"{points[0].move.name}~{steps}"
        rows.append(TableRow((ref, local_time(move.time), *figures, _remark(move))))
        if value is not None:
            before = value
    header = TableRow(("", "", metric, "change", bars.HEADING, ""), "dim")
    page.table([header, *reversed(rows)], "<<>><<", flexible=5, spare=4, wrap=True)
    return str(page)


def naming(move: BaselineMove) -> str:
    """Return what a deletion or a rename did, in words; nothing for any other move."""
    if move.renamed_from:
        return f"renamed from {move.renamed_from}"
    if move.renamed_to:
        return f"renamed to {move.renamed_to}"
    return "deleted" if move.deleted else ""


def _remark(move: BaselineMove) -> str:
    return " ".join(": ".join(filter(None, [naming(move), move.reason])).split())


def _target(move: BaselineMove) -> str:
    if move.deleted:
        return "-".ljust(len(short_id(move.target)))
    text = short_id(move.target) + dirty_mark(move.dirty)
    if move.rejected:
        text += " (was rejected)"
    return text
