from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    KeyValue,
    allow_incomplete_option,
    pass_store,
    promotion_options,
    reading_options,
)
from scopestore.cli.output import emit, note, note_stored, progress

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--link",
    "links",
    type=KeyValue(),
    multiple=True,
    metavar="REL=REF",
    help="Link each run to a stored record, such as its prompt, dataset or parent.",
)
@promotion_options
@allow_incomplete_option
@pass_store
@reading_options
def import_(
    store: Store,
    paths: tuple[str, ...],
    options: Options,
    links: tuple[tuple[str, str], ...],
    baseline: str | None,
    **move: Any,
) -> None:
    """Store results as a run or a repeat set, and print its id.

    PATH is a table, a tool's output (--from lists the formats) or an export. A repeat column,
    several files, a folder or a quoted glob make a repeat set. Several systems give an id each, and
    FILE#LABEL picks one.

    Example: scopestore import before.csv --baseline main
    """
    from scopestore.reports.columns import import_note
    from scopestore.reports.page import Page
    from scopestore.store.links import by_relation
    from scopestore.workflows.baselines.request import Promotion
    from scopestore.workflows.storing.importing import import_evidence

    promotion = Promotion(baseline, **move)
    with progress() as step:
        report = import_evidence(store, paths, options, promotion, step, links=by_relation(links))
    emit("\n".join(report.stored.ids))
    if report.systems:
        click.echo(import_note(report.systems, Page()), err=True)
    for text in report.notes:
        note(text)
    note_stored(report.stored)
