from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    allow_rejected_option,
    deterministic_option,
    format_option,
    full_option,
    history_option,
    no_store_option,
    pair_by_option,
    pass_store,
    reading_options,
    reason_option,
)
from scopestore.cli.output import emit_report, exit_unless_ok, note_move, progress, reported_anyway

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("rules", metavar="GATE.toml")
@click.argument("baseline")
@click.argument("candidates", nargs=-1, required=True, metavar="CANDIDATE...")
@format_option("markdown")
@full_option
@click.option("--promote", metavar="NAME", help="Move this baseline to the winner.")
@reason_option
@allow_rejected_option
@deterministic_option
@history_option
@pair_by_option
@no_store_option
@pass_store
@reading_options
def gate(
    store: Store,
    rules: str,
    baseline: str,
    candidates: tuple[str, ...],
    output: str,
    full: bool,
    no_store: bool,
    **settings: Any,
) -> None:
    """Judge and rank candidates by a gate's rules.

    Each side is a ref, a file, a folder or a quoted glob. Exits 0 if a candidate qualifies, else
    12 if any is unknown, else 11.

    Example: scopestore gate gate.toml main small/ large/ --promote main
    """
    from scopestore.records.selections import Selection
    from scopestore.workflows.compare import gating

    report = partial(emit_report, output=output, full=full)
    with reported_anyway(Selection, report), progress() as step:
        selection = gating.gate(
            rules, baseline, *candidates, store=store, save=not no_store, progress=step, **settings
        )
    report(selection)
    if settings["promote"] and selection.winner:
        note_move(store.baseline_move(settings["promote"]), selection.winner)
    exit_unless_ok(selection)
