from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import KeyValue, allow_incomplete_option, pass_store, promotion_options
from scopestore.cli.output import emit, note, note_stored, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--link", "links", type=KeyValue(), multiple=True, metavar="REL=REF", help="Link to a record."
)
@promotion_options
@allow_incomplete_option
@pass_store
def put(
    store: Store,
    files: tuple[str, ...],
    links: tuple[tuple[str, str], ...],
    baseline: str | None,
    **move: Any,
) -> None:
    """Store JSON, JSON Lines, YAML or any other file, and print one id a line.

    A file of - is JSON or YAML on standard input. What is not a record is wrapped in a document. A
    file whose suffix is not that of JSON or YAML is kept byte for byte, as an attachment.

    Example: scopestore put notes.yaml --link about=main
    """
    from scopestore.store.links import by_relation
    from scopestore.workflows.baselines.request import Promotion
    from scopestore.workflows.storing.putting import put_files

    with progress() as step:
        report = put_files(store, files, by_relation(links), Promotion(baseline, **move), step)
    emit("\n".join(report.stored.ids))
    for text in report.notes:
        note(text)
    note_stored(report.stored)
