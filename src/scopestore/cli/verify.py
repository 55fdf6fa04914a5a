from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, pass_store
from scopestore.cli.output import progress
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.option("--repair", is_flag=True, help="Rebuild the indexes, if there is damage.")
@click.option("--from", "url", metavar="URL", help="With --repair: take good copies from a remote.")
@click.option("--expect", multiple=True, metavar="ID", help="Fail unless this is still there.")
@format_option()
@pass_store
def verify(store: Store, repair: bool, url: str | None, output: str, **settings: Any) -> None:
    """Check every hash, link, index and baseline. Exits 6 on damage.

    Example: scopestore verify --expect 4be1c07a
    """
    from scopestore.errors import StorageError

    if url is not None and not repair:
        raise click.UsageError("--from goes with --repair.")
    with progress() as step:
        if url is None:
            result = store.verify(repair=repair, progress=step, **settings)
        else:
            from scopestore.workflows.sharing.pulling import heal

            result = heal(url, store=store, progress=step, **settings)
    emit_result(result, output)
    if not result.ok:
        raise SystemExit(StorageError.exit_code)
