from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import format_option, full_option, pass_store, reading_options
from scopestore.cli.output import emit, note, page, progress
from scopestore.errors import BlockingRegression, IncompleteEvidence

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@click.command()
@click.argument("baseline")
@click.argument("challenger")
@format_option("markdown")
@full_option
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit 11 on a real loss, and 12 on incomplete evidence.",
)
@click.option(
    "--deterministic/--no-deterministic",
    default=None,
    help="Whether the runs are free of noise. Default: as they say.",
)
@click.option("--no-store", is_flag=True, help="Store nothing.")
@pass_store
@reading_options
def compare(
    store: Store,
    baseline: str,
    challenger: str,
    options: Options,
    output: Any,
    full: bool,
    fail_on_regression: bool,
    deterministic: bool | None,
    no_store: bool,
) -> None:
    """Judge a challenger against a baseline.

    Each is a ref, a file, a folder or a quoted glob; several files are repeats. --set describes
    the challenger. Where a store exists, what was read and the comparison are stored.

    Example: scopestore compare main after.csv --fail-on-regression
    """
    from scopestore.reports.comparison import render
    from scopestore.workflows import comparing

    with progress() as step:
        result = comparing.compare(
            baseline,
            challenger,
            store=store,
            deterministic=deterministic,
            options=options,
            save=not no_store,
            progress=step,
        )
    screen = page()
    emit(render(result, output, width=screen.width, color=screen.color, full=full))
    if output == "json":  # These are about this machine, so the record does not hold them.
        for warning in result.context.warnings:
            note(f"warning: {warning}")
    if fail_on_regression:
        try:
            result.assert_ok()
        except (BlockingRegression, IncompleteEvidence) as failure:
            raise SystemExit(failure.exit_code) from None  # The report has said why.
