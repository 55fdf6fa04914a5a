import sys
from pathlib import Path

import click

from scopestore.cli.help import command
from scopestore.cli.options import named_store, store_option
from scopestore.cli.output import emit_json
from scopestore.cli.table_output import emit_file
from scopestore.errors import WrongUsage


@command()
@click.argument("ref")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write to a file, or to a pipe with -. An attachment gives its own bytes.",
)
@click.option("--raw", is_flag=True, help="Print the exact bytes that the id is the hash of.")
@store_option
def get(ref: str, output: str | None, raw: bool) -> None:
    """Print a document's content, or any other record, as JSON. Or save an attached file.

    Example: scopestore get 4be1c0 -o roc.png
    """
    from scopestore.records.documents import payload
    from scopestore.store.raw import RawStore

    with RawStore(named_store()) as store:
        data = store.get_raw(ref)
    if output is not None:
        _write(output, data if raw else _as_file(data), store.path)
    elif raw:
        emit_file([data], "json")
    else:
        emit_json(payload(data))


def _as_file(data: bytes) -> bytes:
    from scopestore.records.documents import payload
    from scopestore.records.file_bytes import attached_bytes
    from scopestore.reports.text import json_text

    attached = attached_bytes(data)
    return f"{json_text(payload(data))}\n".encode() if attached is None else attached


def _write(output: str, data: bytes, store: Path) -> None:
    from scopestore.io.saving import save_as

    if output != "-":
        save_as(output, [data], store=store)
    elif sys.stdout.isatty():  # A file's bytes could drive the terminal.
        raise WrongUsage("a file is not written to a terminal", hint="Name a file, or use a pipe.")
    else:
        click.echo(data, nl=False)
