from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import (
    fail_option,
    format_option,
    full_option,
    pass_store,
    reading_options,
    tree_options,
)
from scopestore.cli.output import emit_comparison, exit_unless_ok, progress

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@click.command()
@click.argument("baseline")
@click.argument("challenger")
@format_option("markdown")
@full_option
@fail_option
@click.option(
    "--deterministic/--no-deterministic",
    default=None,
    help="Whether the runs are free of noise. Default: as they say.",
)
@tree_options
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
    no_store: bool,
    **settings: Any,
) -> None:
    """Judge a challenger against a baseline.

    Each is a ref, a file, a folder or a quoted glob; several files are repeats. --set describes
    the challenger. A profile as BASELINE checks one assessment alone. Where a store exists,
    what was read and the comparison are stored.

    Example: scopestore compare main after.csv --fail-on-regression
    """
    from scopestore.workflows import comparing

    with progress() as step:
        result = comparing.compare(
            baseline,
            challenger,
            store=store,
            options=options,
            save=not no_store,
            progress=step,
            **settings,
        )
    emit_comparison(result, output, full)
    if fail_on_regression:
        exit_unless_ok(result)
