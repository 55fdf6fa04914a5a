from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import config_option, format_option, full_option, pass_store
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.option("--measure", metavar="NAME", help="Follow this measure. Default: all of them.")
@click.option("--capability", metavar="NAME", help="Follow this capability instead.")
@click.option("--target", metavar="SLUG", help="The repository, if several were assessed.")
@click.option("--profile", metavar="REF", help="Judge assessments by this profile, or file.")
@config_option
@format_option()
@full_option
@pass_store
def blame(store: Store, output: str, full: bool, **settings: Any) -> None:
    """Find the engine release that made an assessment worse.

    It measures every stored assessment of the repository, promoted or not.

    Example: scopestore blame --capability "Take Payments"
    """
    from scopestore.workflows.assessment import blaming

    emit_result(blaming.blame(store=store, **settings), output, full)
