from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, full_option, pass_store
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("name")
@click.option("--case", metavar="ID", help="Find the move at which this case began to fail.")
@format_option()
@full_option
@pass_store
def why(store: Store, name: str, case: str | None, output: str, full: bool) -> None:
    """Tell how a baseline got where it is. Shows moves, decisions, verdicts, runs and commits.

    Example: scopestore why main --case vitamin-c
    """
    from scopestore.workflows.baselines import history, trends

    if case is None:
        emit_result(history.why(name, store=store), output, full)
    else:
        emit_result(trends.case_history(name, case, store=store), output, full)
