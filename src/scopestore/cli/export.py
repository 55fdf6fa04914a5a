from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import pass_store, reading_options
from scopestore.cli.output import emit

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.argument("ref")
@click.option(
    "-o", "--output", "path", default="-", metavar="FILE", help="Default: standard output."
)
@click.option("--lineage", is_flag=True, help="Add every move and decision, for an auditor.")
@click.option("--history", is_flag=True, help="Add a name's last runs, to judge challengers by.")
@pass_store
@reading_options
def export(store: Store, ref: str, path: str, **settings: Any) -> None:
    """Write evidence as one file. Compare, gate and import take it, with the same ids.

    With -o, it prints the id.

    Example: scopestore export main -o baseline.json
    """
    from scopestore.workflows.sharing import exporting

    if path == "-":
        _, chunks = exporting.exported(ref, store=store, **settings)
        sys.stdout.buffer.writelines(chunks)
    else:
        emit(exporting.export(ref, path, store=store, **settings))
