from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    config_option,
    deterministic_option,
    format_option,
    pair_by_option,
    pass_store,
    reading_options,
)
from scopestore.cli.output import emit_report, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("sides", nargs=-1, required=True, metavar="SIDE...")
@click.option("--by", metavar="NAME", help="The score to rank by. Default: the primary one.")
@format_option("markdown", "html")
@deterministic_option
@pair_by_option
@config_option
@pass_store
@reading_options
def rank(store: Store, sides: tuple[str, ...], output: str, **settings: Any) -> None:
    """Order systems by a score, with the ranks that noise leaves open.

    Each side is a ref, a file, a folder or a quoted glob, and one table may hold several systems.

    Example: scopestore rank main small.csv large.csv
    """
    from scopestore.workflows.compare import ranking

    with progress() as step:
        result = ranking.rank(*sides, store=store, progress=step, **settings)
    emit_report(result, output, full=False)
