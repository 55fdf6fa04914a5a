from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import deterministic_option, pass_store, reading_options, tree_options
from scopestore.cli.output import emit, needs_extra, note, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.argument("sides", nargs=-1, metavar="[BASELINE CHALLENGER]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="0 for any free one.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1.")
@click.option("--read-only", is_flag=True, help="Hide the forms. Needed beyond loopback.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@deterministic_option
@tree_options
@pass_store
@reading_options
def review(
    store: Store,
    sides: tuple[str, ...],
    port: int | None,
    host: str,
    read_only: bool,
    no_browser: bool,
    **settings: Any,
) -> None:
    """Serve a page to see both sides, and to decide.

    The two sides are as for `compare`. Nothing is stored until you decide.

    Example: scopestore review main after.csv
    """
    if len(sides) not in (0, 2):
        raise click.UsageError("Give a baseline and a challenger, or neither.")
    with needs_extra("ui"):
        from scopestore.web.server import serve
    import threading
    import webbrowser

    from scopestore.web.session import ReviewSession

    def ready(address: str) -> None:
        emit(address)
        note("Press Ctrl-C to stop.")
        if not no_browser:  # A browser in a terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with progress() as step:
        session = ReviewSession(store, *sides, progress=step, **settings)
    serve(session, host=host, port=port, read_only=read_only, ready=ready)
