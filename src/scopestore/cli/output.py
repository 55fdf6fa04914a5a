"""Data goes to standard output; notes, progress and errors go to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import click

from scopestore.cli.interrupts import INTERRUPTED
from scopestore.errors import (
    BlockingRegression,
    CommandFailed,
    IncompleteEvidence,
    ScopestoreError,
    StorageError,
)
from scopestore.io.progress import Progress, no_progress

if TYPE_CHECKING:
    from scopestore.records.comparison import Comparison
    from scopestore.records.history import BaselineMove
    from scopestore.records.rankings import Ranking
    from scopestore.records.selections import Selection
    from scopestore.reports.page import Page
    from scopestore.store import Store
    from scopestore.workflows.baselines.by_hand import Stored

T = TypeVar("T")

_WIDEST = 110


def page() -> "Page":
    """Return a page as wide as the terminal, coloured unless NO_COLOR is set; 80 wide in a pipe."""
    from shutil import get_terminal_size

    from scopestore.reports.page import Page

    if not sys.stdout.isatty():
        return Page()
    color = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Page(min(get_terminal_size().columns, _WIDEST), color)


def emit(text: str) -> None:
    """Print text that is safe already, or JSON, whose strings may hold any character."""
    if text and sys.stdout.isatty():
        from scopestore.reports.text import with_json_escapes

        text = with_json_escapes(text)
    if text:
        click.echo(text)


def emit_json(value: Any) -> None:
    from scopestore.reports.text import json_text

    emit(json_text(value))


def emit_report(
    result: "Comparison | Selection | Ranking",
    output: Any,
    full: bool,
    store: "Store | None" = None,
) -> None:
    from scopestore.records.comparison import Comparison
    from scopestore.reports.comparison.waivers import suggestion_text
    from scopestore.reports.render import render

    screen = page()
    emit(render(result, output, width=screen.width, color=screen.color, full=full, store=store))
    if output == "text" and isinstance(result, Comparison):
        emit(suggestion_text(result))


def emit_comparison(result: "Comparison", output: Any, full: bool, store: "Store") -> None:
    emit_report(result, output, full, store)
    if output == "json":  # These are about this machine, so the record does not hold them.
        for warning in result.context.warnings:
            note(f"warning: {warning}")


class Judged(Protocol):
    def assert_ok(self) -> None: ...


def exit_unless_ok(result: Judged) -> None:
    try:
        result.assert_ok()
    except (BlockingRegression, IncompleteEvidence) as failure:
        raise SystemExit(failure.exit_code) from None  # The report has said why.


def note(text: str) -> None:
    from scopestore.reports.text import printable

    click.echo(printable(text), err=True)


def note_move(move: "BaselineMove | None", wanted: str) -> None:
    from scopestore.canonical import short_id

    if move:
        verb = "points" if move.target == wanted else "already exists, and stays"
        text = f"Baseline {move.name} {verb} at {short_id(move.target)}"
        if move.dirty:
            text += " (dirty)"
        if move.previous is None and move.target == wanted:  # Perhaps a mistyped name.
            text += ", its first move"
        note(f"{text}.")


def note_result_move(move: "BaselineMove | None", wanted: str) -> None:
    """As `note_move`, for a command that records a decision only after a comparison."""
    note_move(move, wanted)
    if move and move.target == wanted and move.previous and not move.linked("decision"):
        note(f"No decision was recorded, since it passed no comparison with {move.name}.")


def note_stored(stored: "Stored") -> None:
    from scopestore.canonical import short_id

    for record_id in stored.redacted:
        note(f"Record {short_id(record_id)} was redacted, and was not stored again.")
    note_move(stored.move, stored.ids[0])


@contextmanager
def reported_anyway(kind: type[T], report: Callable[[T], None]) -> Iterator[None]:
    """Report the work that was done before an error in the block, and then let the error pass."""
    try:
        yield
    except ScopestoreError as error:
        if isinstance(error.result, kind):
            report(error.result)
        raise


@contextmanager
def progress() -> Iterator[Progress]:
    """Show each step of long work, with the time so far, where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as bars
    from rich.console import Console

    from scopestore.reports.text import clipped, printable

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=20),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        bar.add_task("", total=None)
        (task,) = bar.tasks

        def show(step: str, done: float | None = None, /) -> None:
            task.description = clipped(printable(step), 44)
            # With no total the bar pulses. A full bar would stop the clock.
            task.total, task.completed = (None, 0) if done is None else (1, min(done, 0.999))

        yield show


@contextmanager
def reported_errors() -> Iterator[None]:
    """Turn an error in the block into its message and its exit code."""
    try:
        try:
            yield
        except BrokenPipeError:
            raise  # Click ends quietly when the reader has gone.
        except OSError as error:
            place = str(error.filename or "")
            hint = "Check the path, its permissions and the free space."
            raise StorageError(error.strerror or str(error), where=place, hint=hint) from error
        except MemoryError as error:
            error.__traceback__ = None  # Frees what the work held.
            hint = "Give the command more memory, or less to do at once."
            raise StorageError("there is not enough memory", hint=hint) from None
    except ScopestoreError as error:
        note(f"error: {error.problem}")
        if isinstance(error, CommandFailed):
            for line in error.stderr.splitlines():
                note(f"  | {line}")
        if error.hint:
            note(f"  {error.hint}")
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
