from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.list_filters import filter_options
from scopestore.cli.options import format_option, pass_store
from scopestore.cli.output import emit, emit_json, note, page
from scopestore.cli.table_output import emit_file

if TYPE_CHECKING:
    from scopestore.store import Store


@command("list", own=["--metric"])
@click.option("--schema", "schemas", multiple=True, metavar="TYPE", help="Such as run.")
@filter_options
@click.option("--sort", metavar="FIGURE", help="List runs by this figure, best first.")
@click.option("--reverse", is_flag=True, help="Oldest first, or worst first.")
@click.option("--metric", metavar="FIGURE", help="Show this figure's trend over the runs.")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also receipts, moves, case text and the runs of repeat sets.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help="At most N; 0 for no limit. Default: 20 in text, and else no limit.",
)
@format_option("csv", "jsonl")
@pass_store
def list_(store: Store, output: str, limit: int | None, **filters: Any) -> None:
    """List records, newest first.

    Example: scopestore list --schema run --where config.model=small-2
    """
    from scopestore.io.table_files import TABLE_WRITERS
    from scopestore.reports.figure_list import list_json, list_text
    from scopestore.reports.recordings import recordings_text
    from scopestore.workflows.query.listing import Query, select
    from scopestore.workflows.recording.unfinished import recordings

    query = Query(**filters)
    listing = select(store, query, 20 if limit is None and output == "text" else limit)
    unfinished = [] if query.is_narrowed else recordings(store=store)
    if unfinished:  # They are no records, so they stay out of the data.
        click.echo(recordings_text(unfinished, page()), err=output != "text")
    if output in TABLE_WRITERS:
        emit_file(TABLE_WRITERS[output](listing.table()), output)
    elif output == "json":
        emit_json(list_json(listing))
    elif listing.records:
        emit(list_text(listing, page()))
    elif not unfinished:
        note("No record matches." if store.exists else f"There is no store at {store.path}")
    if listing.has_more:
        note("There are more; --limit 0 lists them all.")
