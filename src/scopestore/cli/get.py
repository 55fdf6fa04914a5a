from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.options import pass_store
from scopestore.cli.output import emit_json

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.argument("ref")
@click.option("--raw", is_flag=True, help="Print the exact bytes that the id is the hash of.")
@pass_store
def get(store: Store, ref: str, raw: bool) -> None:
    """Print a document's content, or any other record, as JSON.

    Example: scopestore get main --raw
    """
    from scopestore.records.codec import payload

    data = store.get_raw(ref)
    if raw:
        click.echo(data, nl=False)
    else:
        emit_json(payload(data))
