from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    allow_options,
    deterministic_option,
    fail_option,
    format_option,
    full_option,
    history_option,
    no_store_option,
    pair_by_option,
    pass_store,
    reading_options,
    reason_option,
    tree_options,
)
from scopestore.cli.output import (
    emit_comparison,
    exit_unless_ok,
    note,
    note_move,
    progress,
    reported_anyway,
)
from scopestore.cli.reporting import emit_result
from scopestore.reports.formats import EXTRA_FORMATS

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


_CASE_FORMATS = ("text", "json", "markdown")


@command()
@click.argument("baseline")
@click.argument("challenger", required=False)
@format_option(*EXTRA_FORMATS)
@full_option
@fail_option
@deterministic_option
@history_option
@click.option("--subset", is_flag=True, help="Judge a smoke run on its own cases alone.")
@pair_by_option
@click.option("--case", metavar="ID", help="Show this case side by side, and no verdict.")
@tree_options
@click.option("--promote", is_flag=True, help="Move BASELINE, if the comparison passes.")
@reason_option
@allow_options
@no_store_option
@pass_store
@reading_options
def compare(
    store: Store,
    baseline: str,
    challenger: str | None,
    options: Options,
    output: Any,
    full: bool,
    fail_on_regression: bool,
    no_store: bool,
    case: str | None,
    **settings: Any,
) -> None:
    """Judge a challenger against a baseline.

    Each is a ref, a file, a folder or a quoted glob; several files are repeats, and FILE#LABEL
    picks one of several systems. --set describes the challenger. A profile as BASELINE checks one
    assessment alone. A table of preferences holds both sides, and is given alone. Where a store
    exists, what was read and the comparison are stored.

    Example: scopestore compare main after.csv --fail-on-regression
    """
    from scopestore.records.comparison import Comparison
    from scopestore.workflows.compare import comparing

    if case is not None:
        acts = fail_on_regression or settings["fail_on"] or settings["promote"]
        if acts or output not in _CASE_FORMATS:
            raise click.UsageError(
                "--case gives no verdict to act on, and is text, JSON or Markdown."
            )
        from scopestore.workflows.compare import case_pairs

        with progress() as step:
            pair = case_pairs.compare_case(
                baseline,
                challenger,
                case,
                store=store,
                pair_by=settings["pair_by"],
                options=options,
                progress=step,
            )
        emit_result(pair, output, full)
        return
    report = partial(emit_comparison, output=output, full=full, store=store)
    with reported_anyway(Comparison, report), progress() as step:
        result = comparing.compare(
            baseline,
            challenger,
            store=store,
            options=options,
            save=not no_store,
            progress=step,
            **settings,
        )
    report(result)
    if settings["promote"] and not result.passed:
        note(f"Baseline {baseline} stays where it is.")
    elif settings["promote"]:
        note_move(store.baseline_move(baseline), result.linked("challenger")[0])
    if fail_on_regression or settings["promote"] or result.context.fail_on:
        exit_unless_ok(result)
