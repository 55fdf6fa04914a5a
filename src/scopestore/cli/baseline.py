from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import group
from scopestore.cli.options import (
    allow_incomplete_option,
    format_option,
    move_options,
    pass_store,
    reading_options,
    reason_option,
)
from scopestore.cli.output import emit, emit_json, note, note_stored, page, progress
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


_expect_option = click.option(
    "--expect", metavar="REF", help="Exit 5 unless the baseline now stands at REF."
)


@group()
def baseline() -> None:
    """Point names at records, delete or rename them, and see their history."""


@baseline.command("set")
@click.argument("name")
@click.argument("ref")
@move_options
@allow_incomplete_option
@pass_store
@reading_options
def set_(store: Store, name: str, ref: str, options: Options, **move: Any) -> None:
    """Point a baseline at a record, or at a results file. This restores a deleted one.

    Example: scopestore baseline set main 4be1c07a --expect 9f2c41d0
    """
    from scopestore.workflows.baselines.request import Promotion
    from scopestore.workflows.storing.importing import import_evidence

    promotion = Promotion(name, may_restore=True, **move)
    with progress() as step:
        report = import_evidence(store, ref, options, promotion, step)
    for text in report.notes:
        note(text)
    note_stored(report.stored)


@baseline.command()
@click.argument("name")
@reason_option
@_expect_option
@pass_store
def delete(store: Store, name: str, **terms: Any) -> None:
    """Delete a name, or retire a seed. Its history stays.

    Example: scopestore baseline delete mian --reason "a typo"
    """
    from scopestore.canonical import short_id

    target = short_id(store.delete_baseline(name, **terms).target)
    note(f"Baseline {name} is deleted. To restore it: scopestore baseline set {name} {target}")


@baseline.command()
@click.argument("old")
@click.argument("new")
@reason_option
@_expect_option
@pass_store
def rename(store: Store, old: str, new: str, **terms: Any) -> None:
    """Give a baseline and its history another name.

    Example: scopestore baseline rename master main
    """
    store.rename_baseline(old, new, **terms)
    note(f"Baseline {old} is now {new}. Change the name in scopestore.toml and in CI too.")


@baseline.command("list")
@click.option("--deleted", is_flag=True, help="List the deleted and renamed names instead.")
@format_option()
@pass_store
def list_(store: Store, deleted: bool, output: str) -> None:
    """List the baselines and where each points.

    Example: scopestore baseline list
    """
    from scopestore.records.results import moves_json
    from scopestore.reports.history import baselines_text

    moves = store.baselines(deleted=deleted).values()
    if output == "json":
        emit_json(moves_json(moves))
    elif moves:
        emit(baselines_text(moves, page()))
    elif deleted:
        note("No name is deleted.")
    else:
        note("There are no baselines. Create one with: scopestore import RESULTS --baseline main")


@baseline.command()
@click.argument("name")
@click.option("--metric", metavar="NAME", help="Show this score or measure at each move.")
@format_option()
@pass_store
def log(store: Store, name: str, metric: str | None, output: str) -> None:
    """Show where a baseline has pointed, newest first, and any slide.

    Example: scopestore baseline log main --metric correct
    """
    from scopestore.records.results import moves_json
    from scopestore.reports.history import log_text
    from scopestore.workflows.baselines.history import MoveHistory

    if metric is not None:
        from scopestore.workflows.query.score_history import score_history

        emit_result(score_history(name, metric, store=store), output)
        return
    history = MoveHistory(name, store)
    if output == "json":
        emit_json(moves_json(store.baseline_history(name), history.slide))
    else:
        emit(log_text(history, page()))
