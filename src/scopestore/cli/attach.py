from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import command
from scopestore.cli.options import pass_store
from scopestore.cli.output import emit, note_stored, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("ref")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@pass_store
def attach(store: Store, ref: str, files: tuple[str, ...]) -> None:
    """Store files of any kind with a record, and print one id a line.

    Each may take 64 MiB. `show REF` lists them, and `get ID -o FILE` gives one back.

    Example: scopestore attach main roc.png card.md
    """
    from scopestore.workflows.storing.attaching import attach_files

    with progress() as step:
        stored = attach_files(store, ref, files, step)
    emit("\n".join(stored.ids))
    note_stored(stored)
