from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, full_option, pass_store
from scopestore.cli.output import note
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("ref")
@click.option("--down", is_flag=True, help="Walk to what links to it, not to what it links to.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="At most N links away.")
@click.option("--relation", multiple=True, metavar="REL", help="Follow only these.")
@click.option("--schema", multiple=True, metavar="TYPE", help="Show only these.")
@format_option("mermaid")
@full_option
@pass_store
def lineage(store: Store, ref: str, output: str, full: bool, **filters: Any) -> None:
    """Show what a record rests on, or what rests on it.

    Example: scopestore lineage main --down --schema comparison
    """
    from scopestore.workflows.query import tracing

    found = tracing.lineage(ref, store=store, **filters)
    emit_result(found, output, full)
    if not found.steps:
        note(
            "No link matches." if found.down else "No link matches. --down shows what rests on it."
        )
