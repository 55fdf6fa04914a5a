from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import config_option, format_option, pass_store
from scopestore.cli.sharing import places_argument, redactions_option, transfer

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@places_argument
@redactions_option
@click.option("--repair", is_flag=True, help="Read everything back, and replace what is damaged.")
@click.option(
    "--redact-pruned", is_flag=True, help="Give up for good what was pruned before it was pushed."
)
@config_option
@format_option()
@pass_store
def push(store: Store, **settings: Any) -> None:
    """Send a remote what it lacks. With names, only their lineage.

    URL is s3://bucket/prefix or file:///shared/folder. Default: the configured remote.

    Example: scopestore push s3://evidence/support-bot main
    """
    from scopestore.workflows.sharing import pushing

    transfer(pushing.push, store=store, **settings)
