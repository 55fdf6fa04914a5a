from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.list_filters import FILTERS, filter_options
from scopestore.cli.options import pass_store, reading_options
from scopestore.cli.output import emit, note, progress
from scopestore.cli.table_output import emit_file

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@command(own=["--history"])
@click.argument("ref", required=False)
@click.option(
    "-o", "--output", "path", default="-", metavar="FILE", help="Default: standard output."
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["json", "csv", "jsonl", "parquet"]),
    help="Any but json is a table of cases. Default: json, unless FILE is .csv or .parquet.",
)
@click.option("--lineage", is_flag=True, help="Add every move and decision, for an auditor.")
@click.option("--history", is_flag=True, help="Add a name's last runs, to judge challengers by.")
@click.option(
    "--dataset",
    metavar="FOLDER",
    help="Add every run to this Parquet dataset; or REF, or those that the next options pick.",
)
@filter_options
@pass_store
@reading_options
def export(
    store: Store,
    ref: str | None,
    path: str,
    output: str | None,
    dataset: str | None,
    **settings: Any,
) -> None:
    """Write evidence as one file, as a table, or as a Parquet dataset.

    Compare, gate and import take the file, with the same ids. With -o, it prints the id.

    Example: scopestore export main -o baseline.json
    """
    from scopestore.workflows.sharing import exporting

    given = {name: settings.pop(name) for name in FILTERS}
    filters = {name: value for name, value in given.items() if value not in (None, ())}
    if filters and (ref or not dataset):
        raise click.UsageError("--where and the other filters go with --dataset, and with no REF.")
    if dataset:
        if (
            path != "-"
            or output not in (None, "parquet")
            or settings["lineage"]
            or settings["history"]
        ):
            raise click.UsageError("--dataset takes no -o, --format, --lineage or --history.")
        _export_dataset(store, dataset, ref, filters, settings["options"])
    elif ref is None:
        raise click.UsageError("Give a REF, or --dataset FOLDER for the whole store.")
    elif path == "-":
        _, chunks = exporting.exported(ref, store=store, format=output, **settings)
        emit_file(chunks, output)
    else:
        emit(exporting.export(ref, path, store=store, format=output, **settings))


def _export_dataset(
    store: Store, folder: str, ref: str | None, filters: dict[str, Any], options: Options
) -> None:
    import attrs

    from scopestore.reports.datasets import dataset_notes
    from scopestore.workflows.query.listed_records import RUN_SCHEMAS
    from scopestore.workflows.query.listing import Query, select
    from scopestore.workflows.sharing.datasets import export_dataset

    attrs.evolve(options, details=True).refuse_for_stored()
    runs = [ref] if ref else None
    if filters:
        found = select(store, Query(**filters)).records
        runs = [listed.entry.id for listed in found if listed.entry.schema in RUN_SCHEMAS]
    with progress() as show:
        done = export_dataset(folder, runs, store=store, details=options.details, progress=show)
    for line in dataset_notes(done, folder):
        note(line)
