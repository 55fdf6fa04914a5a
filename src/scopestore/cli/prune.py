from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, pass_store
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.option(
    "--older-than",
    default="90d",
    show_default=True,
    metavar="AGE",
    help="Time since the last import, such as 30d, 8w or 1y.",
)
@click.option("--yes", is_flag=True, help="Act. Without it, only say what would go.")
@click.option("--full", is_flag=True, help="List every record.")
@format_option()
@pass_store
def prune(store: Store, older_than: str, yes: bool, full: bool, output: str) -> None:
    """Free old case text, and old runs that nothing needs.

    Runs that a name, a decision or a comparison rests on keep their scores. A pull brings back
    what was pruned.

    Example: scopestore prune --older-than 30d --yes
    """
    from scopestore.workflows.upkeep import pruning

    emit_result(pruning.prune(store=store, older_than=older_than, yes=yes), output, full)
