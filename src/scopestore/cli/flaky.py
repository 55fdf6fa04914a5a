from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import config_option, format_option, full_option, pass_store
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("name")
@click.option("--score", metavar="NAME", help="The score to go by. Default: the primary one.")
@config_option
@format_option()
@full_option
@pass_store
def flaky(store: Store, name: str, output: str, full: bool, **settings: Any) -> None:
    """List the cases that flip in a baseline's last runs, and those that have never passed.

    Example: scopestore flaky main
    """
    from scopestore.workflows.query import flaky_cases

    emit_result(flaky_cases.flaky(name, store=store, **settings), output, full)
