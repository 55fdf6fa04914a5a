from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import deterministic_option, pass_store, reading_options, tree_options
from scopestore.cli.output import emit, note, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("sides", nargs=-1, metavar="[BASELINE CHALLENGER]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="0 for any free one.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1.")
@click.option("--read-only", is_flag=True, help="Hide the forms. Needed beyond loopback.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@deterministic_option
@tree_options
@pass_store
@reading_options
def review(store: Store, sides: tuple[str, ...], no_browser: bool, **settings: Any) -> None:
    """Serve a page to see both sides, and to decide.

    The two sides are as for `compare`. Nothing is stored until you decide.

    Example: scopestore review main after.csv
    """
    from scopestore.web import reviewing

    with ExitStack() as bar:

        def ready(address: str) -> None:
            bar.close()
            emit(address)
            note("Press Ctrl-C to stop.")

        step = bar.enter_context(progress())
        reviewing.review(
            *sides, store=store, browser=not no_browser, ready=ready, progress=step, **settings
        )
