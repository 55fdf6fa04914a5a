import click

from scopestore.cli.options import named_store, store_option
from scopestore.cli.output import emit_json


@click.command()
@click.argument("ref")
@click.option("--raw", is_flag=True, help="Print the exact bytes that the id is the hash of.")
@store_option
def get(ref: str, raw: bool) -> None:
    """Print a document's content, or any other record, as JSON.

    Example: scopestore get main --raw
    """
    from scopestore.records.documents import payload
    from scopestore.store.raw import RawStore

    with RawStore(named_store()) as store:
        data = store.get_raw(ref)
    if raw:
        click.echo(data, nl=False)
    else:
        emit_json(payload(data))
