from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, full_option, pass_store, reading_options
from scopestore.cli.output import progress
from scopestore.cli.reporting import emit_result
from scopestore.errors import NOT_REPRODUCIBLE

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@command()
@click.argument("ref")
@format_option()
@full_option
@click.option("--reproducible", is_flag=True, help="Exit 13 if the repeats differ on any case.")
@pass_store
@reading_options
def show(
    store: Store, ref: str, options: Options, output: str, full: bool, reproducible: bool
) -> None:
    """Describe a record, or how a results file would be read.

    Example: scopestore show main
    """
    from scopestore.workflows.query import showing

    with progress() as step:
        shown = showing.show(
            ref, store=store, options=options, reproducible=reproducible, progress=step
        )
    emit_result(shown, output, full)
    if shown.disagreements:
        raise SystemExit(NOT_REPRODUCIBLE)
