from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import config_option, format_option, pass_store, reason_option
from scopestore.cli.sharing import places_argument, redactions_option, transfer

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@places_argument
@click.option("--shallow", is_flag=True, help="Only the present evidence, without case text.")
@click.option(
    "--resolve", type=click.Choice(["ours", "theirs"]), help="The side of a conflict to keep."
)
@reason_option
@redactions_option
@config_option
@format_option()
@pass_store
def pull(store: Store, **settings: Any) -> None:
    """Bring from a remote what the store lacks. With names, only their lineage.

    URL is s3://bucket/prefix or file:///shared/folder. Default: the configured remote.

    Example: scopestore pull s3://evidence/support-bot main --shallow
    """
    from scopestore.workflows.sharing import pulling

    transfer(pulling.pull, store=store, **settings)
