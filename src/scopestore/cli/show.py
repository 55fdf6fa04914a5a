from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.options import format_option, full_option, pass_store, reading_options
from scopestore.cli.output import emit, emit_json, page, progress
from scopestore.errors import NOT_REPRODUCIBLE

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@click.command()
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
    from scopestore.reports.record import record_text
    from scopestore.workflows.query import showing

    with progress() as step:
        shown = showing.show(
            ref, store=store, options=options, reproducible=reproducible, progress=step
        )
    if output == "json":
        emit_json(shown.to_json())
    else:
        emit(record_text(shown, page(), full))
    if shown.disagreements:
        raise SystemExit(NOT_REPRODUCIBLE)
